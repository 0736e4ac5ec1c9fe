// Each folder of __testfixtures__/enforcement has a project in input/, the files that `fix` changes in output/, and
// what is left to report in report.txt. After a change that is meant, `npx vitest run fixtures -u` writes them anew.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findSites } from "../../src/frameworks/find-sites.js";
import { fix } from "../../src/index.js";
import { Project } from "../../src/syntax/project.js";
import { packageAt } from "../../src/workspace/discover.js";
import { createProject, ROOT } from "../support/project.js";

const FIXTURES = join(ROOT, "__testfixtures__/enforcement");

function summaryOf({ tools, findings }) {
  const lines = [
    ...tools.map(({ name, status }) => `${name}: ${status}`),
    ...findings.map(({ tool, rule, message, advice }) => `${tool}: ${rule}\n  ${message}\n  ${advice}`),
  ];
  return `${lines.join("\n")}\n`;
}

/** A fixture with a manifest of its own says there which versions it has. Any other has the current SDK and Zod. */
function projectOf(name) {
  const hasManifest = existsSync(join(FIXTURES, name, "input/package.json"));
  return createProject(`enforcement/${name}/input`, hasManifest ? { dependencies: {} } : {});
}

test.each(readdirSync(FIXTURES))("%s", async (name) => {
  const folder = join(FIXTURES, name);
  const project = projectOf(name);
  const options = { cwd: project.root, threads: 1, enforce: "source" };

  const report = await fix(options);

  const changed = report.changes.map(({ file }) => file).sort();
  for (const file of changed) await expect(project.read(file)).toMatchFileSnapshot(join(folder, "output", file));
  await expect(summaryOf(report)).toMatchFileSnapshot(join(folder, "report.txt"));
  const recorded = existsSync(join(folder, "output")) ? readdirSync(join(folder, "output")) : [];
  expect(changed).toEqual(expect.arrayContaining(recorded));
  expect(changed.length === 0, "only a fixture named refused-* is left as it is").toBe(name.startsWith("refused-"));
  expect(report.errors).toEqual([]);
  expect((await fix({ ...options, dryRun: true })).changes).toEqual([]);
});

test("enforcement can be printed, and the fixtures have every kind of it", () => {
  const kinds = new Set();
  const show = (key, value) => {
    expect(typeof value === "function" || value instanceof Map, key).toBe(false);
    if (/^(?:enforcement|checker|refusal)$/.test(key)) kinds.add(`${key}: ${value.kind ?? value.how}`);
    if (key === "tools" || key === "tool") return undefined;
    return key === "file" ? value.path : value;
  };
  for (const name of readdirSync(FIXTURES)) {
    const pkg = packageAt(projectOf(name).root);
    for (const { enforcement } of findSites(new Project(pkg), pkg.files).sites) JSON.stringify({ enforcement }, show);
  }
  expect([...kinds].sort()).toEqual([
    ...["own-zod", "table"].map((kind) => `checker: ${kind}`),
    ...["guard", "none", "register", "rename-key"].map((kind) => `enforcement: ${kind}`),
    ...["assign", "error-result", "repeat", "replace", "return", "task-error", "throw"].map((how) => `refusal: ${how}`),
  ]);
});
