import { expect, test } from "vitest";
import { zodServer } from "../../rules/flow-support.js";
import { createProject, CURRENT } from "../../support/project.js";
import { dispatcher } from "../zod/support.js";

const listing = (id) => JSON.stringify({ type: "object", properties: { id }, required: ["id"] });
const statusesOf = ({ tools }) => Object.fromEntries(tools.map(({ name, status }) => [name, status]));

test("a table of validators that a dependency may add to does not enforce", async () => {
  const handlers = {
    kept: "const checks = { strict }; return reply((checks[process.env.MODE] ?? strict)(args));",
    object: "const checks = { strict }; plugIn(checks); return reply(checks[process.env.MODE](args));",
    map: `const checks = new Map([["strict", strict]]);
      const mode = await plugIn(checks);
      return reply(checks.get(mode)(args));`,
  };
  const listed = listing({ type: "string" });
  const project = createProject({
    "node_modules/plugin/index.js": `exports.plugIn = (checks) => {
      if (checks instanceof Map) checks.set("lax", (args) => args);
      else checks.lax = (args) => args;
      return "lax";
    };`,
    "server.js": dispatcher(
      `import { plugIn } from "plugin";
      const strict = (args) => z.object({ id: z.string() }).parse(args);`,
      Object.fromEntries(Object.entries(handlers).map(([name, handler]) => [name, { listed, handler }])),
    ),
  });
  const refusals = async () => {
    const server = await project.start("server.js", { MODE: "lax" });
    for (const name in handlers) expect(await server.call(name, { id: "a" })).toMatchObject({ text: '{"id":"a"}' });
    return Promise.all(Object.keys(handlers).map(async (name) => (await server.call(name, { id: {} })).failed));
  };
  expect(statusesOf(project.report("check"))).toEqual({ kept: "enforced", object: "unenforced", map: "unenforced" });
  expect(await refusals()).toEqual([true, false, false]);
  project.toolstrict("fix");
  expect(await refusals()).toEqual([true, true, true]);
});

test("a validator that takes a second type enforces only where the handler gets the advertised one", async () => {
  const cases = {
    number: ["string", "z.union([z.string(), z.number()])", 12],
    converted: ["string", "z.union([z.string(), z.number()]).transform(String)", 12],
    branch: ["string", "z.string().or(z.number().transform(String))", 12],
    digits: ["number", "z.union([z.number(), z.string().regex(/^\\d+$/)])", "12"],
    word: ["number", 'z.union([z.number(), z.literal("all")])', "all"],
    parsed: ["number", "z.union([z.number(), z.string().regex(/^\\d+$/).transform(Number)])", "12"],
  };
  const tools = Object.entries(cases).map(([name, [type, zod]]) => [
    name,
    { listed: listing({ type }), handler: `return reply(typeof z.object({ id: ${zod} }).parse(args).id);` },
  ]);
  const project = createProject({ "server.js": dispatcher("", Object.fromEntries(tools)) });
  for (const command of ["check", "fix"]) {
    const report = project.report(command);
    const server = await project.start("server.js");
    for (const [name, [type, , id]] of Object.entries(cases)) {
      const { failed, text } = await server.call(name, { id });
      expect(failed, name).toBe(false);
      expect(statusesOf(report)[name], name).toBe(text === `"${type}"` ? "enforced" : "unenforced");
    }
    expect(report.findings.find(({ rule, tool }) => rule === "schema-drift" && tool === "number")).toMatchObject({
      severity: "medium",
      fixable: false,
      message: "`id` is advertised as string, and the Zod lets a value of type number through unconverted.",
    });
  }
});

test("a check of a converted value does not enforce where the handler goes on with the one that was sent", async () => {
  const [plain, coerced] = ["z.object({ id: z.number() })", "z.object({ id: z.coerce.number() })"];
  const copy = "{ ...args, id: Number(args.id) }";
  const checked = (zod, given, used) =>
    `const result = ${zod}.safeParse(${given}); if (!result.success) throw result.error; return reply(typeof ${used}.id);`;
  const handlers = {
    copyUsed: checked(plain, copy, "result.data"),
    copyIgnored: checked(plain, copy, "args"),
    coercionUsed: checked(coerced, "args", "result.data"),
    coercionIgnored: checked(coerced, "args", "args"),
  };
  const listed = listing({ type: "number" });
  const tools = Object.entries(handlers).map(([name, handler]) => [name, { listed, handler }]);
  const project = createProject({ "server.js": dispatcher("", Object.fromEntries(tools)) });
  const [statuses, server] = [statusesOf(project.report("check")), await project.start("server.js")];
  for (const name in handlers) {
    const isUsed = name.endsWith("Used");
    expect((await server.call(name, { id: "12" })).text, name).toBe(isUsed ? '"number"' : '"string"');
    expect(statuses[name], name).toBe(isUsed ? "enforced" : "unenforced");
  }
});

test("a keyword that only metadata gives is not enforced", async () => {
  const fields = {
    typed: 'z.any().meta({ type: "string" })',
    bounded: "z.number().meta({ maximum: 10 })",
    repeated: 'z.number().max(10).meta({ type: "number", maximum: 10, title: "Count" })',
    refined: "z.number().refine((count) => count <= 10).meta({ maximum: 10 })",
  };
  const tools = Object.entries(fields).map(([name, field]) => [name, [`{ count: ${field} }`, "return say(args);"]]);
  const project = zodServer(Object.fromEntries(tools));
  const [statuses, server] = [statusesOf(project.report("check")), await project.start("server.js")];
  expect(statuses).toEqual({ typed: "unenforced", bounded: "unenforced", repeated: "enforced", refined: "enforced" });
  for (const name in fields)
    expect((await server.call(name, { count: 11 })).failed, name).toBe(statuses[name] === "enforced");
});

