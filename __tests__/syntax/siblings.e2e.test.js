import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { check } from "../../src/index.js";
import { createProject } from "../support/project.js";

const SDK = { "@modelcontextprotocol/sdk": "^1.25.0", zod: "^4.2.0" };
const manifest = (name, fields) => JSON.stringify({ name, type: "module", ...fields });
const app = (name, ...siblings) =>
  manifest(name, { dependencies: { zod: "^4.2.0", ...Object.fromEntries(siblings.map((one) => [one, "*"])) } });
const workspace = (files) => createProject(files, { manifest: { workspaces: ["*"] } });
const checked = ({ root }, ...paths) => check({ cwd: root, paths });
const placesOf = ({ tools }) => tools.map(({ name, file }) => `${name} in ${file}`).sort();
const unresolved = ({ findings }) => findings.filter(({ rule }) => rule === "unresolved-tool");

const WRAPPER = `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
export function createHost(fill) {
  const server = new McpServer({ name: "host", version: "1" });
  const add = (name, inputSchema, run) => server.registerTool(name, { inputSchema }, (args) => run(args));
  add("health", z.strictObject({}), () => ({ content: [] }));
  fill({ add });
  return server;
}
export const createWorker = (fill) => ({ fetch: () => createHost(fill) });
`;
const user = (name, specifier = "host", factory = "createHost") => `import { z } from "zod";
import { ${factory} } from "${specifier}";
export default ${factory}((host) => {
  host.add("${name}", z.object({ text: z.string().max(9) }), ({ text }) => ({ content: [{ type: "text", text }] }));
});
`;

test.each([
  ["its main", { main: "lib.js" }, "lib.js", "host"],
  ["a build that is absent", { main: "dist/cjs/entry.cjs" }, "src/entry.ts", "host"],
  ["exports", { exports: { ".": { types: "./dist/a/b.d.ts", import: "./dist/a/b.mjs" } } }, "src/a/b.ts", "host"],
  ["a subpath", { exports: { "./mcp": "./build/server/make.js" } }, "src/server/make.ts", "host/mcp"],
  ["a pattern", { exports: { "./*": "./dist/parts/*.js" } }, "src/parts/make.ts", "host/make"],
  ["the tsconfig's folders", { main: "target/make.js" }, "code/make.ts", "host"],
  ["a relative path", {}, "make.js", "../host/make.js"],
])("a sibling's wrapper is found behind %s, and each tool is reported once", async (_, fields, file, specifier) => {
  const report = await checked(
    workspace({
      "host/package.json": manifest("host", { dependencies: SDK, ...fields }),
      "host/tsconfig.json": JSON.stringify({ compilerOptions: { outDir: "target", rootDir: "code" } }),
      [`host/${file}`]: WRAPPER,
      "mail/package.json": app("mail", "host"),
      "mail/main.js": user("send", specifier),
      "notes/package.json": app("notes", "host"),
      "notes/main.js": user("jot", specifier),
    }),
  );
  expect(placesOf(report)).toEqual([`health in host/${file}`, "jot in notes/main.js", "send in mail/main.js"]);
  expect(unresolved(report)).toEqual([]);
});

const HOST = { "host/package.json": manifest("host", { dependencies: SDK, main: "lib.js" }), "host/lib.js": WRAPPER };

test("servers that a sibling builds for each request are all followed", async () => {
  const report = await checked(
    workspace({
      ...HOST,
      "app/package.json": app("app", "host"),
      "app/one.js": user("first", "host", "createWorker"),
      "app/two.js": user("second", "host", "createWorker"),
    }),
    "app",
  );
  expect(placesOf(report)).toEqual(["first in app/one.js", "second in app/two.js"]);
});

test("a package that uses only a sibling's other exports has nothing to report", async () => {
  const files = { "cli/package.json": app("cli", "host"), "cli/main.js": 'import { version } from "host";\nversion;' };
  expect(await checked(workspace({ ...HOST, ...files }), "cli")).toMatchObject({ tools: [], findings: [] });
});

const DISPATCHER = `import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
export function serve({ tools }) {
  const server = new Server({ name: "host", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }) =>
    tools.find(({ name }) => name === params.name).run(params.arguments));
  return server;
}
`;
const DEFINITIONS = `export const tools = [
  { name: "echo", inputSchema: { type: "object", properties: { n: { type: "number" } } }, run: ({ n }) => n },
];
`;

