import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import safeMerge from "../../dist/transforms/safe-merge.js";
import strictTools from "../../dist/transforms/strict-tools.js";
import tightenZod from "../../dist/transforms/tighten-zod.js";
import validateInput from "../../dist/transforms/validate-input.js";
import { projectOf, serverWith, strings } from "../rules/schema-support.js";
import { CURRENT, ROOT } from "../support/project.js";

const SERVER = serverWith({
  schema: { properties: { ...strings("note_id"), options: { type: "object" } }, required: ["note_id"] },
  head: "const settings = {};",
  body: "Object.assign(settings, args.options); api(args.note_id);",
});
const COMMON_JS = SERVER.replace(
  /import (.*) from (.*);/g,
  (_, names, from) => `const ${names.replace(" as ", ": ")} = require(${from});`,
).replace("await server", "server");
const TYPESCRIPT = SERVER.replace(`"type": "object"`, `"type": "object" as const`).replace(
  "args.note_id",
  "args.note_id as string",
);
const REGISTERED = `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

const server = new McpServer({ name: "s", version: "1" });
server.tool("act", { note_id: { type: "string" } }, async (args) => ({ content: [{ type: "text", text: args.note_id && "done" }] }));
await server.connect(new StdioServerTransport());
`;
const WITH_ZOD = `import { z } from "zod";\n${REGISTERED.replace(`{ type: "string" }`, "z.string()")}`;

async function apply(transform, project, file) {
  const reports = [];
  const fileInfo = { path: join(project.root, file), source: project.read(file) };
  project.write(file, await transform(fileInfo, { report: (line) => reports.push(line) }));
  return reports;
}

async function expectProtected(project, entry) {
  const server = await project.start(entry);
  expect(await server.call("act", { note_id: "a/b" })).toEqual({ failed: false, text: "done" });
  for (const bad of [{ note_id: 1 }, { note_id: "../a" }, { note_id: "a", extra: 1 }]) {
    expect((await server.call("act", bad)).failed).toBe(true);
  }
  return server;
}

test.each([
  ["strict-tools on an ES module", strictTools, "server.js", SERVER],
  ["validate-input on CommonJS", validateInput, "server.cjs", COMMON_JS],
  ["validate-input on a registered tool", validateInput, "server.js", REGISTERED],
  ["tighten-zod on a raw shape", tightenZod, "server.js", WITH_ZOD],
])("%s leaves a protected server, and a second run changes nothing", async (_, transform, file, source) => {
  const project = projectOf({ [file]: source });
  await apply(transform, project, file);
  const once = project.read(file);
  await apply(transform, project, file);
  expect(project.read(file)).toBe(once);
  const server = await expectProtected(project, file);
  expect(JSON.stringify(await server.list())).not.toContain("(?!");
});

test("TypeScript still passes tsc", { timeout: 120_000 }, async () => {
  const project = projectOf({ "server.ts": TYPESCRIPT });
  await apply(strictTools, project, "server.ts");
  const flags = ["--strict", "--skipLibCheck", "--noUnusedLocals", "--module", "nodenext", "--target", "es2022"];
  expect(project.typeErrors(...flags, "server.ts")).toBe("");
  await expectProtected(project, "server.js");
});

test("safe-merge keeps prototype keys out of a merge", async () => {
  const project = projectOf({ "server.js": SERVER });
  await apply(safeMerge, project, "server.js");
  expect(await project.findings("unsafe-merge")).toEqual([]);
  const server = await project.start("server.js");
  expect((await server.call("act", { note_id: "a", options: { a: 1 } })).failed).toBe(false);
  expect((await server.call("act", { note_id: "a", options: JSON.parse(`{"a": {"__proto__": {}}}`) })).failed).toBe(
    true,
  );
});

