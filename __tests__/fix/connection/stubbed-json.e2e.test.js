import { expect, test } from "vitest";
import { createProject, STACKS } from "../../support/project.js";
import { CONNECT, expectProtected, failingRules, IMPORTS, NEW_MCP_SERVER, NOTE } from "./support.js";

const direct = (schema) =>
  `server.tool("get_note", "Gets a note", ${JSON.stringify(schema)}, async (args) => say(args));`;
const TABLE = `const tools = [{ name: "get_note", schema: ${JSON.stringify(NOTE)} }];
  for (const { name, schema } of tools) server.tool(name, "Gets a note", schema, async (args) => say(args));`;

const files = (body) => ({
  "tools.js": `${IMPORTS}export function addTools(server) {\n  ${body}\n}\n`,
  "server.js": `${IMPORTS}import { addTools } from "./tools.js";
const server = ${NEW_MCP_SERVER};
addTools(server);
${CONNECT}`,
  "tools.test.js": `import { addTools } from "./tools.js";
const handlers = new Map();
addTools({ tool: (name, description, schema, handler) => void handlers.set(name, handler) });
console.log((await handlers.get("get_note")({ note_id: "n1" })).content[0].text);
`,
});

const expectTestPasses = (project) =>
  expect(project.node("tools.test.js")).toMatchObject({ status: 0, stdout: '{"note_id":"n1"}\n' });

test.each([
  ["in the call", "SDK 1.32, Zod 4", direct(NOTE)],
  ["in the call", "SDK 1.17, Zod 3.25", direct(NOTE)],
  ["in a table", "SDK 1.32, Zod 4", TABLE],
])("JSON Schema %s keeps a stubbed server.tool on %s, and is closed", async (_, stack, body) => {
  const project = createProject(files(body), { dependencies: STACKS[stack] });
  const report = project.report("fix");
  expect(report).toMatchObject({ exitCode: 0, servers: [{ enforce: "source" }], tools: [{ strict: true }] });
  expectTestPasses(project);
  await expectProtected(project);
});

test("with no server in sight, the call stays and a finding says why", () => {
  const project = createProject({ ...files(direct(NOTE)), "server.js": "" });
  project.write("tools.js", `/** @param {McpServer} server */\n${project.read("tools.js")}`);
  const { findings, tools } = project.report("fix");
  expect(findings).toMatchObject([{ rule: "open-object", advice: expect.stringContaining("Tests stub") }]);
  expect(tools).toMatchObject([{ strict: false }]);
  expectTestPasses(project);
});

test("a schema that no raw shape can express is left, with the reason", () => {
  const given = files(direct({ ...NOTE, additionalProperties: { type: "string" } }));
  const project = createProject(given);
  const report = project.report("fix");
  expect(failingRules(report)).toContain("ignored-schema");
  expect(report.findings.find(({ rule }) => rule === "ignored-schema").advice).toContain("Tests stub");
  expect(project.read("tools.js")).toBe(given["tools.js"]);
});
