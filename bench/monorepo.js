// Times toolstrict beside a plain read, jscodeshift's runner and ast-grep. `--large` adds ten times the size.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { writeLayeredServer, writeMonorepo, writeServer } from "./corpus.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const node = (...args) => [process.execPath, "--require", here("peak-memory.cjs"), ...args];
const toolstrict = (...args) => node(here("../dist/bin/toolstrict.js"), ...args);

const READ = node(here("read-files.js"));
const OURS = { "toolstrict check": toolstrict("check"), "toolstrict fix --dry-run": toolstrict("fix", "--dry-run") };
const OTHERS = {
  "jscodeshift, prefiltered": [
    process.execPath,
    here("../node_modules/jscodeshift/bin/jscodeshift.js"),
    ..."--dry --silent --no-babel --parser=ts --extensions=ts . -t".split(" "),
    here("find-dispatchers.cjs"),
  ],
  "ast-grep, one pattern": [
    here("../node_modules/.bin/ast-grep"),
    "run",
    "-l",
    "ts",
    "-p",
    "$S.setRequestHandler($$$)",
    ".",
  ],
};

function run(cwd, [command, ...args]) {
  const start = performance.now();
  const { status, output } = spawnSync(command, args, {
    cwd,
    stdio: ["ignore", "pipe", "pipe", "pipe"],
    maxBuffer: 2 ** 30,
  });
  const seconds = (performance.now() - start) / 1000;
  if (status !== 0 && status !== 1) throw new Error(`${command} ${args.join(" ")} failed: ${output?.[2]}`);
  return { seconds, megabytes: Number(output[3]) / 1024, stdout: output[1] };
}

/** The commands take turns, so that a slow spell of the machine falls on all of them. */
function medians(cwd, commands, rounds) {
  const runs = Object.fromEntries(Object.keys(commands).map((title) => [title, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [title, command] of Object.entries(commands)) runs[title].push(run(cwd, command));
  }
  const middle = (results) => results.sort((a, b) => a.seconds - b.seconds)[rounds >> 1];
  return Object.fromEntries(Object.entries(runs).map(([title, results]) => [title, middle(results)]));
}

function show(title, { seconds, megabytes }, note = "") {
  const memory = megabytes ? `${megabytes.toFixed(0)} MB` : "";
  console.log(`  ${title.padEnd(28)}${seconds.toFixed(2).padStart(7)} s${memory.padStart(9)}  ${note}`);
}

function inFolder(fill, measure) {
  const root = mkdtempSync(join(tmpdir(), "toolstrict-bench-"));
  try {
    fill(root);
    return measure(root);
  } finally {
    rmSync(root, { recursive: true });
  }
}

function monorepo(servers, commands, rounds, smaller) {
  return inFolder(
    (root) => writeMonorepo(root, servers),
    (root) => {
      const { files, characters } = JSON.parse(run(root, READ).stdout);
      const { summary } = JSON.parse(run(root, toolstrict("check", "--format", "json")).stdout);
      console.log(
        `\n${files} files, ${(characters / 1e6).toFixed(0)} MB, ${servers} servers, ${summary.tools} tools found`,
      );
      const { read, ...results } = medians(root, { read: READ, ...commands }, rounds);
      show("plain read", read);
      for (const [title, result] of Object.entries(results)) {
        const growth = smaller ? `, ${(result.seconds / smaller[title].seconds).toFixed(1)} x the smaller run` : "";
        show(title, result, `${(result.seconds / read.seconds).toFixed(1)} x the read${growth}`);
      }
      return results;
    },
  );
}

function oneServer(tools, title, command, rounds) {
  console.log(`\nOne server with ${tools} tools`);
  inFolder(
    (root) => writeServer(root, "server", tools),
    (root) => show(title, medians(root, { command }, rounds).command),
  );
}

/** Time should grow by a sum for more tools and more layers, and not by their product. */
function sharedCode(rounds) {
  console.log("\nTools that all call through the same layers of code");
  for (const tools of [100, 400]) {
    for (const layers of [10, 80]) {
      inFolder(
        (root) => writeLayeredServer(root, tools, layers),
        (root) =>
          show(`${tools} tools, ${layers} layers`, medians(root, { command: toolstrict("check") }, rounds).command),
      );
    }
  }
}

console.log(`Node ${process.version}, ${availableParallelism()} cores. Medians of whole processes, start-up included.`);
oneServer(40, "toolstrict check", toolstrict("check"), 5);
oneServer(2000, "toolstrict fix", toolstrict("fix"), 1);
sharedCode(3);
const results = monorepo(200, { ...OURS, ...OTHERS }, 5);
if (process.argv.includes("--large")) monorepo(2000, OURS, 1, results);
