import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, STACKS, createProject } from "../support/project.js";
import { NOTE, object, savedOutcomes, serverOf, verify } from "./support.js";

const OPEN = "await fetch(`https://notes.test/${args.noteId}`); return say(`${args.noteId} as ${args.view}`);";
const edit = (project, from, to) => project.write("server.js", project.read("server.js").replaceAll(from, to));
const problems = (tool) => [...new Set(tool.notRefused.map(({ problem }) => problem))];

test("an open server fails, passes once fixed, and fails again when a good call changes", async () => {
  const project = createProject({ "server.js": serverOf({ open_note: [NOTE, OPEN] }) });
  const before = await verify(project, "--save", "saved.json", "--format", "text");
  expect(before.status).toBe(1);
  expect(before.stdout).toContain(
    'accepted a hostile ID at noteId\n    call   {"noteId":"../../admin"}\n    effect GET https://notes.test/admin',
  );
  expect(before.stdout).toMatch(/open_note +0\/7 +5 +not protected/);

  const saved = project.read("saved.json");
  expect(project.toolstrict("fix").status).toBe(0);
  expect(project.read("saved.json")).toBe(saved);
  const { status, report } = await verify(project, "--against", "saved.json");
  expect(status).toBe(0);
  expect(report).toMatchObject({
    version: 1,
    tools: [{ name: "open_note", protected: true, check: { status: "enforced", strict: true } }],
    listChanges: { newlyRequired: [], fieldsChanged: ["open_note: (arguments) (+additionalProperties)"] },
    disagreements: [],
    warnings: [],
    summary: { protected: 1, protectedBefore: 0, refused: 7, compared: 5, kept: 5 },
  });

  edit(project, "notes.test/", "notes.test/v2/");
  const changed = await verify(project, "--against", "saved.json", "--format", "markdown");
  expect(changed.status).toBe(1);
  expect(changed.stdout).toContain(
    "  - before: `GET https://notes.test/1234`\n  - now: `GET https://notes.test/v2/1234`",
  );
  expect(changed.stdout).toContain("| `open_note` | 7/7 | 0/5 | protected, 5 good calls broken |");
});

test("an error is a refusal only if nothing went out and the tool does not fail anyway", async () => {
  const schema = { ...object({ tags: { type: "array", items: {} } }), additionalProperties: true };
  const open = 'if (JSON.stringify(args).includes("polluted")) throw new Error("Invalid input");';
  const isBad = '!Array.isArray(args.tags) || JSON.stringify(args).includes("polluted")';
  const project = createProject({
    "server.js": serverOf(
      {
        careful: [
          schema,
          `fs.appendFileSync("calls.log", name); if (${isBad}) throw new Error("No"); return say("ok");`,
        ],
        hasty: [
          schema,
          `await fetch("https://notes.test/"); if (${isBad}) throw new Error("bad tags"); return say("ok");`,
        ],
        lingering: [
          schema,
          `if (!(${isBad})) return say("ok"); setTimeout(fetch, 20, "https://notes.test/"); throw new Error("bad tags");`,
        ],
        lucky: [schema, `${open} return say(args.tags.join());`],
        down: [schema, 'throw new Error("The database is down");'],
        wordy: [schema, `return say(${isBad} ? "Error: bad tags" : "ok");`],
      },
      'import fs from "node:fs";',
    ),
  });
  const { report } = await verify(project, "--no-check");
  expect(report.tools.map(problems)).toEqual([[], ["acted"], ["acted"], ["crashed"], ["unproven"], ["accepted"]]);
  expect(report.warnings).toEqual([
    expect.stringContaining("down said"),
    expect.stringMatching(/wordy.*--error-pattern/),
  ]);
  const lenient = await verify(project, "--no-check", "--error-pattern", "^Error", "--skip-tool", "down");
  expect(lenient.report.summary).toMatchObject({ protected: 2, skipped: 1 });
});

