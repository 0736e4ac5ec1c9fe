import { describe, expect, test } from "vitest";
import { check } from "../../src/index.js";
import { expectRefusal, findingsOf, fixed, HEAD, TAIL } from "../frameworks/mcp-dispatcher/support.js";
import { createProject } from "../support/project.js";

const MAKE = `const make = (name, x = { type: "string" }) => ({ name, inputSchema: { type: "object", properties: { x } } });\n`;

const serverOf = (setup, { list = "tools", handler = "" } = {}) => `${HEAD}${MAKE}${setup}
server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools: ${list} }));
server.setRequestHandler(CallToolRequestSchema, async (request) => {
  const { name, arguments: args } = request.params;
  ${handler}
  return say(name + " " + args.x);
});
${TAIL}`;

async function checked(files) {
  const report = await check({ cwd: createProject(files).root });
  expect(report.errors).toEqual([]);
  const doubts = findingsOf(report, "unresolved-tool").map(({ message }) => message);
  return { names: report.tools.map(({ name }) => name).sort(), doubts };
}

const EXPERIMENTAL = { "tsconfig.json": '{ "compilerOptions": { "experimentalDecorators": true } }' };
const ONE = 'const tools = [make("a")];\n';

describe("a tool is found when it is added by", () => {
  test.each(
    Object.entries({
      "an experimental method decorator": {
        ...EXPERIMENTAL,
        "server.ts": serverOf(`${ONE}const tool = () => (_proto, key) => { tools.push(make(key)); };
class Tools { @tool() b() {} }`),
      },
      "a class decorator": {
        ...EXPERIMENTAL,
        "server.ts": serverOf(`${ONE}function listed(Class) { tools.push(new Class().definition); }
@listed class Tool { definition = make("b"); }`),
      },
      "a standard decorator's initialiser": {
        "server.ts":
          serverOf(`${ONE}const tool = (_method, context) => context.addInitializer(() => tools.push(make(context.name)));
class Tools { @tool b() {} }
new Tools();`),
      },
      "a compiled decorator": {
        "server.js": serverOf(`${ONE}class Tools { b() {} }
__decorate([(_proto, key) => { tools.push(make(key)); }], Tools.prototype, "b", null);`),
      },
      "a listener": { "server.js": serverOf(`${ONE}server.oninitialized = () => tools.push(make("b"));`) },
      "a listener among options": {
        "server.js": serverOf(`import watch from "watch";\n${ONE}watch({ onChange: () => tools.push(make("b")) });`),
      },
      "a recursion under a condition": {
        "server.js": serverOf(`const tools = [];
function add({ name, children }) {
  tools.push(make(name));
  for (const child of children) if (!process.env[child.name]) add(child);
}
add({ name: "a", children: [{ name: "b", children: [] }] });`),
      },
      "a module that is imported for something else": {
        "list.js": "export const all = [];",
        "extra.js": 'import { all } from "./list.js";\nall.push("b");\nexport const unused = 1;',
        "server.js": serverOf('import { all } from "./list.js";\nimport { unused } from "./extra.js";', {
          list: '["a", ...all].map((name) => make(name))',
        }),
      },
    }),
  )("%s", async (_title, files) => {
    expect(await checked(files)).toEqual({ names: ["a", "b"], doubts: [] });
  });
});

describe("a list says that it may hold more tools after", () => {
  const REGISTRY = { "registry.js": "export const registry = new Map();" };
  const loading = (code) => ({
    ...REGISTRY,
    "server.js": serverOf(`import { registry } from "./registry.js";\nregistry.set("a", make("a"));\n${code}`, {
      list: "[...registry.values()]",
    }),
  });
  test.each([
    [
      "an import from a folder",
      loading("for (const file of process.argv) await import(`./plugins/${file}`);"),
      "import(",
    ],
    ["an import from a setting", loading("await Promise.all(process.argv.map((path) => import(path)));"), "import("],
    ["a package is handed it", loading('import plugin from "plugin";\nplugin.install({ registry });'), "install("],
    ["a package answers about it", loading('import load from "load";\nconst count = load(registry);'), "load("],
    [
      "a require in CommonJS",
      {
        "registry.cjs": "const all = [];\nmodule.exports = { add: (one) => all.push(one), list: () => all };",
        "load.cjs": 'for (const file of process.argv) require(require("path").join(__dirname, file));',
        "server.js": serverOf(
          'import registry from "./registry.cjs";\nimport "./load.cjs";\nregistry.add(make("a"));',
          {
            list: "registry.list()",
          },
        ),
      },
      "require(",
    ],
    [
      "a call adds one",
      { "server.js": serverOf(ONE, { handler: 'tools.push(make("b"));' }) },
      "`b` is added to the list",
    ],
    [
      "a request of another kind adds one",
      { "server.js": serverOf(`${ONE}server.setRequestHandler("prompts/get", () => tools.push(make("b")));`) },
      "`b` is added to the list",
    ],
    [
      "a call sets a flag from another file",
      {
        "state.js": "export const state = { isAdmin: false };",
        "server.js": serverOf('import { state } from "./state.js";', {
          list: '[make("a"), ...(state.isAdmin ? [make("b")] : [])]',
          handler: "state.isAdmin = true;",
        }),
      },
      "`b` is added to the list",
    ],
  ])("%s", async (_title, files, cause) => {
    expect(await checked(files)).toEqual({
      names: ["a"],
      doubts: expect.arrayContaining([expect.stringContaining(cause)]),
    });
  });
});

