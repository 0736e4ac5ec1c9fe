import { describe, expect, it } from "vitest";
import { check, fix } from "../../src/index.js";
import { createProject } from "../support/project.js";

const TOOLS = `import { z } from "zod";
const say = (text) => ({ content: [{ type: "text", text: String(text) }] });
export const tools = [
  { name: "add", description: "Adds.", shape: { n: z.number() }, run: ({ n }) => say(n) },
  { name: "echo", description: "Echoes.", shape: { text: z.string() }, run: ({ text }) => say(text) },
];
`;

const registering = (from) => `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { tools } from "${from}";
const server = new McpServer({ name: "app", version: "1" });
for (const tool of tools) server.tool(tool.name, tool.description, tool.shape, tool.run);
`;

const dispatching = (list, imports = "") => `import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
${imports}
const server = new Server({ name: "app", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: ${list} }));
server.setRequestHandler(CallToolRequestSchema, ({ params }) => fetch("/", { body: params.arguments }));
`;

const definition = (description, key = "n") => ({
  name: "add",
  description,
  inputSchema: { type: "object", properties: { [key]: { type: "number" } }, required: [key] },
});
const listing = (...rest) => dispatching(JSON.stringify([definition(...rest)]));

const checked = (files, options) => check({ cwd: createProject(files, options).root });
const rows = (items) => items.map(({ name, tool, file, line }) => `${name ?? tool} ${file}:${line}`);
const ofRule = ({ findings }, rule) => findings.filter((finding) => finding.rule === rule);

describe("one tool is counted once", () => {
  it("on two transports, and is shown where it is written", async () => {
    const project = createProject({
      "tools.js": TOOLS,
      "stdio.js": registering("./tools.js"),
      "http.js": registering("./tools.js"),
    });
    const report = project.report("check");
    expect(rows(report.tools)).toEqual(["add tools.js:4", "echo tools.js:5"]);
    expect(rows(ofRule(report, "open-object"))).toEqual(["add tools.js:4", "echo tools.js:5"]);
    expect(report.summary).toMatchObject({ tools: 2, open: 2, findings: 2 });
    expect(JSON.stringify(report)).not.toContain(project.root);
    expect((await fix({ cwd: project.root })).summary).toMatchObject({ tools: 2, strict: 2, fixed: 2, findings: 0 });
  });

  it("with the worse status, where two frameworks serve it", async () => {
    const list = "tools.map((tool) => ({ name: tool.name, inputSchema: z.toJSONSchema(z.object(tool.shape)) }))";
    const report = await checked({
      "tools.js": TOOLS,
      "a.js": registering("./tools.js"),
      "b.js": dispatching(list, 'import { z } from "zod"; import { tools } from "./tools.js";'),
    });
    expect(report.tools).toMatchObject([
      { name: "add", status: "unenforced", strict: false, alsoAt: [{ status: "enforced" }] },
      { name: "echo", status: "unenforced" },
    ]);
    expect(rows(ofRule(report, "unvalidated-input"))).toEqual(["add tools.js:4", "echo tools.js:5"]);
  });

  it("beside a JSON copy, which has no say in its status", async () => {
    const report = await checked({
      "tools.js": TOOLS,
      "server.js": registering("./tools.js"),
      "manifest-of-tools.json": JSON.stringify({ tools: [definition("Adds a number.")] }),
    });
    expect(report.summary).toMatchObject({ tools: 2, enforced: 2, findings: 2 });
    expect(ofRule(report, "open-object")[0].alsoAt).toMatchObject([{ file: "manifest-of-tools.json" }]);
  });

  it("beside an outdated JSON copy, where they still share a field", async () => {
    const beside = async (properties) => {
      const old = { name: "add", description: "Counts up.", inputSchema: { type: "object", properties } };
      const files = { "tools.js": TOOLS, "server.js": registering("./tools.js"), "saved.json": JSON.stringify([old]) };
      return (await checked(files)).summary;
    };
    const number = { type: "number" };
    expect(await beside({ n: number, step: number })).toMatchObject({ tools: 2, enforced: 2 });
    expect(await beside({ step: number })).toMatchObject({ tools: 3, enforced: 2 });
  });

  it.each(["Adds.", undefined])("beside its compiled copy, described as %s", async (description) => {
    const report = await checked({ "src/server.ts": listing(description), "bundled/server.js": listing(description) });
    expect(rows(report.tools)).toEqual(["add src/server.ts:5"]);
    expect(ofRule(report, "unvalidated-input")).toMatchObject([
      { file: "src/server.ts", alsoAt: [{ file: "bundled/server.js" }] },
    ]);
  });
});

