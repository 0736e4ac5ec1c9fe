import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { writeServer } from "../../bench/corpus.js";
import { BIN, createProject } from "../support/project.js";

const WRITES = 4;

/** Kills the process in place of putting its nth file in place. */
const killer = (nth) => `const fs = require("node:fs");
let count = 0;
for (const name of ["renameSync", "linkSync"]) {
  const real = fs[name];
  fs[name] = (...args) => (++count === ${nth} ? process.kill(process.pid, "SIGKILL") : real(...args));
}`;

function server() {
  const project = createProject({}, { dependencies: {} });
  writeServer(project.root, "server", 2);
  project.write("kill.cjs", "");
  project.write("src/tools.ts", `\uFEFF${project.read("src/tools.ts")}`);
  const files = () => {
    const paths = readdirSync(`${project.root}/src`).map((name) => `src/${name}`);
    const hidden = readdirSync(project.root).filter((name) => name.startsWith("."));
    return Object.fromEntries(["package.json", ...hidden, ...paths].map((path) => [path, project.read(path)]));
  };
  const killAt = (nth) => {
    project.write("kill.cjs", killer(nth));
    expect(project.node("--require", "./kill.cjs", BIN, "fix").signal).toBe("SIGKILL");
  };
  return { ...project, files, killAt };
}

let unbrokenRun;

/** What a fix that nothing stops reports and leaves. */
const unbroken = () => (unbrokenRun ??= runUnbroken());

function runUnbroken() {
  const project = server();
  const report = project.report("fix");
  expect(report.changes).toHaveLength(WRITES);
  return { report, files: project.files() };
}

const fixedFiles = () => unbroken().files;

test.each([1, 2, 3, WRITES])("after a kill at rename %i, the next fix ends as an unbroken one does", (nth) => {
  const project = server();
  project.killAt(nth);
  const report = project.report("fix");
  expect({ report: { ...report, warnings: [] }, files: project.files() }).toEqual(unbroken());
  expect(report.warnings.map(({ message }) => /killed/.test(message))).toEqual(nth === 1 ? [] : [true]);
});

test("so it does after a second kill, while the first is being taken back", () => {
  const project = server();
  project.killAt(WRITES);
  project.killAt(2);
  project.report("fix");
  expect(project.files()).toEqual(fixedFiles());
});

test("a fix of other paths leaves the package for a fix of all of it", () => {
  const project = server();
  project.killAt(WRITES);
  project.write("lib/other.ts", "export {};\n");
  const left = project.files();
  expect(project.report("fix", "lib").errors[0].message).toMatch(/killed\. Run `toolstrict fix` on all of it/);
  expect(project.files()).toEqual(left);
  project.report("fix");
  expect(project.files()).toEqual(fixedFiles());
});

test("a journal has no say over a file that is no source of the package", () => {
  const project = server();
  project.write("NOTES.md", "Mine");
  const changes = [
    { file: "NOTES.md", before: "Theirs", after: "Mine" },
    { file: "src/new.ts", before: null, after: "" },
  ];
  project.write(".toolstrict-journal", JSON.stringify({ pid: 2 ** 30, changes }));
  expect(project.report("fix").warnings).toEqual([]);
  expect(project.read("NOTES.md")).toBe("Mine");
});

test("a dry run leaves a killed run's files as they are", () => {
  const project = server();
  project.killAt(3);
  const left = project.files();
  project.toolstrict("fix", "--dry-run");
  expect(project.files()).toEqual(left);
});

test("an edit made after the kill is kept", () => {
  const project = server();
  project.killAt(WRITES);
  project.write("src/server.ts", `// Mine.\n${project.read("src/server.ts")}`);
  const { warnings, summary } = project.report("fix");
  expect(project.read("src/server.ts")).toMatch(/^\/\/ Mine\.\n/);
  expect(warnings).toEqual([]);
  expect(summary.enforced).toBe(2);
});

test.each(['{ "pid": 10', "7", '{ "pid": 1073741824, "changes": [{ "file": 1 }] }'])(
  "a journal that holds %s is dropped",
  (text) => {
    const project = server();
    project.write(".toolstrict-journal", text);
    expect(project.report("fix").errors).toEqual([]);
    expect(project.files()).toEqual(fixedFiles());
  },
);
