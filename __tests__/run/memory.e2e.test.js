import { expect, test } from "vitest";
import { serverWith, strings } from "../rules/schema-support.js";
import { BIN, createProject } from "../support/project.js";

const serverOf = (name, head) =>
  serverWith({ name, head, schema: { properties: strings("note_id", "page_id") }, body: "api(args.note_id);" });
/** A character of this takes some 200 bytes as a syntax tree. */
const table = (characters) => `export const table = [${"0,".repeat(characters / 2)}];`;

function onSmallHeap(project, ...args) {
  const { stdout, stderr } = project.node("--max-old-space-size=100", BIN, ...args, "--format", "json");
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

const monorepo = () =>
  createProject({
    "a/package.json": `{ "name": "a", "type": "module" }`,
    "a/server.js": serverOf("in_a"),
    "data.js": `// toolstrict-ignore-file loose-id: only data\n${table(2_000_000)}`,
    "huge.js": serverOf("in_huge", `// toolstrict-ignore-file loose-id: any will do\n${table(2_000_000)}`),
    "server.js": serverOf("beside_huge"),
  });

test.each(["check --threads 2", "fix"])(
  "a file that fills the heap is named, and the rest is spared: %s",
  (command) => {
    const { exitCode, findings, tools } = onSmallHeap(monorepo(), ...command.split(" "));
    expect(findings.filter(({ file }) => file === "huge.js")).toMatchObject([
      { rule: "unresolved-tool", message: expect.stringContaining("needs more memory") },
    ]);
    const status = command === "fix" ? "enforced" : "unenforced";
    expect(tools).toMatchObject([
      { name: "beside_huge", status },
      { name: "in_a", status },
    ]);
    expect(exitCode).toBe(1);
  },
);

test("a package that fits after all gives the same result from its own process", () => {
  const project = createProject({ "server.js": serverOf("act", `// ${"x".repeat(400_000)}`) });
  project.toolstrict("check", "--update-baseline", "--only", "unused-parameter");
  const args = ["fix", "--dry-run", "--unsafe", "--skip", "loose-id", "--baseline", "toolstrict.baseline.json"];
  const report = project.report(...args);
  expect(report.summary).toMatchObject({ baselined: 1, filesChanged: 2 });
  expect(onSmallHeap(project, ...args)).toEqual(report);
});
