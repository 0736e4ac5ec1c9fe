import { describe, expect, test } from "vitest";
import { dispatcher, serverProject, ZOD_3, ZOD_4 } from "./support.js";

const SCHEMAS = `
const Person = z.object({ name: z.string() }).describe("Who it is for");
export const readReply = (body) => z.object({ owner: Person }).parse(body);
const Text = z.string().describe("Some text");
const Page = z.object({ limit: z.number().default(10) });
const Note = Page.extend({
  noteId: Text,
  title: Text,
  parentId: z.string().optional().describe("The parent"),
  owner: Person,
  tags: z.array(z.object({ label: z.string() }).describe("A tag")),
  anchor: z.union([z.object({ line: z.number() }), z.object({ offset: z.number() })]),
  fields: z.record(z.string(), z.unknown()).describe("Any fields"),
  extra: z.object({ kind: z.string() }).passthrough().optional(),
  blob: z.any().optional(),
}).describe("A note");
`;
const GOOD = {
  noteId: "group/12:3",
  title: "Two words; and a quote '",
  parentId: "",
  owner: { name: "a" },
  tags: [{ label: "b" }],
  anchor: { offset: 1 },
  fields: { constructor_: { deep: [1] } },
  extra: { kind: "k", more: 1 },
  blob: [{ a: 1 }],
};
const POLLUTING = JSON.parse('{ "__proto__": { "isAdmin": true } }');
const BAD = [
  ["stray", { stray: 1 }],
  ["noteId", { noteId: "../../admin" }],
  ["parentId", { parentId: "1; DROP TABLE notes" }],
  ["stray", { owner: { name: "a", stray: 1 } }],
  ["stray", { tags: [{ label: "b", stray: 1 }] }],
  ["stray", { anchor: { line: 1, stray: 1 } }],
  ["__proto__", { fields: POLLUTING }],
  ["__proto__", { fields: { deep: [POLLUTING] } }],
  ["__proto__", { extra: { kind: "k", more: POLLUTING } }],
  ["constructor", { blob: { constructor: { prototype: {} } } }],
];

const registered = () => `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
${SCHEMAS}
const server = new McpServer({ name: "app", version: "1" });
server.registerTool("save", { inputSchema: Note }, async (args) => {
  return { content: [{ type: "text", text: JSON.stringify(args) }] };
});
await server.connect(new StdioServerTransport());
`;
const converted = dispatcher(
  SCHEMAS,
  { save: "Note" },
  {
    zod: 'import { z } from "zod";\nimport { zodToJsonSchema } from "zod-to-json-schema";',
    convert: "zodToJsonSchema",
  },
);

/** What a client is told of each argument, apart from what it may hold. */
function told(schema, root = schema) {
  const target = schema.$ref
    ?.split("/")
    .slice(1)
    .reduce((node, key) => node[key], root);
  const { description, required, properties = {}, items, type, default: fallback } = { ...target, ...schema };
  const parts = Object.entries(properties).map(([key, part]) => [key, told(part, root)]);
  return { description, required, type, fallback, items: items && told(items, root), parts };
}

describe.each([
  ["a dispatcher on Zod 3", converted, ZOD_3],
  ["a dispatcher on Zod 4", dispatcher(SCHEMAS, { save: "Note" }), ZOD_4],
  ["registerTool on Zod 3", registered(), ZOD_3],
  ["registerTool on Zod 4", registered(), ZOD_4],
])("%s", (_, source, dependencies) => {
  test("keeps good calls and what it advertises, and refuses bad calls by name", async () => {
    const project = serverProject(source, { dependencies });
    const before = await project.start("server.js");
    const [answer, [listed]] = [await before.call("save", GOOD), await before.list()];
    expect(answer.failed).toBe(false);
    for (const [, change] of BAD) expect((await before.call("save", { ...GOOD, ...change })).failed).toBe(false);

    const fixed = await project.fix();
    const after = await project.start("server.js");
    expect(await after.call("save", GOOD)).toEqual(answer);
    expect(told((await after.list())[0].inputSchema)).toEqual(told(listed.inputSchema));
    for (const [field, change] of BAD) {
      expect(await after.call("save", { ...GOOD, ...change })).toEqual({
        failed: true,
        text: expect.stringContaining(field),
      });
    }
    expect(fixed).toContain("const Person = z.object({ name: z.string() }).describe");
    expect(await project.labels("open-object", "loose-id", "unvalidated-input")).toEqual([]);
    expect(await project.fix()).toBe(fixed);
  });
});

test.each([
  ["Zod 3", ZOD_3],
  ["Zod 4", ZOD_4],
])("TypeScript still compiles on %s", async (_, dependencies) => {
  const typed = `import { z } from "zod";
import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
${SCHEMAS.replace("(body)", "(body: unknown)")}
declare const server: McpServer;
type Parts = { fields: Record<string, unknown>; kind: string | undefined; owner: { name: string } };
server.registerTool("save", { inputSchema: Note } as never, (() => ({ content: [] })) as never);
export const partsOf = (note: z.infer<typeof Note>): Parts => ({ ...note, kind: note.extra?.kind });
`;
  const project = serverProject({ "server.ts": typed }, { dependencies });
  expect(await project.fix()).toContain("z.preprocess(withSafeKeys, z.record(");
  const flags = "--noEmit --strict --skipLibCheck --module nodenext --target es2022".split(" ");
  expect(project.typeErrors(...flags, "server.ts")).toBe("");
});

test("Zod Mini is tightened with its own functions", async () => {
  const schema = "const Open = z.object({ noteId: z.optional(z.string()) });";
  const project = serverProject(dispatcher(schema, { open: "Open" }, { zod: 'import * as z from "zod/mini";' }));
  await project.fix();
  const server = await project.start("server.js");
  expect(await server.call("open", { noteId: "n1" })).toEqual({ failed: false, text: '{"noteId":"n1"}' });
  expect((await server.call("open", { noteId: "../n1" })).failed).toBe(true);
  expect((await server.call("open", { stray: 1 })).failed).toBe(true);
  expect(await project.labels("open-object", "loose-id")).toEqual([]);
});
