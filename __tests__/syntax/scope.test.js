import { expect, test } from "vitest";
import { moveReferences } from "../../src/fix/text/move-references.js";
import { mentionsOf } from "../../src/syntax/names.js";
import { parseSource } from "../../src/syntax/parse.js";
import { referencesTo } from "../../src/syntax/references.js";

/** A handler's body after `chain` has moved to `IN`. */
function moved(body, chain) {
  const head = `function handler(${chain[0]}) {`;
  const file = parseSource("a.ts", `${head}${body}}`);
  const edits = moveReferences(file, file.ast.program.body[0].body.body, chain, "IN");
  const text = edits.reduceRight((all, edit) => all.slice(0, edit.start) + edit.text + all.slice(edit.end), file.text);
  return text.slice(head.length, -1);
}

// `IN` stands where the parameter is meant, and `args` where something else is.
test.each([
  "use(IN, IN.a, IN!, IN as T, { ...IN }, { [IN.k]: 1 }, `${IN}`);",
  "use(other.args, { args: 1 }); args: for (;;) break args;",
  "{ const args = 1; use(args); } use(IN);",
  "{ use(args); function args() {} } use(IN);",
  "{ class args {} use(args); }",
  "{ const { args = IN_DEFAULT } = other; use(args); }",
  "for (const args of list) use(args); for (let args = 0; ; ) use(args); use(IN);",
  "try { use(IN); } catch ({ args }) { use(args); }",
  "switch (IN.kind) { case 1: use(args); default: let args; }",
  "use((args) => args, (other = IN) => { var args; return args; });",
  "use(() => { use(args); if (a) { for (var args of list); } }, IN);",
  "use(function args() { return args; }, class args { a = args; });",
  "use({ [IN.k](args) { return args; } });",
  "class A { constructor(private args) { use(args); } static { var args; use(args); } b = IN; }",
  "let a: typeof args.a = IN.a; type F = (...args: string[]) => void;",
  "function hoisted() { return args; } use(IN);",
  "use(args); if (a) { var args = 1; }",
])("references move by scope: %s", (expected) => {
  expect(moved(expected.replace(/\bIN\b/g, "args"), ["args"])).toBe(expected);
});

test("a shorthand property keeps its key", () => {
  expect(moved("use({ args });", ["args"])).toBe("use({ args: IN });");
});

test("a chain moves whole, and its other properties stay", () => {
  const body = "use(r.p.a.x, (r.p as P)?.a, r.p.name, r, (r) => r.p.a);";
  expect(moved(body, ["r", "p", "a"])).toBe("use(IN.x, IN, r.p.name, r, (r) => r.p.a);");
});

test("the references to an import leave out labels and other variables", () => {
  const lines = ['import { a } from "a";', "use(a);", "use(b.a, { a: 1 }, (a) => a);", "export { a };"];
  const file = parseSource("a.js", lines.join("\n"));
  const [node] = mentionsOf("a", file.ast.program);
  expect(referencesTo({ file, node }, "a").map((at) => at.node.loc.start.line)).toEqual([2, 4]);
});
