import { expect, test } from "vitest";
import { check } from "../../src/index.js";
import { dispatcher, outcomes, severitiesOf, TEXT, zodServer } from "./flow-support.js";

test("a bound is kept where every use of the number is clamped to it", async () => {
  const using = (values) => [
    { limit: { type: "number", minimum: 1, maximum: 50 } },
    `const { limit = 5 } = args;
    if (typeof limit !== "number") throw new Error("no number");
    return say(await api.list(${values}));`,
  ];
  const tools = {
    both: using("Math.max(1, Math.min(limit, 50))"),
    one: using("Math.min(limit, 50)"),
    wider: using("Math.max(1, Math.min(limit, 500))"),
    alsoRaw: using("Math.max(1, Math.min(limit, 50)), limit"),
  };
  expect(await severitiesOf(tools)).toEqual({ both: "low", one: "medium", wider: "medium", alsoRaw: "medium" });
});

test("a bound is kept where a number beyond it is replaced", async () => {
  const using = (code) => [
    { limit: { type: "integer", minimum: 1, maximum: 50 } },
    `function within(n, least, most) {
      if (least !== undefined && n < least) n = least;
      if (most !== undefined && most < n) n = most;
      return n;
    }
    const { limit = 5 } = args;
    if (!Number.isInteger(limit)) throw new Error("no whole number");
    return say(await api.list(${code}));`,
  ];
  const tools = {
    helper: using("within(limit, 1, 50)"),
    narrower: using("within(limit, 2, 20)"),
    byDefault: using("limit >= 1 && limit <= 50 ? limit : 5"),
    one: using("within(limit, 1)"),
    wider: using("within(limit, 1, 500)"),
    backwards: using("limit > 50 || limit < 1 ? limit : 5"),
    alsoRaw: using("within(limit, 1, 50), limit"),
  };
  expect(await severitiesOf(tools)).toEqual({
    helper: "low",
    narrower: "low",
    byDefault: "low",
    one: "medium",
    wider: "medium",
    backwards: "medium",
    alsoRaw: "medium",
  });
});

test("a pattern refuses a missing argument unless it matches `undefined`", async () => {
  const testing = (pattern) => [
    { day: { type: "string" } },
    `if (!${pattern}.test(args.day)) throw new Error("no day");
    return say(await api.list(args.day));`,
    ["day"],
  ];
  const tools = { date: testing("/^\\d+-\\d+$/"), word: testing("/^[a-z]+$/") };
  expect(await severitiesOf(tools)).toEqual({ date: "low", word: "medium" });
});

test("a tool without arguments hands none on by making a cache's key of them", async () => {
  const tools = {
    cached: [{}, "const key = JSON.stringify(args);\nreturn say(await api.cached(key));"],
    sent: [{}, "const body = JSON.stringify(args);\nreturn say(await api.post(body));"],
  };
  expect(await severitiesOf(tools)).toEqual({ cached: "low", sent: "medium" });
});

test("an argument that is only looked at makes no finding high", async () => {
  const typed = 'if (typeof args.id !== "string") throw new Error("no id");';
  const fields = { id: TEXT, other: TEXT };
  const tools = {
    flag: [fields, `${typed} return say(args.other ? await api.all(args.id) : await api.one(args.id));`],
    key: [fields, `${typed} return say(await api.one(args.id, api.hosts[args.other]));`],
    sent: [fields, `${typed} return say(await api.one(args.id, args.other));`],
    stored: [fields, `${typed} api.state.other = args.other; return say(await api.one(args.id));`],
    shown: [fields, `${typed} await api.one(args.id); return say({ other: args.other });`],
    picked: [fields, "return say(await api.list(api.hosts[args.id], args.other === 'all'));"],
    logged: [fields, "const line = api.formatForLog(args); console.error(line); return say(args.id ? 1 : 2);"],
    chained: [fields, `${typed} await api.doc(args.id).update({ other: args.other });`],
    deleted: [fields, `${typed} new Map().delete(args.other); await api.one(args.id);`],
    query: [fields, 'const url = new URL(api.base); url.searchParams.append("q", args.id); await fetch(url);'],
    searched: [fields, "const found = await api.searchForLogs(args.id); return say(found.text);"],
    raw: [fields, "return say(await api.list(api.hosts[args.id], args.other));"],
  };
  expect(await severitiesOf(tools)).toEqual({
    flag: "medium",
    key: "medium",
    sent: "high",
    stored: "high",
    shown: "high",
    picked: "medium",
    logged: "medium",
    chained: "high",
    deleted: "high",
    query: "critical",
    searched: "critical",
    raw: "critical",
  });
});

