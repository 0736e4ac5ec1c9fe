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

function fixedFiles() {
  const project = server();
  expect(project.report("fix").changes).toHaveLength(WRITES);
  return project.files();
}

test.each([1, 2, 3, WRITES])(
  "after a kill at rename %i, the next fix ends with the bytes of an unbroken one",
  (nth) => {
    const project = server();
    project.killAt(nth);
    const { warnings, errors, summary } = project.report("fix");
    expect(project.files()).toEqual(fixedFiles());
    expect(errors).toEqual([]);
    expect(summary).toMatchObject({ enforced: 2, findings: 0 });
    expect(warnings.map(({ message }) => /killed/.test(message))).toEqual(nth === 1 ? [] : [true]);
  },
);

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

test.each(['[{"staged": ".toolstrict-1', "7", '[{ "staged": "../../secret", "target": "src/tools.ts" }]'])(
  "a journal that holds %s is dropped",
  (text) => {
    const project = server();
    project.write(".toolstrict-journal", text);
    expect(project.report("fix").errors).toEqual([]);
    expect(project.files()).toEqual(fixedFiles());
  },
);
