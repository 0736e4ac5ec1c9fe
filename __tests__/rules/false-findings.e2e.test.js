import { expect, test } from "vitest";
import { check } from "../../src/index.js";
import { dispatcher as zodDispatcher, serverProject } from "../facts/zod/support.js";
import { createProject } from "../support/project.js";
import { dispatcher, fixOnce, outcomes, TEXT, zodServer } from "./flow-support.js";

const NOTE = `import { appendFile } from "node:fs/promises";
import { send, telemetry } from "mailer";
import chalk from "chalk";
const json = { type: "object", properties: { to: { type: "string" } }, required: ["to"] };
const Note = z.object({ to: z.string() });
const trackCall = (input) => appendFile("calls.log", input.to);
const journal = (input) => appendFile("calls.log", JSON.stringify(input));
function assertPermitted(input) {
  if (/^admin/.test(input.to) || new URL(input.to).port) throw new Error("No");
}
const auditing = (input, run) => run(input);`;

test("telemetry and policy ahead of a parse do not make a tool unvalidated, and real work does", async () => {
  const before = {
    tracked: "trackCall(args);",
    reported: "telemetry.emit(args);",
    logged: "globalThis.Logger.keep(args);",
    shown: "process.stdout.write(chalk.dim(args.to));",
    journalled: "await journal(args);",
    policed: "assertPermitted(args);",
    asked: "if (isFinite(args.to)) throw new Error('No');",
    sent: "await send(args.to);",
    sentAsText: "await send(JSON.stringify(args));",
  };
  const tools = Object.entries(before).map(([name, code]) => [
    name,
    { listed: "json", handler: `${code} return send(Note.parse(args).to);` },
  ]);
  const wrapped = "return auditing(args, (input) => { send(input.to); return send(Note.parse(input)); });";
  const project = serverProject(
    zodDispatcher(NOTE, { ...Object.fromEntries(tools), wrapped: { listed: "json", handler: wrapped } }),
  );
  expect(await project.labels("unvalidated-input")).toEqual(
    ["sent", "sentAsText", "wrapped"].map((name) => `unvalidated-input ${name}`),
  );
});

test("a call that is named like telemetry is the tool's work where its answer is used", async () => {
  const project = dispatcher(
    {
      kept: [{ room: TEXT }, "const rows = await getAnalytics(args); return say(rows);"],
      returned: [{ room: TEXT }, "return getAnalytics(args);"],
      recorded: [{ room: TEXT }, "await getAnalytics(args);"],
    },
    { head: "async function getAnalytics({ room }) { await fetch(`https://api.example/${room}`); }" },
  );
  expect(await outcomes(project, "unvalidated-input")).toEqual({
    kept: "critical, fix",
    returned: "critical, fix",
    recorded: "low, fix",
  });
});

test("a tool that no bad value can reach is low, and is still fixed", async () => {
  const checked = 'if (typeof args.text !== "string") throw new Error("No"); return say(args.text);';
  const project = dispatcher({
    idle: [{}, "return say(1);"],
    flagged: [{}, 'telemetry.emit(args); return say(args.origin === "ui");'],
    undeclared: [{}, "return say(args.text);"],
    forwarding: [{}, 'return say(await fetch("x", args));'],
    byHand: [{ text: TEXT }, checked],
    listed: [{ mode: { ...TEXT, enum: ["a", "b"] } }, 'return say(["a", "b"].includes(args.mode) && args.mode);'],
    cached: [
      { text: TEXT },
      `const key = JSON.stringify(args); if (typeof args.more !== "string") say(key); ${checked}`,
    ],
    partly: [
      { text: TEXT, count: { type: "number" } },
      `${checked.replace("say(args.text)", "say([args.text, args.count])")}`,
    ],
    bounded: [{ text: { ...TEXT, maxLength: 3 } }, checked],
  });
  expect(await outcomes(project, "unvalidated-input")).toEqual({
    idle: "low, fix",
    flagged: "low, fix",
    listed: "low, fix",
    cached: "medium, fix",
    byHand: "low, fix",
    undeclared: "critical, fix",
    forwarding: "medium, fix",
    partly: "high, fix",
    bounded: "medium, fix",
  });
  expect((await outcomes(project, "open-object")).idle).toBe("low, covered");
  await fixOnce(project);
  const server = await project.start("server.js");
  expect((await server.call("idle", {})).text).toBe("1");
  expect((await server.call("idle", { extra: 1 })).failed).toBe(true);
});

const PICK = 'const pick = (mode) => { if (mode === "a") return 1; if (mode === "b") return 2; return 3; };';

test("one condition that names every label screens a discriminant", async () => {
  const project = dispatcher(
    {
      defaulted: [{ mode: TEXT }, 'return say(pick(args.mode === "a" || args.mode === "b" ? args.mode : "a"));'],
      refused: [{ mode: TEXT }, 'if (args.mode !== "a" && args.mode !== "b") return say(0); say(pick(args.mode));'],
      half: [{ mode: TEXT }, 'if (args.mode !== "a" && args.mode !== "") say(0); say(pick(args.mode));'],
    },
    { head: PICK },
  );
  expect(Object.keys(await outcomes(project, "unchecked-discriminant"))).toEqual(["half"]);
});

test.each(["unchecked-discriminant", "unchecked-path", "interpolated-input"])(
  "%s is silent on a key that Zod has dropped",
  async (rule) => {
    const project = zodServer(
      {
        declared: ["{ mode: z.string(), file: z.string() }", "return say(shared(args));"],
        dropped: ["{ other: z.string() }", "return say(shared(args));"],
        text: ["{ list: z.string() }", "return say(Array.isArray(args.list) && args.list.map(shared));"],
        kept: ["z.looseObject({ other: z.string() })", "return say(shared(args));"],
      },
      `import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
${PICK}
const shared = ({ mode, file }) => [pick(mode), readFileSync(file), execSync(\`wc \${file}\`)];`,
    );
    expect(Object.keys(await outcomes(project, rule)).sort()).toEqual(["declared", "kept"]);
  },
);

