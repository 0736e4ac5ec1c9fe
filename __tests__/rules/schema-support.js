import { check, fix } from "../../src/index.js";
import { createProject } from "../support/project.js";

/** A low-level server with one tool, whose handler has `args` and may call `api`, which cannot be followed. */
export function serverWith({ name = "act", description = "Acts", schema, body = "", head = "" }) {
  return `import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { format as api } from "node:util";
${head}
const tool = ${JSON.stringify({ name, description, inputSchema: { type: "object", ...schema } }, null, 2)};
const server = new Server({ name: "s", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools: [tool] }));
server.setRequestHandler(CallToolRequestSchema, async (request) => {
  const args = request.params.arguments ?? {};
  if (request.params.name !== ${JSON.stringify(name)}) throw new Error("unknown tool");
  ${body}
  return { content: [{ type: "text", text: "done" }] };
});
await server.connect(new StdioServerTransport());
`;
}

export function projectOf(files, options) {
  const project = createProject(files, options);
  const findings = async (rule) =>
    (await check({ cwd: project.root })).findings.filter((finding) => !rule || finding.rule === rule);
  return { ...project, findings, fix: (more) => fix({ cwd: project.root, ...more }) };
}

export const toolProject = (tool) => projectOf({ "server.js": serverWith(tool) });
export const findingsOf = (rule, tool) => toolProject(tool).findings(rule);
export const fieldsOf = async (rule, tool) => (await findingsOf(rule, tool)).map(({ field }) => field);
export const strings = (...keys) => Object.fromEntries(keys.map((key) => [key, { type: "string" }]));
