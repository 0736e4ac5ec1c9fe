// Prints what `toolstrict fix` would do to the example. A dry run exits 1 when it has changes, as this one should.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const command = [here("../dist/bin/toolstrict.js"), "fix", "--dry-run", "examples/notes-server"];
const { status } = spawnSync(process.execPath, command, { cwd: here(".."), stdio: "inherit" });
process.exitCode = status === 1 ? 0 : 1;
