import { describe, expect, test } from "vitest";
import { compile, expectAnswers, expectRefuses, fixed, projectOf, serverWith, V1, V2 } from "./support.js";

const serious = ({ findings }) => findings.filter(({ severity }) => severity !== "low");

async function fixAndStart(fixture, stack) {
  const project = projectOf(fixture, stack);
  const report = await fixed(project);
  expect(serious(report)).toEqual([]);
  expect(report.summary.enforced).toBe(report.summary.tools);
  compile(project);
  return { project, server: await project.start("build/server.js") };
}

describe.each([...V1, V2])("on %s", (stack) => {
  test("JSON Schema in the call becomes Zod that compiles and is enforced", async () => {
    const { project, server } = await fixAndStart("direct", stack);
    expect((await server.list())[0]).toMatchObject({
      title: "Lend",
      description: "Lends a book",
      annotations: { destructiveHint: false },
      inputSchema: {
        properties: { bookId: { description: "The book" } },
        required: ["bookId"],
        additionalProperties: false,
      },
    });
    await expectAnswers(server, "lend", { bookId: "b/1" }, 'b/1 undefined 2 {"args":{"bookId":"b/1"}}');
    await expectRefuses(server, "lend", { bookId: "../b" }, "bookId");
    await expectRefuses(server, "lend", { bookId: "b", cover: "HARD" }, "cover");
    await expectRefuses(server, "lend", { bookId: "b", sudo: true }, "sudo");
    await expectAnswers(server, "rename", { from: "a", to: "b" }, "a>b");
    await expectRefuses(server, "rename", { from: "a", to: "far too long" }, "to");
    await expectAnswers(server, "dust", { shelfId: "s" }, "s");
    await expectRefuses(server, "dust", { shelfId: "s", sudo: true }, "sudo");
    await expectRefuses(server, "empty", {}, "shelfId");
    await expectAnswers(server, "count", {}, "all 10");
    await expectAnswers(server, "pad", { word: "hi" }, "hi!");
    expect(project.read("src/server.ts")).toContain("// What a reader can ask for.\nconst LendSchema");
    expect(project.read("src/server.ts")).toContain("const { bookId, cover } = validatedArgs;");
  });

  test("a table and a helper get Zod where their JSON Schema stood", async () => {
    const { server } = await fixAndStart("tables", stack);
    await expectAnswers(server, "greet", { who: "you" }, "hello you");
    await expectRefuses(server, "greet", { who: "you", sudo: true }, "sudo");
    await expectAnswers(server, "double", { n: 2 }, "4");
    await expectRefuses(server, "double", { n: 0.5 }, "n");
    await expectAnswers(server, "shout", { word: "hi" }, "HI");
    await expectRefuses(server, "shout", { word: "hi", sudo: true }, "sudo");
    await expectRefuses(server, "find", { userId: "../root" }, "userId");
  });

  test("the client switches apply to top-level fields", async () => {
    const clients = { ignoreKeys: ["toolCallId"], nullAsAbsent: true, coerce: true };
    const project = serverWith(
      `server.registerTool("page", { inputSchema: { size: { type: "integer" }, tag: { type: "string", optional: true } } }, (args) => say(args));`,
      stack,
      { "toolstrict.config.json": JSON.stringify({ clients }) },
    );
    expect(serious(await fixed(project))).toEqual([]);
    const server = await project.start("server.js");
    expect((await server.list())[0].inputSchema).toMatchObject({
      properties: { size: { type: "integer" } },
      required: ["size"],
    });
    await expectAnswers(server, "page", { size: "12", tag: null, toolCallId: "c" }, '{"size":12}');
    await expectAnswers(server, "page", { size: 1, tag: "12" }, '{"size":1,"tag":"12"}');
    await expectRefuses(server, "page", { size: "many" }, "size");
    await expectRefuses(server, "page", { size: 1, sudo: true }, "sudo");
  });

  test("checks across keys, free-form objects and undeclared reads survive", async () => {
    const project = serverWith(
      `server.registerTool("put", { inputSchema: {
  type: "object",
  properties: { a: { type: "string" }, b: { type: "string", format: "date" }, meta: { type: "object" }, tagIds: { type: "array", items: { type: "string" } } },
  oneOf: [{ required: ["a"] }, { required: ["b"] }],
} }, (args) => say([args.a, args.meta, args.verbose]));`,
      stack,
    );
    expect(serious(await fixed(project))).toEqual([]);
    const server = await project.start("server.js");
    await expectAnswers(server, "put", { a: "x", meta: { k: 1 }, verbose: true }, '["x",{"k":1},true]');
    expect((await server.call("put", { a: "x", b: "2020-01-01" })).failed).toBe(true);
    await expectRefuses(server, "put", JSON.parse('{"a":"x","meta":{"deep":{"__proto__":{}}}}'), "__proto__");
  });
});

test.each(V1)("raw shapes are closed on %s", async (stack) => {
  const { server } = await fixAndStart("shapes", stack);
  expect((await server.list())[0]).toMatchObject({
    description: "Opens a note",
    annotations: { readOnlyHint: true },
    inputSchema: { properties: { noteId: { description: "Which\n      note" } }, additionalProperties: false },
  });
  const calls = [
    ["open", { noteId: "n" }, "n"],
    ["echo", { word: "w" }, "w"],
    ["sum", { a: 1 }, "2"],
    ["ping", {}, "pong"],
    ["twice", { n: 2 }, "4"],
  ];
  for (const [name, args, text] of calls) {
    await expectAnswers(server, name, args, text);
    await expectRefuses(server, name, { ...args, sudo: true }, "sudo");
  }
  await expectRefuses(server, "open", { noteId: "../n" }, "noteId");
  await expectAnswers(server, "bare", {}, "bare");
});

test.each(V1)("each overload of `tool` is fixed on %s", async (stack) => {
  const project = serverWith(
    `const description = "Two";
const word = { word: { type: "string" } };
server.tool("one", word, async (args) => say(args.word));
server.tool("two", description, word, async function (args = {}, extra) { return say([args.word, typeof extra]); });
server.tool("three", word, { readOnlyHint: true }, args => say(args.word));
const four = () => server.tool("four", "Four", word, { title: "4" }, ({ word: text }) => say(text));
four().enable();
const rows = { five: { fields: { n: { type: "number" } } }, six: { fields: { n: z.number() } } };
Object.entries(rows).forEach(([name, { fields }]) => server.tool(name, fields, (args) => say(args.n)));
const config = { description: "Seven", inputSchema: { n: { type: "number" } } };
server.registerTool("seven", config, (args) => say(args.n));
server.tool("eight", z.object({ n: z.number() }).shape, (args) => say(args.n));
const Nine = z.object({ n: z.number() });
server.tool("nine", Nine, (args) => say(args.n));`,
    stack,
  );
  expect(serious(await fixed(project))).toEqual([]);
  const server = await project.start("server.js");
  expect((await server.list()).slice(1, 4)).toMatchObject([
    { description: "Two" },
    { annotations: { readOnlyHint: true } },
    { description: "Four", annotations: { title: "4" } },
  ]);
  await expectAnswers(server, "two", { word: "w" }, '["w","object"]');
  for (const name of ["one", "three", "four"]) {
    await expectAnswers(server, name, { word: "w" }, '"w"');
    await expectRefuses(server, name, { word: "w", sudo: true }, "sudo");
  }
  for (const name of ["five", "six", "seven", "eight", "nine"]) {
    await expectAnswers(server, name, { n: 1 }, "1");
    await expectRefuses(server, name, { n: 1, sudo: true }, "sudo");
  }
});
