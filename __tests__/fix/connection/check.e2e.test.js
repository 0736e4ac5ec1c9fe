import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, STACKS } from "../../support/project.js";
import {
  CONNECT,
  dispatcher,
  edit,
  expectProtected,
  failingRules,
  FROM_ENVIRONMENT,
  IMPORTS,
  LIST,
  NEW_MCP_SERVER,
  NEW_SERVER,
} from "./support.js";

const MODULE = "toolstrict-guard.js";

function guarded(code = dispatcher(), options = {}) {
  const project = createProject({ "server.js": code }, options);
  project.report("fix", "--enforce", "connection");
  return project;
}

test("a guarded tool is enforced, and trace says by what", () => {
  const project = guarded();
  expect(project.report("check")).toMatchObject({ findings: [], tools: [{ status: "enforced", strict: true }] });
  expect(project.toolstrict("trace", "get_note").stdout).toContain("The guard at the connection holds every call");
});

test("tools that cannot be listed are covered, and a name outside the list is not", () => {
  const project = guarded(dispatcher(FROM_ENVIRONMENT));
  const { status, stdout } = project.toolstrict("check");
  expect(status).toBe(0);
  expect(stdout).toContain("The guard also checks the tools that cannot be listed here.");
  expect(stdout).toContain("the guard does not check a call whose name is not in it");
  expect(project.toolstrict("trace", "get_note").stderr).toContain("the guard there checks its calls");
});

test.each([
  ["the call is taken out", "server.js", /guardTools\((.*)\);/, "$1;"],
  ["it is under a condition", "server.js", /guardTools\((.*)\);/, "$1;\nif (process.env.STRICT) guardTools(server);"],
  ["it is told to observe", "server.js", /guardTools\((.*)\);/, "guardTools($1, { observe: true });"],
  ["it is another function", "server.js", /import \{ guardTools.*/, "const guardTools = (server) => server;"],
  ["its code is edited", MODULE, /(function guardTools\(.*\{)/, "$1 return server;"],
  ["its options leave the tool open", MODULE, "OPTIONS = {}", 'OPTIONS = { open: [{ tool: "*" }] }'],
  ["its options are computed", MODULE, "OPTIONS = {}", "OPTIONS = { observe: !process.env.STRICT }"],
  ["another server is made", "server.js", CONNECT, `export const second = () => ${NEW_SERVER};\n${CONNECT}`],
])("check fails again where %s", (_, file, from, to) => {
  const project = guarded();
  edit(project, file, from, to);
  expect(project.report("check").exitCode).toBe(1);
});

test("the guard counts as a statement after the server, and with a log of one's own", () => {
  const project = guarded();
  edit(project, "server.js", /guardTools\((.*)\);/, "$1;\nguardTools(server, { log: console.warn });");
  expect(project.report("check").findings).toEqual([]);
});

test("a second server for the same tools gets the guard that the first has", async () => {
  const project = createProject({
    "tools.js": `${IMPORTS}export const addTools = (server) => server.registerTool("get_note", { inputSchema: { note_id: z.string() } }, async (args) => say(args));`,
    "server.js": `${IMPORTS}import { addTools } from "./tools.js";\nconst server = ${NEW_MCP_SERVER};\naddTools(server);\n${CONNECT}`,
  });
  const unguarded = project.read("server.js");
  project.report("fix", "--enforce", "connection");
  project.write("second.js", unguarded);
  expect(project.report("check").exitCode).toBe(1);
  expect(project.toolstrict("trace", "get_note").stdout).toContain("has no guard");
  expect(project.report("fix").changes.map(({ file }) => file)).toEqual(["second.js"]);
  await expectProtected(project, "second.js");
});

test("a module that is gone is written again, and an edited one is left as it is", async () => {
  const project = guarded();
  rmSync(join(project.root, MODULE));
  expect(project.report("check").exitCode).toBe(1);
  expect(project.report("fix").exitCode).toBe(0);
  await expectProtected(project);
  edit(project, MODULE, /(function guardTools\(.*\{)/, "$1 console.error(1);");
  expect(project.report("fix").changes.map(({ file }) => file)).not.toContain(MODULE);
});

test("a key that the handler comes to read is drift, which fix mends", async () => {
  const project = guarded(dispatcher(LIST, "return say([args.note_id]);"));
  edit(project, "server.js", "[args.note_id]", "[args.note_id, args.page]");
  expect(failingRules(project.report("check"))).toContain("schema-drift");
  project.report("fix");
  expect((await (await project.start("server.js")).call("get_note", { note_id: "a", page: 2 })).text).toBe('["a",2]');
});

test("a name that is served and not listed still shows", () => {
  const code = dispatcher().replace(
    'if (name !== "get_note")',
    'if (name === "purge") return say(args.folder.trim());\n  $&',
  );
  expect(failingRules(guarded(code).report("check"))).toEqual(["unlisted-tool"]);
});

test("a tool that is listed with no properties is left open, and not called strict", async () => {
  const input = "z.object({ title: z.string() }).refine(({ title }) => title !== '')";
  const code = `${IMPORTS}const server = ${NEW_MCP_SERVER};\nserver.registerTool("add", { inputSchema: ${input} }, async (args) => say(args));\n${CONNECT}`;
  const project = guarded(code, { dependencies: STACKS["SDK 1.32, Zod 3.25"] });
  expect(project.report("check").findings.map(({ rule }) => rule)).toContain("ignored-schema");
  expect((await (await project.start("server.js")).call("add", { title: "a" })).text).toBe('{"title":"a"}');
});

test("an option that is added by hand gets its code, and stays as it was typed", async () => {
  const project = guarded();
  const typed = `OPTIONS = {\n  // For the old client.\n  tools: [{ name: "get_note", optional: [["note_id"]] }],\n}`;
  edit(project, MODULE, "OPTIONS = {}", typed);
  expect(project.report("check").findings).toMatchObject([{ rule: "schema-drift", fixable: true }]);
  expect(project.report("fix").exitCode).toBe(0);
  expect(project.read(MODULE)).toContain(typed);
  expect((await (await project.start("server.js")).call("get_note", {})).failed).toBe(false);
});

test("an ID that reaches a shell may not hold a semicolon", async () => {
  const body = "return say(String(execSync(`echo ${args.note_id}`)));";
  const project = guarded(`import { execSync } from "node:child_process";\n${dispatcher(LIST, body)}`);
  const { call } = await project.start("server.js");
  expect((await call("get_note", { note_id: "1" })).failed).toBe(false);
  expect((await call("get_note", { note_id: "1;true" })).failed).toBe(true);
});

test("a server that lists nothing is not passed for having a guard", () => {
  const project = guarded(
    dispatcher()
      .replace(/.*ListToolsRequestSchema, async.*/, "")
      .replace(", ListToolsRequestSchema", ""),
  );
  expect(failingRules(project.report("check"))).toEqual(["unresolved-tool"]);
});

test("a tool whose list and whose own Zod both have no keys is closed", async () => {
  const tools = JSON.stringify([{ name: "get_note", inputSchema: { type: "object", properties: {} } }]);
  const project = guarded(dispatcher(tools, "return say(z.object({}).parse(args));"));
  const { call } = await project.start("server.js");
  expect(await call("get_note", {})).toEqual({ failed: false, text: "{}" });
  expect((await call("get_note", { sudo: 1 })).text).toContain("sudo: unknown key");
});
