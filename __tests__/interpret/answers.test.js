import { expect, test } from "vitest";
import { check } from "../../src/index.js";
import { createProject, CURRENT } from "../support/project.js";
import { outcomes, reported, zodServer } from "../rules/flow-support.js";

const head = `import fs from "node:fs"; import os from "node:os"; import path from "node:path"; import { api } from "some-api";`;

test("what an API answers is not the caller's, and the real path of an argument is", async () => {
  const bodies = {
    field: "const file = await api.find(text); fs.readFileSync(file.location);",
    item: "const [first] = await api.list(text); fs.readFileSync(first);",
    real: "fs.readFileSync((await fs.promises.realpath(text)).trim());",
    own: "const place = async (name) => path.resolve(name); fs.readFileSync((await place(text)).trim());",
  };
  expect(await reported("unchecked-path", bodies, head)).toEqual(["own", "real"]);
});

test("an argument that has to be a key in an answer is checked", async () => {
  const fetched = "const book = await api.find(list[0]); const name = text || book.firstPage;";
  const bodies = {
    required: `${fetched} if (book.pages?.[name]) fs.readFileSync(name);`,
    refused: `${fetched} const page = book.pages[text]; if (!page) throw new Error("no"); fs.readFileSync(text);`,
    cached: `${fetched} if (book.pages[name]) return say("known"); fs.readFileSync(name);`,
    unasked: `${fetched} if (book.pages) fs.readFileSync(name);`,
  };
  expect(await reported("unchecked-path", bodies, head)).toEqual(["cached", "unasked"]);
});

test("a library's function in a list is not taken for the item before it", async () => {
  const body = (first, second) => `const answer = await api.get(); const steps = [];
if (answer.a) steps.push(${first}); if (answer.b) steps.push(${second}); for (const step of steps) step(text);`;
  const bodies = {
    after_answer: body("answer.step", "fs.readFileSync"),
    after_other: body("console.error", "fs.readFileSync"),
    none: body("answer.step", "answer.other"),
  };
  expect(await reported("unchecked-path", bodies, head)).toEqual(["after_answer", "after_other"]);
});

test("looking for an ID in an answer is no use of it, and calling a client that came as one is", async () => {
  const tool = (use) => [
    "{ note_id: z.string() }",
    `const answer = await api.get(encodeURIComponent(args.note_id)); ${use}; return say("done");`,
  ];
  const project = zodServer(
    { looks: tool("answer.ids.includes(args.note_id)"), sends: tool("answer.notes.remove(args.note_id)") },
    head,
  );
  expect(await outcomes(project, "loose-id")).toEqual({ looks: "low, fix", sends: "medium, fix" });
});

test("a folder that only running would tell does not hide a check of a path", async () => {
  const expand = `const full = path.resolve(text.includes("%HOME%") ? text.replace("%HOME%", os.homedir()) : text);`;
  const isInside = `(root) => !path.relative(root, full).startsWith("..")`;
  const bodies = {
    checked: `${expand} if (!api.roots.filter(${isInside})[0]) throw new Error("no"); fs.readFileSync(full);`,
    unchecked: `${expand} fs.readFileSync(full);`,
  };
  expect(await reported("unchecked-path", bodies, head)).toEqual(["unchecked"]);
});

test("a tool that is found by name is not taken for another that its entry may hold", async () => {
  const source = `import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
const takes = (key) => ({ type: "object", properties: { [key]: { type: "string" } } });
const plain = { name: "plain", inputSchema: takes("word"), run: (args) => args.word };
const fancy = { name: "fancy", inputSchema: takes("style"), run: (args) => args.style };
const tools = [];
if (process.env.ENABLED) tools.push(process.env.FANCY ? fancy : plain);
const server = new Server({ name: "app", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, () => ({
  tools: tools.map(({ name, inputSchema }) => ({ name, inputSchema })),
}));
server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
  const tool = tools.find(({ name }) => name === params.name);
  return { content: [{ type: "text", text: tool.run(params.arguments) }] };
});
`;
  const report = await check({ cwd: createProject({ "server.js": source }, { dependencies: CURRENT }).root });
  expect(report.tools.map(({ name }) => name).sort()).toEqual(["fancy", "plain"]);
  expect(report.findings.filter(({ rule }) => rule === "undeclared-parameter")).toEqual([]);
});
