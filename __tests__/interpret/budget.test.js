import { join } from "node:path";
import { expect, test } from "vitest";
import { partialAnalysis } from "../../src/frameworks/partial-analysis.js";
import { check, fix } from "../../src/index.js";
import { Budget } from "../../src/interpret/budget.js";
import { explore } from "../../src/interpret/explore.js";
import { MOST_OPTIONS } from "../../src/interpret/join.js";
import { Machine } from "../../src/interpret/machine.js";
import { Project } from "../../src/syntax/project.js";
import { packageAt } from "../../src/workspace/discover.js";
import { serverWith, strings, toolProject } from "../rules/schema-support.js";
import { createProject } from "../support/project.js";

function search(source, steps) {
  const { root } = createProject({ "main.js": source });
  const m = new Machine(new Project(packageAt(root)), () => undefined);
  m.budget = new Budget(steps);
  explore(m, [join(root, "main.js")], []);
  return { m, valueOf: (name) => m.modules.get(join(root, "main.js")).scope.find(name).value };
}

/** Each function calls the next one twice, so following them all would take 2 ** 40 calls. */
const DOUBLING = Array.from({ length: 40 }, (_, index) => {
  const next = index === 39 ? "String" : `start${index + 1}`;
  return `function start${index}(app) { ${next}(app); ${next}(app); }`;
}).join("\n");

test("start-up code that shows no sign of a tool is given up, and what follows it is worked out", () => {
  const { m, valueOf } = search(`${DOUBLING}\nstart0({ name: "app" });\nconst after = 1 + 1;`);
  expect(m.budget.spent).toBeLessThan(300_000);
  expect(valueOf("after")).toBe(2);
});

const GAVE_UP = { tool: null, file: "server.js", message: expect.stringContaining("The search for tools gave up") };

test.each([
  ["the finding is low where none is missing", DOUBLING, {}, [{ ...GAVE_UP, severity: "low" }]],
  ["it is low where that code only has calls", DOUBLING.replaceAll("app", "toolCall"), {}, [{ severity: "low" }]],
  [
    "it is medium where that code may add tools",
    DOUBLING.replaceAll("(app) {", "(app) { app.addTools?.();"),
    {},
    [{ ...GAVE_UP, severity: "medium" }],
  ],
  [
    "the report says so where another is written down",
    DOUBLING,
    { "late.js": 'export class Late { name = "late"; description = "Comes last."; schema = {}; }' },
    [GAVE_UP],
  ],
])("the tools after such code are found, and %s", async (_title, start, files, expected) => {
  const head = `${start}\nstart0({ name: "app" });`;
  const { root } = createProject({
    ...files,
    "server.js": serverWith({ head, schema: { properties: strings("id") } }),
  });
  const { tools, findings } = await check({ cwd: root });
  expect(tools.map(({ name }) => name)).toEqual(["act"]);
  expect(findings.filter(({ rule }) => rule === "unresolved-tool")).toMatchObject(expected);
});

test("where such a search finds no tool, the report names the definitions that it has missed", async () => {
  const { root } = createProject({
    "main.js": `${DOUBLING}\nstart0({ name: "app" });\nexport const isCall = (block) => block.type === "tool_use";`,
    "files.js": `export const make = (run) => ({ name: "read", inputSchema: { type: "object" }, run });`,
  });
  const { findings } = await check({ cwd: root });
  expect(findings).toMatchObject([
    { rule: "unresolved-tool", file: "files.js", message: expect.stringContaining("defines `read`") },
    { rule: "unresolved-tool", file: "main.js" },
  ]);
});

test("where it finds some, one finding names the others that the program loads", async () => {
  const define = (name) => `export const ${name} = { name: "${name}", inputSchema: { type: "object" } };`;
  const head = `import "./more.js";\n${DOUBLING}\nstart0({ name: "app" });`;
  const { root } = createProject({
    "server.js": serverWith({ head, schema: { properties: strings("id") } }),
    "more.js": ["act", "read", "write"].map(define).join("\n"),
    "dead.js": define("old"),
  });
  const { findings } = await check({ cwd: root });
  expect(findings.filter(({ message }) => message.includes("were not checked"))).toMatchObject([
    { file: "more.js", message: expect.stringMatching(/: `read`(?:,| and) `write`\.$/) },
  ]);
});

