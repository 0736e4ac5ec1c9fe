import { refuseInput } from "../../src/runtime/zod/calls.js";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { writeGuard } from "../../src/fix/guard/write-guard.js";
import { applyEdits } from "../../src/fix/text/apply.js";
import { headOf } from "../../src/syntax/parameter.js";
import { parseSource } from "../../src/syntax/parse.js";
import { walk } from "../../src/syntax/walk.js";

const Note = z.object({ id: z.string() }).strict();
const [GOOD, BAD] = [{ id: "a" }, { id: 1 }];
const REFUSAL = { isError: true, content: [] };
const INLINE = { kind: "inline", zod: "Note", schema: true, isTypedByCall: false };

/** What the generated module gives, for one tool named `open`. */
function parseToolInput(name, args) {
  const passes = name !== "open" || Note.safeParse(args).success;
  return passes ? { success: true, data: args } : { success: false, message: "refused", refusal: REFUSAL };
}

/**
 * Guards the first function of `text`, by default at its head and with the table.
 * `describeSlot` is given `find(type)`, which gives the first node of a type, and says what is different.
 */
async function guard(text, describeSlot = () => ({}), path = "/app/server.js") {
  const file = parseSource(path, text);
  const find = (type) => {
    let found;
    walk(file.ast.program, (node) => void (found ??= node.type.endsWith(type) ? node : undefined));
    return { file, node: found };
  };
  const handler = find("ArrowFunctionExpression");
  const slot = {
    before: headOf(handler) ?? { file, node: handler.node.body },
    tools: [],
    name: { literal: "open" },
    args: ["args"],
    handler,
    checker: { kind: "table" },
    refusal: { how: "throw" },
    ...describeSlot(find),
  };
  return applyEdits(text, await writeGuard(slot));
}

/** The `handle` that some code declares. */
const load = (code, parse = parseToolInput) =>
  new Function("Note", "parseToolInput", "refuseInput", `${code}\nreturn handle;`)(Note, parse, refuseInput);

describe.each([
  ["the table", { kind: "table" }],
  ["inline Zod", INLINE],
])("with %s", (_, checker) => {
  test.each([
    "(args) => args.id",
    "(args = {}) => {\n  return args.id;\n}",
    "({ id }) => id",
    "({ id: key, other = 1 }, extra) => { return key; }",
    "({ id }) => {\n  id = id.trim();\n  return id;\n}",
    "(args) => {\n  args = { ...args };\n  return args.id;\n}",
    "(args) => {\n  const input = 0, validated = [args].map((args) => args.id);\n  return validated[input];\n}",
  ])("%j takes a good call and refuses a bad one", async (handler) => {
    const handle = load(await guard(`const handle = ${handler};\n`, () => ({ checker })));
    expect(handle(GOOD)).toBe("a");
    expect(() => handle(BAD)).toThrow(/refused|expected string/);
  });

  test("a template literal in a pattern keeps its value", async () => {
    const handle = load(await guard("const handle = ({ id, end = `\n\t  x` }) => id + end;\n", () => ({ checker })));
    expect(handle(GOOD)).toBe("a\n\t  x");
  });
});

test("a handler with no parameter is given one, and an inline check leaves it alone", async () => {
  const text = "const handle = () => {};\n";
  expect(load(await guard(text))).toThrow("refused");
  expect(await guard(text, undefined, "/app/server.ts")).toContain("(args: unknown) =>");
  expect(await guard(text, () => ({ checker: INLINE }))).toBe(text);
});

test("a tool's name stays text", async () => {
  const name = '"); throw 1; // $& $statement_00$;';
  const code = await guard("const handle = (args) => args.id;\n", () => ({ name: { literal: name } }));
  expect(load(code, (id) => ({ success: true, data: { id } }))()).toBe(name);
});

test("the guard is written as the file is", async () => {
  const text = "const handle = (args) => {\r\n\tconst tag = 'note'\r\n\treturn {tag, id: args.id}\r\n}\r\n";
  expect((await guard(text, () => ({ refusal: { how: "return", form: "object" } }))).split("\r\n")).toEqual([
    "const handle = (args) => {",
    "\tconst input = parseToolInput('open', args)",
    "\tif (!input.success) return {error: input.message}",
    "\tconst validated = input.data",
    "\tconst tag = 'note'",
    "\treturn {tag, id: validated.id}",
    "}",
    "",
  ]);
});

