import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, ROOT } from "./support/project.js";

const read = (path) => readFileSync(join(ROOT, path), "utf8");
const block = (language) => read("README.md").split(`\`\`\`${language}\n`)[1].split("\n```")[0];

test("the README's diff has every line that the example changes, and those are few", () => {
  const { status, stdout } = createProject({}).node(join(ROOT, "examples/show-diff.js"));
  expect(status).toBe(0);
  const changesIn = (diff) => diff.split("\n").filter((line) => /^(?:\+|-(?!--))/.test(line));
  expect(changesIn(block("diff"))).toEqual(changesIn(stdout));
  expect(stdout.match(/^\+(?!\+\+)/gm).length).toBeLessThanOrEqual(75);
});

test("the README's refusal is what the fixed example answers", async () => {
  const project = createProject({ "server.js": read("examples/notes-server/server.js") });
  expect(project.toolstrict("fix").status).toBe(0);
  const server = await project.start("server.js");
  expect((await server.call("open_note", { noteId: "team/n-1" })).text).toBe("Note team/n-1 as plain");
  expect(await server.call("open_note", { noteId: "../keys", sudo: true })).toEqual({
    failed: true,
    text: block("text"),
  });
});
