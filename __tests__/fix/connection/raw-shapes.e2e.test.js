import { expect, test } from "vitest";
import { createProject, STACKS } from "../../support/project.js";
import { CONNECT, dispatcher, edit, expectProtected, failingRules, IMPORTS, LIST, NEW_MCP_SERVER } from "./support.js";

const GET_NOTE = 'server.tool("get_note", { note_id: z.string() }, async (args) => say(args));\n';
const STUB = { "server.test.js": "const server = { tool: vi.fn() };" };
const serverWith = (tools) => `${IMPORTS}const server = ${NEW_MCP_SERVER};\n${tools}${CONNECT}`;
const WITH_MCP_SERVER = ["SDK 1.17, Zod 3.25", "SDK 1.32, Zod 3.25", "SDK 1.32, Zod 4"];

test.each(WITH_MCP_SERVER)("%s: a stubbed call stays, and its server refuses unknown keys", async (stack) => {
  const tools = `${GET_NOTE}server.tool("ping", "Answers", {}, async () => say("pong"));\n`;
  const project = createProject({ "server.js": serverWith(tools), ...STUB }, { dependencies: STACKS[stack] });
  const report = project.report("fix");
  expect(report).toMatchObject({ exitCode: 0, findings: [], servers: [{ enforce: "source" }] });
  expect(report.tools.map(({ strict }) => strict)).toEqual([true, true]);
  expect(project.read("server.js")).toContain('refuseUnknownKeys(server);\nserver.tool("get_note", {');
  expect(project.report("fix").changes).toEqual([]);
  await expectProtected(project);
  const { call, list } = await project.start("server.js");
  expect(await call("ping", {})).toEqual({ failed: false, text: '"pong"' });
  expect((await call("ping", { sudo: 1 })).text).toContain("sudo");
  expect(JSON.stringify(await list()).match(/"additionalProperties":false/g)).toHaveLength(2);
});

test("a tool that is added later is closed too, and a whole Zod object stays as it is", async () => {
  const project = createProject({ "server.js": serverWith(GET_NOTE), ...STUB });
  project.report("fix");
  const added = `server.registerTool("count", { inputSchema: { top: z.number() } }, async (args) => say(args));
server.registerTool("echo", { inputSchema: z.looseObject({ top: z.number() }) }, async (args) => say(args));\n`;
  edit(project, "server.js", CONNECT, added + CONNECT);
  expect(failingRules(project.report("check"))).toEqual([]);
  const { call } = await project.start("server.js");
  expect((await call("count", { top: 1, sudo: 1 })).failed).toBe(true);
  expect((await call("echo", { top: 1, more: 1 })).text).toBe('{"top":1,"more":1}');
});

test.each([
  ["the call is gone", "server.js", "refuseUnknownKeys(server);", ""],
  ["the call has a condition", "server.js", "refuseUnknownKeys(server);", "if (process.env.STRICT) $&"],
  ["the call comes too late", "server.js", /(refuseUnknownKeys\(server\);\n)(.*\n)/, "$2$1"],
  ["the call is given the inner server", "server.js", "Keys(server)", "Keys(server.server)"],
  ["a tool gets round it", "server.js", "server.tool(", "McpServer.prototype.tool.call(server, "],
  ["the helper was edited", "toolstrict-helpers.js", "z.strictObject", "z.object"],
])("check fails again where %s", (_what, file, from, to) => {
  const project = createProject({ "server.js": serverWith(GET_NOTE), ...STUB });
  project.report("fix");
  edit(project, file, from, to);
  expect(failingRules(project.report("check"))).toEqual(["open-object"]);
});

test("a server that a function returns is wrapped, and a guard can join it", async () => {
  const code = `${IMPORTS}const make = () => ${NEW_MCP_SERVER};\nconst server = make();\n${GET_NOTE}${CONNECT}`;
  const project = createProject({ "server.js": code, ...STUB });
  expect(project.report("fix")).toMatchObject({ exitCode: 0, servers: [{ enforce: "source" }] });
  expect(project.read("server.js")).toContain("() => refuseUnknownKeys(new McpServer(");
  await expectProtected(project);
  expect(project.report("fix", "--enforce", "connection").servers).toMatchObject([{ guard: "refusing" }]);
  await expectProtected(project);
});

