import { describe, expect, it } from "vitest";
import { UsageError, fix, trace } from "../../src/index.js";
import { createProject } from "../support/project.js";

/** The handler's body starts on line 13. */
const server = (body, { name = "read_note", description = "Reads." } = {}) => `import { readFileSync } from "node:fs";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { send } from "elsewhere";
import { z } from "zod";
const Note = z.object({ path: z.string() }).strict();
const inputSchema = { type: "object", properties: { path: { type: "string" } }, required: ["path"] };
const tools = [{ name: ${JSON.stringify(name)}, description: "${description}", inputSchema }];
const server = new Server({ name: "app", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
  const args = params.arguments;
${body}
});
`;

const traced = async (project, options) =>
  (await trace("read_note", { cwd: project.root, ...options })).tools[0].sites[0];
const lines = (steps) => steps.map(({ line, text }) => `${line} ${text}`);

it("prints the schema, the checks, the uses and the findings, each with its place", () => {
  const project = createProject({ "server.js": server("Note.safeParse(args);\nreturn readFileSync(args.path);") });
  const { status, stdout } = project.toolstrict("trace", "read_note", ".");
  expect(status).toBe(0);
  expect(stdout).toMatch(/^read_note is unenforced\n/);
  expect(stdout).toContain("Defined at server.js:8, served at server.js:11");
  expect(stdout).toContain("server.js:7  `path` (required): string");
  expect(stdout).toContain("server.js:13  `Note.safeParse` does not count");
  expect(stdout).toContain("server.js:14  `path` goes to `readFileSync`, as part of a file path.");
  expect(stdout).toContain("server.js:8  critical unvalidated-input");
  expect(project.toolstrict("check", "server.js").stdout).toContain("`toolstrict trace read_note server.js`");
  const { stdout: json } = project.toolstrict("trace", "read_note", "--format", "json");
  expect(JSON.parse(json)).toMatchObject({ version: 1, tools: [{ status: "unenforced", strict: false, line: 8 }] });
  expect(json).not.toContain(project.root);

  const missing = project.toolstrict("trace", "readnotes");
  expect([missing.status, missing.stdout]).toEqual([2, ""]);
  expect(missing.stderr).toContain('Did you mean "read_note"?');
});

describe("a check", () => {
  it.each([
    [
      "send(args.path);\nreturn Note.parse(args);",
      "14 `Note.parse` does not count: `send(args.path)` uses the arguments before it.",
    ],
    ["return send(z.string().parse(args.path));", "13 `z.string().parse` does not count: it checks only `path`."],
    ["Note.parse(args);\nreturn send(args.path);", "as they came, and not its result."],
    ["try { return send(Note.parse(args)); } catch {}\nreturn send(args.path);", "still reaches `send(args.path)`."],
    [
      "return send(Note.parse(args).path);",
      "13 `Note.parse` (Zod) checks the arguments, and a failure stops the call.",
    ],
    ["return send(Note.parse(args).path);", "6 It uses this Zod, not the advertised schema."],
    ['if (typeof args.path !== "string") throw new Error("no");\nreturn send(args.path);', "`path` is tested by hand"],
  ])("in %j is explained", async (body, words) => {
    const { checks } = await traced(createProject({ "server.js": server(body) }));
    expect(lines(checks)).toContainEqual(expect.stringContaining(words));
  });

  it("that `fix` wrote makes the tool strict", async () => {
    const project = createProject({ "server.js": server("return send(args.path);") });
    await fix({ cwd: project.root });
    const site = await traced(project);
    expect(site).toMatchObject({ status: "enforced", strict: true, findings: [] });
    expect(site.checks.at(-1).text).toContain("the guard that `toolstrict fix` wrote");
  });
});

it("says where the schema and the arguments go out of sight", async () => {
  const source = server("return send(args);").replace('{ type: "string" }', '{ enum: process.env.PATHS.split(",") }');
  expect(lines((await traced(createProject({ "server.js": source }))).unknowns)).toEqual([
    expect.stringMatching(/^7 `path.enum` is not enforced/),
    "13 What `send` does with the arguments cannot be seen.",
  ]);
});

it("shows hidden findings, and says what hides them", async () => {
  const comment = "// toolstrict-ignore-file unvalidated-input: later\n";
  const project = createProject({ "server.js": comment + server("return send(args.path);") });
  const { status, findings } = await traced(project, { skip: ["open-object"] });
  expect(status).toBe("unenforced");
  expect(findings).toMatchObject([
    { rule: "unvalidated-input", hidden: "suppressed" },
    { rule: "open-object", hidden: "skipped" },
  ]);
});

it("shows every tool of the name, and every place that serves one", async () => {
  const project = createProject({
    "a.js": server("return send(args.path);"),
    "b.js": server("return send(Note.parse(args).path);"),
    "c.js": server("return send(args.path);", { description: "Reads aloud." }),
  });
  const places = async (options) =>
    (await trace("read_note", { cwd: project.root, ...options })).tools.map(({ sites }) =>
      sites.map(({ file, status }) => `${file} ${status}`),
    );
  expect(await places()).toEqual([["a.js unenforced", "b.js enforced"], ["c.js unenforced"]]);
  expect(await places({ exclude: ["a.js", "c.js"] })).toEqual([["b.js enforced"]]);
  const { stdout } = project.toolstrict("trace", "read_note");
  expect(stdout).toMatch(/^2 different tools have this name.*1 of 2: unenforced.*2 of 2: .*c\.js:8/s);
  await expect(trace("other", { cwd: project.root })).rejects.toThrow(UsageError);
});

it("keeps a name as text, and out of the command that it suggests", () => {
  const name = "a; \u001B[2Jb";
  const project = createProject({ "server.js": server("return send(args.path);", { name }) });
  expect(project.toolstrict("trace", name).stdout).toMatch(/^a; \\u001b\[2Jb is unenforced/);
  expect(project.toolstrict("check").stdout).toContain("`toolstrict trace <tool>`");
});
