import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { check, fix } from "../../src/index.js";
import { BIN, createProject } from "../support/project.js";

const serverWith = (router) =>
  createProject({
    "server.js": `import { readFile } from "node:fs/promises";
import { z } from "zod";
import { app, send, store } from "wire";
const schemaOf = (key, type) => ({ type: "object", properties: { [key]: { type } }, required: [key] });
const list = () => ({ tools: [
  { name: "read", inputSchema: schemaOf("path", "string") },
  { name: "count", inputSchema: schemaOf("limit", "number") },
] });
function run(name, args) {
  if (name === "read") return readFile(args.path);
  if (name === "count") return store.count(z.strictObject({ limit: z.number() }).parse(args).limit);
  throw new Error("No such tool");
}
${router}`,
  });

const statuses = ({ tools }) => tools.map(({ name, status }) => `${name} ${status}`);
const rulesOf = ({ findings }, name) => findings.filter(({ tool }) => tool === name).map(({ rule }) => rule);

const SWITCH = `app.on("line", async (line) => {
  const message = JSON.parse(line);
  switch (message.method) {
    case "tools/list": send(list()); break;
    case "tools/call": send(await run(message.params.name, message.params.arguments)); break;
  }
});`;

test.each([
  ["a switch", SWITCH],
  ["a constant", `const Method = { ToolsCall: "tools/call" };\n${SWITCH.replace('"tools/call"', "Method.ToolsCall")}`],
  [
    "parts that are taken first",
    `app.post("/", async (req) => {
  const { method, params = {} } = req.body;
  const { name, arguments: args } = params;
  if (method === "tools/list") return list();
  if (method !== "tools/call") return undefined;
  return run(name, args ?? {});
});`,
  ],
  [
    "a message inside a request",
    `app.post("/", (req) => (req.body.method === "tools/call" ? run(req.body.params.name, req.body.params.arguments) : list()));`,
  ],
  [
    "parameters",
    `export function handle(method, params) {
  if (method === "tools/list") return list();
  else if (method === "tools/call") return run(params.name, params.arguments);
}`,
  ],
  ["a table", `app.serve({ "tools/list": list, "tools/call": (params) => run(params.name, params.arguments) });`],
  [
    "a logger before it",
    `app.on("seen", (one) => { if (one.method === "tools/call") console.error("call"); });\n${SWITCH}`,
  ],
])("a server that routes by %s has its calls followed", async (_, router) => {
  const report = await check({ cwd: serverWith(router).root });
  expect(statuses(report)).toEqual(["read unenforced", "count enforced"]);
  expect(rulesOf(report, "read")).toEqual(expect.arrayContaining(["unvalidated-input", "unchecked-path"]));
  expect(report.findings.map(({ rule }) => rule)).not.toContain("unresolved-tool");
});

test("fix writes no guard there, and the command goes on failing", async () => {
  const project = serverWith(SWITCH);
  const report = await fix({ cwd: project.root });
  expect(report.errors).toEqual([]);
  expect(statuses(report)).toContain("read unenforced");
  expect(project.read("server.js")).toContain(SWITCH);
  const { status, stdout } = spawnSync(process.execPath, [BIN, "check", "."], { cwd: project.root, encoding: "utf8" });
  expect([status, stdout]).toEqual([1, expect.stringContaining("Validate where `tools/call` is handled")]);
});

test("arguments that are lost on the way leave the tools unresolved", async () => {
  const router = `app.on("message", (message) => { if (message.method === "tools/call") store.next(); else send(list()); });`;
  const report = await check({ cwd: serverWith(router).root });
  expect(statuses(report)).toEqual(["read unresolved", "count unresolved"]);
  expect(report.exitCode).toBe(1);
});

test("one whose list comes from elsewhere is a finding, and a proxy is none", async () => {
  const findingsOf = async (greeting) => {
    const code = `import { app, remote } from "wire";
app.on("message", (message) => {
  if (message.method === "initialize") return ${greeting};
  if (message.method === "tools/call") return remote.call(message.params);
});`;
    return (await check({ cwd: createProject({ "server.js": code }).root })).findings;
  };
  expect(await findingsOf('{ serverInfo: { name: "notes" } }')).toMatchObject([{ rule: "unresolved-tool", line: 4 }]);
  expect(await findingsOf('{ tools: [{ name: "read" }] }')).toMatchObject([{ rule: "unresolved-tool" }]);
  expect(await findingsOf("remote.greet()")).toEqual([]);
});

test.each([
  ["runs its own handlers", SWITCH, "unenforced", ["way of server.js."]],
  ["hands calls to the other", SWITCH.replace(/run\(.*arguments\)/, "store.callTool(message.params)"), "enforced", []],
])("beside an SDK server with the same tool, one that %s", async (_, router, status, endings) => {
  const project = serverWith(router);
  project.write(
    "stdio.js",
    `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
const server = new McpServer({ name: "files", version: "1" });
server.registerTool("read", { inputSchema: z.strictObject({ path: z.string() }) }, () => ({ content: [] }));`,
  );
  const { tools, findings } = project.report("check");
  expect(tools.filter(({ name }) => name === "read").map((tool) => tool.status)).toContain(status);
  const unchecked = findings.filter(({ rule, tool }) => rule === "unvalidated-input" && tool === "read");
  expect(unchecked.map(({ message }) => message)).toEqual(endings.map((text) => expect.stringContaining(text)));
});

test.each([
  ['typeof args.id !== "string"', "low"],
  ['args.id !== undefined && typeof args.id !== "string"', "medium"],
])("a refusal for %s is seen, though it is sent like any other result", (condition, severity) => {
  const code = `import { app, store } from "wire";
const inputSchema = { type: "object", properties: { id: { type: "string" } }, required: ["id"] };
async function read(args) {
  if (${condition}) return { isError: true, content: [] };
  return { content: [{ type: "text", text: await store.read(args.id) }] };
}
app.post("/", async ({ body: { id, method, params } }, res) => {
  if (method === "tools/list") res.json({ jsonrpc: "2.0", id, result: { tools: [{ name: "read", inputSchema }] } });
  if (method === "tools/call") res.json({ jsonrpc: "2.0", id, result: await read(params.arguments) });
});`;
  const { findings } = createProject({ "server.js": code }).report("check");
  expect(findings.filter(({ rule }) => rule === "unvalidated-input")).toMatchObject([{ severity }]);
});
