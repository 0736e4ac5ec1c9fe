import j from "jscodeshift";
import type { TextEdit } from "../../model/change.js";
import type { GuardSlot } from "../../model/enforcement.js";
import { isFunction, parentOf, statementsOf } from "../../syntax/ast.js";
import { startsLine } from "../../syntax/lines.js";
import { headOf, parameterOf } from "../../syntax/parameter.js";
import { endOf, startOf, type At } from "../../syntax/parse.js";
import type { Project } from "../../syntax/project.js";
import { indentAt } from "../../syntax/style.js";
import { insertAt, replace, splice } from "../text/edits.js";
import { insertStatements } from "../text/insert-statements.js";
import { styleOf } from "../text/style.js";
import type { Check, Verdict, Written } from "./check.js";
import { printStatements, verbatimStatement } from "./code.js";
import { inlineCheck } from "./inline-check.js";
import { ownZodCheck } from "./own-zod-check.js";
import { writeRefusal } from "./refusal.js";
import { returnsMoreThanRefusal } from "./return-type.js";
import { tableCheck } from "./table-check.js";

const NOTHING: Written = { statements: [], edits: [] };

/** Gives the handler's first parameter the name that the guard uses. A pattern moves into the body. */
function nameParameter({ handler, args, checker }: GuardSlot, { data, annotation }: Check): Written {
  if (!handler) return NOTHING;
  const { file, node } = handler;
  const [name] = args;
  // Otherwise it is a request, which holds the arguments and is typed by the SDK.
  const isArguments = args.length === 1;
  const parameter = parameterOf(handler);
  if (!parameter) {
    const type = checker.kind === "table" && checker.takesText ? ": string" : ": unknown";
    // A decorated method belongs to a service, which the program may also call with nothing.
    const optional = "decorators" in node && node.decorators?.length ? "?" : "";
    const closing = file.text.lastIndexOf(")", startOf(node.returnType ?? node.body) - 1);
    return {
      statements: [],
      edits: [insertAt(file, closing, isArguments && file.language === "ts" ? name + optional + type : name)],
    };
  }
  const { whole, target, code, keyword } = parameter;
  const start = startOf(target);
  const renaming = keyword ? [splice(file, start, start + code.length, name)] : [];
  return {
    statements: keyword ? [verbatimStatement(`${keyword} ${code} = ${isArguments ? data : name};`)] : [],
    edits: annotation === undefined ? renaming : [replace({ file, node: whole }, name + annotation)],
  };
}

function insertCode({ before, handler }: GuardSlot, code: string): Promise<TextEdit[]> | TextEdit[] {
  const isEmptyBody = handler !== undefined && headOf(handler) === undefined;
  if (!isEmptyBody) return insertStatements(before, code);
  return [insertAt(before.file, startOf(before.node) + 1, ` ${code.replaceAll("\n", " ")} `)];
}

/** The body of an `if` or a loop that has no braces needs them once it is two statements. */
function addBraces(at: At, inside: TextEdit[]): TextEdit[] {
  const { file, node } = at;
  const parent = parentOf(at).node;
  if (isFunction(parent) || statementsOf(parent)) return inside;
  const gap = startsLine(at) ? styleOf(file).eol + indentAt(file.text, startOf(parent)) : " ";
  const opening = file.text.slice(0, startOf(node)).trimEnd().length;
  return [insertAt(file, opening, " {"), ...inside, insertAt(file, endOf(node), `${gap}}`)];
}

/** A refusal goes to the client as it is, so it need not have the fields that the handler's own results must. */
function fitted(verdict: Verdict, at: At, project: Project): Verdict {
  if (!returnsMoreThanRefusal(project, at)) return verdict;
  return { ...verdict, result: j.tsAsExpression(verdict.result, j.tsNeverKeyword()) };
}

/**
 * The edits that put a guard in a slot. There are none where an inline check would have no use.
 * `guard` is the local name of the generated function, for a slot whose checker is the table.
 */
export async function writeGuard(slot: GuardSlot, project: Project, guard = "parseToolInput"): Promise<TextEdit[]> {
  const { before, checker } = slot;
  const check =
    checker.kind === "table"
      ? tableCheck(slot, checker, guard)
      : checker.kind === "own-zod"
        ? await ownZodCheck(slot, checker, project)
        : inlineCheck(slot, checker);
  if (!check) return [];
  const refusal = check.verdict ? writeRefusal(slot, fitted(check.verdict, before, project)) : NOTHING;
  const parameter = nameParameter(slot, check);
  const afterwards = check.afterwards ? [check.afterwards] : [];
  const statements = [check.statement, ...refusal.statements, ...afterwards, ...parameter.statements];
  const inserted = await insertCode(slot, printStatements(statements, before.file));
  // A line that would be indented may be inside a call or a cast that the check takes away.
  const isKept = ({ start }: TextEdit): boolean =>
    !check.edits.some((edit) => edit.file === before.file.path && edit.start < start && start < edit.end);
  return addBraces(before, [...check.edits, ...parameter.edits, ...[...inserted, ...refusal.edits].filter(isKept)]);
}
