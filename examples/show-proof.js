// Fixes a copy of the example, and proves the fix with `toolstrict verify`.
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const copy = mkdtempSync(join(tmpdir(), "notes-server-"));

function toolstrict(command, expectedStatus, isShown) {
  console.log(`\n$ toolstrict ${command}`);
  const args = [here("../dist/bin/toolstrict.js"), ...command.split(" ")];
  const { status } = spawnSync(process.execPath, args, { cwd: copy, stdio: ["ignore", isShown ? 1 : "ignore", 2] });
  if (status !== expectedStatus) throw new Error(`It exited with ${status}, not ${expectedStatus}.`);
}

try {
  cpSync(here("notes-server"), copy, { recursive: true });
  symlinkSync(here("../node_modules"), join(copy, "node_modules"), "junction");
  toolstrict("verify --save before.json -- node server.js", 1, true);
  toolstrict("fix", 0, false);
  toolstrict("verify --against before.json -- node server.js", 0, true);
} finally {
  rmSync(copy, { recursive: true, force: true });
}
