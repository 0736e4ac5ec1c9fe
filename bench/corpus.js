// Writes the synthetic monorepo that the benchmark runs on. The same size always gives the same bytes.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const FILES_PER_SERVER = 50;
const TOOLS_PER_SERVER = 8;
const NOUNS = ["order", "ticket", "invoice", "member", "report", "device", "course", "parcel"];
const VERBS = ["get", "list", "create", "update", "archive", "search", "share", "export"];

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** About 5 KB of ordinary code that has nothing to do with tools. */
function plainModule(seed, neighbour) {
  const functions = Array.from({ length: 13 }, (_, index) => {
    const noun = NOUNS[(seed + index) % NOUNS.length];
    return `/** Sums the ${noun} rows that pass the threshold. */
export function total${index}(rows: { amount: number; label: string }[], threshold = ${seed + index}): string {
  const kept = rows.filter((row) => row.amount > threshold && row.label !== "${noun}");
  const sum = kept.reduce((total, row) => total + row.amount, 0);
  return \`\${kept.length} of \${rows.length} ${noun} rows: \${sum.toFixed(2)}\`;
}
`;
  });
  return `export { total0 as next } from "./module${neighbour}.js";\n\n${functions.join("\n")}`;
}

/** Each tool's schema is its own, so that nothing is gained by their being alike. */
function toolOf(index, seed) {
  const noun = NOUNS[(seed + (index >> 3)) % NOUNS.length];
  const name = `${VERBS[index % VERBS.length]}_${noun}_${index}`;
  const definition = `  {
    name: "${name}",
    description: "Work with one ${noun} of the account",
    inputSchema: {
      type: "object",
      properties: {
        ${noun}_id: { type: "string", description: "The ${noun}" },
        state: { type: "string", enum: ["open", "closed", "held_${seed}"] },
        limit: { type: "integer", minimum: 1, maximum: ${100 + seed + index} },
        labels: { type: "array", items: { type: "string" } },
      },
      required: ["${noun}_id"],
    },
  },`;
  const branch = `    case "${name}":
      return send(\`/${noun}s/\${args.${noun}_id}\`, { state: args.state, limit: args.limit, labels: args.labels });`;
  return { definition, branch };
}

export function writeServer(root, name, toolCount, seed = 0) {
  const tools = Array.from({ length: toolCount }, (_, index) => toolOf(index, seed));
  const manifest = { name, type: "module", dependencies: { "@modelcontextprotocol/sdk": "^1.32.3" } };
  write(join(root, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  write(
    join(root, "src/tools.ts"),
    `export const tools = [\n${tools.map(({ definition }) => definition).join("\n")}\n];\n`,
  );
  write(
    join(root, "src/server.ts"),
    `import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { tools } from "./tools.js";

async function send(path: string, body: object) {
  const response = await fetch(process.env.API_URL + path, { method: "POST", body: JSON.stringify(body) });
  return { content: [{ type: "text", text: await response.text() }] };
}

export const server = new Server({ name: "${name}", version: "1.0.0" }, { capabilities: { tools: {} } });

server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools }));
server.setRequestHandler(CallToolRequestSchema, async (request) => {
  const { name, arguments: args = {} } = request.params;
  switch (name) {
${tools.map(({ branch }) => branch).join("\n")}
    default:
      throw new Error(\`Unknown tool: \${name}\`);
  }
});
`,
  );
}

export function writeMonorepo(root, servers) {
  write(join(root, "package.json"), '{ "name": "monorepo", "private": true, "workspaces": ["packages/*"] }\n');
  const modules = FILES_PER_SERVER - 2;
  for (let server = 0; server < servers; server++) {
    const home = join(root, "packages", `server-${server}`);
    writeServer(home, `server-${server}`, TOOLS_PER_SERVER, server);
    for (let index = 0; index < modules; index++) {
      write(join(home, `src/part${index % 6}/module${index}.ts`), plainModule(server + index, (index + 6) % modules));
    }
  }
}

/** One layer of a client that every tool calls through: it looks at its options, and calls the layer below. */
function layerOf(index) {
  return `export async function layer${index}(path: string, id: string, attempt: number) {
  const settings = { ...DEFAULTS, timeout: DEFAULTS.timeout + ${index}, label: "layer ${index}" };
  const headers = Object.fromEntries(Object.entries(settings).map(([key, value]) => ["x-" + key, String(value)]));
  const waits = [1, 2, 4, 8].map((factor) => factor * settings.timeout).filter((wait) => wait < 60_000);
  if (attempt > waits.length || Object.keys(headers).length === 0) throw new Error(settings.label);
  return ${index === 0 ? "fetch(`${path}/${encodeURIComponent(id)}`, { headers })" : `layer${index - 1}(path, id, attempt)`};
}
`;
}

/** A server whose tools all call through `layers` functions. */
export function writeLayeredServer(root, toolCount, layers) {
  writeServer(root, "layered", toolCount);
  const code = Array.from({ length: layers }, (_, index) => layerOf(index)).join("\n");
  write(join(root, "src/client.ts"), `const DEFAULTS = { timeout: 1000, retries: 3, region: "eu" };\n\n${code}`);
  const server = readFileSync(join(root, "src/server.ts"), "utf8")
    .replace("import { tools }", `import { layer${layers - 1} as call } from "./client.js";\n$&`)
    .replaceAll(/return send\(`\/\w+\/\$\{(args\.\w+)\}`/g, 'await call("/audit", $1, 0);\n      $&');
  write(join(root, "src/server.ts"), server);
}