test("tools of one sibling that another serves are reported where the two meet, and no guard is promised", async () => {
  const project = workspace({
    ...HOST,
    "host/lib.js": DISPATCHER,
    "catalogue/package.json": manifest("catalogue"),
    "catalogue/index.js": DEFINITIONS,
    "app/package.json": app("app", "host", "catalogue"),
    "app/main.js": 'import { tools } from "catalogue";\nimport { serve } from "host";\nserve({ tools });\n',
  });
  const report = project.report("fix", "--dry-run");
  expect(report.tools).toMatchObject([
    { name: "echo", package: "app", file: "catalogue/index.js", status: "unenforced" },
  ]);
  expect(report.findings.find(({ rule }) => rule === "unvalidated-input")).toMatchObject({
    fixable: false,
    advice: expect.stringContaining("another package"),
  });
  expect([report.changes, unresolved(report)]).toEqual([[], []]);
});

test("what a sibling's factory is given and cannot be worked out is reported in the caller", async () => {
  const report = await checked(
    workspace({
      ...HOST,
      "host/lib.js": DISPATCHER,
      "app/package.json": app("app", "host"),
      "app/main.js": 'import { serve } from "host";\nimport { load } from "plugins";\nserve({ tools: load() });\n',
    }),
  );
  expect(unresolved(report)).toMatchObject([{ file: "app/main.js", message: expect.stringContaining("`load()`") }]);
});

test("a factory that no package of the workspace depends on is unresolved", async () => {
  expect(unresolved(await checked(workspace({ ...HOST, "host/lib.js": DISPATCHER })))).not.toEqual([]);
});

test.each([
  ["only builds a server is left to its users", "export default server;", 0],
  ["serves it with no tool traced is unresolved all the same", "await server.connect(new StdioServerTransport());", 1],
])("a sibling that %s", async (_, code, count) => {
  const project = workspace({
    ...HOST,
    "host/lib.js": `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
const server = new McpServer({ name: "host", version: "1" });
${code}`,
    "app/package.json": app("app", "host"),
  });
  expect(unresolved(await checked(project))).toHaveLength(count);
});

test("a fix of a tool behind an installed sibling's wrapper keeps good calls and refuses bad ones", async () => {
  const project = workspace({
    ...HOST,
    "mail/package.json": app("mail", "host"),
    "mail/tools.js": user("send"),
    "mail/main.js": `import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import server from "./tools.js";
await server.connect(new StdioServerTransport());
`,
  });
  symlinkSync(join(project.root, "host"), join(project.root, "node_modules/host"));
  expect(project.report("fix").changes.map(({ file }) => file)).toEqual(["mail/tools.js"]);
  const server = await project.start("mail/main.js");
  expect(await server.call("send", { text: "hi" })).toEqual({ failed: false, text: "hi" });
  expect(await server.call("send", { text: "hi", admin: true })).toMatchObject({
    failed: true,
    text: expect.stringContaining("admin"),
  });
});

/** Start-up code that the search would give up, and say so. */
const ENDLESS = `const spin = (depth) => (depth > 0 ? [spin(depth - 1), spin(depth - 1)].length : 0);
export const start = () => spin(30);
`;

test.each([
  ["a handler of a client", "export const listen = (client) => client.setRequestHandler(ElicitRequestSchema, start);"],
  ["a method of a library that is not in use", "export const equip = (agent, tools) => agent.addTools(tools);"],
  ["the types of a server", 'export type { Host } from "host";'],
])("a package is not searched for the sake of %s in its sibling", async (_, code) => {
  const project = workspace({
    ...HOST,
    "core/package.json": manifest("core", { main: "lib.ts", dependencies: { host: "*" } }),
    "core/lib.ts": `${ENDLESS}${code}\n`,
    "app/package.json": app("app", "core"),
    "app/main.js": 'import { start } from "core";\nstart();\n',
  });
  expect((await checked(project, "app")).findings).toEqual([]);
});

test("a sibling's wrapper is followed where only its caller imports the library", async () => {
  const project = workspace({
    "core/package.json": manifest("core", { main: "lib.js" }),
    "core/lib.js": "export const equip = (server, tools) => server.addTools(tools);\n",
    "app/package.json": app("app", "core"),
    "app/main.js": `import { FastMCP } from "fastmcp";
import { z } from "zod";
import { equip } from "core";
equip(new FastMCP({ name: "app" }), [{ name: "jot", parameters: z.object({}), execute: () => "" }]);
`,
  });
  expect(placesOf(await checked(project, "app"))).toEqual(["jot in app/main.js"]);
});
