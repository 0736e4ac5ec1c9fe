import { check, fix } from "../../src/index.js";
import { createProject, CURRENT } from "../support/project.js";

export const TEXT = { type: "string" };

/** A dispatcher with one tool for each entry of `tools`, which is { name: [properties, body, required] }. */
export function dispatcher(tools, { head = "", file = "server.js", files = {}, manifest } = {}) {
  const entries = Object.entries(tools);
  const list = entries.map(([name, [properties, , required]]) => ({
    name,
    inputSchema: { type: "object", properties, required },
  }));
  const source = `import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
${head}
const server = new Server({ name: "app", version: "1" }, { capabilities: { tools: {} } });
const say = (value${file.endsWith(".ts") ? ": unknown" : ""}) => ({ content: [{ type: "text", text: JSON.stringify(value) ?? "" }] });
server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools: ${JSON.stringify(list)} }));
server.setRequestHandler(CallToolRequestSchema, async (request) => {
  const args = request.params.arguments ?? {};
${entries.map(([name, [, body]]) => `  if (request.params.name === "${name}") {\n    ${body}\n  }`).join("\n")}
  return say("done");
});
await server.connect(new StdioServerTransport());
`;
  return createProject({ [file]: source, ...files }, { dependencies: { ...CURRENT, lodash: "lodash" }, manifest });
}

/** A server whose tools have Zod shapes: { name: [shape as code, body] }. */
export function zodServer(tools, head = "") {
  const calls = Object.entries(tools).map(
    ([name, [shape, body]]) =>
      `server.registerTool("${name}", { inputSchema: ${shape} }, async (args) => {\n  ${body}\n});`,
  );
  return createProject({
    "server.js": `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
${head}
const server = new McpServer({ name: "app", version: "1" });
const say = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) ?? "" }] });
${calls.join("\n")}
await server.connect(new StdioServerTransport());
`,
  });
}

function outcomeOf({ severity, fixable, unsafeFix, coveredBy }) {
  return `${severity}, ${coveredBy ? "covered" : fixable ? "fix" : unsafeFix ? "unsafe fix" : "no fix"}`;
}

/** Every finding of a rule, as { tool: "severity, remedy" }. Those of one tool are joined by "; ". */
export async function outcomes({ root }, rule) {
  const { findings } = await check({ cwd: root });
  const byTool = {};
  for (const finding of findings.filter((one) => one.rule === rule))
    byTool[finding.tool] = [byTool[finding.tool] ?? [], outcomeOf(finding)].flat().join("; ");
  return byTool;
}

/** The severity of each tool's findings of a rule, in a dispatcher that has an unknown `api`. */
export async function severitiesOf(tools, rule = "unvalidated-input", head = "") {
  const found = await outcomes(dispatcher(tools, { head: `import { api } from "library-kit";\n${head}` }), rule);
  return Object.fromEntries(Object.entries(found).map(([tool, all]) => [tool, all.replaceAll(/,[^;]*/g, "")]));
}

/** Fixes a project, and fails unless a second run has nothing to change. */
export async function fixOnce({ root }, options = {}) {
  const report = await fix({ cwd: root, ...options });
  const { patch } = await fix({ cwd: root, ...options, dryRun: true });
  if (patch) throw new Error(`A second run changed:\n${patch}`);
  return report;
}

export function typeErrors(project) {
  const compilerOptions = {
    strict: true,
    module: "nodenext",
    target: "es2022",
    noEmit: true,
    skipLibCheck: true,
    noUnusedLocals: true,
  };
  project.write("tsconfig.json", JSON.stringify({ compilerOptions }));
  return project.typeErrors();
}

/** The names of the handlers that a rule reports, where each is a body that has one free string, `text`. */
export async function reported(rule, bodies, head) {
  const tools = Object.entries(bodies).map(([name, body]) => [
    name,
    ["z.strictObject({ text: z.string(), list: z.array(z.string()) })", `const { text, list } = args; ${body}`],
  ]);
  return Object.keys(await outcomes(zodServer(Object.fromEntries(tools), head), rule)).sort();
}
