import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { fix, UsageError } from "../../src/index.js";
import { dispatcher } from "../facts/zod/support.js";
import { BIN, createProject, CURRENT } from "../support/project.js";

const listed = '{ type: "object", properties: { text: { type: "string" } } }';
const SERVER = dispatcher("", { echo: { listed, handler: "return reply(args.text);" } }, { zod: "" });

/** `node probe.cjs WHAT` passes on the unchanged server, and does WHAT once it has been changed. */
const PROBE = `const fs = require("node:fs");
fs.appendFileSync("runs.log", process.argv[2] + " ");
if (fs.readFileSync("server.js", "utf8") !== ${JSON.stringify(SERVER)}) {
  if (process.argv[2] === "fail") {
    for (let line = 1; line <= 50; line++) console.log("line " + line);
    console.log("\\x1b[31m1 test failed\\x1b[0m");
    process.exitCode = 3;
  } else if (process.argv[2] === "hang") {
    fs.writeFileSync("pid", String(process.pid));
    setInterval(() => {}, 1000);
  } else if (process.argv[2] === "edit") {
    fs.appendFileSync("server.js", "// formatted");
    process.exitCode = 1;
  }
}
`;
const FILES = { "server.js": SERVER, "probe.cjs": PROBE };

function isRunning(pid) {
  try {
    return process.kill(Number(pid), 0);
  } catch {
    return false;
  }
}
function expectUntouched(app) {
  expect(app.read("server.js")).toBe(SERVER);
  expect(readdirSync(app.root).filter((name) => name.includes("toolstrict"))).toEqual([]);
}

describe("fix --check-with", { timeout: 60_000 }, () => {
  test("runs each command before and after, and keeps a change that passes", async () => {
    const app = createProject(FILES);
    const report = app.report("fix", "--check-with", "node probe.cjs a", "--check-with", "node probe.cjs b");
    expect(report).toMatchObject({ errors: [], warnings: [] });
    expect(app.read("runs.log")).toBe("a b a b ");
    const { call } = await app.start("server.js");
    expect((await call("echo", { text: 5 })).failed).toBe(true);

    app.toolstrict("fix", "--check-with", "node probe.cjs c");
    expect(app.read("runs.log")).toBe("a b a b ");
  });

  test("takes back a change that makes one fail, and shows its last lines", () => {
    const app = createProject(FILES);
    const { status, stderr, stdout } = app.toolstrict("fix", "--check-with", "node probe.cjs fail");
    expect(status).toBe(2);
    expect(stderr).toContain("`node probe.cjs fail` passed before it, and failed with exit code 3 after it.");
    expect(stderr).toContain("  │ line 50\n  │ 1 test failed\n");
    expect(stderr).not.toContain("line 20");
    expect(stdout).toContain("No file was changed.");
    expectUntouched(app);
  });

  test("warns of a command that fails already", async () => {
    const app = createProject(FILES);
    const report = await fix({ cwd: app.root, checkWith: ["echo broken && exit 1"] });
    expect(report.warnings).toMatchObject([{ message: expect.stringContaining("even before"), output: ["broken"] }]);
    expect(app.read("server.js")).not.toBe(SERVER);
  });

  test("changes nothing where a command is not found, and finds the package's own programs", async () => {
    const app = createProject(FILES);
    const options = { cwd: app.root, checkWith: ["own-linter"] };
    expect((await fix(options)).errors).toMatchObject([{ message: expect.stringContaining("was not found") }]);
    expectUntouched(app);
    app.write("node_modules/.bin/own-linter", "#!/bin/sh\n");
    chmodSync(join(app.root, "node_modules/.bin/own-linter"), 0o755);
    expect(await fix(options)).toMatchObject({ errors: [], warnings: [] });
  });

  test("ends a command that hangs", async () => {
    const app = createProject(FILES);
    const { errors } = app.report("fix", "--check-with", "node probe.cjs hang; true", "--check-timeout", "4");
    expect(errors).toMatchObject([{ message: expect.stringContaining("did not end within 4 s") }]);
    expectUntouched(app);
    await vi.waitFor(() => expect(isRunning(app.read("pid"))).toBe(false), 10_000);
  });

  test("takes the change back on Ctrl-C, and ends the command", async () => {
    const app = createProject(FILES);
    const child = spawn(process.execPath, [BIN, "fix", "--check-with", "node probe.cjs hang"], { cwd: app.root });
    await vi.waitFor(() => expect(app.read("pid")).not.toBe(""), 40_000);
    child.kill("SIGINT");
    expect(await once(child, "exit")).toEqual([null, "SIGINT"]);
    expectUntouched(app);
    await vi.waitFor(() => expect(isRunning(app.read("pid"))).toBe(false), 10_000);
  });

  test("says so where the command has edited a file, which is then not restored", async () => {
    const app = createProject(FILES);
    const { errors } = await fix({ cwd: app.root, checkWith: ["node probe.cjs edit"] });
    expect(errors[0].message).toContain("could not be taken back");
    expect(app.read("server.js")).toContain("// formatted");
  });

  test("does not blame a change for a dependency that is not installed yet", async () => {
    const { zod: _, ...dependencies } = CURRENT;
    const app = createProject(FILES, { dependencies });
    const { errors, warnings } = await fix({ cwd: app.root, checkWith: ["node probe.cjs fail"] });
    expect(errors).toEqual([]);
    expect(warnings).toMatchObject([{ message: expect.stringContaining("adds zod, not installed yet") }]);
  });

  test("judges each package of a monorepo in its own folder", () => {
    const app = createProject({}, { manifest: { workspaces: ["packages/*"] } });
    const { dependencies } = JSON.parse(app.read("package.json"));
    for (const name of ["pass", "fail"]) {
      app.write(`packages/${name}/package.json`, JSON.stringify({ name, type: "module", dependencies }));
      app.write(`packages/${name}/server.js`, SERVER);
      app.write(`packages/${name}/probe.cjs`, `process.argv[2] = "${name}";\n${PROBE}`);
    }
    const { errors } = app.report("fix", "--check-with", "node probe.cjs");
    expect(errors).toMatchObject([{ file: "packages/fail/package.json" }]);
    expect(app.read("packages/fail/server.js")).toBe(SERVER);
    expect(app.read("packages/pass/server.js")).not.toBe(SERVER);
  });

  test.each([
    [{ checkWith: ["node probe.cjs a"], dryRun: true }, "--dry-run"],
    [{ checkWith: [" "] }, "needs a command"],
    [{ checkWith: ["node probe.cjs a"], checkTimeout: Number.NaN }, "--check-timeout"],
  ])("refuses %o", async (options, words) => {
    const app = createProject(FILES);
    const error = await fix({ cwd: app.root, ...options }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UsageError);
    expect(error.message).toContain(words);
    expect(existsSync(join(app.root, "runs.log"))).toBe(false);
  });
});