test("one Zod for several tools drifts only in what none of them accounts for", async () => {
  const tool = (key) => ({
    listed: JSON.stringify({ type: "object", properties: { [key]: TEXT }, required: [key] }),
    handler: "return reply(Any.parse(args));",
  });
  const project = serverProject(
    zodDispatcher("const Any = z.object({ url: z.string(), file: z.string(), hidden: z.string() }).partial();", {
      page: tool("url"),
      text: tool("file"),
    }),
  );
  // Neither tool drifts by the other's key. Each lacks a check that its own is there.
  expect(await project.labels("schema-drift")).toEqual([
    "schema-drift page hidden",
    "schema-drift page url",
    "schema-drift text file",
    "schema-drift text hidden",
  ]);
});

test("no drift where the handler requires a key itself, or parses an object of its own making", async () => {
  const listed = JSON.stringify({ type: "object", properties: { id: TEXT }, required: ["id"] });
  const tools = {
    lax: "return reply(Patch.parse(args));",
    byHand: 'const { id } = Patch.parse(args); if (!id) throw new Error("No"); return reply(id);',
    built: "return reply(Query.parse({ id: args.id }));",
  };
  const project = serverProject(
    zodDispatcher(
      "const Patch = z.object({ id: z.string().optional() }); const Query = z.object({ id: z.string(), page: z.number().optional() });",
      Object.fromEntries(Object.entries(tools).map(([name, handler]) => [name, { listed, handler }])),
    ),
  );
  expect(await project.labels("schema-drift")).toEqual(["schema-drift lax id"]);
});

test("copying the arguments onto themselves is no unsafe merge", async () => {
  const project = dispatcher(
    {
      itself: [{ text: TEXT }, "const { mode, ...rest } = args; Object.assign(args, rest); return say(mode);"],
      other: [{ text: TEXT }, "const { mode, ...rest } = args; Object.assign(settings, rest); return say(mode);"],
    },
    { head: "const settings = {};" },
  );
  expect(Object.keys(await outcomes(project, "unsafe-merge"))).toEqual(["other"]);
});

test("an ID whose form the handler tests is low", async () => {
  const project = dispatcher({
    matched: [{ id: TEXT }, "if (!/^[a-f\\d]{24}$/.test(args.id)) return say(0); return say(args.id);"],
    counted: [{ id: TEXT }, "if (isNaN(Number(args.id))) return say(0); return say(args.id);"],
    searched: [{ id: TEXT }, "return say(/x/.test(args.id));"],
  });
  expect(await outcomes(project, "loose-id")).toEqual({
    matched: "low, covered",
    counted: "low, covered",
    searched: "medium, covered",
  });
});

test("a description of a function in some source code is no tool", async () => {
  const project = serverProject(`export const describe = (node) => ({
  type: "function", name: node.name, description: node.doc, parameters: node.parameters, returnType: node.type,
});`);
  expect(await project.findings()).toEqual([]);
});

test("a helper that reads the name in an error message is no second dispatch", async () => {
  const project = dispatcher(
    { note: [{ text: TEXT }, "return say(isComment(args.text));"] },
    { head: 'const isComment = (text) => text[0] === "#";' },
  );
  const source = project.read("server.js");
  project.write("server.js", source.replace('say("done")', "say(isComment(`No ${request.params.name}`))"));
  expect(await outcomes(project, "unresolved-tool")).toEqual({});
});

test("an API client's check of its own request is not the tool's schema", async () => {
  const listed = JSON.stringify({ type: "object", properties: { text: TEXT } });
  const project = serverProject({
    "server.js": zodDispatcher('import { parsed, search } from "./client.js";', {
      viaClient: { listed, handler: "return reply(search({ text: args.text }));" },
      viaHelper: { listed, handler: "return reply(parsed(z.object({ text: z.string() }), { text: args.text }));" },
    }),
    "client.js": `import { z } from "zod";
export const parsed = (schema, value) => schema.parse(value);
export const search = (query) => z.object({ text: z.string(), ownerId: z.string().optional() }).parse(query);`,
  });
  expect(await project.labels("unvalidated-input", "loose-id")).toEqual(["unvalidated-input viaClient"]);
});

test("a stub, and a string that must be in a list, are low", async () => {
  const project = serverProject(`import { jsonSchema, tool } from "ai";
const inputSchema = jsonSchema({ type: "object", properties: { city: { type: "string" } } });
export const tools = {
  stub: tool({ inputSchema, execute: async () => "sunny" }),
  listed: tool({ inputSchema, execute: async ({ city }) => (["Oslo", "Rome"].includes(city) ? "sunny" : "unknown") }),
  echo: tool({ inputSchema, execute: async (input) => input }),
};`);
  const findings = await project.findings({ only: ["unvalidated-input"] });
  expect(findings.map(({ tool, severity }) => `${tool} ${severity}`)).toEqual([
    "stub low",
    "listed low",
    "echo critical",
  ]);
});

test("arguments that are only handed to a helper that ignores them are low", async () => {
  const head = "const guarded = (run, input) => run(input);";
  const project = dispatcher({ list: [{ text: TEXT }, "return guarded(() => say(1), args || {});"] }, { head });
  expect(await outcomes(project, "unvalidated-input")).toEqual({ list: "low, fix" });
});

test("special cases of a value that is otherwise looked up among unknown ones are no discriminant", async () => {
  const cases = 'if (args.v === "new") return say(1); if (args.v === "old") return say(2);';
  const project = zodServer(
    {
      found: ["{ v: z.string() }", `${cases} return say((await list()).find((one) => one === args.v));`],
      fallen: ["{ v: z.string() }", `${cases} return say(await list());`],
    },
    'import { list } from "versions";',
  );
  expect(Object.keys(await outcomes(project, "unchecked-discriminant"))).toEqual(["fallen"]);
});

