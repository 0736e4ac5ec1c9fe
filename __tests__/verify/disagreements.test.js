import { expect, test } from "vitest";
import { holdToAccount } from "../../src/verify/disagreements.js";

const unknownAmong = (names, claimed) =>
  holdToAccount(
    names.map((name) => ({ name, notRefused: [] })),
    claimed.map((name) => ({ name, status: "enforced", strict: true })),
  ).map(({ tool }) => tool);

test("a name that is partly made at run time stands for what the server lists", () => {
  const listed = ["get_note", "work_get_note", "drop_note"];
  expect(unknownAmong(listed, ["${process.env.PREFIX}get_note"])).toEqual(["drop_note"]);
});

test("one that is wholly made at run time stands for nothing", () => {
  expect(unknownAmong(["get_note"], ["${tool.name}"])).toEqual(["get_note"]);
});