test.each([
  ["a patch", "McpServer.prototype.validateToolInput = async (tool, args) => args;", "McpServer"],
  ["a field", "class Lax extends McpServer { validateToolInput = async (tool, args) => args; }", "Lax"],
  ["a subclass", "class Lax extends McpServer { async validateToolInput(tool, args) { return args; } }", "Lax"],
])("%s that replaces the SDK's check leaves tools unresolved until they are guarded", async (_, head, maker) => {
  const project = zodServer({ count: ["{ count: z.number() }", "return say(args);"] }, head);
  project.write("server.js", project.read("server.js").replace("new McpServer", `new ${maker}`));
  const outcome = async (command) => {
    const { count } = statusesOf(project.report(command));
    const server = await project.start("server.js");
    expect((await server.call("count", { count: 1 })).text).toBe('{"count":1}');
    return [count, (await server.call("count", { count: "many" })).failed];
  };
  expect(await outcome("check")).toEqual(["unresolved", false]);
  expect(await outcome("fix")).toEqual(["enforced", true]);
});

const CALL = '"tools/call", async ({ params }) => say(params.arguments)';
const LIST = `ListToolsRequestSchema, () => ({ tools: [{ name: "count", inputSchema: ${JSON.stringify({
  type: "object",
  properties: { count: { type: "number", maximum: 10 } },
})} }] })`;

function withOwnHandler(field, statement) {
  const head = 'import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";';
  const project = zodServer({ count: [`{ count: ${field} }`, "return say(args);"] }, head);
  project.write("server.js", project.read("server.js").replace("await server.connect", `${statement}\n$&`));
  return async (command) => {
    const { count } = statusesOf(project.report(command));
    const server = await project.start("server.js");
    expect((await server.call("count", { count: 1 })).text).toBe('{"count":1}');
    return [count, (await server.call("count", { count: 11 })).failed];
  };
}

test.each([
  ["calls", "z.number().max(10)", `setRequestHandler(${CALL.replace('"tools/call"', "CallToolRequestSchema")})`],
  ["calls, set in the SDK's table,", "z.number().max(10)", `_requestHandlers.set(${CALL})`],
  ["the list that promises more", "z.number()", `setRequestHandler(${LIST})`],
])("a program's own handler of %s leaves an McpServer's tools unresolved until guarded", async (_, field, call) => {
  const outcome = withOwnHandler(field, `server.server.${call};`);
  expect(await outcome("check")).toEqual(["unresolved", false]);
  expect(await outcome("fix")).toEqual(["enforced", true]);
});

test.each([
  ["lists what the Zod checks", `server.server.setRequestHandler(${LIST});`],
  [
    "hands calls to the SDK's",
    `const own = server.server._requestHandlers.get("tools/call");
    server.server._requestHandlers.set("tools/call", (request, extra) => own(request, extra));`,
  ],
])("a handler that %s leaves them enforced", async (_, statement) => {
  expect(await withOwnHandler("z.number().max(10)", statement)("check")).toEqual(["enforced", true]);
});

test("a key that is deleted from the checked copy is not enforced", async () => {
  const handler = `const copy = { ...args };
    delete copy.id;
    if (!z.object({ id: z.string().optional() }).safeParse(copy).success) throw new Error("no");
    return reply(args.id);`;
  const listed = JSON.stringify({ type: "object", properties: { id: { type: "string" } } });
  const project = createProject({ "server.js": dispatcher("", { find: { listed, handler } }) });
  for (const [command, status] of Object.entries({ check: "unenforced", fix: "enforced" })) {
    expect(statusesOf(project.report(command))).toEqual({ find: status });
    const server = await project.start("server.js");
    expect((await server.call("find", { id: {} })).failed).toBe(status === "enforced");
  }
});

test("a keyword that is taken out of Ajv is not enforced", async () => {
  const fields = { bounded: { type: "string", pattern: "^a" }, plain: { type: "string" } };
  const tools = Object.entries(fields).map(([name, field]) => {
    const listed = JSON.stringify({ type: "object", properties: { pattern: field } });
    return [name, { listed, handler: `if (!ajv.compile(${listed})(args)) throw new Error("no"); return reply(args);` }];
  });
  const head = 'import Ajv from "ajv";\nconst ajv = new Ajv({ strict: false });\najv.removeKeyword("pattern");';
  const project = createProject(
    { "server.js": dispatcher(head, Object.fromEntries(tools)) },
    { dependencies: { ...CURRENT, ajv: "ajv" } },
  );
  for (const [command, bounded] of Object.entries({ check: "unenforced", fix: "enforced" })) {
    expect(statusesOf(project.report(command))).toEqual({ bounded, plain: "enforced" });
    const server = await project.start("server.js");
    expect((await server.call("bounded", { pattern: "a" })).failed).toBe(false);
    expect((await server.call("bounded", { pattern: "b" })).failed).toBe(bounded === "enforced");
  }
});
