import type * as t from "@babel/types";
import j from "jscodeshift";
import type { TextEdit } from "../../model/change.js";
import type { GuardSlot, TableChecker } from "../../model/enforcement.js";
import { ancestorsOf, contains, isFunction, parentOf } from "../../syntax/ast.js";
import { isReassigned } from "../../syntax/chains.js";
import { claimName, namesIn } from "../../syntax/names.js";
import { textOf, type At } from "../../syntax/parse.js";
import { replace } from "../text/edits.js";
import { statementsFrom } from "../text/insert-statements.js";
import { moveReferences } from "../text/move-references.js";
import type { Check } from "./check.js";
import { declare, member, nameOf, query, verbatim } from "./code.js";

/** The calls `JSON.parse(text)` in a handler, less those in its inner functions, where `text` may be another. */
function parsesIn({ file, node }: At<t.Function>, text: string): At[] {
  return query(node)
    .find(j.CallExpression, { callee: { property: { name: "parse" } } })
    .filter((path) => j(path).closest(j.Function).get().parent === null)
    .nodes()
    .map((call) => ({ file, node: call as t.Node }))
    .filter((call) => textOf(call) === `JSON.parse(${text})`);
}

/** Points the code that parsed the JSON text at what the guard has parsed. */
function replaceParses({ before, handler, args, refusal }: GuardSlot, checker: TableChecker, data: string): TextEdit[] {
  const below = statementsFrom(before);
  const parses = checker.parses ?? (handler ? parsesIn(handler, args[0]) : []);
  return parses
    .filter(({ node }) => below.some((statement) => contains(statement, node)))
    .map((parse) => {
      // A refused call goes on past this code too, and needs an object to read its fields from.
      if (!("isRead" in refusal && refusal.isRead)) return replace(parse, data);
      const isAlone = /^(?:VariableDeclarator|AssignmentExpression)$/.test(parentOf(parse).node.type);
      return replace(parse, isAlone ? `${data} ?? {}` : `(${data} ?? {})`);
    });
}

/** `const input = parseToolInput(name, args)`, with the code from there on pointed at the validated value. */
export function tableCheck(slot: GuardSlot, checker: TableChecker, guard: string): Check {
  const { before, args, refusal } = slot;
  const functions = ancestorsOf(before).filter(isFunction);
  const host = functions.at(-1) ?? before.file.ast.program;
  const taken = namesIn(host);
  const input = claimName(taken, "input", "checked", "toolInput");
  const validated = claimName(taken, "validated", "validatedArgs");

  const madeNames = (checker.madeNames ?? []).map(({ code, key }) =>
    j.objectProperty.from({ key: verbatim(code), value: j.stringLiteral(key), computed: true }),
  );
  const given = [verbatim(nameOf(slot)), verbatim(args.join("."))];
  if (madeNames.length > 0) given.push(j.objectExpression(madeNames));

  const goesOnWhenRefused = refusal.how === "replace" || refusal.how === "assign";
  // The guard gives back the very object that it was given, so a variable that is assigned to can keep its name.
  const keepsReferences =
    checker.keepsReferences || checker.takesText || goesOnWhenRefused || isReassigned(functions.at(-2) ?? host, args);
  const moved = keepsReferences ? [] : moveReferences(before.file, statementsFrom(before), args, validated);
  return {
    statement: declare(input, j.callExpression(j.identifier(guard), given)),
    verdict: {
      failed: j.unaryExpression("!", member(input, "success")),
      passed: `${input}.success`,
      message: `${input}.message`,
      error: j.newExpression(j.identifier("Error"), [member(input, "message")]),
      result: member(input, "refusal"),
    },
    afterwards: moved.length > 0 ? declare(validated, member(input, "data")) : undefined,
    data: `${input}.data`,
    edits: checker.takesText ? replaceParses(slot, checker, `${input}.data`) : moved,
  };
}
