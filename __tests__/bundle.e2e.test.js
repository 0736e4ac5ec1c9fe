import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, createProject } from "./support/project.js";

function bundle(source) {
  const files = {
    "bin/toolstrict.ts": source,
    "src/run/worker.ts": "",
    "src/run/analyser.ts": "",
  };
  const project = createProject(files, { manifest: { dependencies: { zod: "*" }, devDependencies: { vitest: "*" } } });
  return { project, ...project.node(join(ROOT, "scripts/bundle.js")) };
}

test.each([
  `import "vitest";`,
  `await import("vitest/node");`,
  `import { createRequire } from "node:module"; createRequire(import.meta.url)("vitest");`,
])("the build fails on a package that an installed toolstrict would lack: %s", (source) => {
  const { status, stderr } = bundle(source);
  expect(stderr).toMatch(/toolstrict\.ts imports "vitest.*not among the dependencies/);
  expect(status).toBe(1);
});

test("a helper that the bundler adds is part of the bundle", () => {
  const { project, status } = bundle('import "zod"; console.log(String.raw`</script>`);');
  expect(status).toBe(0);
  expect(project.node("dist/bin/toolstrict.js").stdout).toBe("</script>\n");
});
