import { expect } from "vitest";
import { check, fix } from "../../../src/index.js";
import { createProject } from "../../support/project.js";

export const HEAD = `import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const server = new Server({ name: "test", version: "1" }, { capabilities: { tools: {} } });
const say = (text) => ({ content: [{ type: "text", text }] });
`;

export const TOOLS = `const tools = [
  {
    name: "greet",
    inputSchema: { type: "object", properties: { who: { type: "string" }, times: { type: "integer" } }, required: ["who"] },
  },
  { name: "ping", inputSchema: { type: "object", properties: {} } },
];
const greet = (args) => say("hello " + args.who + (args.times ?? ""));
`;

export const LIST = "server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools }));\n";
export const TAIL = "server.connect(new StdioServerTransport());\n";

export const SWITCH = `server.setRequestHandler(CallToolRequestSchema, async (request) => {
  const { name, arguments: args } = request.params;
  switch (name) {
    case "greet":
      return greet(args);
    case "ping":
      return say("pong");
  }
  return say("unknown");
});`;

export const serverWith = (dispatcher, tools = TOOLS) => `${HEAD}${tools}${LIST}${dispatcher}\n${TAIL}`;

/** Lays out a project and fixes it, and makes sure that a second run has nothing to do. */
export async function fixed(files, { options, ...layout } = {}) {
  const project = createProject(typeof files === "string" ? { "server.js": files } : files, layout);
  const report = await fix({ cwd: project.root, ...options });
  expect(report.errors).toEqual([]);
  expect((await fix({ cwd: project.root, dryRun: true, ...options })).patch).toBe("");
  return { ...project, result: report, check: () => check({ cwd: project.root }) };
}

export const IN_SOURCE = { options: { enforce: "source" } };

export const statuses = (report) => Object.fromEntries(report.tools.map(({ name, status }) => [name, status]));
export const findingsOf = (report, rule) => report.findings.filter((finding) => finding.rule === rule);

export async function expectRefusal(server, name, args, field) {
  const answer = await server.call(name, args);
  expect(answer).toEqual({ failed: true, text: expect.stringContaining(field) });
}

/** The calls that every server built on TOOLS must keep and refuse. */
export async function expectProtected(server, prefix = "") {
  expect(await server.call(`${prefix}greet`, { who: "Ada", times: 2 })).toEqual({ failed: false, text: "hello Ada2" });
  expect(await server.call(`${prefix}ping`, {})).toEqual({ failed: false, text: "pong" });
  await expectRefusal(server, `${prefix}greet`, { who: 7 }, "who");
  await expectRefusal(server, `${prefix}greet`, {}, "who");
  await expectRefusal(server, `${prefix}greet`, { who: "Ada", sudo: true }, "sudo");
  await expectRefusal(server, `${prefix}ping`, { sudo: true }, "sudo");
}
