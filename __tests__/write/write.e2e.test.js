import { spawnSync } from "node:child_process";
import { chmodSync, lstatSync, rmSync, statSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { revertChanges, writeChanges } from "../../src/write/write.js";
import { createTree } from "../workspace/tree.js";

const BEFORE = { "src/server.js": "serve();\n", "package.json": '{"name":"app"}' };
// Importers come first here, so that the order of writing is the writer's doing.
const AFTER = {
  "src/server.js": 'import "./server.schemas.js";\nserve();\n',
  "src/server.schemas.js": 'import "zod";\nimport "./shared.js";\n',
  "src/shared.js": "export {};\n",
  "package.json": '{"name":"app","dependencies":{"zod":"^4"}}',
};
const SAFE_ORDER = ["package.json", "src/shared.js", "src/server.schemas.js", "src/server.js"];

function setUp() {
  const tree = createTree(BEFORE);
  const changes = Object.entries(AFTER).map(([path, after]) => ({
    file: tree.at(path),
    before: BEFORE[path] ?? null,
    after,
  }));
  return { tree, changes, write: (root = ".") => writeChanges(changes, { roots: [tree.at(root)] }) };
}

test("writes, keeps modes and can be taken back", () => {
  const { tree, changes, write } = setUp();
  chmodSync(tree.at("src/server.js"), 0o751);
  expect(write()).toEqual([]);
  expect(tree.snapshot()).toEqual(AFTER);
  expect(statSync(tree.at("src/server.js")).mode & 0o777).toBe(0o751);
  expect(revertChanges(changes)).toEqual([]);
  expect(tree.snapshot()).toEqual(BEFORE);
});

test("a file edited after the write is not taken back, nor is what it imports", () => {
  const { tree, changes, write } = setUp();
  write();
  tree.write("src/server.js", "mine");
  expect(revertChanges(changes)).toMatchObject([{ message: "was not restored: it was edited during the run" }]);
  expect(tree.snapshot()).toEqual({ ...AFTER, "src/server.js": "mine" });
});

test.each([
  ["edited", "src/server.js", (tree) => tree.write("src/server.js", "mine")],
  ["deleted", "src/server.js", (tree) => rmSync(tree.at("src/server.js"))],
  ["read-only", "src/server.js", (tree) => chmodSync(tree.at("src/server.js"), 0o444)],
  ["UTF-8", "src/server.js", (tree) => tree.write("src/server.js", Buffer.from("é", "latin1"))],
  ["already exists", "src/shared.js", (tree) => tree.write("src/shared.js", "mine")],
  ["already exists", "src/shared.js", (tree) => tree.link("src/shared.js", "nowhere.js")],
])("refuses the package and says %s", (cause, path, spoil) => {
  const { tree, write } = setUp();
  spoil(tree);
  const before = tree.snapshot();
  expect(write()).toEqual([{ file: tree.at(path), message: expect.stringContaining(cause) }]);
  expect(tree.snapshot()).toEqual(before);
});

describe("the given paths", () => {
  test.each(["src", "src/server.js"])("%s takes in the manifest and the new modules", (root) => {
    const { tree, write } = setUp();
    expect(write(root)).toEqual([]);
    expect(tree.snapshot()).toEqual(AFTER);
  });

  test.each(["app/link.js", "app/linked/a.js", "outside/a.js", "app/package.json"])("%s is not written", (path) => {
    const tree = createTree({ "outside/a.js": "a" });
    tree.link("app/link.js", "../outside/a.js");
    tree.link("app/package.json", "../outside/a.js");
    tree.link("app/linked", "../outside");
    const errors = writeChanges([{ file: tree.at(path), before: "a", after: "b" }], { roots: [tree.at("app")] });
    expect(errors).toEqual([{ file: tree.at(path), message: expect.stringContaining("the given paths") }]);
    expect(tree.read("outside/a.js")).toBe("a");
  });

  test("a link that stays inside is written through", () => {
    const tree = createTree({ "a.js": "a" });
    tree.link("link.js", "a.js");
    expect(writeChanges([{ file: tree.at("link.js"), before: "a", after: "b" }], { roots: [tree.root] })).toEqual([]);
    expect([tree.read("a.js"), lstatSync(tree.at("link.js")).isSymbolicLink()]).toEqual(["b", true]);
  });
});

describe("faults while writing", () => {
  const SCRIPT = fileURLToPath(new URL("faulty-write.js", import.meta.url));
  const run = (fault, step) => {
    const { tree, changes } = setUp();
    const job = JSON.stringify({ changes, root: tree.root, fault, step });
    const { signal, stdout } = spawnSync(process.execPath, [SCRIPT, job], { encoding: "utf8" });
    return { tree, changes, signal, ...JSON.parse(stdout || "{}") };
  };
  const everyStep = () => Array.from({ length: run().calls }, (_, index) => index + 1);

  test("a kill at any step leaves whole files that load, and the next run cleans up", () => {
    const stages = new Set();
    for (const step of everyStep()) {
      const { tree, changes, signal } = run("SIGKILL", step);
      expect(signal).toBe("SIGKILL");
      const files = tree.snapshot();
      const written = SAFE_ORDER.filter((path) => files[path] === AFTER[path]);
      expect(written).toEqual(SAFE_ORDER.slice(0, written.length));
      for (const path of SAFE_ORDER.slice(written.length)) expect(files[path]).toBe(BEFORE[path]);
      stages.add(written.length);

      const left = changes.filter(({ file }) => !written.map(tree.at).includes(file));
      expect(writeChanges(left, { roots: [tree.root] })).toEqual([]);
      expect(tree.snapshot()).toEqual(AFTER);
    }
    expect([...stages]).toEqual([0, 1, 2, 3]);
  });

  test("a full disk at any step leaves all or nothing", () => {
    let failures = 0;
    for (const step of everyStep()) {
      const { tree, errors } = run("ENOSPC", step);
      if (errors.length === 0) {
        expect(tree.snapshot()).toMatchObject(AFTER);
        continue;
      }
      failures++;
      expect(errors).toMatchObject([{ message: "was not written: no space left on device" }]);
      expect(tree.snapshot()).toEqual(BEFORE);
    }
    expect(failures).toBeGreaterThanOrEqual(10);
  });

  test("a write that the system cuts short changes nothing", () => {
    const { tree, changes } = setUp();
    changes[0].after += "x".repeat(20_000);
    const job = JSON.stringify({ changes, root: tree.root });
    const { stdout } = spawnSync("sh", ["-c", 'ulimit -f 4; exec "$@"', "sh", process.execPath, SCRIPT, job], {
      encoding: "utf8",
    });
    expect(JSON.parse(stdout).errors).toMatchObject([{ message: "was not written: file too large" }]);
    expect(tree.snapshot()).toEqual(BEFORE);
  });

  test.each(["SIGINT", "SIGTERM"])("%s waits for the package, then ends the process", (fault) => {
    for (const step of [1, 10]) {
      const { tree, signal } = run(fault, step);
      expect(signal).toBe(fault);
      expect(tree.snapshot()).toEqual(AFTER);
    }
  });

  test("an edit after other files are in place is kept, and they are taken back", () => {
    const { tree, errors } = run("edit", 10);
    expect(errors).toEqual([
      { file: tree.at("src/server.js"), message: "was not written: it was edited during the run" },
    ]);
    expect(tree.snapshot()).toEqual({ ...BEFORE, "src/server.js": "serve();\n// mine\n" });
  });
});
