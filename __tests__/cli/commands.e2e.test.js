import { spawn } from "node:child_process";
import { once } from "node:events";
import { describe, expect, it } from "vitest";
import { UsageError, check, fix } from "../../src/index.js";
import { BIN, createProject } from "../support/project.js";
import { commitAll, git, run } from "./terminal.js";

function server(names, header = "") {
  const schema = '{ type: "object", properties: { note_id: { type: "string" } }, required: ["note_id"] }';
  return `${header}import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const server = new Server({ name: "notes", version: "1" }, { capabilities: { tools: {} } });

server.setRequestHandler(ListToolsRequestSchema, async () => ({
  tools: [
${names.map((name) => `    { name: "${name}", inputSchema: ${schema} },`).join("\n")}
  ],
}));

server.setRequestHandler(CallToolRequestSchema, async (request) => {
  if (!${JSON.stringify(names)}.includes(request.params.name)) throw new Error("unknown tool");
  return { content: [{ type: "text", text: \`note \${request.params.arguments.note_id}\` }] };
});

await server.connect(new StdioServerTransport());
`;
}

const SERVER = server(["open_note"]);
const single = (more) => createProject({ "server.js": SERVER, ...more });

function monorepo(more) {
  const manifest = (name) =>
    JSON.stringify({ name, type: "module", dependencies: { "@modelcontextprotocol/sdk": "^1.32.0" } });
  const files = ["a", "b"].flatMap((name) => [
    [`packages/${name}/package.json`, manifest(name)],
    [`packages/${name}/server.js`, server([`open_${name}`])],
  ]);
  return createProject({ ...Object.fromEntries(files), ...more }, { manifest: { workspaces: ["packages/*"] } });
}

const json = async ({ root }, args) => (await run(root, `${args} --format json`)).report;
const toolNames = ({ tools }) => tools.map(({ name }) => name);
const rulesOf = ({ findings }) => [...new Set(findings.map(({ rule }) => rule))];

it("goes from exit 1 to exit 0 through a fix, after which the server refuses a bad call", async () => {
  const project = single();
  const before = project.toolstrict("check");
  expect([before.status, before.stderr]).toEqual([1, ""]);
  expect(before.stdout).toMatch(/Run `toolstrict fix`.*\n$/);
  expect(project.read("server.js")).toBe(SERVER);

  expect(project.toolstrict("fix").status).toBe(0);
  expect((await run(project.root, "check")).status).toBe(0);
  expect(await run(project.root, "fix --dry-run")).toMatchObject({ status: 0, stdout: "" });
  const { call } = await project.start("server.js");
  expect(await call("open_note", { note_id: "7" })).toEqual({ failed: false, text: "note 7" });
  expect((await call("open_note", { note_id: 7 })).failed).toBe(true);
});

it("prints a dry run as a patch that gives the same bytes as the fix", async () => {
  const [patched, fixed] = [monorepo(), monorepo()];
  commitAll(patched);
  const { status, stdout, stderr } = await run(patched.root, "fix --dry-run --fail-on none");
  expect(status).toBe(1);
  expect(stderr).toContain("Would fix");
  expect(git(patched.root, "status", "--porcelain")).toBe("");
  expect((await fix({ cwd: patched.root, dryRun: true })).patch).toBe(stdout);

  patched.write("fix.patch", stdout);
  git(patched.root, "apply", "fix.patch");
  const { changes } = await fix({ cwd: fixed.root });
  expect(changes.length).toBeGreaterThan(2);
  for (const { file } of changes) expect(patched.read(file)).toBe(fixed.read(file));
});

it("gives the same report through the API as in JSON", async () => {
  const project = single();
  const report = await json(project, "check");
  expect(report.tools).toMatchObject([{ name: "open_note", file: "server.js", status: "unenforced" }]);
  expect(report.findings).toContainEqual(
    expect.objectContaining({ rule: "unvalidated-input", code: "SA-SKL-STR-001", tool: "open_note", fixable: true }),
  );
  expect(await check({ cwd: project.root })).toEqual(report);
  await expect(check({ cwd: project.root, paths: ["absent"] })).rejects.toThrow(UsageError);
});

