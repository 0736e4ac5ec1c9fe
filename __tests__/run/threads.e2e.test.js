import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeServer } from "../../bench/corpus.js";
import { check, renderReport } from "../../src/index.js";
import { BIN, createProject } from "../support/project.js";

/** Notes each result that a worker sends, and with DIE ends the worker in place of sending it. */
const SPY = `const { parentPort } = require("node:worker_threads");
if (parentPort) {
  const post = parentPort.postMessage.bind(parentPort);
  parentPort.postMessage = (message, transfer) => {
    if (!Array.isArray(message)) return post(message, transfer);
    require("node:fs").appendFileSync("sent.log", "x");
    if (process.env.DIE) process.exit(1);
    post(message, transfer);
  };
} else if (process.argv.at(-1) !== "1") {
  // Holds the main thread back at its first package, so that a worker is sure to get some.
  const { add } = Atomics;
  Atomics.add = (...args) => {
    const end = Date.now() + 60000;
    while (!require("node:fs").existsSync("sent.log") && Date.now() < end)
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    return add(...args);
  };
}`;

function monorepo() {
  const project = createProject({
    "spy.cjs": SPY,
    "packages/server-2/toolstrict.config.json": '{ "rules": { "loose-id": "off" } }',
    "packages/server-3/src/broken.ts": "server.setRequestHandler(",
  });
  for (let index = 0; index < 6; index++) {
    writeServer(join(project.root, `packages/server-${index}`), `server-${index}`, 2, index);
  }
  const run = (args, threads, env) => {
    const { status, stdout, stderr } = spawnSync(
      process.execPath,
      ["--require", "./spy.cjs", BIN, ...args, "packages", "--threads", threads],
      { cwd: project.root, encoding: "utf8", env: { ...process.env, ...env } },
    );
    return { status, stdout, stderr };
  };
  return { root: project.root, run, sent: () => project.read("sent.log").length };
}

test.each([
  ["check", ["check", "--format", "json", "--skip", "missing-enum"]],
  ["a dry run", ["fix", "--dry-run", "--unsafe"]],
])("%s gives the same output from two threads as from one", (_, args) => {
  const { run, sent } = monorepo();
  const alone = run(args, "1");
  expect(alone.stdout).toContain("server-5");
  expect(run(args, "2")).toEqual(alone);
  expect(sent()).toBeGreaterThan(0);
});

test("the package of a worker that dies is still checked", () => {
  const { run, sent } = monorepo();
  expect(run(["check"], "2", { DIE: "1" })).toEqual(run(["check"], "1"));
  expect(sent()).toBe(1);
});

test("the short report frames the same findings as when every finding has an excerpt", async () => {
  const { root, run } = monorepo();
  const report = await check({ cwd: root, paths: ["packages"], excerpts: true });
  const expected = await renderReport(report, "text", { scope: "packages" });
  expect(expected).toContain("│");
  for (const threads of ["1", "2"]) expect(run(["check"], threads).stdout).toBe(expected);
});