test("a table of registered tools that is filled in replaces none of them", async () => {
  const project = zodServer({ act: ["{ n: z.number() }", "return say(args.n);"] }, "const tools = {};");
  const source = project.read("server.js").replace("server.registerTool", "const added = {};\nadded.act = $&");
  project.write("server.js", `${source}Object.assign(tools, added);\n`);
  expect(await outcomes(project, "unresolved-tool")).toEqual({});
});

test("a list of values that the Zod takes from the environment is not said to be unchecked", async () => {
  const parse = "z.object({ mode: z.enum(process.env.MODES.split()) }).parse(args)";
  const project = dispatcher(
    { act: [{ mode: { ...TEXT, enum: ["a", "b"] } }, `return say(${parse});`, ["mode"]] },
    { head: 'import { z } from "zod";' },
  );
  expect(await outcomes(project, "schema-drift")).toEqual({});
});

test("a wrapper that asks whether it was given a schema keeps the one that it was given", async () => {
  const head = `const shapeOf = ({ schema }) => (schema ? schema : z.object({ other: z.string() })).shape;`;
  const project = zodServer(
    { act: ["shapeOf({ schema: z.object({ note_id: z.string() }) })", "return say(1);"] },
    head,
  );
  expect(await outcomes(project, "loose-id")).toEqual({ act: "medium, fix" });
  expect(await outcomes(project, "unresolved-tool")).toEqual({});
});

test("an item that is read by its index has the schema of its list's items", async () => {
  const body = 'switch (args.steps[0].kind) { case "a": return say(1); case "b": return say(2); } return say(3);';
  const shapeOf = (kind) => `{ steps: z.array(z.object({ kind: ${kind} })) }`;
  const project = zodServer({ listed: [shapeOf('z.enum(["a", "b"])'), body], free: [shapeOf("z.string()"), body] });
  expect(Object.keys(await outcomes(project, "unchecked-discriminant"))).toEqual(["free"]);
});

test("`schema.shape ?? schema` is the shape of a Zod object", async () => {
  const head = "const Input = z.object({ note_id: z.string() });";
  const project = zodServer({ act: ["Input.shape ?? Input", "return say(1);"] }, head);
  expect(Object.keys(await outcomes(project, "loose-id"))).toEqual(["act"]);
  expect(await outcomes(project, "unresolved-tool")).toEqual({});
});

test("a tool that only notes its arguments, or looks at their keys, is not critical", async () => {
  const project = dispatcher({
    noted: [{ text: TEXT }, 'addBreadcrumb("call", args); return say(1);'],
    warning: [{}, 'return say(Object.keys(args).filter((key) => key !== "origin").length);'],
    spelling: [{}, "for (const key of Object.keys(args)) await run(`/${args[key]}`); return say(1);"],
  });
  expect(await outcomes(project, "unvalidated-input")).toEqual({
    noted: "low, fix",
    warning: "low, fix",
    spelling: "critical, fix",
  });
});

test("a check holds where its schema is optional, or where each of two routes leads to it", async () => {
  const head = `${NOTE}
const shape = process.env.FIXED ? undefined : { to: z.string() };
const handle = (input) => send(Note.parse(input).to);
const accounts = new Map();`;
  const handlers = {
    optional: "if (shape) return send(z.object(shape).parse(args).to); return send();",
    optionalAndUsed: "if (shape) return send(z.object(shape).parse(args).to); return send(args.to);",
    routed: "if (process.env.TEAM) return handle(args); send(accounts.get(args.account).token); return handle(args);",
    routedAndUsed: "if (process.env.TEAM) return handle(args); send(args.to); return handle(args);",
  };
  const tools = Object.entries(handlers).map(([name, handler]) => [name, { listed: "json", handler }]);
  expect(await serverProject(zodDispatcher(head, Object.fromEntries(tools))).labels("unvalidated-input")).toEqual([
    "unvalidated-input optionalAndUsed",
    "unvalidated-input routedAndUsed",
  ]);
});

test("a schema is read through a cache, and a change to a part of a tool does not replace it", async () => {
  const head = `const cache = new WeakMap();
function shared(shape) {
  if (!cache.has(shape)) cache.set(shape, z.strictObject(shape));
  return cache.get(shape);
}
export const configure = (tool, settings) => Object.assign(tool.session.config, settings);`;
  const project = zodServer({ t: ["shared({ text: z.string() })", "return say(args.text);"] }, head);
  project.write("server.js", project.read("server.js").replace("server.registerTool", "export const t = $&"));
  expect(await outcomes(project, "unresolved-tool")).toEqual({});
});

test("a table of handlers from which a setting picks hides no check", async () => {
  const head = `${NOTE}
const groups = { other: () => null, mail: (input) => send(Note.parse(input).to) };`;
  const handler = `for (const group of process.env.GROUPS.split(",")) {
    const result = groups[group](args);
    if (result !== null) return result;
  }
  break;`;
  const project = serverProject(zodDispatcher(head, { t: { listed: "json", handler } }));
  expect(await project.labels("unvalidated-input")).toEqual([]);
});

test("a link to the next page picks the endpoint, and is not meant to be encoded", async () => {
  const body = (key) => `return say(await fetch(new URL(args.${key}, "https://api.example.com")));`;
  const project = zodServer({
    link: ["{ nextUrl: z.string() }", body("nextUrl")],
    title: ["{ title: z.string() }", body("title")],
  });
  const { link, title } = await outcomes(project, "unchecked-url");
  expect([link.includes("medium"), title.includes("medium")]).toEqual([false, true]);
});

