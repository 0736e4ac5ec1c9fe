import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { expect, test } from "vitest";
import { harden } from "../../../src/schema/harden/harden.js";
import { idRuleFor, isIdName } from "../../../src/schema/policy/ids.js";
import { hardened, object, string } from "./oracle.js";

const UUID = "04776764-62c7-453b-b97e-302f60395ceb";
const REAL = [
  "team/app",
  "team%2Fapp",
  "/org/lib.js",
  "7:301",
  `{${UUID}}`,
  "1700000000.000100",
  "me~set",
  "QUJD+/8=",
  "a@example.com",
  "A-1,A-2",
  "*",
  "auth0|42",
  "v1..v2",
  "Zoë",
];
const NEVER = [
  "..",
  "../a",
  "a/../b",
  "a/%2E%2e",
  "a%2f.%2e%5Cb",
  "a\\..\\b",
  "a,../b",
  "a\0",
  "a\n",
  "a\u0085",
  "a\u2028/../b",
];
const HOSTILE = ["a b", "a'", 'a"', "1'; DROP TABLE t", "a?b", "a#b", "a&b", "`a`", "$(a)", "<a>", ""];

function acceptor(evidence) {
  const { pattern, maxLength } = idRuleFor({ name: "id", optional: false, ...evidence });
  return (text) => new RegExp(pattern.source, pattern.flags).test(text) && text.length <= maxLength;
}

test("names", () => {
  const ids = ["id", "ID", "ids", "user_id", "userId", "userIDs", "task-gid", "uid", "buildUuid", "USER_ID"];
  expect(ids.filter((name) => !isIdName(name))).toEqual([]);
  expect(["paid", "PAID", "valid", "grid", "fluids", "idea", "id_token"].filter(isIdName)).toEqual([]);
});

test("an ID takes every real form and nothing hostile", () => {
  const accepts = acceptor({});
  expect(REAL.filter((id) => !accepts(id))).toEqual([]);
  expect([...NEVER, ...HOSTILE, "a".repeat(2000)].filter(accepts)).toEqual([]);
  expect(acceptor({ optional: true })("")).toBe(true);
});

test.each([
  [{ description: "ID or name of the table" }, "Bob's table; Q1?", "a\tb"],
  [{ description: "The page's ID or URL" }, "https://example.com/a?b=1#c", "https://example.com/..?a"],
  [{}, "I7:21;3:9", "a b"],
  [{ isInterpolated: true }, "7:21", "7;21"],
  [{ description: "Comma-separated IDs" }, "a, b;c", "a?b"],
  [{ description: "Comma-separated IDs", isInterpolated: true }, "a, b", "a;b"],
  [{ name: "calendarId" }, "en#holiday@example.com", "a'b"],
  [{ description: "Shelf ID, e.g. 'Aisle 4'" }, "Aisle 5", "a'b"],
  [{ examples: [["<a@example.com>"]] }, "<b@example.com>", "a?b"],
  [{ description: "The numeric chat ID" }, "-100", "a1"],
  [{ description: "Must be a UUID" }, `{${UUID.toUpperCase()}}`, "1234"],
  [{ name: "uuid", examples: [UUID] }, UUID.replaceAll("-", ""), "1234"],
  [{ name: "uuid", description: "UUID of the app" }, "k0sg4w8", "a b"],
  [{ examples: ["123"] }, "abc", "a b"],
  [{ description: "Numeric ID or 'me'" }, "me", "a b"],
  [{ description: "Numeric ID", examples: ["n1"] }, "n2", "a b"],
  [{ description: "An alphanumeric ID" }, "a1", "a b"],
  [{ description: "Leave empty for the top folder" }, "", "a b"],
])("evidence %j", (evidence, good, bad) => {
  const accepts = acceptor(evidence);
  expect(accepts(good)).toBe(true);
  expect([bad, ...NEVER].filter(accepts)).toEqual([]);
});

test("no rule is given where the author's own example would be refused", () => {
  expect(idRuleFor({ name: "id", examples: ["../shared"], optional: false })).toBeUndefined();
});

test("the patterns get through huge strings", async () => {
  // V8 stops optimising patterns in a thread that has compiled many, as this one has.
  const code = `const { parentPort, workerData: { source, flags } } = require("node:worker_threads");
parentPort.postMessage(["a", "/.", "%2e", "語"].map((unit) => new RegExp(source, flags).test(unit.repeat(3e6) + "\\0")));`;
  for (const description of ["", "name", "comma"]) {
    const { pattern } = idRuleFor({ name: "id", optional: false, description });
    const [answers] = await once(new Worker(code, { eval: true, workerData: pattern }), "message");
    expect(answers).toEqual([false, false, false, false]);
  }
});

test("lists, unions and references", () => {
  const schema = object(
    {
      ids: { type: "array", items: string },
      a_id: { anyOf: [string, { type: "number" }] },
      b_id: { $ref: "#/$defs/s" },
      note: { $ref: "#/$defs/s" },
    },
    { $defs: { s: string } },
  );
  const accepts = hardened(schema);
  expect(accepts({ ids: ["a"], a_id: 1, b_id: "", note: "a b" })).toBe(true);
  expect([{ ids: ["a b"] }, { a_id: "a b" }, { b_id: "a b" }].filter((value) => accepts(value))).toEqual([]);
});

test("an ID that has a form is left alone", () => {
  const schema = object({
    a_id: { ...string, pattern: " " },
    b_id: { ...string, format: "uri" },
    c_id: { ...string, enum: ["a b"] },
  });
  expect(harden(schema, {}).ids).toEqual([]);
});

test("the config sets and lifts patterns", () => {
  const idPattern = ([name]) => ({ sku: "^S\\d+$", id: false })[name];
  const accepts = hardened(object({ sku: string, id: string }), { idPattern });
  expect(accepts({ sku: "S1", id: "a b" })).toBe(true);
  expect(accepts({ sku: "x" })).toBe(false);
});