test("code that only reads a list, and a cache, leave no doubt", async () => {
  const setup = `import Ajv from "ajv";
import _ from "lodash";
import pino from "pino";
import { Option } from "some-parser";
import { ListToolsResultSchema } from "@modelcontextprotocol/sdk/types.js";
const MODES = ["x", "y"], tools = Object.freeze([make("a", { enum: MODES })]);
console.log(tools, JSON.stringify(tools), _.keyBy(tools, "name"), new Option().choices(MODES));
pino().info({ tools });
new Ajv().compile(tools[0].inputSchema);
ListToolsResultSchema.parse({ tools });
server.sendLoggingMessage({ data: tools });
const settings = await import(process.env.SETTINGS);
let cache, calls = 0;
const listed = () => (cache ??= tools.map((tool) => ({ ...tool })));`;
  const files = { "server.js": serverOf(setup, { list: "listed()", handler: "calls++; listed();" }) };
  expect(await checked(files)).toEqual({ names: ["a"], doubts: [] });
});

test("what a setting or a call may change stays open in the running server, and the rest is enforced", async () => {
  const setup = `const limits = { max: 10, ...JSON.parse(process.env.LIMITS) }, boards = new Set(["home"]);
const loaded = JSON.parse(process.env.SCHEMA) ?? { type: "object", properties: {} };
const widened = make("widened");`;
  const list = `(widened.inputSchema.properties.extra = { type: "boolean" }, [
    make("count", { type: "integer", maximum: limits.max }),
    make("add"),
    make("open", { type: "string", enum: [...boards] }),
    make("optional", { type: "string", ...(process.env.NARROW && { enum: ["a"] }) }),
    { name: "loaded", inputSchema: loaded },
    widened,
  ])`;
  const project = await fixed(serverOf(setup, { list, handler: 'if (name === "add") boards.add(args.x);' }), {
    options: { enforce: "source" },
  });
  const doubted = findingsOf(project.report("check", "--enforce", "source"), "unresolved-tool").map(({ tool }) => tool);
  expect([...new Set(doubted)].sort()).toEqual(["count", "loaded", "open", "optional"]);

  const server = await project.start("server.js", { LIMITS: '{"max":99}', SCHEMA: '{"type":"object"}' });
  const calls = { count: { x: 50 }, add: { x: "work" }, open: { x: "work" }, optional: { x: "b" } };
  for (const [name, args] of Object.entries({ ...calls, loaded: { x: 1, why: 2 }, widened: { x: "a", extra: true } })) {
    expect(await server.call(name, args)).toEqual({ failed: false, text: `${name} ${args.x}` });
  }
  await expectRefusal(server, "count", { x: "many" }, "x");
  await expectRefusal(server, "open", { x: 7 }, "x");
  await expectRefusal(server, "widened", { extra: "yes" }, "extra");
});

test("a function named like a logger is judged by what it does", async () => {
  const setup = `const tools = ["kept", "printed"].map((name) => make(name)), history = [];
function info(entry) { history.push(entry.tag); }
const logger = { warn(entry) { console.error(entry.stack, { ...entry }); } };`;
  const handler = 'if (name === "kept") { info(args); return say(history.join()); }\n  logger.warn(args);';
  const server = await (await fixed(serverOf(setup, { handler }))).start("server.js");
  expect(await server.call("kept", { tag: "t" })).toEqual({ failed: false, text: "t" });
  await expectRefusal(server, "kept", { sudo: true }, "sudo");
  await expectRefusal(server, "printed", { stack: "s" }, "stack");
});

test("an agent's enum that one of its tools adds to is not frozen", async () => {
  const agent = `import OpenAI from "openai";
const boards = new Set(["home"]);
const tools = () => [
  { type: "function", function: { name: "add", parameters: { type: "object", properties: { x: { enum: ["a", "b"] } } } } },
  { type: "function", function: { name: "open", parameters: { type: "object", properties: { x: { enum: [...boards] } } } } },
];
export async function turn(messages) {
  const { choices } = await new OpenAI().chat.completions.create({ model: "m", messages, tools: tools() });
  for (const call of choices[0].message.tool_calls) {
    const { name } = call.function;
    const args = JSON.parse(call.function.arguments);
    if (name === "add") boards.add(args.x);
    else if (name === "open") console.error(await fetch(args.x));
    messages.push({ role: "tool", tool_call_id: call.id, content: "done" });
  }
}`;
  expect(await checked({ "agent.js": agent })).toEqual({
    names: ["add", "open"],
    doubts: [expect.stringContaining("`x.enum` is not enforced")],
  });
});