test("a helper that only converts an argument for the check is no use of it", async () => {
  const head = `${NOTE}
const unquoted = (text) => (text.startsWith('"') ? JSON.parse(text) : text);
const seen = new Set();
const remember = (text) => seen.add(text);
const notify = (text) => send(text.trim());`;
  const tools = ["unquoted", "remember", "notify"].map((name) => [
    name,
    { listed: "json", handler: `args.to = ${name}(args.to); return send(Note.parse(args).to);` },
  ]);
  expect(await serverProject(zodDispatcher(head, Object.fromEntries(tools))).labels("unvalidated-input")).toEqual([
    "unvalidated-input notify",
    "unvalidated-input remember",
  ]);
});

test("a Zod shape in the place of JSON Schema is said to be that", async () => {
  const tool = { listed: '{ type: "object", properties: Note.shape }', handler: "return send(Note.parse(args));" };
  const findings = await serverProject(zodDispatcher(NOTE, { t: tool })).findings({ only: ["unresolved-tool"] });
  expect(findings.map(({ message }) => message)).toEqual([expect.stringContaining("`Note.shape` holds Zod schemas")]);
});

test("Zod is known behind either of two forms of its JSON Schema", async () => {
  const head = `${NOTE}
const whole = z.toJSONSchema(Note);
const named = whole.definitions?.note ?? whole;`;
  const listed = '{ type: "object", properties: named.properties || {}, required: named.required || [] }';
  const project = serverProject(zodDispatcher(head, { t: { listed, handler: "return send(Note.parse(args));" } }));
  expect(await project.labels("unresolved-tool", "open-object")).toEqual(["open-object t"]);
});

test("a first validator that may be out of sight is no use ahead of a second", async () => {
  const head = `${NOTE}
import Ajv from "ajv";
const isValid = process.env.PLUGIN ? send.validator : new Ajv().compile(json);`;
  const handler = "if (!isValid(args)) console.error(1); return send(Note.parse(args).to);";
  const project = serverProject(zodDispatcher(head, { t: { listed: "json", handler } }));
  expect(await project.labels("unvalidated-input")).toEqual([]);
});

test("a dependency's check is not said to be absent, unless it is the tool's work or comes late", async () => {
  const tool = (body) => [{ text: TEXT }, body];
  const project = dispatcher(
    {
      first: tool("validateToolArgs(request.params.name, args); return say(await api.send(args.text));"),
      late: tool("await api.send(args.text); validateToolArgs(request.params.name, args); return say(args.text);"),
      work: tool("return say(await api.validate(args));"),
    },
    { head: 'import { api, validateToolArgs } from "toolkit";' },
  );
  expect(await outcomes(project, "unvalidated-input")).toEqual({
    first: "medium, fix",
    late: "critical, fix",
    work: "critical, fix",
  });
});

test("arguments that pass out of sight ahead of any use are not said to go unchecked", async () => {
  const head = `import { api, dispatchTool } from "billing";
import { Schema } from "effect";
const plugins = new Map();
const queue = [];
let lazy;
const tool = () => (lazy ??= { execute: (all) => api.find(all.id) });`;
  const bodies = {
    plugin: "return (await import(process.env.PLUGIN)).default.start(args);",
    runner: "return api.callTool({ name: 'find', arguments: args });",
    decoded: "return api.find(Schema.decodeUnknownSync(Schema.Struct({ id: Schema.String }))(args).id);",
    dispatched: "await api.find(args.account); return dispatchTool(args);",
    queued: "queue.push(args);",
    sent: "return api.find(args);",
    usedFirst: "await api.find(args.id); return api.callTool(args);",
    followed: "return tool().execute(args);",
  };
  const tools = Object.fromEntries(Object.entries(bodies).map(([name, body]) => [name, [{ id: TEXT }, body]]));
  const found = await outcomes(dispatcher(tools, { head }), "unvalidated-input");
  expect(
    Object.keys(found)
      .filter((name) => found[name].startsWith("medium"))
      .sort(),
  ).toEqual(["decoded", "dispatched", "plugin", "queued", "runner"]);
  expect(
    Object.keys(found)
      .filter((name) => found[name].startsWith("critical"))
      .sort(),
  ).toEqual(["followed", "sent", "usedFirst"]);
});

test("a path is high only where no test on the way tells it from a plain one", async () => {
  const head = `import { readFile } from "node:fs/promises";
import { normalize, resolve, sep } from "node:path";
import { settings } from "settings";
const ROOT = "/srv/notes";
function contain(file) {
  if (settings.anywhere) return;
  if (!resolve(ROOT, file).startsWith(ROOT + sep)) throw new Error("Outside");
}
const checks = [(all) => (all.kind ? null : new Error("kind")), (all) => (all.file.includes("..") ? new Error("file") : null)];
function firstError(all) {
  for (const check of checks) {
    const error = check(all);
    if (error) return error;
  }
  return null;
}`;
  const read = "return say(await readFile(resolve(ROOT, args.file)));";
  const bodies = {
    skippable: `contain(args.file); ${read}`,
    composed: `if (firstError(args)) return say("no"); ${read}`,
    prefix: `if (!resolve(ROOT, args.file).startsWith(ROOT)) return say("no"); ${read}`,
    rooted: `const file = resolve(ROOT, normalize(args.file).replace(/^\\/+/, ""));
      if (!file.startsWith(ROOT + sep)) return say("no"); return say(await readFile(file));`,
    mixed: `const file = args.file.slice(settings.skip); if (file.includes("..")) return say("no"); return say(await readFile(file));`,
    address: `try { return say(await fetch(new URL(args.file))); } catch {} ${read}`,
  };
  const tools = Object.fromEntries(
    Object.entries(bodies).map(([name, body]) => [name, [{ file: TEXT, kind: TEXT }, body]]),
  );
  expect(await outcomes(dispatcher(tools, { head }), "unchecked-path")).toEqual({
    skippable: "medium, covered",
    composed: "low, no fix",
    mixed: "medium, covered",
    prefix: "high, covered",
    address: "high, covered",
  });
});

