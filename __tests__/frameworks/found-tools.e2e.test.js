import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { check, fix } from "../../src/index.js";
import { createProject } from "../support/project.js";

const SCHEMA = `{ type: "object", properties: { city: { type: "string" } }, required: ["city"] }`;
const statuses = ({ tools }) => tools.map(({ name, status }) => `${name} ${status}`).sort();
const unresolved = ({ findings }) => findings.filter(({ rule }) => rule === "unresolved-tool");
const appOf = (files) => createProject(files, { dependencies: { zod: "zod" } });

test.each([
  ["readdirSync(folder)", "entry"],
  ["(await readdir(folder, { withFileTypes: true })).filter((one) => one.isFile())", "entry.name"],
])("tools that are imported from a folder by `%s` are found and guarded", async (listing, name) => {
  const tool = (id) => `export default { name: "${id}", parameters: ${SCHEMA}, run: (args) => "${id} " + args.city };`;
  const { root } = appOf({
    "tools/weather.js": tool("weather"),
    "tools/traffic.js": tool("traffic"),
    "tools/shared/text.js": "export const trim = (text) => text.trim();",
    "agent.js": `import { readdirSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
const folder = join(import.meta.dirname, "tools");
const all = new Map();
for (const entry of ${listing}) {
  if (!${name}.endsWith(".js")) continue;
  const { default: tool } = await import(pathToFileURL(join(folder, ${name})).href);
  all.set(tool.name, tool);
}
export async function run(ask) {
  const tools = [...all.values()].map(({ name, parameters }) => ({ type: "function", function: { name, parameters } }));
  const results = [];
  for (const call of (await ask({ tools })).tool_calls) {
    const content = all.get(call.function.name).run(JSON.parse(call.function.arguments));
    results.push({ role: "tool", tool_call_id: call.id, content });
  }
  return results;
}`,
  });
  expect(statuses(await fix({ cwd: root }))).toEqual(["traffic enforced", "weather enforced"]);
  const { run } = await import(join(root, "agent.js"));
  const play = async (text) =>
    (await run(() => ({ tool_calls: [{ function: { name: "traffic", arguments: text } }] })))[0].content;
  expect(await play('{"city":"Oslo"}')).toBe("traffic Oslo");
  expect(await play('{"city":1}')).toContain("Invalid arguments");
});

test("a bound method that a registry is given gets a guard", async () => {
  const { root } = appOf({
    "host.js": `export class Host {
  handlers = new Map();
  constructor() {
    this.registerTool({ name: "weather", inputSchema: ${SCHEMA} }, this.weather.bind(this));
  }
  registerTool({ name }, handler) {
    this.handlers.set(name, handler);
  }
  weather(args) {
    return args.city;
  }
}
export const host = new Host();`,
  });
  expect(statuses(await fix({ cwd: root }))).toEqual(["weather enforced"]);
  const weather = (await import(join(root, "host.js"))).host.handlers.get("weather");
  expect(weather({ city: "Oslo" })).toBe("Oslo");
  expect(() => weather({ city: 1 })).toThrow("city");
});

test("the search does not give up an agent that may take many turns", async () => {
  const { root } = appOf({
    "agent.js": `const WORDS = ${JSON.stringify(Array.from({ length: 40 }, String))};
const tools = [{ type: "function", function: { name: "weather", parameters: ${SCHEMA} } }];
const step = (word) => WORDS.map((other) => word + other);
async function run(ask, act, maxTurns = 90) {
  for (let turn = 0; turn < maxTurns; turn++) {
    const reply = await ask({ tools, prompt: WORDS.map((word) => step(word)) });
    if (!reply.tool_calls) break;
    for (const { function: call } of reply.tool_calls) if (call.name === "weather") act(JSON.parse(call.arguments).city);
  }
}
await run(globalThis.ask, globalThis.act);`,
  });
  const report = await check({ cwd: root });
  expect(statuses(report)).toEqual(["weather unenforced"]);
  expect(unresolved(report)).toEqual([]);
});

test("no module of ours goes in a folder whose every module is taken for a tool", async () => {
  const { root } = appOf({
    "src/tools/weather.js": `export default { name: "weather", parameters: ${SCHEMA}, run: (args) => args.city };`,
    "src/tools/index.js": `import { readdirSync } from "node:fs";
const all = [];
for (const file of readdirSync(import.meta.dirname)) if (file !== "index.js") all.push((await import("./" + file)).default);
const tools = all.map(({ name, parameters }) => ({ type: "function", function: { name, parameters } }));
export function run(ask) {
  const [{ function: call }] = ask({ tools }).tool_calls;
  return { role: "tool", content: all.find(({ name }) => name === call.name).run(JSON.parse(call.arguments)) };
}`,
  });
  expect(statuses(await fix({ cwd: root }))).toEqual(["weather enforced"]);
  expect(readdirSync(join(root, "src/tools"))).toEqual(["index.js", "weather.js"]);
  const play = (text) => `import { run } from "./src/tools/index.js";
console.log(run(() => ({ tool_calls: [{ function: { name: "weather", arguments: '${text}' } }] })).content);`;
  const output = (text) =>
    execFileSync(process.execPath, ["--input-type=module", "-e", play(text)], { cwd: root, encoding: "utf8" });
  expect(output('{"city":"Oslo"}')).toBe("Oslo\n");
  expect(output('{"city":1}')).toContain("Invalid arguments");
  expect((await fix({ cwd: root })).changes).toEqual([]);
});

