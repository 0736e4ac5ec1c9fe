import { expect, test } from "vitest";
import { check } from "../../../src/index.js";
import { createProject } from "../../support/project.js";

test.each([
  ["1.20.0", "({ url }) => fetch(url)", "unenforced"],
  ["0.20.0", "({ context }) => fetch(context.url)", "unenforced"],
  ["1.20.0", "() => Date.now()", "enforced"],
  ["0.20.0", "({ mastra }) => mastra.id", "enforced"],
])("on Mastra %s, a tool with no schema that runs %s is %s", async (version, execute, status) => {
  const { root } = createProject({
    "package.json": JSON.stringify({ type: "module", dependencies: { "@mastra/core": version } }),
    "tool.js": `import { createTool } from "@mastra/core/tools";\nexport const get = createTool({ id: "get", execute: ${execute} });`,
  });
  expect((await check({ cwd: root })).tools).toMatchObject([{ name: "get", status }]);
});