test("the command takes over an inlined guard when a tool is added", async () => {
  const project = projectOf({
    "server.js": SERVER.replace(
      /if \(request.*\n/,
      'if (!["act", "more"].includes(request.params.name)) throw new Error("unknown tool");\n',
    ),
  });
  await apply(strictTools, project, "server.js");
  expect(await project.findings()).toEqual([]);
  const added = `{ name: "more", inputSchema: { type: "object", properties: { count: { type: "integer" } } } }`;
  project.write("server.js", project.read("server.js").replace("[tool]", `[tool, ${added}]`));
  expect(await project.findings("unvalidated-input")).toMatchObject([{ tool: "more" }]);
  await project.fix();
  expect(await project.findings("unvalidated-input")).toEqual([]);
  expect(existsSync(join(project.root, "server.schemas.js"))).toBe(false);
  const server = await expectProtected(project, "server.js");
  expect((await server.call("more", { count: 1 })).failed).toBe(false);
  expect((await server.call("more", { count: "1" })).failed).toBe(true);
});

test("a schema in another file is enforced, and that file is not changed", async () => {
  const [declaration] = /const tool = [^;]*;/.exec(SERVER);
  const files = {
    "tool.js": `export ${declaration}\n`,
    "server.js": SERVER.replace(declaration, `import { tool } from "./tool.js";`),
  };
  const project = projectOf(files);
  await apply(strictTools, project, "server.js");
  expect(project.read("tool.js")).toBe(files["tool.js"]);
  expect(await project.findings()).toEqual([]);
  await expectProtected(project, "server.js");
});

test("it works on the text that it is given, and says that zod is needed", async () => {
  const { zod: _, ...dependencies } = CURRENT;
  const project = projectOf({}, { dependencies });
  const reports = [];
  const path = join(project.root, "unsaved.js");
  expect(await strictTools({ path, source: SERVER }, { report: (line) => reports.push(line) })).toContain(
    "parseToolInput",
  );
  expect(reports).toContainEqual(expect.stringMatching(/must be installed: npm install zod@/));
  expect(existsSync(path)).toBe(false);
});

test("what it has no work on comes back unchanged, and a tool that it leaves alone is named", async () => {
  const unknown = SERVER.replace("[tool]", `[{ name: "act", inputSchema: JSON.parse(process.env.SCHEMA) }]`);
  const project = projectOf({ "plain.js": "const = broken", "server.js": SERVER, "unknown.js": unknown });
  expect(await apply(strictTools, project, "plain.js")).toEqual([]);
  expect(await apply(tightenZod, project, "server.js")).toEqual([expect.stringMatching(/^act: left alone/)]);
  expect(await apply(validateInput, project, "unknown.js")).toContainEqual(expect.stringMatching(/^act: left alone/));
  expect(["plain.js", "server.js", "unknown.js"].map(project.read)).toEqual(["const = broken", SERVER, unknown]);
});

test("a file that only declares tools is named, as source or as JSON", async () => {
  const tool = '{ "name": "act", "inputSchema": { "type": "object" } }';
  const files = { "tool.js": `export const tool = ${tool};\n`, "tools.json": `[${tool}]\n` };
  const project = projectOf(files);
  expect(await apply(strictTools, project, "tool.js")).toEqual([
    expect.stringMatching(/^act: left alone.*not handled/),
  ]);
  expect(await apply(strictTools, project, "tools.json")).toEqual([expect.stringMatching(/^left alone.*JSON/)]);
  expect(Object.keys(files).map(project.read)).toEqual(Object.values(files));
});

test("the stock runner loads a transform from source, and names the files that it must refuse", () => {
  const latin1 = Buffer.from(`// caf\xe9\n${SERVER}`, "latin1");
  const project = projectOf({ "server.js": SERVER, "broken.js": `${SERVER}}`, "latin1.js": latin1 });
  const runner = [join(ROOT, "node_modules/jscodeshift/bin/jscodeshift.js"), "--cpus", "1", "--parser", "flow"];
  const args = [...runner, "-t", join(ROOT, "transforms/strict-tools.ts"), "server.js", "broken.js", "latin1.js"];
  const { stdout } = spawnSync(process.execPath, args, { cwd: project.root, encoding: "utf8", timeout: 60_000 });
  expect(stdout).toMatch(/broken\.js.*line \d+: does not parse/);
  expect(stdout).toMatch(/latin1\.js.*not valid UTF-8/);
  expect(project.read("server.js")).toContain("parseToolInput");
  expect(readFileSync(join(project.root, "latin1.js"))).toEqual(latin1);
});