test("a partial search does not fail a package whose servers are all guarded at the connection", async () => {
  const head = `${DOUBLING.replaceAll("app", "tools")}\nstart0({ name: "app" });`;
  const { root } = createProject({ "server.js": serverWith({ head, schema: { properties: strings("id") } }) });
  const { exitCode, findings } = await fix({ cwd: root, enforce: "connection" });
  expect(findings.filter(({ rule }) => rule === "unresolved-tool")).toMatchObject([{ severity: "low" }]);
  expect(exitCode).toBe(0);
});

test("a long loop that makes tools is not given up", () => {
  const { m, valueOf } = search(`const make = (index) => {
  for (let round = 0; round < 100; round++);
  return { name: "tool" + index, inputSchema: {} };
};
const tools = [];
for (let index = 0; index < 500; index++) tools.push(make(index));`);
  expect(m.budget.spent).toBeGreaterThan(300_000);
  expect(valueOf("tools").items.at(-1).props.get("name")).toBe("tool499");
  expect(partialAnalysis(m, [])).toEqual([]);
});

test.each([
  ["is given each tool", "const names = tools.map((tool) => slowly(tool).name);"],
  ["is given each name", "const names = []; for (const tool of tools) names.push(slowly(tool.name));"],
])("a function that %s of a long list is not given up", (_title, statement) => {
  const { m, valueOf } = search(`const tools = [];
for (let index = 0; index < 1500; index++) tools.push({ name: "tool" + index, inputSchema: {} });
const slowly = (value) => {
  for (let round = 0; round < 20; round++);
  return value;
};
${statement}`);
  expect(valueOf("names").items.at(-1)).toBe("tool1499");
  expect(partialAnalysis(m, [])).toEqual([]);
});

test("past a package's budget each statement gets few steps, and a finding says so", () => {
  const loops = "for (let round = 0; round < 10000; round++);\n".repeat(50);
  const { m, valueOf } = search(`${loops}const after = 1 + 1;`, { search: 100_000, total: 200_000 });
  expect(m.budget.spent).toBeLessThan(160_000);
  expect(valueOf("after")).toBe(2);
  expect(partialAnalysis(m, [])[0].limitations[0].message).toContain("takes too many steps");
});

test("each tool has steps of its own when the others have spent the package's", () => {
  const budget = new Budget();
  budget.calls.spent = budget.calls.leftFor("first");
  expect(budget.calls.leftFor("first")).toBe(1000);
  expect(budget.calls.leftFor("second")).toBe(50_000);
});

const READS = 'import { readFileSync } from "node:fs";';

test("the report names the arguments whose checks were not tried", async () => {
  const keys = Array.from({ length: 42 }, (_, index) => `path${index}`);
  const body = keys.map((key) => `if (!/^\\w+$/.test(args.${key})) throw new Error(); readFileSync(args.${key});`);
  const tool = toolProject({ head: READS, schema: { properties: strings(...keys) }, body: body.join("\n") });
  expect(await tool.findings("unchecked-path")).toEqual([]);
  expect(await tool.findings("unresolved-tool")).toMatchObject([
    { tool: "act", severity: "low", message: expect.stringMatching(/checks of `path40`(?:,| and) `path41` take/) },
  ]);
});

test("a harmful string is followed to a late branch that lacks the check of the others", async () => {
  const branch = (mode, check) => `if (args.mode === "${mode}") { ${check} api(args.mode); return load(args.file); }`;
  const check = 'if (args.file.includes("..")) throw new Error();';
  const tool = toolProject({
    head: `${READS}\nconst load = (file) => readFileSync(\`/srv/\${file}\`);`,
    schema: { properties: strings("mode", "file") },
    body: [branch("a", check), branch("b", check), branch("c", check), branch("d", "")].join("\n"),
  });
  expect(await tool.findings("unchecked-path")).toMatchObject([{ field: "file" }]);
});

test("a test that a value is above zero keeps text from a sink", async () => {
  const body = "if (args.page > 0) readFileSync(`/srv/${args.page}`);";
  const tool = toolProject({ head: READS, schema: { properties: strings("page") }, body });
  expect(await tool.findings("unchecked-path")).toEqual([]);
});

