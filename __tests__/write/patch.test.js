import { execFileSync } from "node:child_process";
import { chmodSync, statSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { hunksOf, patchRoot, renderPatch } from "../../src/write/patch.js";
import { writeChanges } from "../../src/write/write.js";
import { createTree } from "../workspace/tree.js";

/** Changes two copies of a project, one by the patch and one by writing. `files` is { path: [before, after] }. */
function expectPatchEqualsWrite(files, { cwd = ".", prepare = () => {} } = {}) {
  const entries = Object.entries(files);
  const existing = entries.filter(([, [before]]) => before !== null).map(([path, [before]]) => [path, before]);
  const [patched, written] = [0, 1].map(() => createTree(Object.fromEntries(existing)));
  const changesIn = (tree) => entries.map(([path, [before, after]]) => ({ file: tree.at(path), before, after }));
  [patched, written].forEach(prepare);

  const input = renderPatch(changesIn(patched), patched.at(cwd));
  execFileSync("git", ["apply", "--whitespace=nowarn"], { cwd: patched.at(cwd), input });
  expect(writeChanges(changesIn(written), { roots: [written.root] })).toEqual([]);
  expect(patched.snapshot()).toEqual(written.snapshot());
  return patched;
}

const AWKWARD = {
  "app/crlf.js": ["a\r\nb\r\n", "a\r\nx\r\nb\r\n"],
  "app/bom.js": ["\uFEFFa\n", "\uFEFFx\na\n"],
  "app/no-newline.js": ["a\nb", "x\na\nb"],
  "app/gains-newline.js": ["a", "a\nb\n"],
  "app/lone-cr.js": ["a\rb\u2028c\n", "a\rb\u2028d\n"],
  "app/run.js": ["#!/usr/bin/env node\n", "#!/usr/bin/env node\nx\n"],
  "app/with space é 日本.js": ["a\n", "b\n"],
  'app/"quo ted"\t\\.js': ["a\n", "b\n"],
  "app/new file.js": [null, "a\r\nb"],
  "app/empty.js": [null, ""],
  "app/was-empty.js": ["", "a\n"],
  "app/same.js": ["a\n", "a\n"],
};

test.each([
  ["outside git", ".", false],
  ["in a subfolder outside git", "app", false],
  ["at the top of a repository", ".", true],
  ["in a subfolder of a repository", "app", true],
])("the patch gives the bytes of a write %s", (_, cwd, inGit) => {
  const prepare = (tree) => {
    chmodSync(tree.at("app/run.js"), 0o755);
    if (inGit) tree.commit();
  };
  const patched = expectPatchEqualsWrite(AWKWARD, { cwd, prepare });
  expect(statSync(patched.at("app/run.js")).mode & 0o100).toBe(0o100);
});

test("random texts", () => {
  const text = fc.array(fc.constantFrom("a\n", "b\n", "c\r\n", "\n", "-- x\n", "\\ y\n", "z"), {
    maxLength: 40,
    size: "max",
  });
  const pairs = fc.sample(fc.tuple(text, text, fc.nat(40), fc.nat(40)), { seed: 1, numRuns: 150 });
  const files = pairs.map(([a, b, at, cut], index) => [
    `${index}.js`,
    [
      a.join(""),
      a
        .toSpliced(at, cut % 4, ...b.slice(cut))
        .toSpliced(cut, 1)
        .join(""),
    ],
  ]);
  expectPatchEqualsWrite(Object.fromEntries(files));
});

test("thousands of changes stay minimal", () => {
  const tools = (extra) =>
    Array.from({ length: 3000 }, (_, index) => `{\nname: ${index},\ntype: 1,\n${extra}},\n`).join("");
  const [before, after] = [tools(""), tools("strict,\n")];
  const changed = hunksOf({ before, after }).flatMap((hunk) => hunk.lines.filter((line) => line.kind !== "context"));
  expect(changed).toEqual(Array(3000).fill({ kind: "added", text: "strict,\n" }));
  expectPatchEqualsWrite({ "a.js": [before, after], "b.js": ["a\nb\n".repeat(900), "a\nc\n".repeat(900)] });
});

test("files outside the working folder are relative to their package", () => {
  const tree = createTree({ "app/package.json": { name: "app" }, "app/src/a.js": "a\n", "elsewhere/b.js": "" });
  const changes = [{ file: tree.at("app/src/a.js"), before: "a\n", after: "b\n" }];
  expect(patchRoot([tree.at("app/src")], tree.at("elsewhere"))).toBe(tree.at("app"));
  expect(renderPatch(changes, tree.at("elsewhere"))).toContain("--- a/src/a.js\n");
});
