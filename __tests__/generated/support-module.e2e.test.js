import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { fix } from "../../src/index.js";
import { fixed, serverWith, statuses, SWITCH, TOOLS } from "../frameworks/mcp-dispatcher/support.js";
import { createProject, STACKS } from "../support/project.js";

const SUPPORT = "toolstrict-helpers.js";
const HEAD = `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
`;
const zodServer = (tools, imports = "") => `${HEAD}${imports}
const server = new McpServer({ name: "test", version: "1" });
const say = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
${Object.entries(tools)
  .map(
    ([name, [schema, body = "say(args)"]]) =>
      `server.registerTool("${name}", { inputSchema: ${schema} }, async (args) => ${body});`,
  )
  .join("\n")}
await server.connect(new StdioServerTransport());
`;
const schemaFile = (name, key) =>
  `import { z } from "zod";\nexport const ${name} = z.object({ ${key}: z.string(), extra: z.record(z.string(), z.unknown()).optional() });\n`;
const SPREAD = {
  "src/users/a.js": schemaFile("A", "userId"),
  "src/teams/b.js": schemaFile("B", "teamId"),
  "src/server.js": zodServer(
    { a: ["A"], b: ["B"] },
    'import { B } from "./teams/b.js";\nimport { A } from "./users/a.js";\n',
  ),
};
const WITH_ID = serverWith(SWITCH, TOOLS.replace("times: {", 'noteId: { type: "string" }, times: {'));

const filesWith = (project, text) =>
  readdirSync(project.root, { recursive: true })
    .filter(
      (path) => /\.[cm]?[jt]s$/.test(path) && !path.startsWith("node_modules") && project.read(path).includes(text),
    )
    .sort();
const fails = async (server, tool, args) => (await server.call(tool, args)).failed;

describe.each(["SDK 1.32, Zod 3.25", "SDK 1.32, Zod 4"])("on %s", (stack) => {
  const dependencies = STACKS[stack];

  test("files share one module, and clients are told of no pattern", async () => {
    const project = await fixed(SPREAD, { dependencies });
    expect([filesWith(project, "function "), filesWith(project, "%2e")]).toEqual([
      [`src/${SUPPORT}`],
      [`src/${SUPPORT}`],
    ]);
    expect(project.read(`src/${SUPPORT}`)).not.toMatch(/isUuid|checkCall|"zod"/);
    expect(project.result.findings).toEqual([]);
    const server = await project.start("src/server.js");
    expect(JSON.stringify(await server.list())).not.toMatch(/pattern|maxLength/);
    expect(await fails(server, "a", { userId: "I7:21;3:9" })).toBe(false);
    expect(await server.call("a", { userId: "../u" })).toEqual({
      failed: true,
      text: expect.stringContaining("must be an ID"),
    });
    expect(await fails(server, "a", { userId: "u".repeat(1025) })).toBe(true);
    expect(await fails(server, "b", JSON.parse('{"teamId":"t","extra":{"__proto__":{}}}'))).toBe(true);
  });

  test("a longer limit of the user's stands, and an ID that reaches a shell takes no semicolon", async () => {
    const tools = {
      page: ["z.object({ cursorId: z.string().max(1500) })"],
      show: ["z.object({ jobId: z.string() })", "say(String(execSync(`echo ${args.jobId}`)))"],
    };
    const project = await fixed(zodServer(tools, 'import { execSync } from "node:child_process";\n'), { dependencies });
    expect(project.result.findings.map(({ rule }) => rule)).toEqual(["interpolated-input"]);
    const server = await project.start("server.js");
    expect(await fails(server, "page", { cursorId: "c".repeat(1500) })).toBe(false);
    expect([await fails(server, "show", { jobId: "a" }), await fails(server, "show", { jobId: "a;true" })]).toEqual([
      false,
      true,
    ]);
  });

  test("`advertise: false` leaves the list as it is", async () => {
    const files = { ...SPREAD, "other.js": WITH_ID };
    const plain = await fixed(files, { dependencies, options: { only: ["missing-enum"] } });
    const project = await fixed({ ...files, "toolstrict.config.json": '{ "advertise": false }' }, { dependencies });
    expect(project.result.summary.listGrowth).toBe(0);
    const [server, other] = [await project.start("src/server.js"), await project.start("other.js")];
    expect(await server.list()).toEqual(await (await plain.start("src/server.js")).list());
    expect(await other.list()).toEqual(await (await plain.start("other.js")).list());
    expect([await fails(server, "a", { userId: "../u" }), await fails(other, "ping", { sudo: true })]).toEqual([
      true,
      true,
    ]);
  });
});

