import { expect, test } from "vitest";
import { check, fix } from "../../src/index.js";
import { createProject } from "../support/project.js";

// The fixture is what users have committed. It must never be regenerated to make this pass.
test("a module of format 1 is up to date as it stands, and takes a new property", async () => {
  const project = createProject("format-1");
  expect(await check({ cwd: project.root })).toMatchObject({ findings: [], tools: [{ status: "enforced" }] });

  project.write(
    "server.js",
    project.read("server.js").replace("view: {", 'draft: { type: "boolean" },\n        view: {'),
  );
  expect((await fix({ cwd: project.root })).exitCode).toBe(0);
  const server = await project.start("server.js");
  expect((await server.call("open_note", { noteId: "n", draft: true })).text).toBe("Note n as plain");
  expect(await server.call("open_note", { noteId: "n", draft: 1 })).toEqual({
    failed: true,
    text: expect.stringContaining("draft"),
  });
});
