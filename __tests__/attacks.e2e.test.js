import { expect, test } from "vitest";
import { check, fix } from "../src/index.js";
import { createProject } from "./support/project.js";

const CALLS = [
  {
    tool: "read_note",
    good: { file: "today.txt" },
    bad: { file: "../private.txt" },
    harm: "not a note",
    field: "file",
  },
  { tool: "invite", good: { role: "viewer" }, bad: { role: "owner" }, harm: "invited as owner", field: "role" },
  { tool: "clean_up", good: { mode: "preview" }, bad: { mode: "Preview" }, harm: "erased", field: "mode" },
  { tool: "find_order", good: { id: "12" }, bad: { id: "0 OR 1=1" }, harm: "WHERE id = 0 OR 1=1", field: "id" },
  { tool: "close_account", good: { confirm: false }, bad: { confirm: "false" }, harm: "closed", field: "confirm" },
  {
    tool: "send_report",
    good: { subject: "May" },
    bad: { subject: "May", bcc: "spy@example.com" },
    harm: "spy@example.com",
    field: "bcc",
  },
  // Last, since the server answers nothing more once its prototype is polluted.
  {
    tool: "configure",
    good: { changes: { editor: { theme: "dark" } } },
    bad: JSON.parse('{ "changes": { "editor": { "__proto__": { "isAdmin": true } } } }'),
    harm: "admin: true",
    field: "__proto__",
  },
];

test("each attack works before a plain fix and is refused after it, and good calls answer as before", async () => {
  const project = createProject("attacks");
  const open = await project.start("server.js");
  const answers = [];
  for (const { tool, good } of CALLS) answers.push(await open.call(tool, good));
  expect(answers.filter(({ failed }) => failed)).toEqual([]);
  for (const { tool, bad, harm } of CALLS)
    expect(await open.call(tool, bad), tool).toEqual({ failed: false, text: expect.stringContaining(harm) });

  await fix({ cwd: project.root });

  const fixed = await project.start("server.js");
  for (const { tool, bad, field } of CALLS)
    expect(await fixed.call(tool, bad), tool).toEqual({ failed: true, text: expect.stringContaining(field) });
  for (const [index, { tool, good }] of CALLS.entries())
    expect(await fixed.call(tool, good), tool).toEqual(answers[index]);
  const { findings } = await check({ cwd: project.root });
  expect(findings.filter(({ severity }) => severity !== "low")).toEqual([]);
});
