import { describe, expect, test } from "vitest";
import { expectRefusal, findingsOf, fixed, IN_SOURCE, serverWith, statuses } from "./support.js";

/** A server whose one tool, `run`, answers with the JSON of what `body` returns. */
const serverOf = (properties, body, { prelude = "", required = "[]", head = "" } = {}) =>
  serverWith(
    `server.setRequestHandler(CallToolRequestSchema, async (request) => {
  ${head || "const given = request.params.arguments;"}
  if (request.params.name === "run") return say(JSON.stringify(run(given)));
});`,
    `${prelude}
const tools = [{ name: "run", inputSchema: { type: "object", properties: ${properties}, required: ${required} } }];
function run(args) {
  ${body}
}
`,
  );

const PAGE = '{ pageSize: { type: "integer" } }';
const answer = async (server, args) => (await server.call("run", args)).text;

describe("what the handler visibly accepts stays accepted", () => {
  test.each([
    ["through a copy", "const options = { limit: 1, ...args };\n  return options.cursor;"],
    ["after it may have been set", "if (args.pageSize === 1) args.cursor = 'first';\n  return args.cursor;"],
    ["through a rest pattern", "const { pageSize, ...others } = args;\n  return others.cursor;"],
    [
      "in a method",
      "return new (class { constructor(options) { this.options = options; } next() { return this.options.cursor; } })(args).next();",
    ],
    ["by a list of keys", 'for (const key of ["pageSize", "cursor"]) if (key in args) return args[key];'],
    ["behind state that is set later", "if (!state.ready) throw new Error();\n  return args.cursor;"],
  ])("an undeclared key read %s", async (_title, body) => {
    const prelude = "const state = { ready: false };\nserver.oninitialized = () => { state.ready = true; };";
    const project = await fixed(serverOf(PAGE, body, { prelude }));
    const server = await project.start("server.js");
    expect(await answer(server, { cursor: "c2" })).toBe('"c2"');
    await expectRefusal(server, "run", { cursr: "c2" }, "cursr");
    expect((await server.list())[0].inputSchema.additionalProperties).toBeUndefined();
  });

  test.each([
    ["a fallback", "return args.pageSize ?? args.page_size;"],
    [
      "a table",
      'const names = { page_size: "pageSize" }, out = {};\n  for (const key in args) out[names[key] || key] = args[key];\n  return out.pageSize;',
    ],
    [
      "a pattern",
      "const out = {};\n  for (const [key, value] of Object.entries(args)) out[key.replace(/_([a-z])/g, (_, c) => c.toUpperCase())] = value;\n  return out.pageSize;",
    ],
  ])("another spelling of a required key, by %s", async (_title, body) => {
    const project = await fixed(serverOf(PAGE, body, { required: '["pageSize"]' }));
    const server = await project.start("server.js");
    expect(await answer(server, { page_size: 3 })).toBe("3");
    expect(await answer(server, { pageSize: 4 })).toBe("4");
    await expectRefusal(server, "run", { page_size: "many" }, "page_size");
    await expectRefusal(server, "run", {}, "pageSize");
  });

  test("a list as text, which it splits", async () => {
    const project = await fixed(
      serverOf(
        '{ tags: { type: "array", items: { type: "string" } } }',
        'return Array.isArray(args.tags) ? args.tags : args.tags.split(",");',
      ),
    );
    const server = await project.start("server.js");
    expect(await answer(server, { tags: "a,b" })).toBe('["a","b"]');
    await expectRefusal(server, "run", { tags: 7 }, "tags");
  });

  test("what a normaliser mends before the guard", async () => {
    const head =
      "const given = Object.fromEntries(Object.entries(request.params.arguments).filter(([, value]) => value !== null));";
    const project = await fixed(serverOf(PAGE, "return args.pageSize ?? 0;", { head }));
    expect(await answer(await project.start("server.js"), { pageSize: null })).toBe("0");
  });

  test("a key that the server adds itself is not held against the caller", async () => {
    const head = "const given = { ...request.params.arguments, session: 1 };";
    const project = await fixed(serverOf(PAGE, "return [args.pageSize, args.session];", { head }));
    const server = await project.start("server.js");
    expect(await answer(server, { pageSize: 2 })).toBe("[2,1]");
    await expectRefusal(server, "run", { session: 2 }, "session");
  });

  test("either form of a tool that a setting picks", async () => {
    const source = serverOf(PAGE, "return args;", { required: '["pageSize"]' }).replace(
      "({ tools })",
      '({ tools: process.env.SHORT ? [{ name: "run", inputSchema: { type: "object", properties: { all: { type: "boolean" } } } }] : tools })',
    );
    const server = await (await fixed(source)).start("server.js", { SHORT: "1" });
    expect(await answer(server, { all: true })).toBe('{"all":true}');
    expect(await answer(server, { pageSize: 1 })).toBe('{"pageSize":1}');
    await expectRefusal(server, "run", { all: 1 }, "all");
    await expectRefusal(server, "run", { other: 1 }, "other");
  });

  test("a key that only one form of a schema has, with its type", async () => {
    const prelude = `const scoped = (schema) =>
  process.env.SPACE ? schema : { ...schema, properties: { ...schema.properties, space: { type: "string" } }, required: ["space"] };`;
    const source = serverOf(PAGE, "return args;", { prelude }).replace(
      /inputSchema: (\{.*\}) \}\];/,
      "inputSchema: scoped($1) }];",
    );
    const server = await (await fixed(source)).start("server.js");
    expect(await answer(server, { space: "a" })).toBe('{"space":"a"}');
    expect(await answer(server, { pageSize: 1 })).toBe('{"pageSize":1}');
    await expectRefusal(server, "run", { space: 1 }, "space");
  });

  test("a default is never applied, and keys keep the caller's order", async () => {
    const project = await fixed(
      serverOf('{ a: { type: "string", default: "x" }, b: {}, c: {} }', "return Object.keys(args);"),
    );
    expect(await answer(await project.start("server.js"), { c: 1, b: 2 })).toBe('["c","b"]');
  });
});

