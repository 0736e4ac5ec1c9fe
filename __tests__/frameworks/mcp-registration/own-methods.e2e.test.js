import { expect, test } from "vitest";
import { createProject } from "../../support/project.js";

const server = (body) => `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
const server = new McpServer({ name: "notes", version: "1" });
const say = (args) => ({ content: [{ type: "text", text: JSON.stringify(args) }] });
${body}
await server.connect(new StdioServerTransport());
`;

async function expectClosedInSource(body, names) {
  const project = createProject({ "server.js": server(body) });
  const report = project.report("fix");
  expect(report.servers).toMatchObject([{ enforce: "source" }]);
  expect(report.tools.map(({ name, strict }) => [name, strict])).toEqual(names.map((name) => [name, true]));
  const { call } = await project.start("server.js");
  expect((await call(names.at(-1), { note_id: "n1" })).text).toBe('{"note_id":"n1"}');
  expect((await call(names.at(-1), { note_id: "n1", sudo: true })).text).toContain("sudo");
  expect((await call(names.at(-1), { note_id: "../n1" })).text).toContain("note_id");
}

test("a method that the program adds to its server is followed", () =>
  expectClosedInSource(
    `server.addOnce = (name, inputSchema, handler) => server.registerTool(name, { inputSchema }, handler);
server.addOnce("get_note", z.object({ note_id: z.string() }), say);
server.addOnce("drop_note", z.object({ note_id: z.string() }), say);`,
    ["get_note", "drop_note"],
  ));

test("a shape is edited behind a function that only gives it back", () =>
  expectClosedInSource(
    `const typed = (make) => make;
const shapeOf = typed((label) => ({ note_id: z.string().describe(label) }));
server.registerTool("get_note", { inputSchema: z.object(shapeOf("The note")) }, say);`,
    ["get_note"],
  ));

test("a long function that makes Zod is followed for each tool", () =>
  expectClosedInSource(
    `function noteInput(label) {
  for (let round = 0; round < 400; round++);
  return z.object({ note_id: z.string().describe(label) });
}
for (const name of ["get_note", "drop_note"]) server.registerTool(name, { inputSchema: noteInput(process.env.LABEL) }, say);`,
    ["get_note", "drop_note"],
  ));
