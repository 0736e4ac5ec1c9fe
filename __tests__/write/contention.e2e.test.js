import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { serverWith, strings } from "../rules/schema-support.js";
import { BIN, createProject } from "../support/project.js";

const SERVER = serverWith({ schema: { properties: strings("note_id") }, body: "api(args.note_id);" });
const JOURNAL = ".toolstrict-journal";

/** A script that runs `body` before each rename, with the number of that rename in `count`. */
const beforeRename = (body) => `const fs = require("node:fs");
const { renameSync } = fs;
let count = 0;
fs.renameSync = (...args) => { count++; ${body}; renameSync(...args); };`;

test("a second fix leaves alone a package that the first is still writing", async () => {
  const wait = `fs.writeSync(1, "waiting"); while (!fs.existsSync("go")) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20)`;
  const project = createProject({ "server.js": SERVER, "hook.cjs": beforeRename(wait) });
  const first = spawn(process.execPath, ["--require", "./hook.cjs", BIN, "fix"], { cwd: project.root });
  onTestFinished(() => first.kill("SIGKILL"));
  await once(first.stdout, "data");
  const halfWritten = readdirSync(project.root);
  expect(halfWritten).toEqual(expect.arrayContaining([JOURNAL, "server.schemas.js"]));

  const second = project.report("fix");
  expect(second.errors).toMatchObject([{ file: JOURNAL, message: expect.stringContaining(`process ${first.pid}`) }]);
  expect(readdirSync(project.root)).toEqual(halfWritten);
  expect(project.read("server.js")).toBe(SERVER);

  project.write("go", "");
  await once(first, "exit");
  const server = await project.start("server.js");
  expect((await server.call("act", { note_id: "1" })).failed).toBe(false);
  expect((await server.call("act", { note_id: 1 })).failed).toBe(true);
});

test("a journal that is half written is respected, unless it is older than the last restart", () => {
  const project = createProject({ "server.js": SERVER, [JOURNAL]: `{"pid":${process.pid},"changes":[{"fi` });
  expect(project.report("fix")).toMatchObject({ exitCode: 2, changes: [] });
  utimesSync(join(project.root, JOURNAL), 0, 0);
  expect(project.report("fix")).toMatchObject({ errors: [], summary: { filesChanged: 2 } });
  expect(existsSync(join(project.root, JOURNAL))).toBe(false);
});

const locked = (times) =>
  beforeRename(
    `if (count <= ${times}) throw Object.assign(new Error("locked"), { code: count % 2 ? "EPERM" : "EBUSY" })`,
  );

test("a rename is tried again while the file is locked", () => {
  const project = createProject({ "server.js": SERVER, "hook.cjs": locked(3) });
  project.node("--require", "./hook.cjs", BIN, "check", "--update-baseline");
  expect(project.read("toolstrict.baseline.json")).toContain("unvalidated-input");
  expect(project.node("--require", "./hook.cjs", BIN, "fix").stderr).toBe("");
  expect(project.read("server.js")).toContain("server.schemas.js");
});

test("a file that stays locked is named, and its package is as it was", () => {
  const project = createProject({ "server.js": SERVER, "hook.cjs": locked(Infinity) });
  const before = readdirSync(project.root);
  const { status, stderr } = project.node("--require", "./hook.cjs", BIN, "fix");
  expect([status, stderr]).toEqual([2, "error: server.js: was not written: locked\n"]);
  expect(readdirSync(project.root)).toEqual(before);
});
