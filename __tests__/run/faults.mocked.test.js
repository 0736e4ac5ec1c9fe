import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { createProgressBar } from "../../src/cli/progress-bar.js";
import { print } from "../../src/cli/streams.js";
import { createProject } from "../support/project.js";
import { commitAll, fakeStream, run } from "../cli/terminal.js";

// The real pipeline cannot be made to crash or to write bad types, so these tests put a toy in its place:
// a file that holds "open" is unvalidated, and its fix swaps that word for a number.
function toyAudit(pkg, read = (file) => readFileSync(file, "utf8")) {
  if (pkg.name === "crashes") throw new Error("boom");
  const at = (file) => ({ file, line: 1, column: 1 });
  const isOpen = (file) => read(file).includes('"open"');
  const finding = { rule: "unvalidated-input", severity: "critical", tool: pkg.name, message: "Open.", fixable: true };
  return {
    tools: pkg.files.map((file) => ({ ...at(file), name: pkg.name, status: isOpen(file) ? "unenforced" : "enforced" })),
    findings: pkg.files.filter(isOpen).map((file) => ({ ...at(file), ...finding })),
    errors: [],
    files: [],
  };
}

vi.mock("../../src/pipeline/audit.js", () => ({ auditPackage: (pkg) => toyAudit(pkg) }));
vi.mock("../../src/pipeline/plan.js", () => ({
  async planPackage(pkg) {
    const before = toyAudit(pkg);
    const changes = pkg.files.map((file) => {
      const text = readFileSync(file, "utf8");
      return { file, before: text, after: text.replace('"open"', "1") };
    });
    return { before, after: toyAudit(pkg, () => ""), fixed: before.findings, changes, review: [] };
  },
}));

const OPEN = 'export const state = "open";\n';
const FIXED = "export const state = 1;\n";

function monorepo(names, files = {}, options = {}) {
  const packages = names.flatMap((name) => [
    [`${name}/package.json`, JSON.stringify({ name })],
    [`${name}/index.ts`, OPEN],
  ]);
  return createProject({ ...Object.fromEntries(packages), ...files }, options);
}

const statuses = ({ tools }) => Object.fromEntries(tools.map(({ name, status }) => [name, status]));

describe("one package's failure", () => {
  it.each(["check", "fix"])("does not stop %s when it is a crash", async (command) => {
    const { root } = monorepo(["a", "crashes", "z"]);
    const { status, report, stderr } = await run(root, `${command} --format json`);
    expect(status).toBe(2);
    expect(report.tools.map(({ name }) => name)).toEqual(["a", "z"]);
    expect(stderr).toBe("error: crashes/package.json: Could not finish crashes: boom\n");
  });

  it("leaves a package with uncommitted changes as it is, unless forced", async () => {
    const project = monorepo(["a", "b"]);
    commitAll(project);
    project.write("a/index.ts", `${OPEN}// mine\n`);
    const { status, report, stderr } = await run(project.root, "fix --format json");
    expect(status).toBe(2);
    expect(stderr).toMatch(/a\/index.ts: has uncommitted changes.*--force/);
    expect(statuses(report)).toEqual({ a: "unenforced", b: "enforced" });
    expect(report.fixed.map(({ tool }) => tool)).toEqual(["b"]);
    expect(project.read("a/index.ts")).toBe(`${OPEN}// mine\n`);

    expect((await run(project.root, "fix a --dry-run")).status).toBe(1);
    expect((await run(project.root, "fix a --force")).status).toBe(0);
    expect(project.read("a/index.ts")).toBe(`${FIXED}// mine\n`);
  });

  it("reports a package whose write failed as it still is", async () => {
    const project = monorepo(["a", "b"]);
    chmodSync(join(project.root, "a/index.ts"), 0o444);
    const { status, report } = await run(project.root, "fix --format json");
    expect(status).toBe(2);
    expect(statuses(report)).toEqual({ a: "unenforced", b: "enforced" });
    expect(report.changes.map(({ file }) => file)).toEqual(["b/index.ts"]);
  });

  it("takes back a change that adds a type error, and warns where there is nothing to check with", async () => {
    const typed = 'export const state: string = "open";\n';
    const tsconfig = JSON.stringify({ compilerOptions: { types: [], lib: ["es5"], skipLibCheck: true } });
    const files = { "a/index.ts": typed, "a/tsconfig.json": tsconfig };
    const project = monorepo(["a", "b"], files, { dependencies: { typescript: "typescript" } });
    const { status, report, stderr } = await run(project.root, "fix --typecheck --format json");
    expect(status).toBe(2);
    expect(stderr).toMatch(/error: a\/index.ts: .*taken back.*TS2322/);
    expect(stderr).toMatch(/warning: b\/package.json: .*without a type check/);
    expect(statuses(report)).toEqual({ a: "unenforced", b: "enforced" });
    expect([project.read("a/index.ts"), project.read("b/index.ts")]).toEqual([typed, FIXED]);
  });
});

it("writes nothing when any package's config is wrong", async () => {
  const project = monorepo(["a", "b"], { "b/toolstrict.config.json": '{ "rule": {} }' });
  const { status, stderr } = await run(project.root, "fix");
  expect(status).toBe(2);
  expect(stderr).toBe('error: b/toolstrict.config.json:1: "rule" is not a key of the config. Did you mean "rules"?\n');
  expect(project.read("a/index.ts")).toBe(OPEN);
});

it("writes nothing when the report would have nowhere to go", async () => {
  const project = monorepo(["a"]);
  const { status, stderr } = await run(project.root, "fix --output a");
  expect(status).toBe(2);
  expect(stderr).toContain("Cannot write");
  expect(project.read("a/index.ts")).toBe(OPEN);
});

describe("the terminal", () => {
  it("gets colour, unless NO_COLOR is set; a pipe does not", async () => {
    const { root } = monorepo(["a"]);
    expect((await run(root, "check", { isTTY: true })).stdout).toContain("\u001B[");
    expect((await run(root, "check", { isTTY: true, env: { NO_COLOR: "1" } })).stdout).not.toContain("\u001B");
    expect((await run(root, "check")).stdout).not.toContain("\u001B");
  });

  it("is not sent the escapes in a patch; a pipe gets every byte", async () => {
    const { root } = monorepo(["a"], { "a/index.ts": `// \u001B[2J\n${OPEN}` });
    expect((await run(root, "fix --dry-run", { isTTY: true })).stdout).toContain("// \\u001b[2J");
    expect((await run(root, "fix --dry-run")).stdout).toContain("// \u001B[2J");
  });

  it.each([true, false])("shows progress only once a run is long (a terminal: %s)", (isTTY) => {
    vi.useFakeTimers();
    const stderr = fakeStream(isTTY);
    const bar = createProgressBar({ stderr, env: {} });
    bar.update({ done: 0, total: 4, current: "first" });
    vi.advanceTimersByTime(1000);
    bar.update({ done: 2, total: 4, current: "third" });
    bar.clear();
    vi.useRealTimers();
    expect(stderr.text).toBe(isTTY ? `\r\u001B[K${"█".repeat(12)}${"░".repeat(12)} 2/4 third\r\u001B[K` : "");
  });

  it("takes a closed pipe quietly, and a full disk as an error", async () => {
    const failing = (code) => ({ write: (_, done) => done(Object.assign(new Error(code), { code })) });
    await expect(print(failing("EPIPE"), "text")).resolves.toBeUndefined();
    await expect(print(failing("ENOSPC"), "text")).rejects.toThrow("Cannot write the output: ENOSPC");
  });
});
