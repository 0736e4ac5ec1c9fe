import { expect, test } from "vitest";
import { isSameOutcome } from "../../src/verify/compare.js";
import { listChanges } from "../../src/verify/list-changes.js";
import { Secrets } from "../../src/verify/secrets.js";
import { steadyText } from "../../src/verify/steady-text.js";
import { object } from "./support.js";

const outcome = (text, effects = [], ending = "result") => ({ ending, text, effects });
const RUNS = [outcome("note 4f2 of Ann", ["GET /a1"]), outcome("note 9c1 of Ann", ["GET /b2"])];

test.each([
  [true, outcome("note 77e of Ann", ["GET /c3"])],
  [false, outcome("note 77e of Bob", ["GET /c3"])],
  [false, outcome("note 77e of Ann", ["PUT /c3"])],
  [false, outcome("note 77e of Ann", ["GET /c3", "GET /d4"])],
  [false, outcome("note 77e of Ann", ["GET /c3"], "error")],
])("only what differed between two runs may differ: %s for %j", (isSame, now) => {
  expect(isSameOutcome(RUNS, now)).toBe(isSame);
});

test.each([
  ["at 2031-05-06T07:08:09.123Z.", "at <time>."],
  ["on Tue, 06 May 2031 07:08:09 GMT", "on <time> GMT"],
  ["5/6/2031, 7:08:09 AM", "<time>"],
  ["since=1935817689123&took=12ms", "since=<time>&took=<duration>"],
  ["Error: no\n    at run (file:///a.js:3:9)\n    at b (c.js:1:1)", "Error: no <stack>"],
  ["due 2024-03-15, 1234 left", "due 2024-03-15, 1234 left"],
])("%j is compared as %j", (text, steady) => {
  expect(steadyText(text, '{"due":"2024-03-15"}')).toBe(steady);
});

test("changes to the list name tools, fields and what is newly required", () => {
  const text = { type: "string" };
  const rows = (item) => ({ type: "array", items: item });
  const before = object({ id: text, old: object({ inner: text }), rows: rows(object({ a: text }, [])) }, []);
  const after = object({ id: { ...text, pattern: "^a" }, fresh: text, rows: rows(object({ a: text })) }, ["fresh"]);
  expect(
    listChanges(
      [{ name: "act", inputSchema: before }, { name: "gone" }],
      [{ name: "act", inputSchema: after }, { name: "new" }],
    ),
  ).toMatchObject({
    toolsAdded: ["new"],
    toolsRemoved: ["gone"],
    fieldsAdded: ["act: fresh"],
    fieldsRemoved: ["act: old"],
    newlyRequired: ["act: fresh", "act: rows[].a"],
    fieldsChanged: ["act: id (+pattern)"],
  });
});

test("a common setting is not taken for a secret", () => {
  const secrets = new Secrets();
  secrets.add({ LOG_LEVEL: "error", RETRIES: "3", TOKEN: "s3cret" });
  expect(secrets.hide("error 3: s3cret")).toBe("error 3: {{env:TOKEN}}");
});