const refusing = (type, condition) => [
  { id: { type } },
  `const { id } = args; if (${condition}) throw new Error("no"); return say(await api.one(id));`,
];

test("any test of a value's form on which a refusal hangs is a check by hand", async () => {
  const tools = {
    parts: refusing("string", 'id.split("/").length !== 2'),
    date: refusing("string", "Number.isNaN(new Date(id).getTime())"),
    library: refusing("string", "!api.looksValid(id)"),
    known: refusing("string", "!api.sessions[id]"),
    whole: refusing("number", "id % 1 !== 0"),
    listed: refusing("number", "id !== 1 && id !== 2"),
    kind: refusing("array", "!(id instanceof Array)"),
    field: refusing("object", 'typeof id.name !== "string"'),
  };
  expect(Object.values(await severitiesOf(tools)).join()).toMatch(/^(?:(?:low|medium),?){8}$/);
});

test("a test that any type passes is none", async () => {
  const tools = {
    taken: refusing("string", "api.sessions[id]"),
    there: refusing("string", '!("id" in args)'),
    own: refusing("string", '!Object.hasOwn(args, "id") || !args.hasOwnProperty("id")'),
    long: refusing("string", "id.length > 9"),
    large: refusing("number", "Number(id) > 9"),
    blank: refusing("string", 'String(id).trim() === ""'),
    inText: refusing("string", '!`run ${id}`.startsWith("run")'),
    asked: refusing("string", "!api.open(id).sheet"),
  };
  expect(Object.values(await severitiesOf(tools))).toEqual(Array(8).fill("critical"));
});

test("a number that gives way to a default is checked, also where the answer quotes what was sent", async () => {
  const fields = { id: TEXT, pages: { type: "number" } };
  const typed = 'if (typeof args.id !== "string") throw new Error("no id");';
  const tools = {
    quoted: [fields, `${typed} await api.one(args.id, Number(args.pages) || 1); return say(args.pages);`],
    alsoSent: [fields, `${typed} return say(await api.one(args.id, Number(args.pages) || 1, args.pages));`],
    alone: [fields, "const n = Number(args.pages); return say(await api.one(args.id, isNaN(n) ? 1 : n));"],
  };
  expect(await severitiesOf(tools)).toEqual({ quoted: "medium", alsoSent: "high", alone: "high" });
});

test("a test of a type is undecided after a message about the call for which nothing waits", async () => {
  const after = (first) => [
    { limit: { type: "number" } },
    `${first}; return say(await api.list(typeof args.limit === "number" ? args.limit : 5));`,
  ];
  const tools = { traced: after("void api.append({ args })"), sent: after("await api.append({ args })") };
  expect(await severitiesOf(tools)).toEqual({ traced: "medium", sent: "critical" });
});

test("an argument that must be the same as a setting is tested", async () => {
  const testing = (condition) => [
    { store: TEXT, table: TEXT },
    `if (${condition}) throw new Error("no such store");
    return say(await api.read(process.env.STORE, args.table));`,
  ];
  const tools = {
    same: testing("args.store && args.store !== process.env.STORE"),
    other: testing("args.store === process.env.STORE"),
    sent: testing("args.store !== args.table"),
  };
  expect(await severitiesOf(tools)).toEqual({ same: "high", other: "critical", sent: "critical" });
});

test("a key that is filtered out of a copy is not sent with it", async () => {
  const sending = (dropped, use) => [
    { id: TEXT, sure: { type: "boolean" } },
    `if (typeof args.id !== "string" || !args.sure) throw new Error("refused");
    const body = {};
    for (const [key, value] of Object.entries(args)) if (key !== "${dropped}") body[key] = value;
    ${use};`,
  ];
  const tools = {
    dropped: sending("sure", "await api.post(body)"),
    sent: sending("debug", "await api.post(body)"),
    stored: sending("debug", "api.state.last = body"),
    alone: sending("debug", 'if (Object.keys(body).length > 1) throw new Error("one"); await api.post(body)'),
  };
  expect(await severitiesOf(tools)).toEqual({ dropped: "medium", sent: "high", stored: "high", alone: "high" });
});

