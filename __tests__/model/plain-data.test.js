import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findSites } from "../../src/frameworks/find-sites.js";
import { Project } from "../../src/syntax/project.js";
import { packageAt } from "../../src/workspace/discover.js";
import { createProject, ROOT } from "../support/project.js";

const foldersIn = (name) =>
  readdirSync(join(ROOT, "__testfixtures__", name), { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => `${name}/${entry.name}`);

const PLAIN = [Object, Array, Map, Set];
const isSyntax = (part) => "ast" in part || ("type" in part && "start" in part);
const isOfInterpreter = ({ kind, frame }) => frame !== undefined || /^(?:opaque|input|choice|function)$/.test(kind);

/** The ways to all that is no plain data. Files and their syntax trees are not looked into. */
function impuritiesIn(part, way, seen = new Set()) {
  if (typeof part === "function") return [way];
  if (typeof part !== "object" || part === null || seen.has(part) || isSyntax(part)) return [];
  seen.add(part);
  if (!PLAIN.some(({ prototype }) => Object.getPrototypeOf(part) === prototype) || isOfInterpreter(part)) return [way];
  const entries = Symbol.iterator in part ? [...part].entries() : Object.entries(part);
  return [...entries].flatMap(([key, inner]) => impuritiesIn(inner, `${way}.${key}`, seen));
}

const FIXTURES = [
  ...foldersIn("enforcement").map((folder) => `${folder}/input`),
  ...foldersIn("registration"),
  "attacks",
  "format-1",
];

test.each(FIXTURES)("the sites of %s hold no function and nothing of the interpreter", (fixture) => {
  const pkg = packageAt(createProject(fixture).root);
  const { sites, zod, traced } = findSites(new Project(pkg), pkg.files);
  expect(sites.flatMap(({ tools }) => tools)).not.toEqual([]);
  expect(impuritiesIn({ sites, zod }, "")).toEqual([]);
  // The search does see a trace.
  const traces = [...traced.values()].flatMap(({ trace }) => trace ?? []);
  expect(traces.filter((trace) => impuritiesIn(trace, "").length === 0)).toEqual([]);
});

test("rules import nothing from the interpreter", () => {
  const folder = join(ROOT, "src/rules");
  const importers = readdirSync(folder).filter((name) =>
    readFileSync(join(folder, name), "utf8").includes("/interpret/"),
  );
  expect(importers).toEqual([]);
});
