import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { traverseFast } from "@babel/types";
import { expect, test } from "vitest";
import { parseSource } from "../src/syntax/parse.js";
import { ROOT } from "./support/project.js";

/** These import nothing else of ours, and the ID policy is made of their patterns. */
const ZOD_HELPERS = join("runtime", "zod");

/** Each folder of src/ imports only from those before it. */
const LAYERS = [
  ZOD_HELPERS,
  "schema",
  "workspace",
  "runtime",
  "syntax",
  "model",
  "interpret",
  "generated",
  "facts",
  "frameworks",
  "rules",
  "fix",
  "pipeline",
  "write",
  "config",
  "report",
  "verify",
  "run",
  "cli",
  "transform",
  "index.ts",
];

const SOURCE = join(ROOT, "src");
const FILES = readdirSync(SOURCE, { recursive: true }).filter((path) => /\.c?ts$/.test(path));
const layerOf = (path) =>
  LAYERS.indexOf(path.startsWith(ZOD_HELPERS) ? ZOD_HELPERS : path.split(sep)[0].replace(/\.js$/, ".ts"));

function specifierOf(node) {
  if (node.type === "TSImportType") return node.argument;
  if (node.type === "TSExternalModuleReference") return node.expression;
  const isLoad = node.type === "CallExpression" && (node.callee.type === "Import" || node.callee.name === "require");
  return isLoad ? node.arguments[0] : node.source;
}

/** The files of ours that a file imports, for values or for types, at its head or later. */
function importsOf(path, text = readFileSync(join(SOURCE, path), "utf8")) {
  const imports = [];
  traverseFast(parseSource(path, text).ast.program, (node) => {
    const specifier = specifierOf(node)?.value;
    if (specifier?.startsWith(".")) imports.push(join(dirname(path), specifier));
  });
  return imports;
}

test("every form of import is seen", () => {
  const text = `import type { A } from "../a.js";
export * from "../b.js";
type C = import("../c.js").C;
const d = () => import("../d.js");
const code = 'import "../text.js"';`;
  expect(importsOf("x/y.ts", text)).toEqual(["a.js", "b.js", "c.js", "d.js"]);
});

test("every file is in a layer", () => {
  expect(FILES.filter((path) => layerOf(path) < 0)).toEqual([]);
});

test("no file imports from a later layer", () => {
  const upwards = FILES.flatMap((path) =>
    importsOf(path)
      .filter((imported) => layerOf(imported) > layerOf(path))
      .map((imported) => `${path} imports ${imported}`),
  );
  expect(upwards).toEqual([]);
});
