import { expect, test } from "vitest";
import { createProject } from "../../support/project.js";
import { checked, expectAnswers, expectRefuses, fixed, IN_SOURCE, serverWith } from "./support.js";

const JSON_SCHEMA = '{ type: "object", properties: { n: { type: "number" } }, required: ["n"] }';
const HANDLER = "(args) => say(args.n)";
const LOW_LEVEL = `import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
export const server = new Server({});
const tools = [{ name: "count", inputSchema: ${JSON_SCHEMA} }];\n`;
const LIST = "server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));\n";

/** Stands in for the package, whose function hands its arguments to `registerTool`. */
const EXT_APPS = {
  "node_modules/@modelcontextprotocol/ext-apps/package.json":
    '{ "type": "module", "exports": { "./server": "./a.js" } }',
  "node_modules/@modelcontextprotocol/ext-apps/a.js":
    "export const registerAppTool = (server, ...rest) => void server.registerTool(...rest);",
};
const unresolved = ({ findings }) => findings.filter(({ rule }) => rule === "unresolved-tool");

test.each([
  ['import { registerAppTool } from "@modelcontextprotocol/ext-apps/server";', "registerAppTool(server, "],
  ['import { registerAppTool as add } from "@modelcontextprotocol/ext-apps/server";', "add(server, "],
  ["const add = server.registerTool.bind(server);", "add("],
  ["bindMethods(server);\nconst { registerTool: add } = server;", "add("],
  ["", 'server["registerTool"]('],
])("tools are found and fixed after `%s` in %s…)", async (prelude, call) => {
  const project = serverWith(
    `${prelude}
function bindMethods(object) { Reflect.set(object, "registerTool", Reflect.get(object, "registerTool").bind(object)); }
${call}"json", { inputSchema: ${JSON_SCHEMA} }, ${HANDLER});
${call}"shape", { inputSchema: { n: z.number() } }, ${HANDLER});`,
    undefined,
    EXT_APPS,
  );
  const report = await fixed(project);
  expect(report.tools.map(({ name, status }) => `${name} ${status}`).sort()).toEqual([
    "json enforced",
    "shape enforced",
  ]);
  const server = await project.start("server.js");
  for (const name of ["json", "shape"]) {
    await expectAnswers(server, name, { n: 1 }, "1");
    await expectRefuses(server, name, { n: 1, extra: 1 }, "extra");
  }
});

test("a task's schema is closed, and its `createTask` is followed", async () => {
  const project = serverWith(`import { execSync } from "node:child_process";
server.experimental.tasks.registerToolTask("run", { inputSchema: { text: z.string() } }, {
  createTask: ({ text }) => execSync("echo " + text),
  getTask() {},
  getTaskResult() {},
});`);
  expect((await fixed(project)).findings).toContainEqual(expect.objectContaining({ rule: "interpolated-input" }));
  const [tool] = await (await project.start("server.js")).list();
  expect(tool.inputSchema).toMatchObject({ required: ["text"], additionalProperties: false });
});

test("`tool` under another name is reported, with the way to a fix", async () => {
  const project = serverWith(`const add = server.tool.bind(server);\nadd("a", ${JSON_SCHEMA}, ${HANDLER});`);
  expect((await fixed(project)).findings).toContainEqual(
    expect.objectContaining({ rule: "ignored-schema", tool: "a", advice: expect.stringContaining("server itself") }),
  );
});

test.each([
  "plugins.load(server.tool.bind(server));",
  "const { tool } = server;\nplugins.load(tool);",
  "export const add = server.tool.bind(server);",
])("a method that is handed on is unresolved: %s", async (code) => {
  expect(unresolved(await checked(serverWith(code)))).toMatchObject([
    { message: expect.stringContaining("handed on") },
  ]);
});

test.each([
  `server.registerTool.call(server, "a", { inputSchema: ${JSON_SCHEMA} }, say);`,
  `server.registerTool.apply(server, ["a", { inputSchema: ${JSON_SCHEMA} }, say]);`,
  `const add = server.tool;\nadd.call(server, "a", ${JSON_SCHEMA}, say);`,
  `const add = (...parts) => McpServer.prototype.tool.apply(server, parts);\nadd("a", ${JSON_SCHEMA}, say);`,
  `server.tool.bind(server)("a", ${JSON_SCHEMA}, say);`,
])("a forwarded call gives its tool, and is not rewritten: %s", async (code) => {
  const report = await checked(serverWith(code));
  expect(report.tools).toMatchObject([{ name: "a", status: "unenforced" }]);
  expect(report.findings.filter(({ rule }) => rule === "ignored-schema")).toMatchObject([{ fixable: false }]);
});

test.each([
  [LIST, "no handler"],
  [`${LIST}server.fallbackRequestHandler = (request) => run(request.params);`, "fallbackRequestHandler"],
  [
    'server.fallbackRequestHandler = ({ method, params }) => (method === "tools/call" ? run() : { tools });',
    "could not be followed",
  ],
])("a listed tool with no dispatcher is unresolved (%#)", async (code, message) => {
  const report = await checked(createProject({ "server.js": LOW_LEVEL + code }));
  expect(report.tools).toMatchObject([{ name: "count", status: "unresolved" }]);
  expect(unresolved(report)).toMatchObject([{ tool: "count", message: expect.stringContaining(message) }]);
});

test("an McpServer whose list is replaced has its tools once", async () => {
  const report = await checked(
    serverWith(`import { ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
server.registerTool("count", { inputSchema: z.strictObject({ n: z.number() }) }, ${HANDLER});
server.server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [{ name: "count", inputSchema: ${JSON_SCHEMA} }] }));`),
  );
  expect(report.tools).toMatchObject([{ name: "count", status: "enforced" }]);
  expect(report.findings).toEqual([]);
});

test.each(["SDK 1.32, Zod 4", "SDK 1.17, Zod 3.25"])(
  "on %s, a check that the rewrite left open is reported until its TODO goes",
  async (stack) => {
    const project = serverWith('server.tool("pick", { mode: { type: "string", enum: process.argv } }, say);', stack);
    await fixed(project, IN_SOURCE);
    expect(unresolved(await checked(project))).toMatchObject([
      { tool: "pick", message: expect.stringContaining("process.argv") },
    ]);
    project.write("server.js", project.read("server.js").replace(/\/\/ TODO.*/, ""));
    expect(unresolved(await checked(project))).toEqual([]);
  },
);
