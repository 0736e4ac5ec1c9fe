import { describe, expect, test } from "vitest";
import { check, fix } from "../../../src/index.js";
import { createProject } from "../../support/project.js";
import { expectProtected, expectRefusal, findingsOf, fixed, serverWith, statuses, SWITCH } from "./support.js";

const edit = (project, path, from, to) => {
  expect(project.read(path)).toContain(from);
  project.write(path, project.read(path).replace(from, to));
};

describe("the migration lasts", () => {
  test("a new tool fails the check until it is fixed", async () => {
    const project = await fixed(serverWith(SWITCH));
    expect((await project.check()).exitCode).toBe(0);
    edit(
      project,
      "server.js",
      "const tools = [",
      'const tools = [{ name: "wave", inputSchema: { type: "object", properties: { hand: { enum: ["left"] } } } },',
    );
    const report = await project.check();
    expect([report.exitCode, statuses(report).wave]).toEqual([1, "unenforced"]);

    expect((await fix({ cwd: project.root })).exitCode).toBe(0);
    const server = await project.start("server.js");
    await expectRefusal(server, "wave", { hand: "right" }, "hand");
    await expectProtected(server);
    expect(project.read("server.js").match(/parseToolInput\(/g)).toHaveLength(1);
  });

  test("a new property fails the check until it is fixed, and a new description does not", async () => {
    const project = await fixed(serverWith(SWITCH));
    edit(project, "server.js", 'who: { type: "string" }', 'who: { type: "string", description: "Whom to greet" }');
    expect((await project.check()).exitCode).toBe(0);
    edit(project, "server.js", "times: {", 'loud: { type: "boolean" }, times: {');
    expect(findingsOf(await project.check(), "schema-drift")).toMatchObject([{ tool: "greet", fixable: true }]);

    expect((await fix({ cwd: project.root })).exitCode).toBe(0);
    expect((await (await project.start("server.js")).call("greet", { who: "Ada", loud: true })).failed).toBe(false);
  });

  test("a new name for a guarded tool fails the check until it is fixed", async () => {
    const project = await fixed(serverWith(SWITCH));
    edit(project, "server.js", 'case "greet":', 'case "hello":\n    case "greet":');
    expect(statuses(await project.check()).greet).toBe("unenforced");
    expect((await fix({ cwd: project.root })).exitCode).toBe(0);
    await expectRefusal(await project.start("server.js"), "hello", { who: 7 }, "who");
  });

  test("an edited schema is never overwritten, and the advice clears the finding", async () => {
    const project = await fixed(serverWith(SWITCH));
    edit(project, "server.schemas.js", "who: z.string()", "who: z.string().max(3)");
    expect((await project.check()).exitCode).toBe(0);
    edit(project, "server.js", "times: {", 'loud: { type: "boolean" }, times: {');
    const [drift] = findingsOf(await fix({ cwd: project.root }), "schema-drift");
    expect(drift.fixable).toBe(false);
    expect(project.read("server.schemas.js")).toContain("z.string().max(3)");

    const stamp = /source=\w+(?=.*\nconst GreetSchema)/.exec(project.read("server.schemas.js"))[0];
    edit(project, "server.schemas.js", stamp, /source=\w+/.exec(drift.advice)[0]);
    expect((await project.check()).exitCode).toBe(0);
  });

  test("a guard whose answer is ignored protects nothing", async () => {
    const project = await fixed({
      "server.js": serverWith(SWITCH),
      "toolstrict.config.json": '{ "enforce": "source" }',
    });
    edit(project, "server.js", "if (!input.success) return input.refusal;", "");
    const report = await project.check();
    expect(report.exitCode).toBe(1);
    expect(statuses(report).greet).not.toBe("enforced");
    expect(report.findings.filter(({ fixable }) => fixable)).toEqual([]);
  });

  test("the config sets an ID's pattern and leaves an object open", async () => {
    const config = { ids: [{ tool: "greet", property: "who", pattern: "^[A-Z][a-z]+$" }], open: [{ tool: "ping" }] };
    const project = await fixed({ "server.js": serverWith(SWITCH), "toolstrict.config.json": JSON.stringify(config) });
    const server = await project.start("server.js");
    await expectRefusal(server, "greet", { who: "ada" }, "who");
    expect((await server.call("greet", { who: "Ada" })).failed).toBe(false);
    expect((await server.call("ping", { any: 1 })).failed).toBe(false);
  });

  test("a suppressed tool is left alone, and the comment goes on working", async () => {
    const project = await fixed(
      serverWith(SWITCH).replace(
        '  { name: "ping"',
        '  // toolstrict-ignore unvalidated-input: takes anything\n  { name: "ping"',
      ),
    );
    expect(project.result.exitCode).toBe(0);
    expect((await (await project.start("server.js")).call("ping", { any: 1 })).failed).toBe(false);
  });
});

describe("bad input", () => {
  test("a file that does not parse is named with its line, and the other packages go on", async () => {
    const broken = serverWith(SWITCH).replace("const say", "const = say");
    const project = createProject({
      "a/package.json": '{"name":"a"}',
      "a/server.js": broken,
      "server.js": serverWith(SWITCH),
    });
    const report = await fix({ cwd: project.root });
    expect([report.exitCode, report.errors]).toMatchObject([2, [{ file: "a/server.js", line: 6 }]]);
    expect(project.read("a/server.js")).toBe(broken);
    await expectProtected(await project.start("server.js"));
  });

  test.each([
    ["an endless loop", "let tools = [];\nfor (let i = 0; i >= 0; i++) for (let k = 0; k >= 0; k++) tools = [];"],
    ["endless recursion", "const grow = (n) => [...grow(n + 1), ...grow(n + 1)];\nconst tools = grow(0);"],
    ["a list that doubles", "let tools = [process.env.X];\nfor (let i = 0; i < 60; i++) tools = tools.concat(tools);"],
    [
      "a schema that holds itself",
      'const s = { type: "object", properties: {} };\ns.properties.a = s;\ns.properties.b = s;\nconst tools = [{ name: "t", inputSchema: s }];',
    ],
    ["deep nesting", `const tools = ${"[".repeat(20_000)}${"]".repeat(20_000)};`],
  ])("%s gives a finding, not a hang or a crash", async (_title, tools) => {
    const report = await check({ cwd: createProject({ "server.js": serverWith(SWITCH, `${tools}\n`) }).root });
    expect(report.errors).toEqual([]);
    expect(findingsOf(report, "unresolved-tool")).not.toEqual([]);
  });
});