test("on Zod 3, a string that other code goes on to narrow is refined where that still runs", async () => {
  const tools = { a: ["z.object({ userId: id })"], b: ["z.object({ userId: id.min(2) })"] };
  const project = await fixed(zodServer(tools, "const id = z.string();\n"), {
    dependencies: STACKS["SDK 1.32, Zod 3.25"],
  });
  const server = await project.start("server.js");
  const calls = ["a", "b"].flatMap((tool) => ["uu", "../u"].map((userId) => fails(server, tool, { userId })));
  expect(await Promise.all(calls)).toEqual([false, true, false, true]);
});

test("the summary says by how much the list grew", async () => {
  const project = await fixed(WITH_ID, { options: { only: ["missing-enum"] } });
  const size = async () => JSON.stringify(await (await project.start("server.js")).list()).length;
  const before = await size();
  const { stdout } = project.toolstrict("fix");
  expect(stdout).toContain(`The tool list that clients get grew by about ${(await size()) - before} bytes.`);
});

test("names that the user has are left to them", async () => {
  const own = "const isId = (value) => value;\nconst ID_MESSAGE = isId(1);\n";
  const project = await fixed(zodServer({ a: ["z.object({ userId: z.string() })", "say([args, ID_MESSAGE])"] }, own));
  expect(project.read("server.js")).toContain("isId as isId2");
  const server = await project.start("server.js");
  expect((await server.call("a", { userId: "u" })).text).toBe('[{"userId":"u"},1]');
  expect(await fails(server, "a", { userId: "u u" })).toBe(true);
});

describe("a second dispatcher", () => {
  async function twoServers() {
    const project = await fixed({ "one.js": WITH_ID });
    expect(filesWith(project, "function checkCall")).toEqual(["one.schemas.js"]);
    project.write("two.js", serverWith(SWITCH).replaceAll("greet", "hail"));
    await fix({ cwd: project.root });
    return project;
  }

  test("moves the helpers of the first to the support module", async () => {
    const project = await twoServers();
    expect([filesWith(project, "function checkCall"), filesWith(project, "function isId")]).toEqual([
      [SUPPORT],
      [SUPPORT],
    ]);
    expect((await project.check()).exitCode).toBe(0);
    expect(await fails(await project.start("one.js"), "greet", { who: "", noteId: "../a" })).toBe(true);
    expect(await fails(await project.start("two.js"), "hail", {})).toBe(true);

    project.write("one.js", project.read("one.js").replace('noteId: { type: "string" }, ', ""));
    await fix({ cwd: project.root });
    expect(filesWith(project, "isId")).toEqual([]);
  });

  test("an edit there is reported and kept", async () => {
    const project = await twoServers();
    project.write(SUPPORT, project.read(SUPPORT).replace("schema ? find", "!schema ? find"));
    const report = await project.check();
    expect(Object.values(statuses(report))).toEqual(["unresolved", "unresolved", "unresolved"]);
    expect((await fix({ cwd: project.root })).changes).toEqual([]);
  });

  test("its loss is reported and made good", async () => {
    const project = await twoServers();
    const text = project.read(SUPPORT);
    rmSync(join(project.root, SUPPORT));
    expect((await project.check()).exitCode).toBe(1);
    expect((await fix({ cwd: project.root })).exitCode).toBe(0);
    expect(project.read(SUPPORT)).toBe(text);
  });
});

test.each([
  ["{}", { zod: expect.stringMatching(/^npm:zod@\^4/) }],
  ['{ "imports": { "a": "jsr:@std/a" } }', { a: "jsr:@std/a", zod: expect.stringMatching(/^npm:zod@\^4/) }],
  ['{ "imports": { "zod": "npm:zod@3" } }', { zod: "npm:zod@3" }],
])("in Deno, Zod is among the imports of %s after a fix, with nothing to install", async (config, imports) => {
  const project = createProject({ "deno.json": config, "main.ts": WITH_ID });
  rmSync(join(project.root, "package.json"));
  const { install, summary } = await fix({ cwd: project.root });
  expect([install, summary.strict]).toEqual([[], 2]);
  expect(JSON.parse(project.read("deno.json"))).toEqual({ imports });
});

test("in Deno, imports have their real extensions", async () => {
  const files = { "deno.json": '{ "imports": { "zod": "npm:zod@4" } }', "one.ts": WITH_ID, "two.ts": WITH_ID };
  const project = await fixed(files);
  expect(project.read("one.ts")).toContain('from "./one.schemas.ts"');
  expect(project.read("one.schemas.ts")).toContain('from "./toolstrict-helpers.ts"');
});
