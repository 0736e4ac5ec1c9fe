import { describe, expect, test } from "vitest";
import { check } from "../../src/index.js";
import { createProject } from "../support/project.js";
import { serverWith, SWITCH } from "./mcp-dispatcher/support.js";

async function reportOf(files) {
  const { tools, findings } = await check({ cwd: createProject(files).root });
  const of = (rule) => findings.filter((one) => one.rule === rule);
  return {
    statuses: Object.fromEntries(tools.map(({ name, status }) => [name, status])),
    slight: of("unresolved-tool").flatMap(({ severity, message }) => (severity === "low" ? message : [])),
    unresolved: of("unresolved-tool")
      .filter(({ severity }) => severity !== "low")
      .map(({ tool, message }) => `${tool}: ${message}`),
    unvalidated: of("unvalidated-input").map(({ tool, severity }) => `${tool} ${severity}`),
  };
}

describe("calls that come through a queue", () => {
  const agent = (router) => ({
    "agent.js": `import { queue, shelf } from "library-kit";
import { z } from "zod";
const isbn = { type: "object", properties: { isbn: { type: "string" } }, required: ["isbn"] };
export const tools = [
  { type: "function", function: { name: "lend", description: "Lends a book.", parameters: isbn } },
  { type: "function", function: { name: "burn", description: "Has no handler.", parameters: { ...isbn } } },
];
${router}
queue.start();`,
  });
  const LOST = expect.stringMatching(/^\w+: Calls could not be followed/);

  test.each([
    [
      "a switch",
      'export function runTool(name, args) { switch (name) { case "lend": return shelf.take(args.isbn); } }',
    ],
    [
      "a registry",
      `export class Actions {
  static all = new Map([["lend", { run: ({ isbn }) => shelf.take(isbn) }]]);
  static execute(context, toolName, params) { return this.all.get(toolName)?.run(params); }
}`,
    ],
    [
      "the first of two registries of one class",
      `class Registry {
  constructor(entries) { this.all = new Map(entries); }
  execute(name, args) { return this.all.get(name)?.(args); }
}
export const registries = [new Registry([["lend", ({ isbn }) => shelf.take(isbn)]]), new Registry([])];`,
    ],
    [
      "a registry of what a setting picks from a table",
      `class Lend { name = "lend"; run({ isbn }) { return shelf.take(isbn); } }
class Close { name = "close"; run() { return shelf.close(); } }
const makers = { lend: () => new Lend(), close: () => new Close() };
const picked = [];
for (const key of queue.settings.tools) if (makers[key]) picked.push(makers[key]());
const all = new Map();
for (const tool of picked) all.set(tool.name.toUpperCase(), tool);
export const handleToolUse = (toolUseItem) => all.get(toolUseItem.name.toUpperCase())?.run(toolUseItem.input);`,
    ],
    [
      "a function that takes a list of calls",
      `export const execute = (toolCalls) =>
  toolCalls.map(({ name, input }) => { if (name === "lend") return shelf.take(input.isbn); });`,
    ],
    [
      "a function that takes the whole call, as text",
      `export function handleCall(toolCall) {
  const { isbn } = JSON.parse(toolCall.function.arguments);
  if (toolCall.function.name === "lend") return shelf.take(isbn);
}`,
    ],
  ])("are followed from %s", async (_title, router) => {
    const { unresolved, unvalidated } = await reportOf(agent(router));
    expect(unvalidated).toEqual(["lend critical"]);
    expect(unresolved).toEqual([expect.stringMatching(/^burn: Calls could not be followed/)]);
  });

  test("count as checked where an outer router checks them", async () => {
    const { unvalidated, statuses } = await reportOf(
      agent(`function runTool(name, args) { if (name === "lend") return shelf.take(args.isbn); }
export function handleTool(name, args) { return runTool(name, z.object({ isbn: z.string() }).strict().parse(args)); }`),
    );
    expect(unvalidated).toEqual([]);
    expect(statuses.lend).not.toBe("unenforced");
  });

  test("are in doubt where the code that calls the router has a check on a way that was not followed", async () => {
    const { unvalidated } = await reportOf(
      agent(`function runTool(name, args) { if (name === "lend") return shelf.take(args.isbn); }
queue.on("asked", (job) => queue.validateToolArgs(job) && queue.pass(job));
queue.on("passed", (job) => runTool(job.label, job.data));`),
    );
    expect(unvalidated).toEqual(["lend medium"]);
  });

  test("do not count as checked where a router beside that one does not", async () => {
    const { unvalidated } = await reportOf(
      agent(`export function runTool(name, args) { if (name === "lend") return shelf.take(args.isbn); }
export function handleTool(name, args) {
  if (name !== "lend") return undefined;
  const { isbn } = z.object({ isbn: z.string() }).strict().parse(args);
  return shelf.take(isbn);
}`),
    );
    expect(unvalidated).toEqual(["lend critical"]);
  });

  test("are not taken to be handled by a function that only words them", async () => {
    const label = 'export function processLabel(name, args) { if (name === "lend") return `Lending ${args.isbn}`; }';
    expect((await reportOf(agent(label))).unresolved).toEqual([LOST, LOST]);
  });
});

