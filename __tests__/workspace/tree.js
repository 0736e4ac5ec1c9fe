import { execFileSync } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { onTestFinished } from "vitest";
import { discover } from "../../src/workspace/discover.js";

/** Lays out { path: text, bytes or JSON } in a temporary folder, with no manifest or node_modules of its own. */
export function createTree(files) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "toolstrict-tree-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const at = (path) => join(root, path);
  const place = (path) => {
    mkdirSync(dirname(at(path)), { recursive: true });
    return at(path);
  };
  const write = (path, content) =>
    writeFileSync(
      place(path),
      typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content),
    );
  for (const [path, content] of Object.entries(files)) write(path, content);

  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  const git = (...args) => execFileSync("git", [...identity, ...args], { cwd: root, encoding: "utf8", stdio: "pipe" });
  const find = (options) => discover({ cwd: root, paths: ["."], ...options });
  const shorten = (paths) => paths.map((path) => relative(root, path));
  return {
    root,
    at,
    write,
    git,
    shorten,
    discover: find,
    read: (path) => readFileSync(at(path), "utf8"),
    link: (path, target) => symlinkSync(target, place(path)),
    commit() {
      git("init", "--quiet", "--initial-branch=main");
      git("add", "--all");
      git("commit", "--quiet", "--allow-empty", "--message=step");
    },
    files: (options) => shorten(find(options).packages.flatMap((pkg) => pkg.files)),
    names: (options) => find(options).packages.map((pkg) => pkg.name),
    package: (path = ".") => find({ paths: [path] }).packages[0],
    /** Every regular file's bytes, by path. */
    snapshot: () =>
      Object.fromEntries(
        readdirSync(root, { recursive: true, withFileTypes: true })
          .filter((entry) => entry.isFile())
          .map((entry) => relative(root, join(entry.parentPath, entry.name)))
          .filter((path) => !path.startsWith(".git/"))
          .map((path) => [path, readFileSync(at(path), "latin1")]),
      ),
  };
}
