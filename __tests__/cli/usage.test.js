import { join } from "node:path";
import { describe, expect, it } from "vitest";
import manifest from "../../package.json";
import { RULES } from "../../src/rules/index.js";
import { createProject } from "../support/project.js";
import { run } from "./terminal.js";

describe("a wrong call exits with 2 and says why on stderr", () => {
  it.each([
    ["chek", "Did you mean check?"],
    ["check --formt json", "Did you mean --format?"],
    ["check --format sarf", 'Did you mean "sarif"?'],
    ["check --fail-on error", "critical, high, medium, low, none"],
    ["check --only lose-id", 'Did you mean "loose-id"?'],
    ["check --skip SA-SKL-STR-01", 'Did you mean "SA-SKL-STR-001"?'],
    ["check --only loose-id --skip loose-id", "no rule to run"],
    ["check --dry-run", "unknown option"],
    ["check missing", "missing"],
    ["check notes", "No source file"],
    ["check --config absent.json", "absent.json: no such file"],
    ["check --baseline absent.json", "absent.json: no such file"],
    ["check --baseline package.json --update-baseline", "is not a toolstrict baseline"],
    ["fix --dry-run --typecheck", "cannot go with --dry-run"],
    ["explain unvalidated", 'Did you mean "unvalidated-input"?'],
    ["convert absent.json", "absent.json: no such file"],
  ])("%s", async (args, message) => {
    const { root } = createProject({ "index.js": "", "notes/todo.txt": "" });
    expect(await run(root, args).then(({ status, stdout, stderr }) => ({ status, stdout, stderr }))).toEqual({
      status: 2,
      stdout: "",
      stderr: expect.stringContaining(message),
    });
  });
});

it.each(["--help", "check --help", "fix --help", "explain --help", "convert --help"])(
  "%s has examples",
  async (args) => {
    const { status, stdout } = await run(".", args);
    expect(status).toBe(0);
    expect(stdout).toMatch(/Examples:\n {2}toolstrict /);
  },
);

it("prints the version", async () => {
  expect((await run(".", "--version")).stdout).toBe(`${manifest.version}\n`);
});

it("explains a rule by id or code, and lists them all", async () => {
  const { stdout } = await run(".", "explain unsafe-merge");
  expect(stdout).toContain("unsafe-merge");
  expect((await run(".", "explain sa-skl-str-002")).stdout).toBe(stdout);
  const list = (await run(".", "explain")).stdout;
  expect(Object.keys(RULES).filter((rule) => !list.includes(rule))).toEqual([]);
});

describe("convert", () => {
  const schema = JSON.stringify({ type: "object", properties: { name: { type: "string" } }, required: ["name"] });

  it.each([
    ["", false],
    [" --no-harden", true],
  ])("writes a module that runs (convert%s)", async (flags, takesUnknownKeys) => {
    const { root } = createProject({ "schema.json": `\uFEFF// saved on Windows\r\n${schema}` });
    expect((await run(root, `convert schema.json --output out/schema.mjs${flags}`)).status).toBe(0);
    const { default: zod } = await import(join(root, "out/schema.mjs"));
    const verdicts = [{ name: "a" }, { name: 1 }, { name: "a", extra: 1 }].map((value) => zod.safeParse(value).success);
    expect(verdicts).toEqual([true, false, takesUnknownKeys]);
  });

  it("reads standard input, in UTF-16 too", async () => {
    const plain = await run(".", "convert", { stdin: schema });
    expect(plain.stdout).toContain("export default");
    expect((await run(".", "convert -", { stdin: Buffer.from(`\uFEFF${schema}`, "utf16le") })).stdout).toBe(
      plain.stdout,
    );
  });

  it("names on stderr what it cannot enforce", async () => {
    const { status, stderr } = await run(".", "convert", { stdin: '{ "$ref": "other.json" }' });
    expect(status).toBe(0);
    expect(stderr).toMatch(/^warning: .*\$ref/);
  });

  it.each([
    ["", "standard input: is empty"],
    ['{\n"type" "string" }', "standard input:2: is not valid JSON: expected a colon"],
    ["[]", "is not a JSON Schema"],
    [`{ "name": "greet", "inputSchema": ${schema} }`, "holds a tool definition"],
    [`${'{"items":'.repeat(500)}{}${"}".repeat(500)}`, "standard input: "],
  ])("refuses bad input (%#)", async (stdin, message) => {
    const { status, stdout, stderr } = await run(".", "convert", { stdin });
    expect([status, stdout]).toEqual([2, ""]);
    expect(stderr).toContain(message);
  });
});
