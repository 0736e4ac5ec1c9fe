import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { Baseline } from "../../src/config/baseline.js";
import { createProject } from "../support/project.js";

function setUp() {
  const { root, write } = createProject({ "a.js": "", "b.js": "" });
  const path = (name) => join(root, name);
  const finding = (name, rule, more) => ({ file: path(name), line: 1, rule, tool: "t", message: "Bad.", ...more });
  const reload = (text) => {
    write("baseline.json", text);
    return Baseline.read(path("baseline.json"), "baseline.json");
  };
  const record = (findings) => {
    const baseline = new Baseline(path("baseline.json"));
    baseline.update([], () => true, findings);
    return reload(baseline.toText());
  };
  return { path, finding, record, reload };
}

it("accepts a finding that moved or was reworded, and not another tool's, another field's or one more", () => {
  const { finding, record } = setUp();
  const baseline = record([finding("a.js", "loose-id", { field: "id" })]);
  const moved = finding("a.js", "loose-id", { field: "id", line: 90, message: "Reworded." });
  const fresh = [
    { ...moved, tool: "u" },
    { ...moved, field: "uid" },
    { ...moved, line: 91 },
  ];
  expect(baseline.newFindings([moved, ...fresh])).toEqual(fresh);
});

it("gives the same text whatever the order of the findings", () => {
  const { finding, record } = setUp();
  const findings = [finding("b.js", "loose-id"), finding("a.js", "open-object"), finding("a.js", "loose-id")];
  expect(record(findings).toText()).toBe(record(findings.toReversed()).toText());
});

it("updates only the files and rules that were checked, and forgets deleted files", () => {
  const { path, finding, record } = setUp();
  const baseline = record([finding("a.js", "loose-id"), finding("a.js", "open-object"), finding("b.js", "loose-id")]);
  const entries = () => JSON.parse(baseline.toText()).findings.map(({ file, rule }) => `${file} ${rule}`);
  baseline.update([path("a.js")], (rule) => rule === "loose-id", []);
  expect(entries()).toEqual(["a.js open-object", "b.js loose-id"]);
  rmSync(path("b.js"));
  expect(entries()).toEqual(["a.js open-object"]);
});

it.each([
  ['{ "version": 2, "findings": [] }', "needs a newer toolstrict"],
  ['{ "version": 1, "findings": [null] }', "is not a toolstrict baseline: findings[0] needs"],
  ["null", "is not a toolstrict baseline"],
])("refuses %s", (text, message) => {
  expect(() => setUp().reload(text)).toThrow(message);
});