describe("an adapter's method that nothing calls", () => {
  const adapter = {
    "model.js": `import { api } from "model-kit";
class Model {
  stream(tools) { return api.stream({ tools: tools.map((one) => ({ type: "function", function: { name: one.name, parameters: one.schema } })) }); }
  ask(tools) { return api.ask({ tools: tools.map((one) => ({ type: "function", function: { name: one.name, parameters: one.schema } })) }); }
}
new Model().stream([{ name: "lend", description: "Lends.", schema: { type: "object" } }]);`,
  };
  const UNKNOWN = expect.stringContaining("A tool's name is unknown");

  test("is a low finding where every tool is listed", async () => {
    const { unresolved, slight } = await reportOf(adapter);
    expect(unresolved).not.toContainEqual(UNKNOWN);
    expect(slight).toContainEqual(UNKNOWN);
  });

  test("is one where a tool is not", async () => {
    const other = 'export default { name: "renew", description: "Renews.", schema: { type: "object" } };';
    expect((await reportOf({ ...adapter, "renew.js": other })).unresolved).toContainEqual(UNKNOWN);
  });
});

describe("a name that a dispatcher works on", () => {
  const unresolvedIn = async (names, body) => {
    const tools = `const tools = ${JSON.stringify(names)}.map((name) => ({ name, inputSchema: { type: "object", properties: { id: { type: "string" } } } }));\n`;
    const handler = `server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {\n${body}\n});`;
    return (await reportOf({ "server.js": serverWith(handler, tools) })).unresolved;
  };

  test("is not rewritten by being split into a group and an action", async () => {
    const body = `const [group, ...rest] = params.name.split("_");
  const found = [{ name: "notes", actions: { list_notes: (args) => say(args.id) } }].find((one) => one.name === group);
  return found.actions[rest.join("_")](params.arguments);`;
    expect(await unresolvedIn(["notes_list_notes"], body)).toEqual([]);
  });

  test("is not rewritten by a field of its table's entry", async () => {
    const body = `const entry = new Map([["post_get", { method: "get" }]]).get(params.name);
  return say(entry.method.toUpperCase() === "GET" ? params.arguments.id : "sent");`;
    expect(await unresolvedIn(["post_get"], body)).toEqual([]);
  });

  test("is not rewritten by a comparison of its letters", async () => {
    const body = `if (params.name === "find") return say(params.arguments.id);
  return say(params.name[Date.now() % 4] === "d" ? "Did you mean find?" : "unknown");`;
    expect(await unresolvedIn(["find"], body)).toEqual([]);
  });

  test("is not dispatched again by a test of the answer", async () => {
    const body = `const answer = globalThis.cache(params.name, params.arguments.id);
  return params.name === "find" && answer.trim() === "text" ? say(answer) : say("none");`;
    expect(await unresolvedIn(["find"], body)).toEqual([]);
  });

  test("is rewritten only into names that hold what is put in", async () => {
    const body = `const handlers = { "team--find": (args) => say(args.id), find: (args) => say(args.id) };
  return handlers[params.name.replace("/", "--")](params.arguments);`;
    expect(await unresolvedIn(["team--find", "find"], body)).toEqual([
      expect.stringMatching(/^team--find: .*rewrites/),
    ]);
  });
});