test("what varies by itself is allowed for, and the rest of such an answer still counts", async () => {
  const body = `await fetch("https://notes.test/" + crypto.randomUUID());
    return say(\`note \${Math.random()} made by \${process.pid} at \${new Date().toISOString()} in \${process.cwd()}\`);`;
  const project = createProject({ "server.js": serverOf({ add: [object({}), body] }) });
  await verify(project, "--no-check", "--save", "saved.json");
  expect((await verify(project, "--no-check", "--against", "saved.json")).report.summary).toMatchObject({
    kept: 1,
    broken: 0,
  });
  edit(project, "made by", "lost by");
  expect((await verify(project, "--no-check", "--against", "saved.json")).report.summary).toMatchObject({
    kept: 0,
    broken: 1,
  });
});

test("no value of the environment is saved or reported, and another value is no change", async () => {
  const body = `const { TOKEN, OWN } = process.env;
    await fetch("https://notes.test/?t=" + encodeURIComponent(TOKEN), { headers: { authorization: "Basic " + btoa("u:" + TOKEN) } });
    return say(JSON.stringify({ TOKEN, OWN, encoded: btoa(TOKEN) }));`;
  const source = serverOf(
    { whoami: [object({ user: { enum: ["FROM_ENV"] } }), body] },
    'process.env.OWN = "loaded-hunter3";',
  );
  const project = createProject({ "server.js": source.replace('"FROM_ENV"', "process.env.ACCOUNT") });
  const env = (token) => ["--no-check", "--env", `TOKEN=${token}`, "--env", "ACCOUNT=acme-corp"];
  const { stdout } = await verify(project, ...env('hunter2 "/&'), "--save", "saved.json");
  expect(stdout + project.read("saved.json")).not.toMatch(/hunter|aHVudGVy|dTpodW50/);
  expect(project.read("saved.json")).not.toContain("acme-corp");
  expect(savedOutcomes(project).whoami.effects).toEqual(["GET https://notes.test/?t={{env:TOKEN:url}}"]);
  expect((await verify(project, ...env('another "/&'), "--against", "saved.json")).report.summary).toMatchObject({
    kept: 1,
    broken: 0,
  });
  expect((await verify(project, "--against", "saved.json")).stderr).toContain(
    "saved.json was saved with --env ACCOUNT",
  );
});

test("recorded calls must go on working", async () => {
  const call = (args) => ({ name: "open_note", arguments: args });
  const lines = [
    call({ noteId: "n-1" }),
    { jsonrpc: "2.0", id: 1, method: "tools/list" },
    { method: "tools/call", params: call({ noteId: "my note" }) },
  ];
  const project = createProject({
    "server.js": serverOf({ open_note: [NOTE, OPEN] }),
    "calls.jsonl": `\uFEFF${lines.map((line) => JSON.stringify(line)).join("\r\n")}\r\n`,
  });
  await verify(project, "--no-check", "--calls", "calls.jsonl", "--save", "saved.json");
  project.toolstrict("fix");
  const broken = async (...flags) =>
    (await verify(project, "--no-check", "--calls", "calls.jsonl", ...flags)).report.tools[0].broken;
  expect(await broken()).toMatchObject([{ line: 3, problem: "refused" }]);
  expect(await broken("--against", "saved.json")).toMatchObject([
    { line: 3, problem: "changed", arguments: { noteId: "my note" } },
  ]);

  project.write("toolstrict.config.json", '{ "ids": [{ "property": "noteId", "pattern": false }] }');
  project.toolstrict("fix");
  expect((await verify(project, "--calls", "calls.jsonl", "--against", "saved.json")).status).toBe(0);
});

test("it names a tool that check does not know, and one that check wrongly trusts", async () => {
  const project = createProject({ "server.js": serverOf({ open_note: [NOTE, OPEN] }) });
  project.toolstrict("fix");
  // A build that is older than the source.
  project.write("node_modules/.built/server.mjs", serverOf({ open_note: [NOTE, OPEN], extra: [NOTE, OPEN] }));
  const { report } = await verify(project, "--", process.execPath, "node_modules/.built/server.mjs");
  expect(report.disagreements).toEqual([
    { tool: "open_note", kind: "not-enforced" },
    { tool: "extra", kind: "unknown-to-check" },
  ]);
});

