import { expect, test, vi } from "vitest";
import { serverWith, projectOf, strings } from "../rules/schema-support.js";

// No rule is known to go on for ever, so this one is made to.
vi.mock("../../src/pipeline/pass.js", () => ({
  planPass({ sites: [{ at }] }, session) {
    session.edit([{ file: at.file.path, start: 0, end: 0, text: "// again\n" }]);
  },
}));

test("fixes that never settle are reported, and nothing is written", async () => {
  const source = serverWith({ schema: { properties: strings("note_id") } });
  const project = projectOf({ "server.js": source });
  const report = await project.fix();
  expect(report.errors).toMatchObject([{ file: "server.js", message: expect.stringContaining("still changing") }]);
  expect(report).toMatchObject({ exitCode: 2, changes: [], fixed: [] });
  expect(project.read("server.js")).toBe(source);
});