it.each([
  ["their fields differ", { "a.js": listing("Adds."), "b.js": listing("Adds.", "m") }],
  ["their descriptions differ", { "a.js": listing("Adds a user."), "b.js": listing("Adds a team.") }],
  ["nothing ties them", { "a.js": listing(), "b.js": listing() }],
  [
    "they are in two packages",
    {
      "a/package.json": '{ "name": "a" }',
      "a/a.js": listing("Adds."),
      "b/package.json": '{ "name": "b" }',
      "b/b.js": listing("Adds."),
    },
  ],
  [
    "one factory gives them other fields",
    {
      "make.js": 'export const make = (properties) => ({ name: "add", inputSchema: { type: "object", properties } });',
      "a.js": dispatching('[make({ m: { type: "number" } })]', 'import { make } from "./make.js";'),
      "b.js": dispatching('[make({ n: { type: "number" } })]', 'import { make } from "./make.js";'),
    },
  ],
  [
    "they share only a constant for the name",
    {
      "names.js": 'export const ADD = "add";',
      ...Object.fromEntries(
        ["m", "n"].map((key) => [
          `${key}.js`,
          `import { ADD } from "./names.js";\n${listing("Adds.", key).replace('"add"', "ADD")}`,
        ]),
      ),
    },
  ],
])("two tools of one name stay two where %s", async (_, files) => {
  const report = await checked(files);
  expect(report.summary.tools).toBe(2);
  expect(ofRule(report, "unvalidated-input")).toHaveLength(2);
});

describe("a finding that is shown at its tool", () => {
  const workspace = (tools) =>
    createProject(
      {
        "packages/tools/package.json": '{ "name": "tools", "type": "module", "main": "index.js" }',
        "packages/tools/index.js": tools,
        "packages/http/package.json": '{ "name": "http", "dependencies": { "tools": "*" } }',
        "packages/http/index.js": registering("tools"),
        "packages/stdio/package.json": '{ "name": "stdio", "dependencies": { "tools": "*" } }',
        "packages/stdio/index.js": registering("tools"),
      },
      { manifest: { workspaces: ["packages/*"] } },
    );

  it("is given once for all packages that serve it, and a comment there suppresses it", async () => {
    const project = workspace(TOOLS.replace('  { name: "add"', "  // toolstrict-ignore open-object: later\n$&"));
    const report = await check({ cwd: project.root });
    expect(rows(report.tools)).toEqual(["add packages/tools/index.js:5", "echo packages/tools/index.js:6"]);
    expect(rows(report.findings)).toEqual(["echo packages/tools/index.js:6"]);
    expect(report.packages.reduce((sum, { tools }) => sum + tools, 0)).toBe(2);
  });

  it("may be about a field that a wrapper adds to all of them", async () => {
    const list = `tools.map(({ name }) => ({ name, inputSchema: { type: "object", properties: { team_id: { type: "string" } } } }))`;
    const report = await checked({
      "tools.js": TOOLS,
      "server.js": dispatching(list, 'import { tools } from "./tools.js";'),
    });
    expect(rows(ofRule(report, "loose-id"))).toEqual(["add tools.js:4", "echo tools.js:5"]);
    expect(ofRule(report, "loose-id").map(({ via }) => via.file)).toEqual(["server.js", "server.js"]);
  });

  it("stays in a baseline that is written for all packages", async () => {
    const { root: cwd } = workspace(TOOLS);
    await check({ cwd, updateBaseline: true });
    expect((await check({ cwd, baseline: "toolstrict.baseline.json" })).findings).toEqual([]);
  });

  it("is still matched by a comment or a baseline at the loop that serves it", async () => {
    const loop = registering("./tools.js");
    const project = createProject({ "tools.js": TOOLS, "server.js": loop });
    const findings = ["add", "echo"].map((tool) => ({ file: "server.js", rule: "open-object", tool, count: 1 }));
    project.write("old.json", JSON.stringify({ version: 1, findings }));
    expect((await check({ cwd: project.root, baseline: "old.json" })).summary).toMatchObject({
      findings: 0,
      baselined: 2,
    });
    project.write("server.js", loop.replace("for (", "// toolstrict-ignore open-object: later\n$&"));
    expect((await fix({ cwd: project.root })).summary).toMatchObject({ findings: 0, suppressed: 2, filesChanged: 0 });
  });
});

it.each([
  ["a request that it builds", "const body = {}; if (args.name) body.name = args.name;", ["rename"]],
  ["itself", "this.name = args.name;", ["rename", "ping"]],
])("where a tool sets `name` on %s, its findings go to the tools whose calls can reach it", async (_, code, names) => {
  const source = `import { readFileSync } from "node:fs";
const inputSchema = { type: "object", properties: { name: { type: "string" } } };
class Rename { name = "rename"; run(args) { ${code} return readFileSync(args.name); } }
const tools = [new Rename(), { name: "ping", run: () => "pong" }];
${dispatching('["rename", "ping"].map((name) => ({ name, inputSchema }))')}`.replace(
    'fetch("/", { body: params.arguments })',
    "tools.find((tool) => tool.name === params.name).run(params.arguments)",
  );
  expect(ofRule(await checked({ "server.js": source }), "unchecked-path").map(({ tool }) => tool)).toEqual(names);
});