test("a server is started through the method that binds its handler", async () => {
  const { statuses, unresolved } = await reportOf({
    "server.js": `import { createServer } from "node:http";
export class Desk {
  list = [];
  start() {
    this.list = [{ name: "lend", inputSchema: { type: "object", properties: { isbn: { type: "string" } } } }];
    createServer(this.answer.bind(this));
  }
  answer({ method, params }) {
    if (method === "tools/list") return { tools: this.list };
    if (method === "tools/call") return fetch("/lend", { body: params.arguments.isbn });
  }
}`,
  });
  expect([statuses, unresolved]).toEqual([{ lend: "unenforced" }, []]);
});

test("a parser's record of a function is no tool", async () => {
  const source =
    'export const recordOf = (node) => ({ type: "function", name: node.text, parameters: [], line: node.row });';
  expect((await reportOf({ "parse.js": source })).unresolved).toEqual([]);
});

test("CopilotKit's actions are reported as not read", async () => {
  const { unresolved } = await reportOf({
    "map.jsx": `import { useCopilotAction } from "@copilotkit/react-core";
export function Map() { useCopilotAction({ name: "pin", parameters: [{ name: "place" }], handler() {} }); }`,
  });
  expect(unresolved).toEqual([expect.stringContaining("defines tools with `@copilotkit/react-core`")]);
});

test("a Zod object that is rebuilt from another's shape is read", async () => {
  const { unresolved, statuses } = await reportOf({
    "server.js": `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
const loan = z.object({ branch: z.string(), days: z.number() }).extend({ renew: z.boolean() });
const shape = Object.fromEntries(Object.entries(loan.shape).filter(([key]) => key !== "branch"));
new McpServer({ name: "desk", version: "1" }).registerTool("lend", { inputSchema: z.object(shape).strict() }, ({ days, renew }) => ({ content: [days, renew] }));`,
  });
  expect([unresolved, Object.keys(statuses)]).toEqual([[], ["lend"]]);
});

test("a sibling that the manifest gives as a bare path is read", async () => {
  const { statuses, unresolved } = await reportOf({
    "shared/package.json": JSON.stringify({ name: "@desk/shared", type: "module", main: "index.js" }),
    "shared/index.js": 'export const listed = [{ name: "ping", inputSchema: { type: "object", properties: {} } }];',
    "app/package.json": JSON.stringify({ name: "app", type: "module", dependencies: { "@desk/shared": "../shared" } }),
    "app/server.js": serverWith(SWITCH, 'import { listed as tools } from "@desk/shared";\n'),
  });
  expect([Object.keys(statuses), unresolved]).toEqual([["ping"], []]);
});

test("a field that a bundle's own copy of Zod makes is unknown, and its members are no keywords", async () => {
  const { unresolved } = await reportOf({
    "bundle.js": `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
class Count {
  constructor() { this._def = { typeName: "ZodNumber" }; this.nullable = this.nullable.bind(this); }
  nullable() { return this; }
}
new McpServer({ name: "a", version: "1" }).tool("list", { count: new Count() }, () => ({ content: [] }));`,
  });
  expect(unresolved).toEqual([
    "list: `count` is not enforced: it is a validator that is written by hand, or made by a bundle's own copy of a library.",
  ]);
});

const dispatcher = (body) => `server.setRequestHandler(CallToolRequestSchema, async (request) => {
  const { name, arguments: args } = request.params;
  ${body}
});`;
const WHO = `{ type: "object", properties: { who: { type: "string" } } }`;

