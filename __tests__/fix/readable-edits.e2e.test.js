import { expect, test } from "vitest";
import { expectAnswers, expectRefuses, fixed, serverWith, V1 } from "../frameworks/mcp-registration/support.js";
import { createProject } from "../support/project.js";

const OLD_SDK = "SDK 1.17, Zod 3.25";

test.each(V1)("the shape of an object is closed by that object, on %s", async (stack) => {
  const project = serverWith(
    `const Lend = z.object({ title: z.string() });
const Renew = Lend.extend({ days: z.number() }).strict();
server.tool("lend", Lend.shape, ({ title }) => say(title));
server.tool("renew", Renew.shape, ({ title, days }) => say([title, days]));`,
    stack,
  );
  expect(project.toolstrict("fix").status).toBe(0);
  expect(project.read("server.js")).toContain("Lend.strict()");
  expect(project.read("server.js")).not.toMatch(/\.shape\)\.strict|Renew\.strict/);
  const server = await project.start("server.js");
  await expectAnswers(server, "lend", { title: "t" }, '"t"');
  await expectRefuses(server, "lend", { title: "t", sudo: true }, "sudo");
  await expectRefuses(server, "renew", { title: "t", days: 1, sudo: true }, "sudo");
});

test.each(V1)("so is the shape of an empty one, on %s", async (stack) => {
  const project = serverWith('server.tool("list", z.object({}).shape, () => say("all"));', stack);
  expect(project.toolstrict("fix").status).toBe(0);
  await expectRefuses(await project.start("server.js"), "list", { sudo: true }, "sudo");
});

test.each([
  ["a refinement", "SDK 1.32, Zod 4", ".refine(() => false)"],
  ["a catchall", "SDK 1.32, Zod 3.25", ".catchall(z.boolean())"],
  ["a merged catchall", "SDK 1.32, Zod 3.25", ".merge(z.object({}).catchall(z.boolean()))"],
])("%s that the shape left behind does not come into force", async (_, stack, tail) => {
  const project = serverWith(
    `const Lend = z.object({ title: z.string() })${tail};\nserver.tool("lend", Lend.shape, ({ title }) => say(title));`,
    stack,
  );
  await fixed(project);
  const server = await project.start("server.js");
  await expectAnswers(server, "lend", { title: "t" }, '"t"');
  await expectRefuses(server, "lend", { title: "t", sudo: true }, "sudo");
});

test("a schema in a loop is named after none of its tools", async () => {
  const project = serverWith(
    'for (const name of ["lend", "renew"]) {\n  server.tool(name, { title: z.string() }, ({ title }) => say(title));\n}',
    OLD_SDK,
  );
  await fixed(project);
  expect(project.read("server.js")).toContain("  const toolSchema = z.object(");
  await expectRefuses(await project.start("server.js"), "renew", { title: "t", sudo: true }, "sudo");
});

test("a file says once why a tool is given its schema twice, also after a later run", async () => {
  const tool = (name) => `server.tool("${name}", { title: z.string() }, ({ title }) => say(title));\n`;
  const project = serverWith(tool("lend") + tool("renew"), OLD_SDK);
  await fixed(project);
  project.write("server.js", project.read("server.js").replace("await server", `${tool("buy")}await server`));
  await fixed(project);
  expect(project.read("server.js").match(/\w+; \/\/.*/g)).toEqual([
    "LendSchema; // Unlike its shape, this refuses unknown keys.",
  ]);
  await expectRefuses(await project.start("server.js"), "buy", { title: "t", sudo: true }, "sudo");
});

test("where the list and the parse each wrap one shape, both are closed", async () => {
  const project = createProject({
    "server.js": `import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";

const fields = { title: z.string() };
const server = new Server({ name: "library", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, () => ({
  tools: [{ name: "lend", inputSchema: z.toJSONSchema(z.object(fields), { io: "input" }) }],
}));
server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
  const { title } = z.object(fields).parse(params.arguments);
  return { content: [{ type: "text", text: title }] };
});
await server.connect(new StdioServerTransport());
`,
  });
  await fixed(project);
  const server = await project.start("server.js");
  expect((await server.list())[0].inputSchema.additionalProperties).toBe(false);
  await expectAnswers(server, "lend", { title: "t" }, "t");
  await expectRefuses(server, "lend", { title: "t", sudo: true }, "sudo");
});