test("a client that is made on first use is followed", async () => {
  const head = `import { api } from "library-kit";
class Pager {
  turn(id, back) { return back ? api.previous(id) : api.next(id); }
  jump(id, back) { return api.jump(id, back); }
}
let pager = null;
export const forget = () => { pager = null; };
function getPager() { if (pager) return pager; pager = new Pager(); return pager; }`;
  const calling = (method) => [
    { id: TEXT, back: { type: "boolean" } },
    `if (typeof args.id !== "string") throw new Error("no id"); await getPager().${method}(args.id, args.back);`,
  ];
  const { findings } = await check({
    cwd: dispatcher({ turn: calling("turn"), jump: calling("jump") }, { head }).root,
  });
  expect(findings.filter(({ rule }) => rule === "unvalidated-input")).toMatchObject([
    { tool: "turn", severity: "medium", message: expect.stringContaining("`back`, nor to send or store it.") },
    { tool: "jump", severity: "high" },
  ]);
});

test("keys that are only masked for a record, or scanned, are not used", async () => {
  const masking = (name) => [
    { id: TEXT },
    `const ${name} = (sent) => { api.insert({ ...sent, token: sent.token && "hidden" }); };
    ${name}(args);
    if (typeof args.id !== "string") throw new Error("no id");
    return say(await api.one(args.id));`,
  ];
  const scan = 'for (const value of Object.values(args)) if (/;/.test(value)) throw new Error("blocked");';
  const tools = { recorded: masking("recordToolCall"), saved: masking("save"), scanned: [{}, scan] };
  const { recorded, saved, scanned } = await severitiesOf(tools);
  expect([recorded, scanned]).toEqual(["low", "low"]);
  expect(saved).not.toBe("low");
});

test("a number for which a walk over the arguments refuses text cannot be injected", async () => {
  const walking = (condition) => [
    { size: { type: "number" } },
    `for (const [key, value] of Object.entries(args)) if (${condition}) throw new Error("bad " + key);
    execSync("head -n " + args.size);`,
  ];
  const tools = {
    typed: walking('typeof value !== { size: "number" }[key]'),
    unasked: walking("value === null"),
    parsed: walking("isNaN(parseInt(value))"),
  };
  const project = dispatcher(tools, { head: 'import { execSync } from "node:child_process";' });
  expect(Object.keys(await outcomes(project, "interpolated-input"))).toEqual(["unasked", "parsed"]);
});

test.each(["错误: 未知", "Ошибка", "Modo inválido"])("an answer of %s is a refusal", async (words) => {
  const branching = (answer) => [
    { mode: { type: "string", enum: ["add", "drop"] } },
    `switch (args.mode) {
      case "add": return say(await api.add());
      case "drop": return say(await api.drop());
      default: return say(${answer});
    }`,
  ];
  const tools = { refusing: branching(`"${words}"`), working: branching("await api.reset()") };
  const project = dispatcher(tools, { head: 'import { api } from "library-kit";' });
  expect(await outcomes(project, "unchecked-discriminant")).toMatchObject({
    refusing: expect.stringMatching(/^low/),
    working: expect.stringMatching(/^high/),
  });
});

test("a call that is gathered in a list is used only where that list is", async () => {
  const gathering = (use) => [{ id: TEXT }, `const calls = []; calls.push({ args }); ${use};`];
  const tools = { sent: gathering("await api.post(calls)"), read: gathering("if (calls[0].args.id) await api.ping()") };
  expect(await severitiesOf(tools)).toEqual({ sent: "critical", read: "medium" });
});

test("going through the keys for a policy is no use of those that the schema lacks", async () => {
  const walking = (use) => [
    { id: TEXT },
    `if (typeof args.id !== "string") throw new Error("no id");
    for (const value of Object.values(args)) ${use};
    return say(await api.one(args.id));`,
  ];
  const tools = {
    policed: walking('if (value === "root") console.error("root")'),
    sent: walking("await api.tag(value)"),
  };
  expect(await severitiesOf(tools)).toEqual({ policed: "low", sent: "medium" });
});

test("an argument that is only quoted in an error is put to no use", async () => {
  const answering = (answer) => [
    { page: TEXT },
    `const page = { intro: "Hello" }[args.page];
    return { content: [{ type: "text", text: page ?? ${answer} }] };`,
  ];
  const tools = {
    unknown: answering("`Unknown page ${args.page}`"),
    json: answering('JSON.stringify({ error: "none", page: args.page })'),
    echoed: answering("`Made the page ${args.page}`"),
    stub: [{ page: TEXT }, 'return { content: [{ type: "text", text: JSON.stringify({ error: "off", args }) }] };'],
  };
  expect(await severitiesOf(tools)).toEqual({ unknown: "medium", json: "low", echoed: "critical", stub: "low" });
});

