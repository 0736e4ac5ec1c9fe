import { describe, expect, test } from "vitest";
import { STACKS } from "../../support/project.js";
import { dispatcher, serverProject, ZOD_3, ZOD_4 } from "./support.js";

const FROM_SOURCE = { enforce: "source" };
const SOURCE_FLAGS = ["--enforce", "source"];
const ASKS_FIRST = 'if (args?._approved !== true) return reply("ask first");';

describe.each([
  ["Zod 4", ZOD_4, {}],
  [
    "Zod 3",
    ZOD_3,
    {
      zod: 'import { z } from "zod";\nimport { zodToJsonSchema } from "zod-to-json-schema";',
      convert: "zodToJsonSchema",
    },
  ],
])("a key that the handler reads and %s lacks", (_, dependencies, style) => {
  const { convert = "z.toJSONSchema" } = style;
  const project = (tools, installed = dependencies) =>
    serverProject(dispatcher("const Note = z.object({ title: z.string() });", tools, style), {
      dependencies: installed,
    });
  const drop = { listed: `${convert}(Note)`, handler: `${ASKS_FIRST} return reply(Note.parse(args).title);` };

  test("is allowed as the object is closed", async () => {
    const app = project({ drop });
    const { review, tools } = app.report("fix", ...SOURCE_FLAGS);
    expect(tools).toMatchObject([{ status: "enforced", strict: true }]);
    expect(review[0].message).toContain("`_approved`");
    const { call } = await app.start("server.js");
    expect(await call("drop", { title: "a", _approved: true })).toEqual({ failed: false, text: '"a"' });
    expect(await call("drop", { title: "a", _approved: "yes" })).toEqual({ failed: false, text: '"ask first"' });
    expect(await call("drop", { title: "a" })).toEqual({ failed: false, text: '"ask first"' });
    expect(await call("drop", { title: "a", _approved: true, sudo: 1 })).toMatchObject({
      failed: true,
      text: expect.stringContaining("sudo"),
    });
    expect(app.report("fix").changes).toEqual([]);
  });

  test("is by default allowed at the connection, so that clients are not told of it", async () => {
    const app = project({ drop }, { ...dependencies, "@cfworker/json-schema": "@cfworker/json-schema" });
    expect(app.report("fix").tools).toMatchObject([{ status: "enforced", strict: true }]);
    const { call, list } = await app.start("server.js");
    expect(JSON.stringify(await list())).not.toContain("_approved");
    expect(await call("drop", { title: "a", _approved: true })).toEqual({ failed: false, text: '"a"' });
    expect((await call("drop", { title: "a", sudo: 1 })).text).toMatch(/^Invalid arguments for drop.*sudo/s);
  });

  test("is allowed only for the tool that reads it, where two share a schema", async () => {
    const app = project({ drop, show: "Note" });
    await app.fix(FROM_SOURCE);
    const { call } = await app.start("server.js");
    expect((await call("drop", { title: "a", _approved: true })).text).toBe('"a"');
    expect((await call("drop", { title: "a", _approved: true, sudo: 1 })).failed).toBe(true);
    expect((await call("show", { title: "a" })).text).toBe('{"title":"a"}');
    expect((await call("show", { title: "a", _approved: true })).failed).toBe(true);
  });

  test("is not added where the parsed object would carry it on", async () => {
    const app = project({ drop: { ...drop, handler: `${ASKS_FIRST} return reply(Note.parse(args));` } });
    await app.fix(FROM_SOURCE);
    const { call } = await app.start("server.js");
    expect((await call("drop", { title: "a", _approved: true })).text).toBe('{"title":"a"}');
    const [finding] = await app.findings({ ...FROM_SOURCE, only: ["open-object"] });
    expect(finding.advice).toContain("hands on what Zod has parsed");
  });

  test("does not drift from a hand-written schema, which stays open to it", async () => {
    const listed = '{ type: "object", properties: { title: { type: "string" } }, required: ["title"] }';
    const app = project({ drop: { ...drop, listed } });
    await app.fix(FROM_SOURCE);
    expect(await app.labels("schema-drift", "open-object")).toEqual([]);
    const { call, list } = await app.start("server.js");
    expect((await list())[0].inputSchema.additionalProperties).toBeUndefined();
    expect((await call("drop", { title: "a", _approved: true, sudo: 1 })).failed).toBe(true);
  });
});

const loop = (rows, register, type = "") => `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const tools${type} = [
  { name: "first", shape: { text: z.string() } },
  ${rows}
];
const reply = (text${type && ": string"}) => ({ content: [{ type: "text"${type && " as const"}, text }] });
const server = new McpServer({ name: "app", version: "1" });
for (const t of tools) ${register};
await server.connect(new StdioServerTransport());
`;
const CONFIG_STYLE = "server.registerTool(t.name, { inputSchema: t.shape }, async () => reply(t.name))";
const POSITIONAL = "server.tool(t.name, t.shape, async () => reply(t.name))";
const SECOND = '{ name: "second", shape: { text: z.string() } },';
const OPEN_SECOND = JSON.stringify({ open: [{ tool: "second" }] });

async function expectOnlyFirstClosed(app, entry = "server.js") {
  const { call } = await app.start(entry);
  expect(await call("first", { text: "a" })).toEqual({ failed: false, text: "first" });
  expect(await call("first", { text: "a", sudo: 1 })).toMatchObject({
    failed: true,
    text: expect.stringContaining("sudo"),
  });
  expect(await call("second", { text: "a", sudo: 1 })).toEqual({ failed: false, text: "second" });
  expect(app.report("fix", ...SOURCE_FLAGS).changes).toEqual([]);
  expect(app.report("check").tools.find(({ name }) => name === "first").strict).toBe(true);
}

describe("one tool of a loop does not keep the others open", () => {
  test.each([
    ["SDK 1.32, Zod 4", CONFIG_STYLE],
    ["SDK 1.32, Zod 4", POSITIONAL],
    ["SDK 1.17, Zod 3.25", POSITIONAL],
  ])("when the config leaves it open: %s, %s", async (stack, register) => {
    const files = { "server.js": loop(SECOND, register), "toolstrict.config.json": OPEN_SECOND };
    const app = serverProject(files, { dependencies: STACKS[stack] });
    app.toolstrict("fix", ...SOURCE_FLAGS);
    await expectOnlyFirstClosed(app);
  });

  test.each([
    ["takes any key", '{ name: "second", shape: z.looseObject({ text: z.string() }) },'],
    ["has no schema", '{ name: "second" },'],
  ])("when it %s", async (_, row) => {
    const app = serverProject(loop(row, CONFIG_STYLE));
    await app.fix(FROM_SOURCE);
    await expectOnlyFirstClosed(app);
  });

  test("and TypeScript still compiles", async () => {
    const rows = `${SECOND}\n{ name: "third" },`;
    const server = loop(rows, CONFIG_STYLE, ": { name: string; shape?: z.ZodRawShape }[]");
    const app = serverProject({ "server.ts": server, "toolstrict.config.json": OPEN_SECOND });
    await app.fix(FROM_SOURCE);
    expect(
      app.typeErrors("server.ts", "--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2022"),
    ).toBe("");
    await expectOnlyFirstClosed(app);
  }, 120_000);
});
