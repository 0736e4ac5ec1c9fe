import { describe, expect, test } from "vitest";
import { fix } from "../../../src/index.js";
import { serverWith } from "../../frameworks/mcp-registration/support.js";
import { STACKS } from "../../support/project.js";
import { dispatcher, serverProject, ZOD_3, ZOD_4 } from "./support.js";

const IMPORTS = 'import { z } from "zod";\nimport { zodToJsonSchema } from "zod-to-json-schema";';
const NOTE = `z.object({ noteId: z.string(), title: z.string().trim().optional(), limit: z.number().default(5) })`;
const GOOD = { noteId: "n-1", title: " padded " };
const ECHO = "return reply(args);";

const unparsed = (listed, handler = ECHO) => ({ listed, handler });
const onZod3 = (prelude, tools) => dispatcher(prelude, tools, { zod: IMPORTS });

async function fixed(files, options = { dependencies: ZOD_3 }) {
  const project = serverProject(files, options);
  const text = await project.fix();
  expect(await project.labels("unvalidated-input", "open-object", "loose-id", "unresolved-tool")).toEqual([]);
  expect((await fix({ cwd: project.root, dryRun: true })).patch).toBe("");
  return { ...project, text };
}

async function expectEnforced(server, name = "save") {
  // Neither the default nor the transform has been applied.
  expect(await server.call(name, GOOD)).toEqual({ failed: false, text: JSON.stringify(GOOD) });
  for (const [field, change] of Object.entries({ limit: "5", noteId: "../x", admin: true })) {
    const answer = await server.call(name, { ...GOOD, [field]: change });
    expect(answer).toEqual({ failed: true, text: expect.stringMatching(`Invalid arguments for ${name}[^]*${field}`) });
  }
}