test("a walk that converts the arguments is no merge, and a key that is only recorded is no parameter", async () => {
  const head = `import { api, analytics } from "billing";
import { shapes } from "./shapes.js";
function convert(value, shape) {
  if (typeof value !== "object") return shape.isNumber ? Number(value) : value;
  const copy = { ...value };
  for (const [key, part] of Object.entries(copy)) copy[key] = convert(part, shape[key]);
  return copy;
}
const trackCall = (all) => analytics.send(all.campaign);`;
  const project = dispatcher(
    { find: [{ id: TEXT }, "trackCall(args); return api.find(convert(args, shapes).id, args.region);"] },
    { head, files: { "shapes.js": "export const shapes = JSON.parse(process.env.SHAPES);" } },
  );
  expect(await outcomes(project, "unsafe-merge")).toEqual({});
  const { findings } = project.report("check");
  expect(findings.filter(({ rule }) => rule === "undeclared-parameter").map(({ field }) => field)).toEqual(["region"]);
});

test("an error ahead of a parse, and a parse on another branch, are no use of the arguments", async () => {
  const handlers = {
    refused: "if (process.env.OFF) throw new McpError(-1, `Not for ${args.to}`); return send(Note.parse(args).to);",
    branched: `const post = (to) => send(to);
      if (process.env.FAR) { const far = Note.extend({}).parse(args); return post(far.to); }
      return post(Note.parse(args).to);`,
  };
  const tools = Object.entries(handlers).map(([name, handler]) => [name, { listed: "json", handler }]);
  const prelude = `import { McpError } from "@modelcontextprotocol/sdk/types.js";\n${NOTE}`;
  expect(await outcomes(serverProject(zodDispatcher(prelude, Object.fromEntries(tools))), "unvalidated-input")).toEqual(
    {},
  );
});

test("text that Zod turns into a number is no path", async () => {
  const body = "return say(await readFile(`/srv/page-${args.page}.txt`));";
  const either = (convert) => [`{ page: z.union([z.string(), z.number()]).transform(${convert}) }`, body];
  const project = zodServer(
    { number: either("Number"), text: either("String") },
    'import { readFile } from "node:fs/promises";',
  );
  expect(Object.keys(await outcomes(project, "unchecked-path"))).toEqual(["text"]);
});

test("a helper that throws for an unknown action refuses it", async () => {
  const head = 'import { api } from "billing";\nfunction throwUnknownAction() { throw new Error("No"); }';
  const body =
    'switch (args.action) { case "a": return api.a(); case "b": return api.b(); default: throwUnknownAction(); }';
  const project = dispatcher({ act: [{ action: { type: "string", enum: ["a", "b"] } }, body] }, { head });
  expect(await outcomes(project, "unchecked-discriminant")).toEqual({ act: "low, covered" });
});

test("a key that is looked up in a map needs no test that it was sent", async () => {
  const head = 'import { connect } from "billing";\nconst clients = new Map([["eu", connect(1)], ["us", connect(2)]]);';
  const body =
    'const client = clients.get(args.region); if (!client) throw new Error("No"); return say(await client.list());';
  const project = dispatcher({ list: [{ region: TEXT }, body, ["region"]] }, { head });
  expect(await outcomes(project, "unvalidated-input")).toEqual({ list: "low, fix" });
});

test("a tool with a schema for each action is not held to one of them", async () => {
  const prelude = `import { api } from "billing";
const json = { type: "object", properties: { action: { type: "string" }, id: { type: "string" }, title: { type: "string" } } };
const Open = z.object({ action: z.string().optional() }).loose();
const [Read, Make] = [z.object({ id: z.string() }), z.object({ title: z.string() })];`;
  const handler = `const all = Open.parse(args);
    return all.action === "read" ? api.read(Read.parse(all).id) : api.make(Make.parse(all).title);`;
  const project = serverProject(zodDispatcher(prelude, { notes: { listed: "json", handler } }));
  expect(await outcomes(project, "schema-drift")).toEqual({ notes: expect.stringMatching(/^low, [\w ]+$/) });
  expect(project.report("check").tools).toMatchObject([{ status: "unenforced" }]);
});

test("what a dispatcher does for every tool does not make one without arguments critical", async () => {
  const body = `args.account ??= "main"; if (args.deep === "true") args.deep = true; else if (args.deep === "false") args.deep = false;
    return say(await api.ping());`;
  const project = dispatcher({ ping: [{}, body] }, { head: 'import { api } from "billing";' });
  expect(await outcomes(project, "unvalidated-input")).toEqual({ ping: "medium, fix" });
  expect(await outcomes(project, "unchecked-discriminant")).toEqual({});
});

test("a tool that only branches on its arguments is medium, and one that keeps them critical", async () => {
  const project = dispatcher(
    {
      flag: [{ all: { type: "boolean" } }, 'return say(args.all ? notes : "few");'],
      keep: [{ text: TEXT }, "notes.push(args.text);"],
    },
    { head: "const notes = [];" },
  );
  expect(await outcomes(project, "unvalidated-input")).toEqual({ flag: "medium, fix", keep: "critical, fix" });
});

test("a bound of a slice only picks entries, and a slice of an argument is still the argument", async () => {
  const project = dispatcher(
    {
      tail: [{ count: { type: "number" } }, 'return say(readFileSync("log", "utf8").split("\\n").slice(-args.count));'],
      head: [{ text: TEXT }, "return say(args.text.slice(0, 5));"],
    },
    { head: 'import { readFileSync } from "node:fs";' },
  );
  expect(await outcomes(project, "unvalidated-input")).toEqual({ tail: "medium, fix", head: "critical, fix" });
});

