import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject } from "../../support/project.js";
import {
  ADD_TOOL,
  CONNECT,
  dispatcher,
  expectProtected,
  failingRules,
  FROM_ENVIRONMENT,
  IMPORTS,
  LIST,
  NEW_MCP_SERVER,
  NOTE,
} from "./support.js";

const ZOD_SERVER = `${IMPORTS}const server = ${NEW_MCP_SERVER};\nserver.${ADD_TOOL};\n${CONNECT}`;
const config = (settings) => ({ "toolstrict.config.json": JSON.stringify(settings) });
const choices = ({ servers }) => Object.fromEntries(servers.map(({ file, enforce }) => [file, enforce]));
const withoutGuard = (text) => text.replace(/^import \{ guardTools.*\n/m, "").replace(/guardTools\((.*)\);/, "$1;");

test("auto chooses for each server, and says why", async () => {
  const files = { "json.js": dispatcher(), "zod.js": ZOD_SERVER, "unknown.js": dispatcher(FROM_ENVIRONMENT) };
  const project = createProject(files);
  const expected = { "json.js": "source", "zod.js": "source", "unknown.js": "connection" };
  expect(choices(project.report("check"))).toEqual(expected);
  const { stdout, status } = project.toolstrict("fix");
  expect(stdout).toContain("2 servers are enforced in the source, as no tool needs more than edits to the source.");
  expect(stdout).toContain(
    "1 server is guarded at the connection, as not every tool can be worked out from the source.",
  );
  expect(status).toBe(0);
  for (const entry of Object.keys(files)) await expectProtected(project, entry);
});

test("one file's servers get the edits and the guard that each needs, and a second run has nothing to do", async () => {
  const other = `const other = ${NEW_MCP_SERVER};\nother.${ADD_TOOL};\n`;
  const connect = "await (process.env.TOOLS ? server : other).connect(new StdioServerTransport());\n";
  const project = createProject({ "server.js": dispatcher(FROM_ENVIRONMENT).replace(CONNECT, other + connect) });
  const { servers } = project.report("fix");
  expect(servers.map(({ enforce }) => enforce)).toEqual(["connection", "source"]);
  expect(project.report("fix").changes).toEqual([]);
  await expectProtected(project);
  await expectProtected(project, "server.js", {});
});

test("the flag goes before the config, and a guarded server gets no other edit", () => {
  const project = createProject({ "server.js": ZOD_SERVER, ...config({ enforce: "connection" }) });
  expect(choices(project.report("fix", "--dry-run", "--enforce", "source"))).toEqual({ "server.js": "source" });
  expect(project.report("fix").servers).toMatchObject([{ enforce: "connection", reason: "that was asked for" }]);
  expect(withoutGuard(project.read("server.js"))).toBe(ZOD_SERVER);
});

test("with source, what the source cannot close stays a finding", () => {
  const project = createProject({ "server.js": dispatcher(FROM_ENVIRONMENT) });
  expect(project.report("fix", "--enforce", "source")).toMatchObject({ exitCode: 1, changes: [] });
});

test("a wrong mode is an error that names it", () => {
  const project = createProject({ "server.js": ZOD_SERVER });
  expect(project.toolstrict("fix", "--enforce", "conection")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("connection"),
  });
  project.write("toolstrict.config.json", '{ "enforce": true }');
  expect(project.toolstrict("check")).toMatchObject({ status: 2, stderr: expect.stringContaining("enforce must be") });
});

test("a stubbed call on a subclass, whose constructor may add tools, is guarded", async () => {
  const code = ZOD_SERVER.replace("registerTool", "tool")
    .replace("{ inputSchema: { note_id: z.string() } }", "{ note_id: z.string() }")
    .replace("const server = new McpServer", "class Notes extends McpServer {}\nconst server = new Notes");
  const project = createProject({ "server.js": code, "server.test.js": "const server = { tool: vi.fn() };" });
  expect(project.report("fix").servers[0].reason).toContain("tests stub");
  expect(withoutGuard(project.read("server.js"))).toBe(code);
  await expectProtected(project);
});

test("what the handler and the config accept goes through the guard", async () => {
  const body = "return say([args.note_id ?? args.noteId, args.verbose]);";
  const ids = [{ property: "note_id", pattern: "^n[0-9]$" }];
  const project = createProject({ "server.js": dispatcher(LIST, body), ...config({ enforce: "connection", ids }) });
  project.report("fix");
  const { call } = await project.start("server.js");
  expect(await call("get_note", { noteId: "n1", verbose: true })).toEqual({ failed: false, text: '["n1",true]' });
  expect((await call("get_note", { note_id: "x1" })).failed).toBe(true);
  expect((await call("get_note", { note_id: "n1", sudo: 1 })).failed).toBe(true);
});

