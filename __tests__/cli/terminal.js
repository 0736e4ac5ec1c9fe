import { execFileSync } from "node:child_process";
import { Readable } from "node:stream";
import { main } from "../../src/cli/main.js";

export function fakeStream(isTTY = false) {
  return {
    isTTY,
    text: "",
    write(text, done) {
      this.text += text;
      done?.();
    },
  };
}

/** Runs the command line in this process. */
export async function run(cwd, args, { stdin = "", isTTY = false, env = {} } = {}) {
  const [stdout, stderr] = [fakeStream(isTTY), fakeStream(isTTY)];
  const words = typeof args === "string" ? args.split(" ") : args;
  const status = await main(words, { cwd, env, stdin: Readable.from([Buffer.from(stdin)]), stdout, stderr });
  return {
    status,
    stdout: stdout.text,
    stderr: stderr.text,
    get report() {
      return JSON.parse(stdout.text);
    },
  };
}

export function git(cwd, ...args) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  return execFileSync("git", [...identity, ...args], { cwd, encoding: "utf8", stdio: "pipe" });
}

export function commitAll({ root, write }) {
  write(".gitignore", "node_modules\n");
  git(root, "init", "-q");
  git(root, "add", "-A");
  git(root, "commit", "-qm", "Start");
}