test.each([
  ["by `recursive`", "readdirSync(folder, { recursive: true }).map((path) => join(folder, path))"],
  ["by a walk", "walk(folder)"],
])("tools in nested folders are found %s, and loaded together", async (_, listing) => {
  const { root } = appOf({
    "tools/sky/weather.js": `export default { name: "weather", parameters: ${SCHEMA}, run: (args) => fetch(args.city) };`,
    "agent.js": `import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
const folder = join(import.meta.dirname, "tools");
const walk = (path) => (statSync(path).isDirectory() ? readdirSync(path).flatMap((name) => walk(join(path, name))) : path);
const loaded = await Promise.allSettled(${listing}.filter((path) => path.endsWith(".js")).map((path) => import(path)));
const all = loaded.filter(({ status }) => status === "fulfilled").map(({ value }) => value.default);
export async function run(ask) {
  const tools = all.map(({ name, parameters }) => ({ type: "function", function: { name, parameters } }));
  for (const call of (await ask({ tools })).tool_calls)
    all.find(({ name }) => name === call.function.name).run(JSON.parse(call.function.arguments));
}`,
  });
  const report = await check({ cwd: root });
  expect([statuses(report), unresolved(report)]).toEqual([["weather unenforced"], []]);
});

test("xmcp serves a fixed tool, whose helpers go outside the folder of tools", async () => {
  const { root, start } = createProject(
    {
      "src/tools/note.js": `/** @import { ToolMetadata } from "xmcp" */
import { z } from "zod";
export const schema = { noteId: z.string().trim(), view: z.object({ width: z.number() }).optional() };
export const metadata = { name: "note" };
export default (args) => (process.env.API ? fetch(process.env.API + "/notes/" + args.noteId) : JSON.stringify(args));`,
      // These are what xmcp's compiler puts into its runtime.
      "node_modules/start.cjs": `globalThis.INJECTED_TOOLS = { "src/tools/note.js": () => import("../src/tools/note.js") };
for (const name of ["INJECTED_PROMPTS", "INJECTED_RESOURCES", "INJECTED_CLIENT_BUNDLES", "STDIO_CONFIG"]) globalThis[name] = {};
globalThis.SERVER_INFO = { name: "notes", version: "1" };
require("./xmcp/dist/runtime/stdio.js");`,
    },
    { dependencies: { xmcp: "xmcp", zod: "zod" } },
  );
  const { findings } = await fix({ cwd: root });
  expect(readdirSync(join(root, "src"))).toEqual(["tools", "toolstrict-helpers.js"]);
  expect(findings.filter(({ rule }) => rule === "open-object")).toMatchObject([
    { advice: expect.stringContaining("xmcp drops them") },
  ]);
  const { call } = await start("node_modules/start.cjs");
  expect(await call("note", { noteId: "n-1", other: 1 })).toEqual({ failed: false, text: '{"noteId":"n-1"}' });
  for (const [field, bad] of [
    ["noteId", 7],
    ["noteId", "../a"],
    ["view", { width: 1, other: 1 }],
  ])
    expect(await call("note", { noteId: "n-1", [field]: bad })).toEqual({
      failed: true,
      text: expect.stringContaining(field),
    });
});

test("a wrapper's handler that takes a call's ID first is traced by its arguments, and gets no guard", async () => {
  const app = `import { execSync } from "node:child_process";
const agent = { tools: [], registerTool(tool) { this.tools.push(tool); } };
agent.registerTool({ name: "weather", parameters: ${SCHEMA}, execute: (toolCallId, args) => execSync("wttr " + args.city) });`;
  const { root, read } = appOf({ "app.js": app });
  const report = await fix({ cwd: root });
  expect(statuses(report)).toEqual(["weather unenforced"]);
  expect(report.findings).toContainEqual(expect.objectContaining({ rule: "interpolated-input", field: "city" }));
  expect(read("app.js")).not.toContain("parseToolInput");
});

test.each([
  ["@acme/mcp-kit", [expect.objectContaining({ message: expect.stringContaining("defines `weather`, and no code") })]],
  ["form-kit", []],
])("definitions that are handed to %s are reported only in a package for MCP", async (library, expected) => {
  const { root } = createProject(
    { "app.js": `import { serve } from "${library}";\nserve([{ name: "weather", inputSchema: ${SCHEMA} }]);` },
    { dependencies: {}, manifest: { dependencies: { [library]: "1" } } },
  );
  expect(unresolved(await check({ cwd: root }))).toEqual(expected);
});