test("what a handler's own Zod takes beyond the list goes through the guard", async () => {
  const tools = JSON.stringify([
    {
      name: "get_note",
      inputSchema: {
        ...NOTE,
        properties: { ...NOTE.properties, page: { type: "number" } },
        required: ["note_id", "page"],
      },
    },
  ]);
  const body =
    "return say(z.object({ note_id: z.string(), page: z.coerce.number().default(1), tag: z.string().nullish() }).parse(args));";
  const project = createProject({ "server.js": dispatcher(tools, body) });
  project.report("fix", "--enforce", "connection");
  const { call } = await project.start("server.js");
  expect((await call("get_note", { note_id: "n1", tag: "a" })).text).toBe('{"note_id":"n1","page":1,"tag":"a"}');
  expect((await call("get_note", { note_id: "n1", page: "2" })).text).toBe('{"note_id":"n1","page":2}');
  expect((await call("get_note", { note_id: "n1", page: null })).failed).toBe(true);
});

test("a key that Zod lists as required and has a default for need not be sent", async () => {
  const zod = "z.object({ page: z.number().default(1) })";
  const code = dispatcher(
    `[{ name: "get_note", inputSchema: z.toJSONSchema(Input) }]`,
    "return say(Input.parse(args));",
  );
  const project = createProject({ "server.js": code.replace("const server", `const Input = ${zod};\nconst server`) });
  project.report("fix", "--enforce", "connection");
  expect(await (await project.start("server.js")).call("get_note", {})).toEqual({ failed: false, text: '{"page":1}' });
});

test("a merge is still mended in the source, and a path is checked", async () => {
  const properties = { file: { type: "string" }, settings: { type: "object" } };
  const tools = JSON.stringify([
    { name: "get_note", inputSchema: { type: "object", properties, required: ["file", "settings"] } },
  ]);
  const body = "const copy = Object.assign({}, args.settings);\n  return say([readFileSync(args.file, 'utf8'), copy]);";
  const project = createProject({
    "server.js": `import { readFileSync } from "node:fs";\n${dispatcher(tools, body)}`,
    "a.txt": "a",
  });
  const { findings } = project.report("fix", "--enforce", "connection");
  expect(findings.map(({ rule, severity }) => `${rule} ${severity}`)).toContain("unchecked-path low");
  expect(project.read("server.js")).toContain("structuredClone(args.settings)");
  expect(project.report("fix")).toMatchObject({ exitCode: 0, changes: [] });
  const { call } = await project.start("server.js");
  expect((await call("get_note", { file: "a.txt", settings: { a: 1 } })).text).toBe('["a",{"a":1}]');
  expect((await call("get_note", { file: "x/../a.txt", settings: {} })).text).toContain("file: ");
});

test("a skipped rule's hardening is left out, and a later fix adds it", async () => {
  const project = createProject({ "server.js": ZOD_SERVER });
  project.report("fix", "--enforce", "connection", "--skip", "loose-id");
  expect((await (await project.start("server.js")).call("get_note", { note_id: "../x" })).failed).toBe(false);
  expect(failingRules(project.report("check"))).toEqual(["loose-id"]);
  expect(project.report("fix").exitCode).toBe(0);
  await expectProtected(project);
});

test("the client switches reach a tool that the SDK validates, or the report says that they cannot", async () => {
  const code = ZOD_SERVER.replace("z.string() }", "z.string(), page: z.number().optional() }");
  const clients = { ignoreKeys: ["toolCallId"], nullAsAbsent: true, emptyAsAbsent: true, coerce: true };
  const project = createProject({ "server.js": code, ...config({ clients }) });
  const { findings } = project.report("fix", "--dry-run", "--enforce", "source");
  expect(findings.find(({ rule }) => rule === "ignored-switch").message).toContain("`clients.emptyAsAbsent`");
  expect(project.report("fix")).toMatchObject({
    findings: [],
    servers: [{ reason: expect.stringContaining("client switches") }],
  });
  const { call } = await project.start("server.js");
  for (const more of [{ page: null }, { page: "" }, { toolCallId: "c1" }])
    expect((await call("get_note", { note_id: "n1", ...more })).text).toBe('{"note_id":"n1"}');
  expect((await call("get_note", { note_id: "n1", page: "2" })).text).toBe('{"note_id":"n1","page":2}');
});

test("an HTTP server that shares its name with the MCP server is not taken for one", () => {
  const project = createProject({
    "notes.js": `${IMPORTS}export function create() { const server = ${NEW_MCP_SERVER}; server.${ADD_TOOL}; return { server }; }`,
    "http.js": `import express from "express";\n${IMPORTS}import { create } from "./notes.js";
const app = express();
app.post("/", async () => { try { const { server } = create(); ${CONNECT}} finally {} });
const server = app.listen(3000);`,
  });
  expect(choices(project.report("check"))).toEqual({ "notes.js": "source" });
});

test("a key that only the handler reads is allowed by the guard, and not advertised", async () => {
  const body = "return say([args._approved, Input.parse(args).note_id]);";
  const code = dispatcher(`[{ name: "get_note", inputSchema: z.toJSONSchema(Input) }]`, body);
  const project = createProject({
    "server.js": code.replace("const server", "const Input = z.object({ note_id: z.string() });\n$&"),
  });
  expect(project.report("fix").servers[0].reason).toContain("could advertise it");
  const { call, list } = await project.start("server.js");
  expect(JSON.stringify(await list())).not.toContain("_approved");
  expect((await call("get_note", { note_id: "n1", _approved: true })).text).toBe('[true,"n1"]');
  expect((await call("get_note", { note_id: "n1", sudo: 1 })).text).toContain("sudo: unknown key");
});