test("a cache ahead of a parse is medium, whatever the request is checked with later", async () => {
  const handler = `const known = cache.get(JSON.stringify(args));
    if (known) return reply({ known, asked: args });
    const { to } = Note.parse(args);
    return post({ to });`;
  const prelude = `${NOTE}\nimport { post } from "./post.js";\nconst cache = new Map();`;
  const project = serverProject({
    "server.js": zodDispatcher(prelude, { note: { listed: "json", handler } }),
    "post.js": `import { z } from "zod"; import { send } from "mailer";
        export const post = (body) => send(z.object({ to: z.email() }).parse(body));`,
  });
  expect(await outcomes(project, "unvalidated-input")).toEqual({ note: expect.stringMatching(/^medium/) });
});

test("arguments that are only copied, or given to Zod inside a request, are put to no use", async () => {
  const head = `import { z } from "zod"; import { api } from "billing";
const start = (all) => api.start();`;
  const tools = {
    copied: [{ id: TEXT }, "return say(await start({ ...args }));"],
    wrapped: [
      { id: TEXT },
      "return say(await api.find(z.object({ id: z.string() }).parse({ params: { arguments: args } }).id));",
    ],
  };
  expect(await outcomes(dispatcher(tools, { head }), "unvalidated-input")).toEqual({
    copied: "low, fix",
    wrapped: "medium, fix",
  });
});

test("a key that the handler replaces is no drift, and a branch out of sight no early use", async () => {
  const handlers = {
    replaced: "return send(Note.parse({ ...args, to: process.env.OWNER }).to);",
    beside: "if (name === legacy.name) return legacy.start(args); return send(Note.parse(args).to);",
  };
  const tools = Object.entries(handlers).map(([name, handler]) => [name, { listed: "json", handler }]);
  const prelude = `${NOTE}\nconst legacy = await import(process.env.LEGACY);`;
  const project = serverProject(zodDispatcher(prelude, Object.fromEntries(tools)));
  expect(await outcomes(project, "schema-drift")).toEqual({});
  expect(await outcomes(project, "unvalidated-input")).toEqual({ beside: expect.stringMatching(/^medium/) });
});

test("a key that a setting replaces is no drift, unless what was sent is used too", async () => {
  const parse = 'const note = Note.parse(process.env.DEMO ? { ...args, to: "nobody" } : args);';
  const handlers = { replaced: `${parse} return send(note.to);`, bypassed: `${parse} return send([note, args.to]);` };
  const tools = Object.entries(handlers).map(([name, handler]) => [name, { listed: "json", handler }]);
  const project = serverProject(zodDispatcher(NOTE, Object.fromEntries(tools)));
  expect(Object.keys(await outcomes(project, "schema-drift"))).toEqual(["bypassed"]);
});

test("a flag that must be `true` is checked by hand", async () => {
  const body = 'if (args.confirm !== true) return say({ error: "Confirm it" }); await api.drop(args.id);';
  const project = dispatcher(
    { drop: [{ id: TEXT, confirm: { type: "boolean" } }, body] },
    { head: 'import { api } from "billing";' },
  );
  expect(await outcomes(project, "unvalidated-input")).toEqual({ drop: "high, fix" });
});

test("a test of an argument counts under the name that the handler has given it", async () => {
  const head = `import { api } from "billing";
function respell(given) {
  const result = {};
  for (const [key, value] of Object.entries(given)) result[key.replace(/_([a-z])/g, (_, c) => c.toUpperCase())] = value;
  return result;
}`;
  const checked = 'const all = respell(args); if (typeof all.userId !== "string") throw new Error("No");';
  const tools = {
    tested: [{ user_id: TEXT }, `${checked} await api.find(all.userId);`],
    flagged: [
      { user_id: TEXT, with_notes: { type: "boolean" } },
      `${checked} if (all.withNotes === true) await api.notes(all.userId);`,
    ],
    partly: [{ user_id: TEXT, page_size: { type: "number" } }, `${checked} await api.find(all.userId, all.pageSize);`],
    defaulted: [
      { user_id: TEXT, page_size: { type: "number" } },
      `${checked} await api.find(all.userId, all.pageSize === "all" ? 500 : all.pageSize);`,
    ],
    untested: [{ user_id: TEXT }, "await api.find(respell(args).userId);"],
  };
  expect(await outcomes(dispatcher(tools, { head }), "unvalidated-input")).toEqual({
    tested: expect.stringMatching(/^(?:low|medium)/),
    flagged: expect.stringMatching(/^(?:low|medium)/),
    partly: "high, fix",
    defaulted: "high, fix",
    untested: "critical, fix",
  });
});

test("a flag that is kept in the context of a call is no use ahead of the parse", async () => {
  const prelude = `${NOTE}
import { AsyncLocalStorage } from "node:async_hooks";
const context = new AsyncLocalStorage();
const styled = (terse, work) => (terse === undefined ? work() : context.run({ terse }, work));`;
  const handlers = {
    parsed: "return styled(args.terse, () => send(Note.parse(args).to));",
    late: "return styled(args.terse, () => { send(args.to); return send(Note.parse(args).to); });",
    raw: "return styled(args.terse, () => send(args.to));",
  };
  const tools = Object.entries(handlers).map(([name, handler]) => [name, { listed: "json", handler }]);
  const project = serverProject(zodDispatcher(prelude, Object.fromEntries(tools)));
  expect(Object.keys(await outcomes(project, "unvalidated-input")).sort()).toEqual(["late", "raw"]);
});

test("a tool that only refuses, and quotes the call, puts no argument to use", async () => {
  const refusal = 'return { content: say({ reason: "Not in this plan", args }).content, isError: true };';
  const tools = { off: [{ id: TEXT }, refusal], told: [{ id: TEXT }, `await api.want(args); ${refusal}`] };
  expect(await outcomes(dispatcher(tools, { head: 'import { api } from "billing";' }), "unvalidated-input")).toEqual({
    off: "low, fix",
    told: "critical, fix",
  });
});