test("the empty list that a `catch` gives holds no unlisted tool", async () => {
  const tools = `import { connect, shelf } from "library-kit";
function load() {
  try { connect(); return [{ name: "greet", inputSchema: ${WHO}, run: (args) => shelf.take(args.who) }]; }
  catch { return []; }
}
const tools = load();\n`;
  const body = `const tool = tools.find((one) => one.name === name);
  if (!tool) throw new Error("Unknown tool");
  return tool.run(args);`;
  const { findings } = await check({ cwd: createProject({ "server.js": serverWith(dispatcher(body), tools) }).root });
  expect(findings.map(({ rule }) => rule).filter((rule) => /^un(?:listed|validated)/.test(rule))).toEqual([
    "unvalidated-input",
  ]);
});

test.each([
  ["describes", "say(JSON.stringify(find(args.who).inputSchema))", "unenforced"],
  ["runs", "find(args.who).run(args.rest)", "unresolved"],
  ["queues", "shelf.later({ tool: find(args.who), args: args.rest })", "unresolved"],
  ["hands on", "shelf.retry(find(args.who).run, args.rest)", "unresolved"],
])("a tool that %s another by its name is %s", async (_, code, status) => {
  const tools = `import { shelf } from "library-kit";
const tools = [
  { name: "greet", inputSchema: ${WHO}, run: (args) => shelf.take(args.who) },
  { name: "other", inputSchema: ${WHO}, run: (args) => ${code} },
];
const byName = new Map(tools.map((tool) => [tool.name, tool]));
const find = (name) => byName.get(name);\n`;
  const { statuses } = await reportOf({ "server.js": serverWith(dispatcher("return find(name).run(args);"), tools) });
  expect(statuses).toEqual({ greet: status, other: status });
});

test.each([
  ["return say(handlerOf(name).run(args));", false],
  ["try { return say(handlerOf(name).run(args)); } catch { return shelf.forward(name, args); }", true],
])(
  "a helper that throws for a name with no handler turns it away, unless a `catch` serves it: %s",
  async (body, isOpen) => {
    const tools = `import { shelf } from "library-kit";
const tools = ["greet", "planned"].map((name) => ({ name, inputSchema: ${WHO} }));
const handlers = new Map([["greet", { run: (args) => shelf.take(args.who) }]]);
function handlerOf(name) {
  if (!handlers.has(name)) throw new Error("Unknown tool");
  return handlers.get(name);
}\n`;
    const { root } = createProject({
      "server.js": serverWith(dispatcher(body), tools),
    });
    expect((await check({ cwd: root })).findings.some(({ rule }) => rule === "unlisted-tool")).toBe(isOpen);
  },
);

test("a table that one tool's entry and another's argument both pick from is no second dispatch", async () => {
  const tools = `import { shelf } from "library-kit";
const tools = ["books", "any"].map((name) => ({ name, inputSchema: ${WHO} }));
const entries = { books: { source: "books" }, any: { source: null } };
const sources = { books: (args) => shelf.books(args), films: (args) => shelf.films(args) };\n`;
  const body = "return sources[entries[name].source ?? args.who](args);";
  expect((await reportOf({ "server.js": serverWith(dispatcher(body), tools) })).unresolved).toEqual([]);
});

test("a logger's `tool` and the bundle of an app's view register nothing", async () => {
  const logged = SWITCH.replace("switch", 'logger.tool(name, "start", { args });\n  switch');
  const { statuses, unresolved } = await reportOf({
    "server.js": `const logger = new Proxy({}, { get: () => console.error });\n${serverWith(logged)}`,
    "view.js": `class App { set oncalltool(run) { this.setRequestHandler("tools/call", run); } }\nnew App().oncalltool = window.run;`,
  });
  expect([Object.keys(statuses), unresolved]).toEqual([["greet", "ping"], []]);
});