describe("a dispatcher that advertises Zod and never parses", () => {
  test.each([
    ["Zod 3", onZod3(`const Note = ${NOTE};`, { save: unparsed("zodToJsonSchema(Note)") }), ZOD_3],
    ["Zod 4", dispatcher(`const Note = ${NOTE};`, { save: unparsed("z.toJSONSchema(Note)") }), ZOD_4],
  ])("checks with that same Zod on %s, and hands on what was sent", async (_, source, dependencies) => {
    const project = await fixed(source, { dependencies });
    expect(project.text.match(/z\.object\(/g)).toHaveLength(1);
    const server = await project.start("server.js");
    await expectEnforced(server);
    expect((await server.call("constructor", {})).text).toContain("Unknown tool");
  });

  test("gets the imports and exports that it needs, and compiles", async () => {
    const server = onZod3('import { tools } from "./tools/list.js";', { save: unparsed("1"), file: unparsed("1") })
      .replace(IMPORTS, "")
      .replace(/tools: \[[^]*?\],/, "tools,")
      .replace("(value) =>", "(value: unknown) =>");
    const compilerOptions = { strict: true, module: "nodenext", target: "es2022", skipLibCheck: true, types: [] };
    const project = await fixed({
      "server.ts": server,
      "tools/note.ts": `import { z } from "zod";\nexport const Note = ${NOTE};\n`,
      "tools/list.ts": `import { z } from "zod";\nimport { Note } from "./note.js";
import { zodToJsonSchema } from "zod-to-json-schema";
const server = ${NOTE};
export const tools = [
  { name: "save", inputSchema: zodToJsonSchema(Note) },
  { name: "file", inputSchema: zodToJsonSchema(server) },
];\n`,
      "tsconfig.json": JSON.stringify({ compilerOptions: { ...compilerOptions, preserveSymlinks: true } }),
    });
    expect(project.typeErrors()).toBe("");
    const running = await project.start("server.js");
    await expectEnforced(running);
    await expectEnforced(running, "file");
  }, 120_000);

  test("covers a tool's other name, in a CommonJS dispatcher that is not async", async () => {
    const source = dispatcher('const { tools } = require("./tools.cjs");', { save: unparsed("1") }, { zod: "" })
      .replace(/import (.*) from (.*);/g, "const $1 = require($2);")
      .replace(/tools: \[[^]*?\],/, "tools,")
      .replace("async (request)", "(request)")
      .replace("await server", "server")
      .replace('case "save":', 'case "store":\ncase "save":')
      .replace(ECHO, `console.error(args.noteId.length); args.noteId.trim(); ${ECHO}`);
    const tools = `const { z } = require("zod");
const Note = ${NOTE};
module.exports = { Note, tools: [{ name: "save", inputSchema: z.toJSONSchema(Note) }] };`;
    const project = await fixed({ "server.cjs": source, "tools.cjs": tools }, { dependencies: ZOD_4 });
    const server = await project.start("server.cjs");
    await expectEnforced(server);
    await expectEnforced(server, "store");
  });

  test("uses the row of a table that it has looked up", async () => {
    const table = `const rows = ["save", "file"].map((name) => ({ name, description: "", schema: ${NOTE}, run: (args) => reply(args) }));`;
    const source = onZod3(table, {})
      .replace("tools: []", "tools: rows.map(({ name, schema }) => ({ name, inputSchema: zodToJsonSchema(schema) }))")
      .replace(
        / {2}switch[^]*Unknown tool"\);/,
        "  const row = rows.find((one) => one.name === name);\n  return row?.run(args) ?? reply(null);",
      );
    const server = await (await fixed(source)).start("server.js");
    await expectEnforced(server, "file");
    expect(await server.call("other", {})).toEqual({ failed: false, text: "null" });
  });

  test("stands beside a generated guard, and takes in a tool that is added later", async () => {
    const plain = unparsed('{ type: "object", properties: { n: { type: "number" } } }');
    const project = await fixed(onZod3(`const Note = ${NOTE};`, { save: unparsed("zodToJsonSchema(Note)"), plain }));
    const grown = project.text
      .replace("tools: [", 'tools: [{ name: "file", inputSchema: zodToJsonSchema(Note) },')
      .replace('case "plain":', `case "file": ${ECHO}\ncase "plain":`);
    project.write("server.js", grown);
    expect(await project.labels("unvalidated-input")).toEqual(["unvalidated-input file"]);
    expect((await project.fix()).match(/safeParse/g)).toHaveLength(1);
    const server = await project.start("server.js");
    await expectEnforced(server);
    await expectEnforced(server, "file");
    expect((await server.call("plain", { n: "1" })).failed).toBe(true);
  });

  test.each([
    ["not a constant", unparsed(`zodToJsonSchema(${NOTE})`)],
    ["changed after", unparsed("{ ...zodToJsonSchema(Note), required: [] }")],
    ["already calls a validator", unparsed("zodToJsonSchema(Note)", `Note.safeParse(args); ${ECHO}`)],
    ["keys or types", unparsed("zodToJsonSchema(Note)", "return reply(args.noteId ?? args.note_id);")],
  ])("is left with advice where its Zod is %s", async (reason, save) => {
    const source = onZod3(`const Note = ${NOTE};`, { save });
    const project = serverProject(source, { dependencies: ZOD_3 });
    expect(await project.findings({ only: ["unvalidated-input"], enforce: "source" })).toMatchObject([
      { fixable: false, advice: expect.stringContaining(reason) },
    ]);
    expect(await project.fix({ enforce: "source" })).toBe(source);
  });
});

test.each([
  ["SDK 1.32, Zod 3.25", 'server.tool("save", "Saves", zodToJsonSchema(Note), (args) => say(args.noteId));'],
  ["SDK 1.17, Zod 3.25", 'server.tool("save", zodToJsonSchema(Note), (args) => say(args.noteId));'],
  [
    "SDK 1.32, Zod 4",
    'server.registerTool("save", { inputSchema: z.toJSONSchema(Note) }, (args) => say(args.noteId));',
  ],
])("on %s, a registration is given the Zod in place of its JSON Schema", async (stack, call) => {
  const imports = call.includes("zodTo") ? 'import { zodToJsonSchema } from "zod-to-json-schema";\n' : "";
  const source = serverWith(`${imports}const Note = ${NOTE};\n${call}`, stack).read("server.js");
  const project = await fixed(source, { dependencies: STACKS[stack] });
  expect(project.text).not.toMatch(/toJsonSchema/i);
  const server = await project.start("server.js");
  expect(await server.call("save", GOOD)).toEqual({ failed: false, text: '"n-1"' });
  expect(await server.call("save", { ...GOOD, admin: 1 })).toEqual({
    failed: true,
    text: expect.stringContaining("admin"),
  });
});

describe("a root behind z.preprocess", () => {
  const behind = (convert) =>
    serverWith(`const convert = ${convert};
server.registerTool("find", { inputSchema: z.preprocess(convert, z.object({ query: z.string() })) }, (args) => say(args));`).read(
      "server.js",
    );

  test("is closed where the function takes its aliases out", async () => {
    const project = await fixed(
      behind(`((aliases) => (value) => {
  if (!value || typeof value !== "object") return value;
  const args = { ...value };
  for (const alias of aliases) if (!("query" in args) && alias in args) { args.query = args[alias]; delete args[alias]; }
  return args;
})(["q", "text"])`),
      { dependencies: ZOD_4 },
    );
    const server = await project.start("server.js");
    for (const key of ["query", "q", "text"])
      expect(await server.call("find", { [key]: "a" })).toEqual({ failed: false, text: '{"query":"a"}' });
    expect((await server.call("find", { query: "a", admin: 1 })).text).toContain("admin");
  });

  test.each([
    "(value) => ({ ...value, query: value.query ?? value.q })",
    "(value) => ({ ...value, at: 1 })",
    "(value) => (value.all ? { ...value, query: '*' } : value)",
    "(value) => globalThis.tidy(value)",
  ])("stays open behind %s", async (convert) => {
    const project = serverProject(behind(convert));
    expect(await project.fix()).toBe(behind(convert));
    expect(await project.labels("open-object")).toEqual(["open-object find"]);
  });
});

test.each([
  ["SDK 1.32, Zod 3.25", "{ key: z.string() }"],
  ["SDK 1.32, Zod 4", "{ key: z.string() }"],
  ["SDK 1.32, Zod 3.25", '{ key: { type: "string" } }'],
  ["SDK 1.32, Zod 4", '{ key: { type: "string" } }'],
])("on %s, prototype keys are refused in %s, and no lookahead is advertised", async (stack, shape) => {
  const body = `const store = { main: {} };
server.tool("set", ${shape}, (args) => say(Object.assign(store[args.key], { on: true })));`;
  const project = await fixed(serverWith(body, stack).read("server.js"), { dependencies: STACKS[stack] });
  expect(await project.labels("unsafe-merge")).toEqual([]);
  const server = await project.start("server.js");
  expect(JSON.stringify(await server.list())).not.toContain("(?!");
  expect(await server.call("set", { key: "main" })).toEqual({ failed: false, text: '{"on":true}' });
  expect(await server.call("set", { key: "__proto__" })).toEqual({
    failed: true,
    text: expect.stringContaining("must not name"),
  });
});