test("a registered server that only starts a dependency's command is not passed in silence", () => {
  const manifest = { mcpName: "io.example/notes", bin: { notes: "cli.js" } };
  const project = createProject({ "cli.js": 'import { run } from "notes-core";\nrun(process.argv);' }, { manifest });
  expect(project.report("check").findings).toMatchObject([{ rule: "unresolved-tool", file: "cli.js" }]);
});

test("nor is one whose entry point is not built yet", () => {
  const manifest = { mcpName: "io.example/notes", bin: { notes: "dist/cli.js" } };
  const project = createProject(
    { "src/cli.ts": 'import { run } from "notes-core";\nrun(process.argv);' },
    { manifest },
  );
  expect(project.report("check").findings).toMatchObject([{ rule: "unresolved-tool", file: "src/cli.ts" }]);
});

test("an API client that a tool is handed is not taken for a server", () => {
  const code = `${IMPORTS}const server = ${NEW_MCP_SERVER};
const client = new globalThis.Api({ key: process.env.KEY });
for (const tool of JSON.parse(process.env.TOOLS)) server.tool(tool.name, tool.args, (args) => tool.tool(client, args));
client.tool("audit", {}, say);`;
  expect(createProject({ "server.js": code }).report("check").servers).toHaveLength(1);
});

test("auto takes the guard where the source would take over a thousand edits", () => {
  const fields = Array.from({ length: 1001 }, (_, index) => `part${index}_id: z.string()`).join(",\n");
  const tool = `server.registerTool("act", { inputSchema: { ${fields} } }, say);`;
  const project = createProject({ "server.js": `${IMPORTS}const server = ${NEW_MCP_SERVER};\n${tool}` });
  expect(project.report("check").servers).toMatchObject([{ reason: expect.stringContaining("more lines") }]);
});

test("a server that a missing file makes gets a finding that says so, and the guard only when asked", async () => {
  const project = createProject({
    "server.js": `${IMPORTS}import { create } from "./shared/index.js";\nconst { server } = create();\n${CONNECT}`,
  });
  expect(project.report("fix")).toMatchObject({
    exitCode: 1,
    changes: [],
    servers: [],
    findings: [{ message: expect.stringContaining("`./shared/index.js`, which is not there"), fixable: false }],
  });
  expect(project.report("fix", "--enforce", "connection")).toMatchObject({
    exitCode: 0,
    servers: [{ guard: "refusing" }],
  });
  project.write(
    "shared/index.js",
    `${IMPORTS}export function create() { const server = ${NEW_MCP_SERVER}; server.${ADD_TOOL}; return { server }; }`,
  );
  await expectProtected(project);
});

test("a package that starts a sibling's server through a link to its build is left alone", async () => {
  const create = `${IMPORTS}export function create() { const server = ${NEW_MCP_SERVER}; server.${ADD_TOOL}; return server; }`;
  const project = createProject(
    { "shared/build/index.js": "// A stale build." },
    { manifest: { workspaces: ["local", "shared"] } },
  );
  const manifest = { ...JSON.parse(project.read("package.json")), workspaces: undefined };
  for (const name of ["local", "shared"]) project.write(`${name}/package.json`, JSON.stringify({ ...manifest, name }));
  project.write("shared/src/index.js", create);
  project.write(
    "local/main.js",
    `${IMPORTS}import { create } from "./shared/index.js";\nconst server = create();\n${CONNECT}`,
  );
  symlinkSync("../shared/build", join(project.root, "local/shared"));
  const { exitCode, changes } = project.report("fix");
  expect(exitCode).toBe(0);
  expect(changes.map(({ file }) => file).sort()).toEqual(["shared/src/index.js", "shared/src/toolstrict-helpers.js"]);
  cpSync(join(project.root, "shared/src"), join(project.root, "shared/build"), { recursive: true });
  await expectProtected(project, "local/main.js");
});

test(".catch() calls for the guard and stays a finding, unless it is suppressed", async () => {
  const code = ZOD_SERVER.replace("z.string() }", "z.string(),\npage: z.number().catch(1) }");
  const project = createProject({ "server.js": code });
  expect(project.report("fix")).toMatchObject({
    servers: [{ guard: "refusing" }],
    findings: [{ rule: "schema-drift", fixable: false, message: expect.stringContaining("still swaps") }],
  });
  const { call } = await project.start("server.js");
  expect((await call("get_note", { note_id: "n1", page: "many" })).failed).toBe(true);
  expect((await call("get_note", { note_id: "n1", page: "2" })).text).toBe('{"note_id":"n1","page":1}');
  const meant = createProject({
    "server.js": code.replace("page:", "// toolstrict-ignore schema-drift: meant\npage:"),
  });
  expect(meant.report("fix")).toMatchObject({ exitCode: 0, servers: [{ enforce: "source" }] });
});
