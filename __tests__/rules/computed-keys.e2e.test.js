import { expect, test } from "vitest";
import { CONNECT, dispatcher, expectProtected, IMPORTS, LIST, NEW_MCP_SERVER } from "../fix/connection/support.js";
import { createProject } from "../support/project.js";

const ZOD_LIST = '[{ name: "get_note", inputSchema: z.toJSONSchema(Input) }]';
const INPUT = "const Input = z.object({ note_id: z.string() });\nconst server =";
const zodServer = (body) => dispatcher(ZOD_LIST, body).replace("const server =", INPUT);
const PARSE = "const input = Input.parse(args);";
const answer = (from, read) => `return say({ note_id: ${from}.note_id, more: ${read} });`;
const READ = "args[process.env.KEY]";

const notesOf = ({ review }) => review.filter(({ message }) => message.includes("known only at run time"));

test.each([
  ["Zod that is parsed", zodServer(PARSE + answer("input", READ)), "source"],
  ["Zod that is parsed", zodServer(PARSE + answer("input", READ)), "connection"],
  ["Zod that is not parsed", zodServer(answer("args", READ)), "source"],
  ["JSON Schema", dispatcher(LIST, answer("args", READ)), "source"],
  ["JSON Schema", dispatcher(LIST, answer("args", READ)), "connection"],
])("closing %s notes a computed key (case %#)", async (_, code, mode) => {
  const project = createProject({ "server.js": code });
  expect(notesOf(project.report("fix", "--enforce", mode))).toMatchObject([
    { tool: "get_note", message: expect.stringContaining("[process.env.KEY]") },
  ]);
  await expectProtected(project, "server.js", { KEY: "sudo" });
});

test("a key that is partly computed is noted too", () => {
  const project = createProject({ "server.js": zodServer(PARSE + answer("input", "args[`x_${process.env.KEY}`]")) });
  expect(notesOf(project.report("fix", "--dry-run"))).toHaveLength(1);
});

test("there is no note where the key was dropped before, or is one that the caller sent", () => {
  const project = createProject({
    "parsed.js": zodServer(PARSE + answer("input", "input[process.env.KEY]")),
    "each.js": dispatcher(LIST, answer("args", "Object.keys(args).map((key) => args[key])")),
    "sdk.js": `${IMPORTS}const server = ${NEW_MCP_SERVER};
server.registerTool("get_note", { inputSchema: { note_id: z.string() } }, async (args) => { ${answer("args", READ)} });
${CONNECT}`,
  });
  const report = project.report("fix", "--dry-run");
  expect(report.tools.every(({ strict }) => strict)).toBe(true);
  expect(notesOf(report)).toEqual([]);
});