test("a statement without braces gets them", async () => {
  const text = "const handle = (args, isDue) => {\n  if (isDue) return args.id;\n  return 'later';\n};\n";
  const handle = load(await guard(text, (find) => ({ before: find("ReturnStatement") })));
  expect([handle(GOOD, true), handle(BAD, false)]).toEqual(["a", "later"]);
  expect(() => handle(BAD, true)).toThrow("refused");
});

test("casts that say no more than the schema go, and the tree is left as it was", async () => {
  const text =
    "const handle = (args: unknown) => {\n  try {\n    return (args as { id: string }).id;\n  } catch {}\n};\n";
  const schema = {
    type: "object",
    properties: { id: { type: "string" } },
    required: ["id"],
    additionalProperties: false,
  };
  let tree;
  const describeSlot = (find) => {
    tree = find("Program").node;
    return { checker: { ...INLINE, schema } };
  };
  expect(await guard(text, describeSlot, "/app/server.ts")).toContain("return validated.id;");
  expect(tree).toEqual(parseSource("/app/server.ts", text).ast.program);
});

test("a guard that takes JSON text replaces the handler's own parse, and no other", async () => {
  const text = "const handle = (text) => JSON.parse(text).id + ['2'].map((text) => JSON.parse(text));\n";
  const code = await guard(text, () => ({ args: ["text"], checker: { kind: "table", takesText: true } }));
  expect(code.match(/JSON\.parse/g)).toHaveLength(1);
  const handle = load(code, (name, json) => parseToolInput(name, JSON.parse(json)));
  expect(handle(JSON.stringify(GOOD))).toBe("a2");
});

describe("in a dispatcher", () => {
  const text = "const handle = ({ params }) => params.arguments.id;\n";
  const request = { name: "request.params.name", args: ["request", "params", "arguments"] };
  const call = (args, task) => ({ params: { name: "open", arguments: args, task } });

  test("the refusal is the result", async () => {
    const handle = load(await guard(text, () => ({ ...request, refusal: { how: "error-result" } })));
    expect([handle(call(GOOD)), handle(call(BAD))]).toEqual(["a", REFUSAL]);
  });

  test("a call that asks for a task gets a protocol error", async () => {
    const refusal = { how: "task-error", task: "request.params.task" };
    const handle = load(await guard(text, () => ({ ...request, refusal })));
    expect(handle(call(BAD))).toBe(REFUSAL);
    expect(() => handle(call(BAD, {}))).toThrow(expect.objectContaining({ code: -32602, message: "refused" }));
  });

  test.each([
    ["one expression", { shared: "Note", schemas: [] }],
    ["a lookup", { schemas: [{ lookupCase: { names: ["open"], chain: ["Note"] } }] }],
  ])("the tools' own Zod is found by %s", async (_, checker) => {
    const slot = { ...request, checker: { kind: "own-zod", ...checker }, refusal: { how: "error-result" } };
    const handle = load(await guard(text, () => slot));
    expect(handle(call(GOOD))).toBe("a");
    expect(handle(call(BAD))).toMatchObject({ isError: true, content: [{ text: expect.stringContaining("- id: ") }] });
  });
});

describe("in a loop, the calls after a refused one still run", () => {
  const inLoop = (body) =>
    `const handle = (calls) => {\n  const results = [];\n  for (const args of calls) {\n    ${body}\n  }\n  return results;\n};\n`;
  const headOfLoop = (find) => ({ ...find("ForOfStatement"), node: find("ForOfStatement").node.body.body[0] });

  test.each([
    [
      "repeat",
      'results.push({ role: "tool", content: args.id });',
      (first, find) => ({ statements: [first], result: find("ObjectExpression").node, exit: "continue" }),
    ],
    [
      "replace",
      'const content = args.id;\n    results.push({ role: "tool", content });',
      (first) => ({ expression: first.declarations[0].init, form: "text" }),
    ],
    [
      "assign",
      'content = args.id;\n    var content;\n    results.push({ role: "tool", content });',
      (first) => ({ statement: first, variable: "content", form: "text" }),
    ],
  ])("%s", async (how, body, partsOf) => {
    const code = await guard(inLoop(body), (find) => {
      const before = headOfLoop(find);
      return { before, handler: undefined, refusal: { how, ...partsOf(before.node, find) } };
    });
    expect(load(code)([BAD, GOOD]).map(({ content }) => content)).toEqual(["refused", "a"]);
  });
});