test("a variable that may have very many values keeps some, and an unknown for the rest", () => {
  const { valueOf } = search("let mode = -1;\nfor (let n = 0; n < 500; n++) if (process.env.X) mode = n;");
  expect(valueOf("mode").options).toHaveLength(MOST_OPTIONS + 1);
  expect(valueOf("mode").options.at(-1).kind).toBe("opaque");
});

test("a costly helper that converts Zod is followed for every tool", () => {
  const { valueOf } = search(`import { z } from "zod";
const convert = (schema) => {
  for (let round = 0; round < 100; round++);
  return z.toJSONSchema(schema);
};
const schemas = Array.from("abcdefghij").map(() => convert(z.object({})));`);
  expect(valueOf("schemas").items.at(-1).name).toBe("zod.z.toJSONSchema()");
});

test("a list that settings filter in many ways has each of its items mapped once", () => {
  const filters = "if (process.env.X) tools = tools.filter(Boolean);\n".repeat(4);
  const { valueOf } = search(`let tools = Array.from("abcdefghijklmnopqrstuvwxyz");
${filters}
const listed = tools.map((name) => ({ name }));`);
  expect(new Set(valueOf("listed").options.flatMap(({ items }) => items)).size).toBe(26);
});

test("loops over lists of unknown length do not multiply their items", () => {
  const { valueOf } = search(`const found = [];
for (let round = 0; round < 5; round++) for (const id of listAccounts()) found.push({ id, kind: "account" });
for (const id of listAccounts()) found.push({ id, kind: "group" });
const pairs = [];
for (const one of found) for (const other of found) pairs.push(one.kind + " " + other.kind);`);
  expect(valueOf("pairs").items.map(({ options }) => options[0])).toEqual([
    "account account",
    "account group",
    "group account",
    "group group",
  ]);
});

test("optional tools that differ only in how their schema was made are each visited", () => {
  const { valueOf } = search(`import { z } from "zod";
const make = (type) => ({ name: process.env.NAME, schema: z.object({ id: type }) });
const tools = [z.string(), z.number()].map(make).filter((tool) => isOn(tool));
const seen = tools.map(({ schema }) => schema);`);
  expect(valueOf("seen").items).toHaveLength(2);
});

test.each(["events.forEach(() => {});", "for (const event of events);", "events.slice(process.env.FROM);"])(
  "`%s` counts the items of a long list that it runs no code for",
  (statement) => {
    const source = (doublings) => `let events = [];
for (const id of listEvents()) events.push({ id });
${"events = events.concat(events);\n".repeat(doublings)}
for (let round = 0; round < 50; round++) { ${statement} }`;
    const steps = { search: 20_000, total: 40_000 };
    expect(partialAnalysis(search(source(6), steps).m)).toEqual([]);
    const { m } = search(source(10), steps);
    expect(m.budget.spent).toBeLessThan(22_000);
    expect(partialAnalysis(m, [])[0].limitations[0].message).toContain("takes too many steps");
  },
);

test("a counted loop that waits for something, and that nothing leaves early, is run to its end", () => {
  const { valueOf } = search(
    `const max = 3; let names = "";
    for (let index = 0; index < max; index++) { await connect(); names += index; }`,
  );
  expect(valueOf("names")).toBe("012");
});

test("a costly function that registers rows of tools is followed for each of them", async () => {
  const row = (index) => `{ tool: { name: "t${index}", inputSchema: { type: "object" } }, run: () => "done" }`;
  const groups = Array.from({ length: 12 }, (_, index) => `addAll([${row(index)}]);`);
  const { root } = createProject({
    "server.js": `import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
const rows = [];
function addAll(some) {
  for (const one of some) rows.push(one);
  ${"process.emit('added', process.pid);".repeat(150)}
}
${groups.join("\n")}
const server = new Server({ name: "app", version: "1" });
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: rows.map(({ tool }) => tool) }));
server.setRequestHandler(CallToolRequestSchema, ({ params }) => rows.find(({ tool }) => tool.name === params.name).run());`,
  });
  expect((await check({ cwd: root })).tools).toHaveLength(12);
});
