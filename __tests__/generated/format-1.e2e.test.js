// The fixtures are what users have committed. They must never be regenerated to make this pass.
import { describe, expect, test } from "vitest";
import { check, fix } from "../../src/index.js";
import { createProject, STACKS } from "../support/project.js";

const MODULE = "server.schemas.js";
const SUPPORT = "toolstrict-helpers.js";

function edit(project, file, from, to) {
  expect(project.read(file)).toMatch(from);
  project.write(file, project.read(file).replace(from, to));
}

/** Fixes the project, makes sure that this has settled it, and starts its server. */
async function migrate(project) {
  expect((await fix({ cwd: project.root })).errors).toEqual([]);
  expect((await fix({ cwd: project.root, dryRun: true })).patch).toBe("");
  return project.start("server.js");
}

const verdicts = (server, tool, calls) =>
  Promise.all(calls.map(async (args) => ((await server.call(tool, args)).failed ? "refused" : "accepted")));

describe("a module of format 1", () => {
  test("is up to date as it stands, and a run for one rule leaves it so", async () => {
    const project = createProject("format-1");
    expect(await check({ cwd: project.root })).toMatchObject({ findings: [], tools: [{ status: "enforced" }] });
    expect((await fix({ cwd: project.root, only: ["loose-id"] })).changes).toEqual([]);
  });

  test("becomes what a first run writes", async () => {
    const [old, fresh] = [createProject("format-1"), createProject("format-1")];
    fresh.write(MODULE, "");
    await fix({ cwd: fresh.root });
    expect(old.toolstrict("fix").status).toBe(0);
    expect(old.read(MODULE)).toBe(fresh.read(MODULE));
    const calls = [{ noteId: "I7:21;3:9" }, { noteId: "../a" }];
    expect(await verdicts(await old.start("server.js"), "open_note", calls)).toEqual(["accepted", "refused"]);
  });

  test("takes a new property", async () => {
    const project = createProject("format-1");
    edit(project, "server.js", "view: {", 'draft: { type: "boolean" },\n        view: {');
    const calls = [true, 1].map((draft) => ({ noteId: "n", draft }));
    expect(await verdicts(await migrate(project), "open_note", calls)).toEqual(["accepted", "refused"]);
  });

  test.each([
    ["a schema", ".max(1024)", ".max(3)", /noteId/],
    ["a pattern", /const ID =[^]*?;\n/, "const ID = /^[a-z]{1,3}$/;\n", /noteId/],
    [
      "the guard",
      "const schema =",
      'if (args.noteId === "long") return refuseCall(name, ["mine"]);\n  const schema =',
      /mine/,
    ],
  ])("keeps an edit to %s in force", async (_title, from, to, refusal) => {
    const project = createProject("format-1");
    edit(project, MODULE, from, to);
    const { findings } = await check({ cwd: project.root });
    const server = await migrate(project);
    expect(project.read(MODULE)).toContain(to);
    expect(await server.call("open_note", { noteId: "long" })).toEqual({
      failed: true,
      text: expect.stringMatching(refusal),
    });
    expect(await verdicts(server, "open_note", [{ noteId: "n" }, { noteId: "n", x: 1 }])).toEqual([
      "accepted",
      "refused",
    ]);
    expect((await check({ cwd: project.root })).findings.map(({ rule }) => rule)).toEqual(
      findings.map(({ rule }) => rule),
    );
  });

  test.each([
    ["Invalid arguments for", "Bad call of"],
    ["missing, but required", "please send it"],
  ])("keeps the user's words for %j, and their comments", async (from, to) => {
    const project = createProject("format-1");
    edit(project, MODULE, from, to);
    edit(project, MODULE, "function valueAt(", "// Ask Pat about this.\nfunction valueAt(");
    const server = await migrate(project);
    expect((await server.call("open_note", {})).text).toContain(to);
    expect(project.read(MODULE)).toContain("// Ask Pat about this.");
    expect(await check({ cwd: project.root })).toMatchObject({ findings: [], tools: [{ status: "enforced" }] });
  });
});

describe("helpers and patterns that were pasted into a user's files", () => {
  const pasted = () => createProject("format-1-pasted", { dependencies: STACKS["SDK 1.32, Zod 3.25"] });
  const statusesOf = ({ tools }) => tools.map(({ strict }) => strict);

  async function expectProtected(server) {
    const notes = [
      { noteId: "a/b", parentId: "" },
      { noteId: "../a" },
      JSON.parse('{"noteId":"a","extra":{"a":{"__proto__":1}}}'),
    ];
    expect(await verdicts(server, "open_note", notes)).toEqual(["accepted", "refused", "refused"]);
    expect(await verdicts(server, "read_file", [{ file: "server.js" }, { file: "a/../server.js" }])).toEqual([
      "accepted",
      "refused",
    ]);
    const plans = [{ taskId: "t", day: "2024-02-29" }, { taskId: "t", day: "2025-02-29" }, { taskId: "t t" }];
    expect(await verdicts(server, "plan", plans)).toEqual(["accepted", "refused", "refused"]);
  }

  test("are still understood, and move to the support module", async () => {
    const project = pasted();
    expect(statusesOf(await check({ cwd: project.root }))).toEqual([true, true, true]);
    const server = await migrate(project);
    expect(project.read("schemas.js") + project.read("server.js")).not.toMatch(
      /function |%2|must be|const \w*(?:ID|PATH)/,
    );
    expect(project.read("schemas.js")).toContain("// What a note is made of.");
    expect(project.read(SUPPORT)).not.toMatch(/\b_def\b|\b_parse\b/);
    await expectProtected(server);
    expect((await server.list())[2].inputSchema.properties).toMatchObject({
      day: { format: "date" },
      size: { default: 3 },
    });
    expect(statusesOf(await check({ cwd: project.root }))).toEqual([true, true, true]);
  });

  test("stay where the user has edited them", async () => {
    const project = pasted();
    edit(project, "schemas.js", "message, path });", "message: `No: ${message}`, path });");
    edit(project, "schemas.js", /const ID_MESSAGE = .*/, 'const ID_MESSAGE = "is no note";');
    edit(project, "schemas.js", /const OPTIONAL_ID = .*/, "const OPTIONAL_ID = /^p?$/;");
    const server = await migrate(project);
    await expectProtected(server);
    const { text } = await server.call("open_note", {
      noteId: " ",
      parentId: "q",
      extra: { constructor: { prototype: 1 } },
    });
    for (const words of ["is no note", "parentId", "No: "]) expect(text).toContain(words);
  });
});