test("a test of a field that may be absent says nothing of its object's type", async () => {
  const testing = (code) => [{ options: { type: "object" } }, `${code} return say(await api.open(args.options));`];
  const refusal = 'if (!args.options.url.startsWith("https:")) throw new Error("bad");';
  const tools = { always: testing(refusal), ifThere: testing(`if (args.options.url) { ${refusal} }`) };
  expect(await severitiesOf(tools)).toEqual({ always: "medium", ifThere: "critical" });
});

test("code that treats every argument by its type stops no wrong one", async () => {
  const sweeping = (second) => [
    { title: TEXT },
    `const words = [];
    for (const value of Object.values(args)) {
      if (typeof value === "string") words.push(value);
      ${second}
    }
    return say(await api.run(words));`,
  ];
  const tools = { one: sweeping(""), two: sweeping('else if (typeof value === "number") words.push(value);') };
  expect(await severitiesOf(tools)).toEqual({ one: "medium", two: "critical" });
});

test("a test of a list counts where the list is only gone through", async () => {
  const tool = [
    { title: TEXT, tags: { type: "array" } },
    `const done = [];
    if (Array.isArray(args.tags)) for (const tag of args.tags) done.push(await api.tag(tag));
    return say(await api.rename(args.title));`,
  ];
  expect(await severitiesOf({ tool })).toEqual({ tool: "high" });
});

test("a filter of the items by their type is not called missing", async () => {
  const sending = (list) => [
    { tags: { type: "array", items: TEXT } },
    `return say(await api.tag(Array.isArray(args.tags) ? ${list} : []));`,
  ];
  const tools = { all: sending("args.tags"), filtered: sending('args.tags.filter((tag) => typeof tag === "string")') };
  const { findings } = await check({ cwd: dispatcher(tools, { head: 'import { api } from "library-kit";' }).root });
  expect(findings.filter(({ message }) => message.includes("type of the items")).map(({ tool }) => tool)).toEqual([
    "all",
  ]);
});

test("a validator that goes by the tool's own schema is followed through its lists of errors", async () => {
  const head = `const spec = { required: ["wall"], properties: { wall: { type: "string" }, tone: { type: "string", enum: ["red", "blue"] } } };
  function errorsOf(value, field) {
    const errors = [];
    if (typeof value !== field.type) errors.push(\`\${value} is no \${field.type}\`);
    if (field.enum && !field.enum.includes(value)) errors.push(\`\${value} is not listed\`);
    return errors;
  }
  function validate(args) {
    const errors = [];
    for (const key of spec.required) if (args[key] === undefined) errors.push(key);
    for (const [key, value] of Object.entries(args)) if (spec.properties[key]) errors.push(...errorsOf(value, spec.properties[key]));
    if (errors.length > 0) throw new Error(errors.join());
  }
  function unpack(args) {
    for (const [key, value] of Object.entries(args)) if (typeof value === "string" && value.startsWith("{")) args[key] = JSON.parse(value);
  }`;
  const painting = (code) => [
    { wall: TEXT, tone: { ...TEXT, enum: ["red", "blue"] } },
    `${code}
    if (args.tone === "red") return say(await api.warm(args.wall));
    if (args.tone === "blue") return say(await api.cool(args.wall));
    return say(await api.strip(args.wall));`,
    ["wall"],
  ];
  const tools = {
    checked: painting("validate(args);"),
    unpacked: painting("unpack(args); validate(args);"),
    open: painting(""),
  };
  expect(await severitiesOf(tools, "unvalidated-input", head)).toEqual({
    checked: "low",
    unpacked: "low",
    open: "critical",
  });
  expect(await severitiesOf(tools, "unchecked-discriminant", head)).toEqual({ open: "high" });
});

test("what a handler would do with an argument is said to wait for its registration", async () => {
  const project = zodServer(
    {
      broken: ['{ file: { type: "string" } }', "return say(readFileSync(args.file));"],
      working: ["{ file: z.string() }", "return say(readFileSync(args.file));"],
    },
    'import { readFileSync } from "node:fs";',
  );
  const { findings } = await check({ cwd: project.root });
  const paths = findings.filter(({ rule }) => rule === "unchecked-path");
  expect(paths.map(({ tool, message }) => [tool, message.endsWith("once its registration is mended.")])).toEqual([
    ["broken", true],
    ["working", false],
  ]);
});