it("names a file that does not parse, fixes the other package and exits with 2", async () => {
  const project = monorepo({ "packages/a/server.js": `${SERVER}const = ;\n` });
  const { status, stderr, report } = await run(project.root, "fix --format json");
  expect(status).toBe(2);
  expect(stderr).toMatch(/^error: packages\/a\/server.js:\d+: /);
  expect(report.tools).toMatchObject([{ name: "open_b", status: "enforced" }]);
});

it("writes the report to --output and the summary to stderr", async () => {
  const project = single();
  const { status, stdout, stderr } = await run(project.root, "fix --dry-run --format html --output out/review.html");
  expect([status, stdout]).toEqual([1, ""]);
  expect(stderr).toContain("Would fix");
  expect(project.read("out/review.html")).toContain('class="added"');
});

describe("choosing rules", () => {
  it("follows --only, --skip, --fail-on and the config's severities", async () => {
    const project = single();
    expect(rulesOf(await json(project, "check --only SA-SKL-STR-001"))).toEqual(["unvalidated-input"]);
    expect(rulesOf(await json(project, "check --skip unvalidated-input"))).not.toContain("unvalidated-input");
    expect((await run(project.root, "check --fail-on none")).status).toBe(0);
    expect((await run(project.root, "check --fail-on high")).status).toBe(1);
    project.write("toolstrict.config.json", '{ "rules": { "unvalidated-input": "low" } }');
    expect((await run(project.root, "check --fail-on high")).status).toBe(0);
  });

  it("does not fix what is left out", async () => {
    const project = single();
    expect((await run(project.root, "fix --only unsafe-merge")).status).toBe(0);
    expect(project.read("server.js")).toBe(SERVER);
  });

  it("neither reports nor fixes what a comment suppresses, and reports the comment once it is idle", async () => {
    const comment = "// toolstrict-ignore-file unvalidated-input, open-object, loose-id: a gateway validates\n";
    const project = single({ "server.js": comment + SERVER, "other.js": comment });
    const report = await json(project, "fix");
    expect(report).toMatchObject({ exitCode: 0, changes: [] });
    expect(report.summary.suppressed).toBeGreaterThan(0);
    expect(report.findings).toContainEqual(expect.objectContaining({ rule: "unused-suppression", file: "other.js" }));
  });
});

it("chooses packages by --filter, --exclude, --since and the config", async () => {
  const project = monorepo();
  commitAll(project);
  project.write("packages/b/server.js", server(["open_b"], "// edited\n"));
  expect((await json(project, "check")).packages).toMatchObject([{ path: "packages/a" }, { path: "packages/b" }]);
  expect(toolNames(await json(project, "check --filter a"))).toEqual(["open_a"]);
  expect(toolNames(await json(project, "check --exclude packages/a"))).toEqual(["open_b"]);
  expect(toolNames(await json(project, "check --since HEAD"))).toEqual(["open_b"]);
  project.write("toolstrict.config.json", '{ "exclude": ["packages/b"] }');
  expect(toolNames(await json(project, "check packages"))).toEqual(["open_a"]);
});

it("fails only on what a baseline lacks, through moved lines and a partial update", async () => {
  const project = monorepo();
  const against = () => json(project, "check --baseline toolstrict.baseline.json");
  expect((await run(project.root, "check --update-baseline")).status).toBe(0);
  project.write("packages/a/server.js", server(["open_a"], "\n\n\n"));
  expect(await against()).toMatchObject({ exitCode: 0, findings: [] });

  project.write("packages/a/server.js", server(["close_a", "open_a"]));
  const { exitCode, findings } = await against();
  expect([exitCode, ...new Set(findings.map(({ tool }) => tool))]).toEqual([1, "close_a"]);
  await run(project.root, "check --update-baseline --filter a");
  expect((await against()).exitCode).toBe(0);
});

describe("a pipe", () => {
  const crowded = () => single({ "server.js": server(Array.from({ length: 400 }, (_, index) => `tool_${index}`)) });

  it("gets all of a long report", () => {
    expect(crowded().report("check").tools).toHaveLength(400);
  });

  it("may close early without an error", async () => {
    const child = spawn(process.execPath, [BIN, "check", "--format", "json"], { cwd: crowded().root });
    child.stdout.destroy();
    const [stderr, [status]] = await Promise.all([child.stderr.toArray(), once(child, "close")]);
    expect([status, stderr.join("")]).toEqual([1, ""]);
  });
});