test("a server that hangs, dies or logs to stdout is reported in its own words, and the other tools are tried", async () => {
  const isBad = "Object.keys(args).length > 0";
  const project = createProject({
    "server.js": serverOf(
      {
        dies: [object({}), `if (${isBad}) { console.error("out of cheese"); process.exit(3); } return say("ok");`],
        hangs: [object({}), `while (${isBad}); return say("ok");`],
        fine: [
          object({}),
          `process.stdout.write("no line break"); if (${isBad}) throw new Error("No"); return say("ok");`,
        ],
      },
      'console.log("Ready \\u001b[2J");',
    ),
  });
  const { status, stdout } = await verify(project, "--no-check", "--timeout", "4", "--format", "text");
  expect(status).toBe(1);
  expect(stdout).toMatch(/dies killed the server on an unknown key.*\n.*\n.*exited with code 3\\nout of cheese/);
  expect(stdout).toContain("hangs gave no answer to an unknown key");
  expect(stdout).toMatch(/fine +1\/1 +1 +protected/);
  expect(stdout).toMatch(/logs to stdout.*Ready \\u001b\[2J/);
});

test("a server that does not start is exit 2 with its words, and nothing is saved", async () => {
  const project = createProject({ "server.js": 'console.error("NOTES_TOKEN is not set"); process.exit(1);' });
  const { status, stderr } = await verify(project, "--save", "saved.json");
  expect(status).toBe(2);
  expect(stderr).toMatch(
    /exited with code 1 before it answered initialize\.\n.*\n {2}NOTES_TOKEN is not set\n.*--env NAME=VALUE/,
  );
  expect(existsSync(join(project.root, "saved.json"))).toBe(false);
});

test.each([
  ["--against", '{ "tools": [] }', "input: was not written by verify --save"],
  ["--against", '{ "format": "toolstrict-verify", "version": 2 }', "input: has format version 2"],
  ["--against", '{ "format": "toolstrict-verify", "version": 1, "calls": 1 }', "input: is damaged"],
  ["--calls", '{ "name": "a" }\n{ "name": ', "input:2: is not valid JSON"],
  ["--calls", '\n{ "tool": "a" }', "input:2: is not a call"],
])("%s with %j is an error that names the file", async (flag, input, message) => {
  const project = createProject({ "server.js": "", input });
  expect(await verify(project, flag, "input")).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});

test("a CommonJS server on an old SDK, with a module loaded by a flag", async () => {
  const source = serverOf({ open_note: [NOTE, "return say(globalThis.greeting);"] })
    .replace(/import (\{.*\}) from (".*");/g, "const $1 = require($2);")
    .replace("await server.connect", "server.connect");
  const files = { "dist/index.cjs": source, "setup.cjs": 'globalThis.greeting = "hello";' };
  const project = createProject(files, { dependencies: STACKS["SDK 1.17, Zod 3.25"] });
  await verify(
    project,
    "--no-check",
    "--save",
    "saved.json",
    "--",
    "node",
    "-r",
    "./setup.cjs",
    "--import",
    "zod",
    "dist/index.cjs",
  );
  expect(savedOutcomes(project).open_note.text).toBe("hello");
});

test("the API gives the same report, and rejects with a ServerError", () => {
  const script = `import { ServerError, renderVerifyReport, verify } from ${JSON.stringify(join(ROOT, "dist/src/index.js"))};
    let progress;
    const report = await verify({ command: ["node", "server.js"], check: false, onProgress: (now) => (progress = now) });
    const error = await verify({ command: ["node", "dead.js"] }).catch((thrown) => thrown);
    console.log(JSON.stringify([report.exitCode, progress, error instanceof ServerError, renderVerifyReport(report, "markdown")]));`;
  const project = createProject({
    "server.js": serverOf({ open_note: [NOTE, OPEN] }),
    "dead.js": "",
    "script.js": script,
  });
  expect(JSON.parse(project.node("script.js").stdout)).toEqual([
    1,
    { done: 11, total: 12, current: "open_note" },
    true,
    expect.stringContaining("0 of 1 tool protected."),
  ]);
});

test("the example ends with the proof", () => {
  const { status, stdout } = createProject({}).node(join(ROOT, "examples/show-proof.js"));
  expect(status).toBe(0);
  expect(stdout).toMatch(
    /1 of 1 tool protected \(0 before\)\. 7 of 7 bad calls refused\. 5 of 5 good calls unchanged\.\n$/,
  );
});
