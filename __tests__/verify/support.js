import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { BIN } from "../support/project.js";

export const object = (properties, required = Object.keys(properties)) => ({ type: "object", properties, required });
export const NOTE = object({ noteId: { type: "string" }, view: { type: "string", enum: ["plain", "html"] } }, [
  "noteId",
]);

/** A dispatcher. `tools` is { name: [schema, statements] }; the statements see `args` and return `say(text)`. */
export function serverOf(tools, head = "") {
  const list = Object.entries(tools).map(([name, [inputSchema]]) => ({ name, inputSchema }));
  return `import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
${head}
const say = (text) => ({ content: [{ type: "text", text: String(text) }] });
const tools = ${JSON.stringify(list)};
const server = new Server({ name: "app", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools }));
server.setRequestHandler(CallToolRequestSchema, async (request) => {
  const { name, arguments: args } = request.params;
  switch (name) {
${Object.entries(tools)
  .map(([name, [, body]]) => `    case ${JSON.stringify(name)}: {\n      ${body}\n    }`)
  .join("\n")}
    default:
      throw new Error("Unknown tool");
  }
});
await server.connect(new StdioServerTransport());
`;
}

/** Starts the built command without blocking, so that the test's own listeners can take connections meanwhile. */
export function startVerify({ root }, args, options = {}) {
  const child = spawn(process.execPath, [BIN, "verify", ...args], { cwd: root, ...options });
  const done = Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]).then(
    ([stdout, stderr, [status]]) => ({ status, stdout, stderr }),
  );
  return { child, done };
}

/** Verifies server.js, unless `args` has a command. `report` is there unless another format is asked for. */
export async function verify(project, ...args) {
  const format = args.includes("--format") ? [] : ["--format", "json"];
  const command = args.includes("--") ? [] : ["--", process.execPath, "server.js"];
  const result = await startVerify(project, [...format, ...args, ...command]).done;
  return { ...result, report: format.length > 0 && result.stdout ? JSON.parse(result.stdout) : undefined };
}

/** What the first good call to each tool did, from a saved file. */
export function savedOutcomes(project, file = "saved.json") {
  const { calls } = JSON.parse(project.read(file));
  return Object.fromEntries(calls.toReversed().map(({ name, runs }) => [name, runs[0]]));
}
