import { expect, test } from "vitest";
import { check } from "../../src/index.js";
import { createProject } from "../support/project.js";

const adding = (name, tool) => `import { z } from "zod";
export function ${name}(server) {
  server.registerTool("${tool}", { inputSchema: { title: z.string() } }, ({ title }) => ({ content: [{ type: "text", text: title }] }));
}`;

const server = (more = "") => `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { registerLend } from "./lend.js";
// import { registerBurn } from "./burn.js";
const server = new McpServer({ name: "desk", version: "1" });
registerLend(server);
${more}
await server.connect(new StdioServerTransport());`;

const FILES = {
  "server.js": server(),
  "lend.js": adding("registerLend", "lend"),
  "burn.js": `/** @param {import("@modelcontextprotocol/sdk/server/mcp.js").McpServer} server */
${adding("registerBurn", "burn")}`,
};

const severitiesIn = ({ findings }) =>
  Object.fromEntries(findings.filter(({ rule }) => rule === "open-object").map((one) => [one.tool, one.severity]));

const severitiesWith = async (files, manifest) =>
  severitiesIn(await check({ cwd: createProject({ ...FILES, ...files }, { manifest }).root }));

test("a tool that nothing loads is reported at low, is not called strict, and is fixed", async () => {
  const project = createProject(FILES);
  const report = project.report("check");
  expect(severitiesIn(report)).toEqual({ lend: "medium", burn: "low" });
  expect(report.findings.find(({ tool }) => tool === "burn").message).toContain(
    "Nothing in the package is seen to serve",
  );
  expect(report.tools.map(({ strict }) => strict)).toEqual([false, false]);

  expect(project.report("fix").findings).toEqual([]);
  project.write(
    "server.js",
    `${project.read("server.js").replace("// import", "import").replace("registerLend(server);", "registerBurn(server);")}`,
  );
  const running = await project.start("server.js");
  expect((await running.call("burn", { title: "a" })).failed).toBe(false);
  expect((await running.call("burn", { title: "a", all: true })).failed).toBe(true);
});

test.each([
  ["a test", { "burn.test.js": 'import { registerBurn } from "./burn.js";' }],
  ["a file that nothing loads", { "old.js": 'export { registerBurn } from "./burn.js";' }],
])("an import by %s loads no tool", async (_title, files) => {
  expect(await severitiesWith(files)).toEqual({ lend: "medium", burn: "low" });
});

test.each([
  ["an import that does not resolve", { "server.js": server('import "~/burn";') }],
  ["a module that is chosen at run time", { "server.js": server("await import(process.env.MORE);") }],
  ["a script", { "old.js": 'import { registerBurn } from "./burn.js";\nglobalThis.more = registerBurn;' }],
  ["an index", { "index.js": 'export * from "./burn.js";' }],
  ["a name that a host looks for", { "burn.js": FILES["burn.js"].replace("registerBurn", "activate") }],
  ["a default export", { "burn.js": `${FILES["burn.js"]}\nexport default registerBurn;` }],
  ["a config", { "graphs.json": '{ "entry": "./burn.js:registerBurn" }' }],
  ["an alias", { "tsconfig.json": '{ "compilerOptions": { "paths": { "@fire": ["./burn.js"] } } }' }],
  ["a bundler's config", { "tsup.config.js": 'export default { entry: { index: "burn.js" } };' }],
  ["a Dockerfile", { Dockerfile: "CMD node burn.js" }],
  ["a command with no extension", { "bin/run": 'import("../burn.js");' }, { bin: "bin/run" }],
  ["a declaration that starts it", { "burn.js": `${FILES["burn.js"]}\nexport const httpServer = app.listen(3000);` }],
  ["a handler for a host", { "burn.js": FILES["burn.js"].replace("registerBurn", "lambdaHandler") }],
  ["the manifest", {}, { exports: { "./more": "./burn.js" } }],
  ["a pattern in the manifest", {}, { exports: { "./*": "./*.js" } }],
  ["a loader of folders", {}, { devDependencies: { "@fastify/autoload": "6" } }],
])("a tool may be loaded by way of %s", async (_title, files, manifest) => {
  expect(await severitiesWith(files, manifest)).toMatchObject({ burn: "medium" });
});

test.each([
  ["", "low"],
  ["export { spare };", "medium"],
  ["await spare.connect(new StdioServerTransport());", "medium"],
])("a second server serves its tools only if it is connected or handed on: %s", async (use, severity) => {
  const spare = `const spare = new McpServer({ name: "spare", version: "1" });
    spare.registerTool("mend", { inputSchema: {} }, () => ({ content: [] }));`;
  expect(await severitiesWith({ "server.js": server(spare + use) })).toMatchObject({ lend: "medium", mend: severity });
});

test("where nothing loads any tool, something outside the package does", async () => {
  const files = { "server.js": "", "lend.js": FILES["burn.js"].replaceAll("burn", "lend") };
  expect(await severitiesWith(files)).toEqual({ lend: "medium", burn: "medium" });
});
