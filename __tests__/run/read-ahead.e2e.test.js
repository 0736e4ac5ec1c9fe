import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeServer } from "../../bench/corpus.js";
import { BIN, createProject } from "../support/project.js";

/** Holds the run back until the reader has ended, which with DIE it does at once. Notes what the run reads itself. */
const SPY = `const fs = require("node:fs");
if (require("node:worker_threads").isMainThread) {
  const [{ store }, { openSync }] = [Atomics, fs];
  Atomics.store = (...args) => {
    const end = Date.now() + 60000;
    while (!fs.existsSync("ended.log") && Date.now() < end) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    return store(...args);
  };
  let reads = 0;
  fs.openSync = (path, ...rest) => ((reads += /plain\\d/.test(path)), openSync(path, ...rest));
  process.on("exit", () => fs.writeFileSync("reads.log", String(reads)));
} else {
  process.on("exit", () => fs.writeFileSync("ended.log", ""));
  if (process.env.DIE) process.exit(1);
}`;
const PLAIN_FILES = 1000;

/** The tools of `late` come from a file that has no clue, and only its import of the server leads there. */
const LATE = {
  "package.json": '{ "name": "late", "type": "module" }',
  "server.js": `import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
export function serve(tools) {
  const server = new Server({ name: "late", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools }));
  server.setRequestHandler(CallToolRequestSchema, async (request) => {
    return api(request.params.name, request.params.arguments);
  });
}`,
  "main.js": `import { serve } from "./server.js";
serve([{ name: "ping", inputSchema: { type: "object", properties: { host: { type: "string" } } } }]);`,
  "idle.js": "// toolstrict-ignore open-object: nothing here\nexport {};\n",
};

function fixWith(threads, env) {
  const project = createProject({ "spy.cjs": SPY });
  writeServer(join(project.root, "packages/early"), "early", 2);
  for (const [path, text] of Object.entries(LATE)) project.write(`packages/late/${path}`, text);
  for (let index = 0; index < PLAIN_FILES; index++) project.write(`packages/late/plain${index}.js`, "export {};\n");
  const { stdout } = spawnSync(
    process.execPath,
    ["--require", "./spy.cjs", BIN, "fix", "packages", "--format", "json", "--threads", threads],
    { cwd: project.root, encoding: "utf8", env: { ...process.env, ...env } },
  );
  const result = { report: JSON.parse(stdout), server: project.read("packages/late/server.js") };
  return { result, reads: Number(project.read("reads.log")) };
}

test("files that a second thread has skimmed are not read again, and the result is the same", () => {
  const alone = fixWith("1");
  expect(alone.reads).toBe(PLAIN_FILES);
  expect(alone.result.report.tools).toContainEqual(expect.objectContaining({ name: "ping", status: "enforced" }));
  expect(alone.result.report.findings).toContainEqual(expect.objectContaining({ rule: "unused-suppression" }));
  expect(fixWith("2")).toEqual({ result: alone.result, reads: 0 });
  expect(fixWith("2", { DIE: "1" })).toEqual(alone);
});