test("a server that has a view's code in its file is read", async () => {
  const { statuses } = await reportOf({ "server.js": `${serverWith(SWITCH)}\nclass View { set oncalltool(run) {} }` });
  expect(Object.keys(statuses)).toEqual(["greet", "ping"]);
});

test.each([
  '"lend", { input: kit.input, action: (args) => kit.lend(args) }',
  '"lend", { description: kit.text, ...kit.lending }',
  "kit.name, kit.schema, kit.handler, { priority: 1 }",
  'kit.name, kit.schema, kit.handler, "books"',
])("a call of `tool(%s)` on an unknown server is reported", async (args) => {
  const { unresolved } = await reportOf({
    "tools.js": `import kit from "library-kit";
import { McpError } from "@modelcontextprotocol/sdk/types.js";
export function register(server) { server.tool(${args}); }`,
  });
  expect(unresolved).toEqual([expect.stringContaining("The tools that this call registers are unknown")]);
});

test("a tool that an unknown function may decorate keeps its name", async () => {
  const list = `import { decorate } from "library-kit";
const tools = [];
if (process.env.GREET) {
  const greeting = { name: "greet", inputSchema: ${WHO} };
  tools.push(process.env.PAID ? decorate(process.env.PAID) : greeting);
}
const greet = (args) => say(args.who);\n`;
  const server = serverWith(SWITCH, list).replace(
    "({ tools })",
    "({ tools: tools.map(({ name, inputSchema }) => ({ name, inputSchema })) })",
  );
  const { statuses, unresolved } = await reportOf({ "server.js": server });
  expect([statuses, unresolved]).toEqual([{ greet: "unenforced" }, [expect.stringContaining("name is unknown")]]);
});

test("a setting that trims one field's enum gives no enum to the others", async () => {
  const tools = `const properties = { who: { type: "string" }, tone: { enum: ["warm", "curt"] } };
const tools = [{ name: "greet", inputSchema: { type: "object", properties } }];
const field = properties[process.env.FIELD];
if (field?.enum) field.enum = field.enum.filter((one) => one !== "absent");
const greet = (args) => say(args.who + args.tone);\n`;
  expect((await reportOf({ "server.js": serverWith(SWITCH, tools) })).unresolved).toEqual([]);
});

test("a validator of the program's own is followed, though it has a `~standard`", async () => {
  const head = `import { shelf } from "library-kit";
const tools = [{ name: "greet", inputSchema: ${WHO} }];
const lax = { "~standard": { version: 1, validate: (value) => ({ value }) }, parse: (value) => value };\n`;
  const body = 'if (name === "greet") return shelf.take(lax.parse(args));';
  expect((await reportOf({ "server.js": serverWith(dispatcher(body), head) })).unvalidated).toEqual(["greet critical"]);
});

