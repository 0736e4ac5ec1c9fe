import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { describe, expect, test } from "vitest";
import { fix } from "../../src/index.js";
import {
  expectProtected,
  findingsOf,
  fixed,
  serverWith,
  statuses,
  SWITCH,
  TOOLS,
} from "../frameworks/mcp-dispatcher/support.js";

const MODULE = "server.schemas.js";
const RICH = TOOLS.replace("times: {", 'noteId: { type: "string" }, tags: { type: "object" }, times: {');

describe("an edit to the generated module", () => {
  async function outcomesOf(edits) {
    const project = await fixed(serverWith(SWITCH, RICH));
    const generated = project.read(MODULE);
    const outcomes = {};
    for (const [title, [from, to]] of Object.entries(edits)) {
      expect(generated.replace(from, to), title).not.toBe(generated);
      project.write(MODULE, generated.replace(from, to));
      const report = await project.check();
      outcomes[title] = `${statuses(report).greet} ${report.exitCode}`;
    }
    return outcomes;
  }
  const all = (edits, outcome) => Object.fromEntries(Object.keys(edits).map((title) => [title, outcome]));

  test("is reported where a bad call may now pass", async () => {
    const edits = {
      "a row takes anything": ['["greet", GreetSchema]', '["greet", z.any()]'],
      "a row is made partial": ['["greet", GreetSchema]', '["greet", GreetSchema.partial()]'],
      "a later row may replace it": ['["ping", PingSchema]', '["ping", PingSchema], ...globalThis.more'],
      "a row is deleted at run time": [/$/, 'toolSchemas.delete("greet");\n'],
      "the table is sometimes cleared": [/$/, "if (process.env.DEBUG) toolSchemas.clear();\n"],
      "a field takes anything": ["who: z.string()", "who: z.any()"],
      "a field is optional": ["who: z.string()", "who: z.string().optional()"],
      "unknown keys pass": [".strict()", ".passthrough()"],
      "unknown keys are only dropped from a copy": [".strict()", ""],
      "a failure is caught": [".strict()", ".strict().catch({})"],
      "the guard returns early": [
        "return checkCall(",
        "if (process.env.DEBUG) return { success: true, data: args };\n$&",
      ],
      "the guard lost its stamp too": [/\/\/ toolstrict: guard.*\n([^]*?toolSchemas.get\(name\))/, "$1?.optional()"],
      "a refusal is a success": ["return { success: false", "return { success: true"],
      "the ID pattern takes anything": [/(const ID_TEXT) =.*/, "$1 = /.*/;"],
      "dots are let through": [/(const DOT_SEGMENT) =.*/, "$1 = /$^/;"],
      "problems are not looked for": ["schema ? find", "!schema ? find"],
      "a helper does nothing": [/function refuseUnsafeKeys\(.*\{/, "$& return;"],
    };
    expect(await outcomesOf(edits)).toEqual(all(edits, "unresolved 1"));
  });

  test("is not reported where it tightens a schema or only words a refusal", async () => {
    const edits = {
      "a field is tighter": ["who: z.string()", "who: z.string().min(1).max(9)"],
      "a check is added": ["who: z.string()", 'who: z.string().refine((who) => who !== "root")'],
      "the ID pattern is tighter": [/(const ID_TEXT) =.*/, "$1 = /^[0-9]+$/;"],
      "a refusal has other words": ["Invalid arguments for", "Bad call of"],
      "a problem has other words": ["missing, but required", "needed"],
      "another name gets a schema": [/$/, 'toolSchemas.set("other", z.any());\n'],
      "a variable has the name of one of the guard's": [/$/, "const result = 1;\n"],
    };
    expect(await outcomesOf(edits)).toEqual(all(edits, "enforced 0"));
  });
});

describe("a generated module that is lost", () => {
  const sources = ({ root }) =>
    readdirSync(root)
      .filter((name) => name.endsWith(".js"))
      .sort();

  test.each([
    ["blank", (project) => project.write(MODULE, "\n")],
    ["deleted", (project) => rmSync(join(project.root, MODULE))],
  ])("is written afresh where it is %s", async (_title, lose) => {
    const project = await fixed(serverWith(SWITCH, RICH));
    const server = project.read("server.js");
    lose(project);
    expect((await project.check()).exitCode).toBe(1);
    expect((await fix({ cwd: project.root })).exitCode).toBe(0);
    expect([sources(project), project.read("server.js")]).toEqual([["server.js", MODULE], server]);
    await expectProtected(await project.start("server.js"));
  });

  test("is written afresh in TypeScript and in compiled CommonJS", async () => {
    const source = serverWith(SWITCH);
    const { outputText } = ts.transpileModule(source, { compilerOptions: { module: "commonjs", target: "ES2020" } });
    const project = await fixed({ "typed.ts": source, "built.cjs": outputText });
    const modules = ["typed.schemas.ts", "built.schemas.cjs"];
    const texts = ["typed.ts", "built.cjs"].map(project.read);
    for (const module of modules) project.write(module, "");
    expect((await fix({ cwd: project.root })).exitCode).toBe(0);
    expect(["typed.ts", "built.cjs"].map(project.read)).toEqual(texts);
    for (const module of modules) expect(project.read(module)).toContain("GreetSchema");
    await expectProtected(await project.start("built.cjs"));
  });

  test.each([
    [
      "a conflict",
      (text) => `${text}<<<<<<< HEAD\nconst a = 1;\n=======\nconst a = 2;\n>>>>>>> other\n`,
      "merge conflict",
    ],
    ["its first half only", (text) => text.slice(0, text.indexOf("// toolstrict: guard")), "no guard"],
    ["half a line", (text) => text.slice(0, text.indexOf("toolSchemas.get")), "no guard"],
  ])("is left as it is, with no twin, where it holds %s", async (_title, damage, cause) => {
    const project = await fixed(serverWith(SWITCH));
    const texts = { "server.js": project.read("server.js"), [MODULE]: damage(project.read(MODULE)) };
    project.write(MODULE, texts[MODULE]);
    const report = project.report("fix", "--force");
    expect(Object.fromEntries(sources(project).map((name) => [name, project.read(name)]))).toEqual(texts);
    expect(statuses(report)).toEqual({ greet: "unresolved", ping: "unresolved" });
    expect(
      findingsOf(report, "unresolved-tool")
        .map(({ message }) => message)
        .join(),
    ).toContain(cause);
  });
});
