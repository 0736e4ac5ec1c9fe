// How long `verify` takes on a server with 100 tools, each of which sends a request, before and after `fix`.
// Run `npm run build && node bench/verify.js`.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const TOOLS = 100;
const LIMIT_SECONDS = 20;
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const tools = Array.from({ length: TOOLS }, (_, index) => ({
  name: `update_item_${index}`,
  inputSchema: {
    type: "object",
    properties: {
      item_id: { type: "string" },
      [`title_${index}`]: { type: "string", maxLength: 200 },
      priority: { enum: ["low", "normal", "high"] },
      estimate: { type: "integer", minimum: 0 },
      labels: { type: "array", items: { type: "object", properties: { name: { type: "string" } } } },
    },
    required: ["item_id"],
  },
}));

const SERVER = `import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const tools = ${JSON.stringify(tools, null, 2)};
const server = new Server({ name: "items", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools }));
server.setRequestHandler(CallToolRequestSchema, async (request) => {
  const { name, arguments: args } = request.params;
  if (!tools.some((tool) => tool.name === name)) throw new Error("Unknown tool");
  const response = await fetch("https://items.example/" + name, { method: "POST", body: JSON.stringify(args) });
  return { content: [{ type: "text", text: await response.text() }] };
});
await server.connect(new StdioServerTransport());
`;

const root = mkdtempSync(join(tmpdir(), "toolstrict-bench-"));
const toolstrict = (...args) =>
  spawnSync(process.execPath, [here("../dist/bin/toolstrict.js"), ...args], {
    cwd: root,
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });

function timed(flag, expected) {
  const start = performance.now();
  const { stdout, stderr } = toolstrict("verify", flag, "before.json", "--format", "json", "--", "node", "server.js");
  const seconds = Number(((performance.now() - start) / 1000).toFixed(1));
  const { summary } = JSON.parse(stdout || "{}");
  if (summary?.protected !== expected || summary.broken > 0)
    throw new Error(`Wrong verdict: ${stderr || JSON.stringify(summary)}`);
  if (seconds >= LIMIT_SECONDS) process.exitCode = 1;
  return { seconds, "bad calls": summary.badCalls, "good calls": summary.goodCalls, protected: summary.protected };
}

try {
  const dependencies = { "@modelcontextprotocol/sdk": "^1.32.3", zod: "^4" };
  writeFileSync(join(root, "package.json"), JSON.stringify({ type: "module", dependencies }));
  writeFileSync(join(root, "server.js"), SERVER);
  symlinkSync(here("../node_modules"), join(root, "node_modules"), "junction");
  const before = timed("--save", 0);
  toolstrict("fix");
  console.table({ "--save, before fix": before, "--against, after fix": timed("--against", TOOLS) });
} finally {
  rmSync(root, { recursive: true, force: true });
}