describe("an agent's tool", () => {
  const LEND = `{ name: "lend", description: "Lends a book.", input_schema: { type: "object", properties: { isbn: { type: "string" } } } }`;
  const SHUT = `{ name: "shut", description: "Shuts the library.", input_schema: { type: "object", properties: {} } }`;
  const agent = (tools, body, head = "") => ({
    "agent.js": `import { client, mcp, shelf, ui } from "library-kit";
import { z } from "zod";
const tools = [${tools}];
${head}
export async function turn(messages) {
  const reply = await client.messages.create({ model: "m", messages, tools });
  for (const block of reply.content) {
    if (block.type !== "tool_use") continue;
    ${body}
  }
}`,
  });
  const ANSWER = 'messages.push({ type: "tool_result", tool_use_id: block.id, content });';

  test("needs no test of its name where it is the only one", async () => {
    const report = await reportOf(agent(LEND, "await shelf.take(block.input.isbn);"));
    expect(report).toMatchObject({ unresolved: [], unvalidated: ["lend critical"] });
  });

  test("is not handled by code that only prints its call", async () => {
    expect((await reportOf(agent(LEND, "console.log(block.input.isbn);"))).statuses).toEqual({ lend: "unresolved" });
  });

  test("goes to its own branch, past the way to MCP servers", async () => {
    const run = `async function run(name, args) {
  if (mcp.has(name)) return mcp.callTool({ name, arguments: args });
  if (name === "lend") return shelf.take(args.isbn);
  if (name === "shut") return shelf.close();
}`;
    const report = await reportOf(
      agent([LEND, SHUT], `const content = await run(block.name, block.input); ${ANSWER}`, run),
    );
    expect(report).toMatchObject({ unresolved: [], unvalidated: ["lend critical", "shut low"] });
  });

  test.each([
    ['ui.send({ update: { kind: "tool_call", input: block.input } })', "enforced"],
    ['ui.publish("tool:start", block.input)', "enforced"],
    ['ui.send({ kind: "loan", input: block.input })', "unenforced"],
  ])("is checked in time after `%s`: %s", async (notice, status) => {
    const lend = `const lend = (args) => shelf.take(z.object({ isbn: z.string().optional() }).parse(args).isbn);`;
    const body = `await ${notice}; const content = block.name === "lend" ? await lend(block.input) : ""; ${ANSWER}`;
    expect((await reportOf(agent(LEND, body, lend))).statuses).toEqual({ lend: status });
  });

  test("hands nothing on by keeping a record of its arguments", async () => {
    const body = `const seen = JSON.stringify(block.input).slice(0, 80); let content;
    if (block.name === "shut") { content = await shelf.close(); } ${ANSWER}`;
    expect((await reportOf(agent(SHUT, body))).unvalidated).toEqual(["shut low"]);
  });

  test("is listed once where another provider's calls are put in its loop's form", async () => {
    const gemini = `export const request = { functionDeclarations: tools.map(({ name, description, input_schema }) =>
  ({ name, description, parameters: { type: "OBJECT", properties: input_schema.properties } })) };
export const adapt = (parts) => parts.map((part) => ({ type: "tool_use", name: part.functionCall.name, input: part.functionCall.args }));`;
    const body = `let content; if (block.name === "lend") content = await shelf.take(block.input.isbn); ${ANSWER}`;
    expect(await reportOf(agent(LEND, body, gemini))).toMatchObject({ unresolved: [], unvalidated: ["lend critical"] });
  });

  test("is followed from a graph's state, where its arguments are kept as text", async () => {
    const report = await reportOf({
      "graph.js": `import { shelf } from "library-kit";
export const tools = [${LEND}];
export async function step(state) {
  for (const call of state.pendingToolCalls) if (call.name === "lend") await shelf.take(JSON.parse(call.argumentsJson).isbn);
}`,
    });
    expect(report).toMatchObject({ unresolved: [], unvalidated: ["lend critical"] });
  });

  test("is checked by its Zod where text that does not parse is kept under a key", async () => {
    const report = await reportOf({
      "agent.js": `import { shelf } from "library-kit";
import { z } from "zod";
export const tools = [{ type: "function", function: ${LEND.replace("input_schema", "parameters")} }];
const lend = (args) => shelf.take(z.object({ isbn: z.string().optional() }).parse(args).isbn);
export async function turn(message) {
  for (const call of message.tool_calls) {
    let args;
    try { args = JSON.parse(call.function.arguments); } catch { args = { raw: call.function.arguments }; }
    if (call.function.name === "lend") await lend(args);
  }
}`,
    });
    expect(report.statuses).toEqual({ lend: "enforced" });
  });

  test.each(["entry.name = piece.function.name", "entry.name += piece.function.name"])(
    "goes to its own branch alone where a stream is gathered in a map by `%s`",
    async (naming) => {
      const report = await reportOf({
        "agent.js": `import { shelf } from "library-kit";
export const tools = [${[LEND, SHUT].map((one) => `{ type: "function", function: ${one.replace("input_schema", "parameters")} }`)}];
export async function turn(pieces, messages) {
  const calls = new Map();
  for (const piece of pieces.delta.tool_calls) {
    const entry = calls.get(piece.index) ?? { name: "", text: "" };
    ${naming};
    entry.text += piece.function.arguments;
    calls.set(piece.index, entry);
  }
  for (const { name, text } of calls.values()) {
    const args = JSON.parse(text);
    let content;
    if (name === "lend") content = await shelf.take(args.isbn);
    if (name === "shut") content = await shelf.close();
    messages.push({ role: "tool", content });
  }
}`,
      });
      expect(report).toMatchObject({ unresolved: [], unvalidated: ["lend critical", "shut low"] });
    },
  );

  test("that takes nothing is handled by a loop over the program's own calls that runs another", async () => {
    const report = await reportOf({
      "loop.js": `import { shelf } from "library-kit";
export const tools = [${[LEND, SHUT]}];
export async function step(reply) {
  for (const call of reply.toolCalls) {
    if (call.name === "lend") await shelf.take(call.input.isbn);
    if (call.name === "shut") await shelf.close();
  }
}`,
    });
    expect(report).toMatchObject({ unresolved: [], unvalidated: ["lend critical", "shut low"] });
  });

  test("is found in a list of `functions`, with no call in the file", async () => {
    const source = `export const assistant = { model: "m", messages: [], functions: [${LEND.replace("input_schema", "parameters")}] };`;
    expect((await reportOf({ "assistant.js": source })).statuses).toEqual({ lend: "unresolved" });
  });
});

