import { expect, test } from "vitest";
import { check } from "../../src/index.js";
import { createProject } from "../support/project.js";

test("the tools of a library that cannot be read are reported in its own monorepo too", async () => {
  const { root } = createProject(
    {
      "packages/core/package.json": JSON.stringify({ name: "@voltagent/core", type: "module", main: "index.js" }),
      "packages/core/index.js": "export const createTool = (options) => new Map(Object.entries(options));",
      "packages/app/package.json": JSON.stringify({ name: "app", dependencies: { "@voltagent/core": "*" } }),
      "packages/app/weather.js": `import { createTool } from "@voltagent/core";
export const weather = createTool({ name: "weather", parameters: globalThis.Place, execute: (place) => place });`,
    },
    { manifest: { workspaces: ["packages/*"] } },
  );
  const { findings } = await check({ cwd: root });
  expect(findings).toMatchObject([{ rule: "unresolved-tool", file: "packages/app/weather.js" }]);
});

test("a shared package that builds and connects its callers' servers has no tools to miss", async () => {
  const { root } = createProject(
    {
      "packages/core/package.json": JSON.stringify({ name: "core", type: "module", main: "index.js" }),
      "packages/core/index.js": `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
export const create = (name) => new McpServer({ name, version: "1" });
export const connect = (server) => server.connect(new StdioServerTransport());`,
      "packages/app/package.json": JSON.stringify({ name: "app", dependencies: { core: "*" } }),
      "packages/app/main.js": `import { connect, create } from "core";
const server = create("app");
server.tool("ping", () => ({ content: [] }));
await connect(server);`,
    },
    { manifest: { workspaces: ["packages/*"] } },
  );
  const { tools, findings } = await check({ cwd: root });
  expect(tools).toMatchObject([{ name: "ping" }]);
  expect(findings.filter(({ rule }) => rule === "unresolved-tool")).toEqual([]);
});
