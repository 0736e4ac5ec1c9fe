import { expect, test } from "vitest";
import { createProject } from "../../support/project.js";
import { dispatcher, edit, expectProtected, LIST } from "./support.js";

const BAD_CALL = { note_id: "n1", sudo: "private" };

test("observing adds the guard alone and logs a bad call, and the next fix refuses it", async () => {
  const logsToFile = `import { appendFileSync } from "node:fs";\nconsole.error = (line) => appendFileSync("log.txt", line);\n`;
  const project = createProject({ "server.js": logsToFile + dispatcher(LIST, "return say(Object.assign({}, args));") });
  const observed = project.report("fix", "--observe");
  expect(observed.changes.map(({ file }) => file).sort()).toEqual(["package.json", "server.js", "toolstrict-guard.js"]);
  expect(project.read("server.js")).toContain("Object.assign({}, args)");
  expect(project.report("fix", "--observe").changes).toEqual([]);

  expect((await (await project.start("server.js")).call("get_note", BAD_CALL)).failed).toBe(false);
  const line = { toolstrict: "would-refuse", tool: "get_note", problems: [{ field: "sudo", kind: "unknown-key" }] };
  expect(JSON.parse(project.read("log.txt"))).toEqual(line);
  const report = project.report("check");
  expect(report).toMatchObject({ exitCode: 1, tools: [{ status: "unenforced" }], servers: [{ guard: "observing" }] });

  expect(project.report("fix")).toMatchObject({ exitCode: 0, servers: [{ guard: "refusing" }] });
  await expectProtected(project);
});

test("options that were edited keep all but `observe`", async () => {
  const project = createProject({ "server.js": dispatcher() });
  project.report("fix", "--observe");
  edit(project, "toolstrict-guard.js", "{ observe: true }", "{ observe: true, listTimeout: 500 }");
  expect(project.report("fix").exitCode).toBe(0);
  expect(project.read("toolstrict-guard.js")).toContain("{ observe: false, listTimeout: 500 }");
  await expectProtected(project);
});

test("it cannot go with --enforce source", () => {
  const project = createProject({ "server.js": dispatcher() });
  expect(project.toolstrict("fix", "--observe", "--enforce", "source").status).toBe(2);
});

test("it says so where there is no server to observe", () => {
  const { stderr } = createProject({ "agent.js": "export const tools = [];" }).toolstrict("fix", "--observe");
  expect(stderr).toContain("--observe added nothing, as no MCP server was found");
});