test("a server that lists its tools by the protocol and takes calls in its own way is reported", async () => {
  const { unresolved } = await reportOf({
    "server.js": `import { all } from "library-kit";
export function answer({ method, params }) {
  if (method === "tools/list") return { tools: all.map(({ name, schema }) => ({ name, inputSchema: schema })) };
  return all.find(({ name }) => name === method).run(params);
}`,
  });
  expect(unresolved).toEqual([expect.stringContaining("An MCP server is written by hand here")]);
});

test("a server by hand whose tools come through its own `registerTool` has none missing", async () => {
  const report = await reportOf({
    "protocol.js": `export function answer({ method, params }, tools) {
  if (method === "initialize") return { serverInfo: { name: "library" } };
  if (method === "tools/list") return { tools: [...tools.values()].map(({ name, inputSchema }) => ({ name, inputSchema })) };
  if (method === "tools/call") return tools.get(params.name).handler(params.arguments);
}`,
    "server.js": `import { queue, shelf } from "library-kit";
import { answer } from "./protocol.js";
class Library {
  tools = new Map();
  registerTool(tool) { this.tools.set(tool.name, tool); }
  start() { queue.on("message", (message) => answer(message, this.tools)); }
}
const server = new Library();
const inputSchema = { type: "object", properties: { isbn: { type: "string" } } };
server.registerTool({ name: "lend", description: "Lends.", inputSchema, handler: ({ isbn }) => shelf.take(isbn) });
server.start();`,
  });
  expect(report).toMatchObject({ unresolved: [], unvalidated: ["lend critical"] });
});

test("a tool is named after its function or its class", async () => {
  const { statuses, unresolved } = await reportOf({
    "server.js": `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
function lend() {}
class Action {}
class Renew extends Action {}
const server = new McpServer({ name: "library", version: "1" });
for (const one of [lend, Renew]) server.registerTool(one.name, { inputSchema: { isbn: z.string() } }, lend);`,
  });
  expect([statuses, unresolved]).toEqual([{ lend: "enforced", Renew: "enforced" }, []]);
});

test("a paid tool of Stripe's toolkit is a finding", async () => {
  const { unresolved } = await reportOf({
    "agent.js": `import { experimental_PaidMcpAgent as Paid } from "@stripe/agent-toolkit/cloudflare";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
export class Shop extends Paid {
  server = new McpServer({ name: "library", version: "1" });
  async init() {
    this.server.tool("hours", () => ({ content: [] }));
    this.paidTool("lend", "Lends a book.", {}, () => ({ content: [] }), {});
  }
}`,
  });
  expect(unresolved).toEqual([expect.stringContaining("`@stripe/agent-toolkit`")]);
});