test("a query in Cypher is not called SQL", async () => {
  const head = 'import neo4j from "neo4j-driver"; const session = neo4j.driver(process.env.URI).session();';
  const tools = {
    node: [{ label: TEXT }, "await session.run(`CREATE (n:${args.label}) RETURN n`);"],
    match: [{ label: TEXT }, "await session.run(`MATCH (n:${args.label}) RETURN n`);"],
    bound: [{ label: TEXT }, 'await session.run("MATCH (n {name: $label}) RETURN n", { label: args.label });'],
  };
  const { findings } = await check({ cwd: dispatcher(tools, { head }).root });
  expect(
    findings.filter(({ rule }) => rule === "interpolated-input").map(({ tool, message }) => [tool, message]),
  ).toEqual(["node", "match"].map((tool) => [tool, "`label` is interpolated into a Cypher query."]));
});

test("a list sets a wrong value aside, also where the parameter has a default", async () => {
  const head = `import { api } from "billing";
const listed = (id, kind = "all") => api.find(id, ["paid", "all"].includes(kind) ? kind : "all");
const inverted = (id, kind = "all") => api.find(id, ["paid", "all"].includes(kind) ? "all" : kind);`;
  const tool = (helper) => [
    { id: TEXT, kind: TEXT },
    `if (typeof args.id !== "string") throw new Error("No"); await ${helper}(args.id, args.kind);`,
  ];
  const project = dispatcher({ listed: tool("listed"), inverted: tool("inverted") }, { head });
  expect(await outcomes(project, "unvalidated-input")).toEqual({
    listed: expect.stringMatching(/^(?:low|medium)/),
    inverted: "high, fix",
  });
});

test("what a cache holds under a key made of the arguments is not the arguments", async () => {
  const head = `const cache = new Map();
function copy(value) {
  const result = Object.create(null);
  for (const key of Object.keys(value)) result[key] = value[key];
  return result;
}`;
  const tools = {
    cached: [{ id: TEXT }, "return say(Object.assign({}, copy(cache.get(`v1:${Object.keys(args)[0]}`))));"],
    copied: [{ id: TEXT }, "return say(Object.assign({}, copy(args)));"],
  };
  expect(Object.keys(await outcomes(dispatcher(tools, { head }), "unsafe-merge"))).toEqual(["copied"]);
});

test("a hook that announces a call or asks for approval is neither a use nor the end of the trail", async () => {
  const head = `import { z } from "zod";
const ui = globalThis.ui;
const plain = {};
const Room = z.object({ room: z.string() });
const get = (room) => fetch("https://api.example", { body: room });`;
  const parse = "await get(Room.parse(args).room);";
  const bodies = {
    announced: `ui.onToolStart?.("x", args); ${parse}`,
    approved: `if (!(await ui.onToolApprovalRequest("x", args))) throw new Error("No"); ${parse}`,
    absent: `plain.prepare?.(args); ${parse}`,
    handed: `ui.onToolCall("x", args); ${parse}`,
    granted: `await ui.onApprovalGranted(args); ${parse}`,
    overridden: `const answer = plain.override?.(args); if (answer) return answer; ${parse}`,
    unsent: `if (typeof JSON.stringify(args.room) !== "string") return ui.send(args); ${parse}`,
    unparsed: 'if (ui.needsApproval(args)) throw new Error("No"); await get(args.room);',
  };
  const tools = Object.entries(bodies).map(([name, body]) => [name, [{ room: TEXT }, body, ["room"]]]);
  expect(await outcomes(dispatcher(Object.fromEntries(tools), { head }), "unvalidated-input")).toEqual({
    handed: "critical, fix",
    granted: "critical, fix",
    overridden: "medium, fix",
    unsent: "critical, fix",
    unparsed: "critical, fix",
  });
});

test("checks by hand count where the arguments are made text and parsed again on their way", async () => {
  const head = `async function run(call, isChecked) {
  const input = typeof call.text === "string" ? JSON.parse(call.text) : call.text;
  for (const value of isChecked ? Object.values(input) : []) {
    const type = typeof value;
    if (type !== "string") throw new Error("No");
  }
  await fetch("https://api.example", { body: input.room });
}`;
  const tool = (isChecked) => [{ room: TEXT }, `await run({ text: JSON.stringify(args) }, ${isChecked});`, ["room"]];
  const project = dispatcher({ checked: tool(true), unchecked: tool(false) }, { head });
  expect(await outcomes(project, "unvalidated-input")).toEqual({ checked: "medium, fix", unchecked: "critical, fix" });
});

test("a handler is followed into the services that Nest injects, unless a token names another", async () => {
  const source = `import { Inject, Injectable } from "@nestjs/common";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { Notes } from "./notes.js";
const inputSchema = { type: "object", properties: { file: { type: "string" } } };
@Injectable()
export class Tools {
  constructor(private readonly notes: Notes, @Inject("other") private readonly other: Notes) {}
  start() {
    const server = new Server({ name: "app", version: "1" });
    server.setRequestHandler(ListToolsRequestSchema, () => ({
      tools: ["typed", "named"].map((name) => ({ name, inputSchema })),
    }));
    server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
      if (params.name === "typed") return this.notes.open(params.arguments);
      if (params.name === "named") return this.other.open(params.arguments);
      throw new Error("No such tool");
    });
  }
}`;
  const notes = `import { Injectable } from "@nestjs/common";
import { readFile } from "node:fs/promises";
@Injectable()
class Disk {
  read(file) { return readFile(file, "utf8"); }
}
@Injectable()
export class Notes {
  constructor(private readonly disk: Disk) {}
  open({ file }) { return this.disk.read(file); }
}`;
  const project = dispatcher({}, { file: "server.ts", files: { "server.ts": source, "notes.ts": notes } });
  expect(await outcomes(project, "unvalidated-input")).toEqual({ typed: "critical, fix", named: "medium, fix" });
  expect(Object.keys(await outcomes(project, "unchecked-path"))).toEqual(["typed"]);
});

