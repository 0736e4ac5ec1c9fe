import { expect, test } from "vitest";
import { createProject } from "../support/project.js";

/** The tools come from a file that has no keyword, and only its import of the server leads there. */
const FILES = {
  "server.js": `import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
export function serve(tools) {
  const server = new Server({ name: "late", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools }));
  server.setRequestHandler(CallToolRequestSchema, async (request) => {
    return api(request.params.name, request.params.arguments);
  });
}`,
  "main.js": `import { serve } from "./server.js";
serve([{ name: "ping", inputSchema: { type: "object", properties: { host: { type: "string" } } } }]);`,
  "idle.js": "// toolstrict-ignore open-object: nothing here\nexport {};\n",
  // Files are ruled out ahead of the analysis only in a package that has tests to leave out.
  "main.test.js": "export {};\n",
};

test("a file that the prefilter rules out still leads to its tools, and one with a suppression stays in", () => {
  const { tools, findings } = createProject(FILES).report("fix");
  expect(tools).toMatchObject([{ name: "ping", status: "enforced" }]);
  expect(findings).toContainEqual(expect.objectContaining({ rule: "unused-suppression" }));
});