test("of two servers in one file, the one that needs the guard gets no helper", async () => {
  const other = `export const make = () => { const other = ${NEW_MCP_SERVER}; other.tool("count", { top: z.number().catch(1) }, say); return other; };\n`;
  const project = createProject({ "server.js": serverWith(GET_NOTE + other), ...STUB });
  expect(project.report("fix").servers).toMatchObject([{ enforce: "source" }, { guard: "refusing" }]);
  expect(project.read("server.js").match(/refuseUnknownKeys\(/g)).toHaveLength(1);
  expect(project.report("fix").changes).toEqual([]);
  await expectProtected(project);
});

test("servers that share some of their tools are each closed once", () => {
  const tools = `const add = (server) => ${GET_NOTE}const other = ${NEW_MCP_SERVER};
other.tool("echo", { text: z.string() }, say);\nadd(server);\nadd(other);\n`;
  const project = createProject({ "server.js": serverWith(tools), ...STUB });
  expect(project.report("fix").findings).toEqual([]);
  expect(project.read("server.js").match(/refuseUnknownKeys\(/g)).toHaveLength(2);
});

test("a mock of the server's method keeps its record of calls", () => {
  const probe = `import { refuseUnknownKeys } from "./toolstrict-helpers.js";
const tool = Object.assign((name) => void tool.calls.push(name), { calls: [] });
const server = refuseUnknownKeys({ tool });
server.tool("get_note", {}, () => {});
console.log(server.tool.calls.join());`;
  const project = createProject({ "server.js": serverWith(GET_NOTE), ...STUB });
  project.report("fix");
  project.write("probe.js", probe);
  expect(project.node("probe.js").stdout).toBe("get_note\n");
});

test.each([
  ["a tool has to stay open", { "toolstrict.config.json": '{ "open": [{ "tool": "echo" }] }' }, "z.string()"],
  ["a shape is made with another Zod", {}, "z3.string()"],
])("the guard is taken where %s", async (_why, files, field) => {
  const tools = `${GET_NOTE}server.tool("echo", { text: ${field} }, async (args) => say(args));\n`;
  const project = createProject({
    "server.js": `import { z as z3 } from "zod/v3";\n${serverWith(tools)}`,
    ...STUB,
    ...files,
  });
  expect(project.report("fix").servers).toMatchObject([{ enforce: "connection" }]);
  await expectProtected(project);
});

test.each([
  ["SDK 1.32, Zod 4", "zod/v3", []],
  ["SDK 1.32, Zod 3.25", "zod/v4", ["open-object"]],
])("%s: a later shape of %s still works, and check says whether it is closed", async (stack, module, rules) => {
  const project = createProject({ "server.js": serverWith(GET_NOTE), ...STUB }, { dependencies: STACKS[stack] });
  project.report("fix");
  const added = `import { z as other } from "${module}";
server.tool("echo", { text: other.string() }, async (args) => say(args));\n`;
  edit(project, "server.js", CONNECT, added + CONNECT);
  expect(failingRules(project.report("check"))).toEqual(rules);
  const { call, list } = await project.start("server.js");
  expect(await list()).toHaveLength(2);
  expect(await call("echo", { text: "a" })).toEqual({ failed: false, text: '{"text":"a"}' });
  expect((await call("echo", { text: "a", sudo: 1 })).failed).toBe(rules.length === 0);
});

test("an empty shape is closed with the Zod of an old SDK, which cannot list the package's", async () => {
  const project = createProject(
    { "server.js": serverWith('server.tool("echo", {}, async (args) => say(args));\n'), ...STUB },
    { dependencies: { ...STACKS["SDK 1.17, Zod 3.25"], zod: "zod" } },
  );
  project.report("fix");
  const { call, list } = await project.start("server.js");
  expect(await list()).toMatchObject([{ inputSchema: { type: "object" } }]);
  expect((await call("echo", { sudo: 1 })).failed).toBe(true);
});

test("on an old SDK, many calls are closed at their server and not one by one", async () => {
  const tools = Array.from({ length: 2 }, (_, index) => GET_NOTE.replace("get_note", `tool_${index}`)).join("");
  const dependencies = STACKS["SDK 1.17, Zod 3.25"];
  const project = createProject({ "server.js": serverWith(GET_NOTE + tools) }, { dependencies });
  expect(project.report("fix").exitCode).toBe(0);
  expect(project.read("server.js")).not.toContain("inputSchema");
  await expectProtected(project);
});

test("a Zod that was imported for its types alone becomes a real import", () => {
  const project = createProject({
    "tsconfig.json": JSON.stringify({ compilerOptions: { module: "nodenext", strict: true, skipLibCheck: true } }),
    "shapes.ts": 'import { z } from "zod";\nexport const shape = { title: z.string() };',
    "server.ts": `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { z } from "zod";
import { shape } from "./shapes.js";
export type Title = z.infer<typeof shape.title>;
const server = ${NEW_MCP_SERVER};
server.registerTool("add", { inputSchema: shape }, async ({ title }) => ({ content: [{ type: "text", text: title }] }));`,
  });
  expect(project.report("fix").exitCode).toBe(0);
  expect(project.read("server.ts")).toContain('import { z } from "zod";');
  expect(project.typeErrors("--noEmit")).toBe("");
});

test.each(["Input.shape", "shape"])("a second parse does not hold back a tool that registers %s", async (given) => {
  const tools = `const shape = { at: z.object({ x: z.number() }) };
const Input = z.object(shape);
server.registerTool("mark", { inputSchema: ${given} }, async (args) => say(Input.parse(args)));\n`;
  const project = createProject({ "server.js": serverWith(tools) });
  expect(project.report("fix")).toMatchObject({ findings: [], servers: [{ enforce: "source" }] });
  const { call } = await project.start("server.js");
  expect((await call("mark", { at: { x: 1 } })).text).toBe('{"at":{"x":1}}');
  expect((await call("mark", { at: { x: 1, sudo: 1 } })).text).toContain("sudo");
});

test.each([
  ["source", { bin: "server.js" }],
  ["connection", {}],
])("%s is chosen for a package that exports every file, with %j", (enforce, manifest) => {
  const project = createProject(
    {
      "shapes.js": 'import { z } from "zod";\nexport const At = z.object({ x: z.object({ y: z.number() }) });',
      "server.js": `import { At } from "./shapes.js";\n${serverWith('server.tool("mark", { at: At }, say);\n')}`,
    },
    { manifest: { exports: { "./*": "./*" }, ...manifest } },
  );
  expect(project.report("check").servers).toMatchObject([{ enforce }]);
});

test.each(WITH_MCP_SERVER)("%s: z.coerce.string() still converts a number, and no object", async (stack) => {
  const fallback = stack.endsWith("Zod 4") ? ".optional()" : '.default("live")';
  const tools = `server.tool("find", { env: z.coerce.string().max(99)${fallback}.describe("Where"), tag: z.coerce.string().optional() }, async (args) => say(args));\n`;
  const project = createProject({ "server.js": serverWith(tools) }, { dependencies: STACKS[stack] });
  const listed = async () => {
    const { properties, required } = (await (await project.start("server.js")).list())[0].inputSchema;
    return { properties, required };
  };
  const before = await listed();
  expect(project.report("fix")).toMatchObject({ findings: [], servers: [{ enforce: "source" }] });
  expect(await listed()).toEqual(before);
  const { call } = await project.start("server.js");
  expect((await call("find", { tag: 12 })).text).toContain('"tag":"12"');
  expect((await call("find", { tag: null })).text).toContain('"tag":"null"');
  expect(await call("find", { env: {} })).toEqual({ failed: true, text: expect.stringContaining("env") });
});

test.each(["", ".nullable()"])("on Zod 4, a required z.coerce.string()%s stays required", async (more) => {
  const tools = `server.tool("find", { tag: z.coerce.string()${more} }, async (args) => say(args));\n`;
  const project = createProject({ "server.js": serverWith(tools) });
  expect(project.report("fix").findings).toEqual([]);
  const { call, list } = await project.start("server.js");
  expect((await list())[0].inputSchema.required).toEqual(["tag"]);
  expect((await call("find", { tag: "a" })).failed).toBe(false);
  expect((await call("find", {})).failed).toBe(true);
  expect((await call("find", { tag: {} })).failed).toBe(true);
});

test.each(["SDK 1.32, Zod 3.25", "SDK 1.32, Zod 4"])("%s: only a required key can become 'undefined'", (stack) => {
  const fields = "{ tags: z.array(z.coerce.string()), tag: z.coerce.string().optional() }";
  const code = serverWith(`server.tool("find", ${fields}, async (args) => say(args));\n`);
  const project = createProject({ "server.js": code }, { dependencies: STACKS[stack] });
  expect(project.report("fix")).toMatchObject({ findings: [], servers: [{ enforce: "source" }] });
  edit(project, "server.js", ".optional()", "");
  expect(project.report("check").findings).toMatchObject([{ rule: "schema-drift", field: "tag" }]);
});

test.each([
  ["the handler's copy", "", "Input.parse({ at: { ...args.at, y: 2 } })"],
  ["the handler", "", "((args.at.y = 2), Input.parse(args))"],
  ["a transform", ".transform((at) => ({ ...at, y: 2 }))", "Input.parse(args)"],
])("a second parse still takes a key that %s adds", async (_who, more, parsed) => {
  const tools = `const shape = { at: z.object({ x: z.number() })${more} };
const Input = z.object(shape);
server.registerTool("mark", { inputSchema: shape }, async (args) => say(${parsed}));\n`;
  const project = createProject({ "server.js": serverWith(tools) });
  project.report("fix");
  const { call } = await project.start("server.js");
  expect((await call("mark", { at: { x: 1 } })).failed).toBe(false);
  expect((await call("mark", { at: { x: 1, sudo: 1 } })).failed).toBe(true);
});

test("a key that a long logger keeps for one tool alone stays allowed", async () => {
  const { inputSchema } = JSON.parse(LIST)[0];
  const tools = JSON.stringify(["a", "b", "c", "get_note"].map((name) => ({ name, inputSchema })));
  const logger = `const traces = [];
function log(name, args) {
  for (let round = 0; round < 200; round++);
  console.error(args);
  if (name === "get_note") traces.push(args.trace);
}\n`;
  const code = dispatcher(tools, "log(name, args);\nreturn say([args.note_id, traces]);").replace(
    /.*Unknown tool.*/,
    "",
  );
  const project = createProject({ "server.js": code + logger });
  project.report("fix");
  const { call } = await project.start("server.js");
  expect((await call("get_note", { note_id: "n1", trace: "t" })).text).toBe('["n1",["t"]]');
});

test("an address that the handler also takes as trimmed JSON text is kept", async () => {
  const properties = { to: { type: "object", properties: { email: { type: "string" } } } };
  const tools = JSON.stringify([{ name: "get_note", inputSchema: { type: "object", properties } }]);
  const body = 'return say(typeof args.to === "string" ? JSON.parse(args.to.trim()).email : args.to.email);';
  const project = createProject({ "server.js": dispatcher(tools, body) });
  project.report("fix");
  const { call } = await project.start("server.js");
  expect((await call("get_note", { to: '{"email":"a"}' })).text).toBe('"a"');
  expect((await call("get_note", { to: 1 })).failed).toBe(true);
});

test("a script that runs code from src takes its helpers from there", async () => {
  const start = (from) => `import { addTools } from "${from}/tools.js";\n${serverWith("addTools(server);\n")}`;
  const project = createProject({
    "src/tools.js": `${IMPORTS}export function addTools(server) {\n${GET_NOTE}}`,
    "src/server.js": start("."),
    "scripts/dev.js": start("../src"),
    ...STUB,
  });
  const files = project.report("fix").changes.map(({ file }) => file);
  expect(files.filter((file) => file.includes("toolstrict"))).toEqual(["src/toolstrict-helpers.js"]);
  await expectProtected(project, "scripts/dev.js");
});

test("a server that mcp-handler hands over is closed at the head of the callback", async () => {
  const project = createProject({
    "node_modules/mcp-handler/package.json": '{ "name": "mcp-handler", "type": "module", "main": "index.js" }',
    "node_modules/mcp-handler/index.js": `${IMPORTS}export async function createMcpHandler(initialise) {
      const server = ${NEW_MCP_SERVER};\ninitialise(server);\n${CONNECT}}`,
    "server.js": `${IMPORTS}import { createMcpHandler } from "mcp-handler";\nconst handler = createMcpHandler((server) => {\n  ${GET_NOTE}});
if (process.env.URL) handler(new Request(process.env.URL));`,
    ...STUB,
  });
  expect(project.report("fix")).toMatchObject({ findings: [], servers: [{ enforce: "source" }] });
  expect(project.read("server.js")).toContain("=> {\n  refuseUnknownKeys(server);\n  server.tool(");
  await expectProtected(project);
  expect(failingRules(project.report("fix", "--observe"))).not.toContain("open-object");
});

test("a field of a raw shape may be named outputSchema", async () => {
  const tools = 'server.tool("ask", { outputSchema: z.object({ type: z.string() }) }, async (args) => say(args));\n';
  const project = createProject({ "server.js": serverWith(tools) });
  expect(project.report("fix")).toMatchObject({ findings: [], servers: [{ enforce: "source" }] });
  const { call } = await project.start("server.js");
  expect((await call("ask", { outputSchema: { type: "a" } })).failed).toBe(false);
  expect((await call("ask", { outputSchema: { type: "a", sudo: 1 } })).text).toContain("sudo");
});