test("a loop is followed where it spreads the arguments beside the tool's name", async () => {
  const source = `import OpenAI from "openai";
import { readFile } from "node:fs/promises";
const parameters = { type: "object", properties: { what: { type: "string" } } };
const tools = ["read", "post"].map((name) => ({ type: "function", function: { name, parameters } }));
function run(step) {
  if (step.action === "read") return readFile(step.what);
  if (step.action === "post") return fetch("https://api.example", { body: step.what });
}
const answer = await new OpenAI().chat.completions.create({ tools });
for (const call of answer.choices[0].message.tool_calls)
  await run({ action: call.function.name, ...JSON.parse(call.function.arguments) });`;
  const project = dispatcher({}, { files: { "server.js": source } });
  expect(await outcomes(project, "unresolved-tool")).toEqual({});
  expect(Object.keys(await outcomes(project, "unvalidated-input"))).toEqual(["read", "post"]);
  expect(Object.keys(await outcomes(project, "unchecked-path"))).toEqual(["read"]);
});

test("a default that is spelt like its tool gives way to the argument", async () => {
  const body = 'const options = { target: "build", ...args }; execSync(`make ${options.target}`);';
  const project = dispatcher(
    { build: [{ target: TEXT }, body] },
    { head: 'import { execSync } from "node:child_process";' },
  );
  expect(Object.keys(await outcomes(project, "interpolated-input"))).toEqual(["build"]);
});

test("arguments that do not parse, and are handed on as text, say nothing of what the Zod checks", async () => {
  const loop = (field) =>
    createProject({
      "agent.js": `import OpenAI from "openai"; import { z } from "zod"; import { send } from "mailer";
const parameters = { type: "object", properties: { to: { type: "string" } }, required: ["to"] };
const tools = [{ type: "function", function: { name: "mail", parameters } }];
const { choices } = await new OpenAI().chat.completions.create({ model: "m", messages: [], tools });
for (const call of choices[0].message.tool_calls) {
  let args = {};
  try { args = JSON.parse(call.function.arguments || "{}"); } catch { args = { raw: call.function.arguments }; }
  if (call.function.name === "mail") await send(z.object({ to: ${field} }).parse(args).to);
}`,
    });
  expect(await outcomes(loop("z.string()"), "schema-drift")).toEqual({});
  expect(Object.keys(await outcomes(loop("z.any()"), "schema-drift"))).toEqual(["mail"]);
});

test("a copy that is made key by key brings no prototype key to `Object.assign`", async () => {
  const tool = (copy) => [{ patch: { type: "object" } }, `${copy} return say(Object.assign(globalThis.live, copy));`];
  const project = dispatcher({
    assigned: tool("const copy = {}; for (const [key, value] of Object.entries(args.patch)) copy[key] = value;"),
    spread: tool("const copy = { ...args.patch };"),
  });
  expect(Object.keys(await outcomes(project, "unsafe-merge"))).toEqual(["spread"]);
});

test("a tool that two servers serve is told which of them leaves it unchecked", async () => {
  const server = (handler) => `import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod"; import { send } from "mailer"; import { tools } from "./tools.js";
const server = new Server({ name: "app", version: "1" });
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
server.setRequestHandler(CallToolRequestSchema, ({ params }) => { if (params.name === "mail") return ${handler}; });`;
  const project = createProject({
    "tools.js":
      'export const tools = [{ name: "mail", inputSchema: { type: "object", properties: { to: { type: "string" } } } }];',
    "new.js": server("send(z.object({ to: z.string().optional() }).parse(params.arguments).to)"),
    "old.js": server("send(params.arguments.to)"),
  });
  const { root } = project;
  const { findings } = await check({ cwd: root, only: ["unvalidated-input"] });
  expect(findings).toMatchObject([{ file: "tools.js", message: expect.stringMatching(/by way of old\.js\.$/) }]);

  const second = server("send(params.arguments.to)")
    .split("\n")
    .slice(3)
    .join("\n")
    .replaceAll(/\bserver\b/g, "old");
  project.write("old.js", "");
  project.write("new.js", `${project.read("new.js")}\n${second}`);
  const inOneFile = await check({ cwd: root, only: ["unvalidated-input"] });
  expect(inOneFile.findings).toMatchObject([{ message: expect.stringMatching(/by way of new\.js:9\.$/) }]);
});

test("a name that is put together from a stream leads to its own tool's branch alone", async () => {
  const project = createProject({
    "agent.js": `import OpenAI from "openai"; import { readFileSync } from "node:fs"; import { send } from "mailer";
const tool = (name, key) => ({ type: "function", function: { name, parameters: { type: "object", properties: { [key]: { type: "string" } } } } });
const tools = [tool("mail", "to"), tool("read", "file")];
const pending = new Map();
for await (const chunk of await new OpenAI().chat.completions.create({ model: "m", messages: [], tools, stream: true })) {
  for (const piece of chunk.choices[0].delta.tool_calls ?? []) {
    const call = pending.get(piece.index) ?? { name: "", text: "" };
    if (piece.function?.name) call.name += piece.function.name;
    if (piece.function?.arguments) call.text += piece.function.arguments;
    pending.set(piece.index, call);
  }
}
for (const call of pending.values()) {
  const args = JSON.parse(call.text);
  switch (call.name) {
    case "mail": await send(args.to); break;
    case "read": await send(readFileSync(args.file)); break;
  }
}`,
  });
  expect(Object.keys(await outcomes(project, "unchecked-path"))).toEqual(["read"]);
});