describe("what cannot be shown", () => {
  test("arguments that are sent on stay strict, and are listed for review", async () => {
    const project = await fixed(
      serverOf(PAGE, "const { pageSize, ...rest } = args;\n  return new URLSearchParams(rest).size;"),
    );
    expect(project.result.review.map(({ message }) => message)).toEqual([expect.stringContaining("`URLSearchParams`")]);
    await expectRefusal(await project.start("server.js"), "run", { other: 1 }, "other");
  });

  test("an unknown part of a schema stays open and is reported, and the rest is enforced", async () => {
    const project = await fixed(
      serverOf(
        '{ size: { type: "integer" }, zone: { type: "string", enum: process.env.ZONES.split(",") } }',
        "return args;",
      ),
      IN_SOURCE,
    );
    expect(findingsOf(project.result, "unresolved-tool")[0].message).toContain("zone.enum");
    const server = await project.start("server.js", { ZONES: "a,b" });
    expect(await answer(server, { zone: "b" })).toBe('{"zone":"b"}');
    await expectRefusal(server, "run", { zone: 1 }, "zone");
  });

  test("a list that only running would tell is reported, and nothing is changed", async () => {
    const source = serverWith(
      "server.setRequestHandler(CallToolRequestSchema, (request) => say(request.params.name));",
      "const tools = JSON.parse(process.env.TOOLS);\n",
    );
    const { result } = await fixed(source, IN_SOURCE);
    expect(result.changes).toEqual([]);
    expect(findingsOf(result, "unresolved-tool")[0].message).toContain("JSON.parse(process.env.TOOLS)");
  });

  test("a server that speaks the protocol by hand is reported", async () => {
    const { result } =
      await fixed(`const tools = [{ name: "echo", inputSchema: { type: "object", properties: { text: {} } } }];
export const answer = ({ method, params }) => (method === "tools/call" ? params.arguments.text : { tools });`);
    expect([result.exitCode, statuses(result)]).toEqual([1, { echo: "unenforced" }]);
  });

  test("a tool that validates gets no second validator", async () => {
    const source = `import { z } from "zod";\n${serverOf(PAGE, "return z.object({ pageSize: z.number().int().optional() }).strict().parse(args).pageSize;")}`;
    const project = await fixed(source);
    expect(statuses(project.result)).toEqual({ run: "enforced" });
    expect(project.read("server.js")).not.toContain("parseToolInput");
  });
});
