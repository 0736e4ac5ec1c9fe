import { check, fix } from "../../../src/index.js";
import { createProject, STACKS } from "../../support/project.js";

export const ZOD_3 = { ...STACKS["SDK 1.32, Zod 3.25"], "zod-to-json-schema": "zod-to-json-schema" };
export const ZOD_4 = STACKS["SDK 1.32, Zod 4"];

/**
 * A dispatcher whose tools each answer with what their schema gives back.
 * `tools` is { name: the code for its Zod }, or { name: { listed, handler } } to write either side.
 */
export function dispatcher(prelude, tools, { zod = 'import { z } from "zod";', convert = "z.toJSONSchema" } = {}) {
  const entries = Object.entries(tools).map(([name, tool]) => {
    const { listed, handler } =
      typeof tool === "string"
        ? { listed: `${convert}(${tool})`, handler: `return reply(${tool}.parse(args));` }
        : tool;
    return { entry: `{ name: "${name}", inputSchema: ${listed} }`, branch: `case "${name}": {\n${handler}\n}` };
  });
  return `import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
${zod}

${prelude}

const reply = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
const server = new Server({ name: "app", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, async () => ({
  tools: [${entries.map(({ entry }) => entry).join(",\n")}],
}));
server.setRequestHandler(CallToolRequestSchema, async (request) => {
  const { name, arguments: args } = request.params;
  switch (name) {
${entries.map(({ branch }) => branch).join("\n")}
  }
  throw new Error("Unknown tool");
});
await server.connect(new StdioServerTransport());
`;
}

/** A project with `check` and `fix` run in this process. Findings come as "rule tool field". */
export function serverProject(files, options) {
  const project = createProject(typeof files === "string" ? { "server.js": files } : files, options);
  const findings = async (settings) => (await check({ cwd: project.root, ...settings })).findings;
  return {
    ...project,
    findings,
    labels: async (...only) =>
      (await findings({ only })).map(({ rule, tool, field = "" }) => `${rule} ${tool} ${field}`.trim()).sort(),
    async fix(settings) {
      await fix({ cwd: project.root, ...settings });
      return project.read(typeof files === "string" ? "server.js" : Object.keys(files)[0]);
    },
  };
}
