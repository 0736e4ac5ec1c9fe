import { expect, test } from "vitest";
import { dispatcher } from "../facts/zod/support.js";
import { createProject } from "../support/project.js";

const NAMES = Array.from({ length: 27 }, (_, index) => `tool${index}`);
const listed = (name) => `{ type: "object", properties: { ${name}On: { type: "boolean" } } }`;
const tools = Object.fromEntries(
  NAMES.map((name) => [name, { listed: listed(name), handler: `return api.${name}(args);` }]),
);
const linesWith = (text, words) => text.split("\n").filter((line) => line.includes(words));

test("a note about many tools is said once, and names each with its own code", () => {
  const app = createProject({ "server.js": dispatcher("", tools, { zod: 'import api from "api";' }) });
  const dryRun = (...flags) => app.toolstrict("fix", "--dry-run", ...flags);
  for (const text of [dryRun().stderr, dryRun("--format", "markdown").stdout]) {
    expect(linesWith(text, "now refused")).toEqual([expect.stringContaining("27 tools: The arguments go on to `…`.")]);
    for (const name of NAMES) expect(text).toContain(`${name} (\`api.${name}\`)`);
  }
  expect(linesWith(dryRun("--verbose").stderr, "now refused")).toHaveLength(27);
  expect(app.report("fix", "--dry-run").review.map(({ tool }) => tool)).toEqual(NAMES);
}, 60_000);

test("a finding that many tools have at one place is listed once", () => {
  const app = createProject({
    "server.js": `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
const Target = z.object({ noteId: z.string() }).strict();
const server = new McpServer({ name: "app", version: "1" });
${NAMES.map((name) => `server.registerTool("${name}", { inputSchema: Target }, ({ noteId }) => fetch(noteId));`).join("\n")}
`,
  });
  const check = (...flags) => app.toolstrict("check", "--only", "loose-id", ...flags).stdout;
  for (const text of [check(), check("--format", "markdown")]) {
    expect(text).toContain("27 findings");
    expect(linesWith(text, "`noteId`")).toEqual([expect.stringContaining("tool0, tool1 and 25 more: ")]);
  }
  expect(linesWith(check("--verbose"), "`noteId`")).toHaveLength(27);
}, 60_000);
