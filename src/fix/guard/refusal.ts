import j from "jscodeshift";
import { payloadOf, type Payload } from "../../frameworks/providers/index.js";
import type { TextEdit } from "../../model/change.js";
import type { Code, GuardSlot, Refusal, RefusalForm } from "../../model/enforcement.js";
import { contains } from "../../syntax/ast.js";
import { endOf, startOf, textOf, type At, type SourceFile } from "../../syntax/parse.js";
import { indentAt } from "../../syntax/style.js";
import { walk } from "../../syntax/walk.js";
import { applyEdits } from "../text/apply.js";
import { insertAt, replace } from "../text/edits.js";
import { indentLines } from "../text/insert-statements.js";
import { setProperties } from "../text/object-literal.js";
import { braced, styleOf } from "../text/style.js";
import type { Verdict, Written } from "./check.js";
import { printStatements, statement, verbatim, verbatimStatement, type Statement } from "./code.js";

const WIDEST_LINE = 80;
/** JSON-RPC's "Invalid params". */
const INVALID_PARAMS = -32602;

function valueOf(file: SourceFile, form: RefusalForm, { message }: Verdict): Code {
  if (form === "blocks") return `[${braced(`text: ${message}`, styleOf(file))}]`;
  return form === "text" ? message : braced(`error: ${message}`, styleOf(file));
}

/** In a list that has no declared type, TypeScript would widen a mark such as `"error"` to `string`. */
const keepLiteralType = (edit: TextEdit): TextEdit => ({
  ...edit,
  text: edit.text.replace(/(["'])\w+\1(?!:)/, "$& as const"),
});

/**
 * The SDK lets nothing but a task answer a call that asked for one, and replaces any other result with an error of its
 * own. So that refusal has to be a protocol error.
 */
function refuseTask(task: Code | undefined, { message, result }: Verdict): Statement {
  const code = verbatim(String(INVALID_PARAMS));
  const error = statement`throw Object.assign(new Error(${verbatim(message)}), { code: ${code} });`;
  return task === undefined ? error : statement`{ if (${verbatim(task)}) ${error}; return ${result}; }`;
}

/** A copy of the statements that hand over a result, with the refusal as that result. */
function repeatResult(file: SourceFile, refusal: Extract<Refusal, { how: "repeat" }>, verdict: Verdict): Statement {
  const { statements, result, exit } = refusal;
  const { key, property, form, errorMark } = payloadOf({ file, node: result }) as Payload;
  const marks = errorMark ? setProperties({ file, node: result }, errorMark) : [];
  const edits = [
    replace({ file, node: property }, `${key}: ${valueOf(file, form, verdict)}`),
    ...(file.language === "ts" ? marks.map(keepLiteralType) : marks),
  ];
  const lines = statements.map((node) => {
    const shift = startOf(node);
    const own = contains(node, result) ? edits : [];
    const code = applyEdits(
      textOf({ file, node }),
      own.map((edit) => ({ ...edit, start: edit.start - shift, end: edit.end - shift })),
    );
    if (!node.type.endsWith("Statement")) return `return ${code};`;
    // The lines may end up as one, where no semicolon is implied.
    return node.type === "ExpressionStatement" ? code.replace(/;?$/, ";") : code;
  });
  return verbatimStatement(["{", ...lines, ...(exit ? [`${exit};`] : []), "}"].join("\n"));
}

/** Turns `run(args)` into `input.success ? run(args) : input.message`. */
function makeConditional(at: At, passed: Code, value: Code): TextEdit[] {
  const { file, node } = at;
  const { eol, indent } = styleOf(file);
  const [start, end] = [(node.extra?.parenStart as number | undefined) ?? startOf(node), endOf(node)];
  const close = node.extra?.parenthesized ? file.text.indexOf(")", end) + 1 : end;
  const width = (node.loc?.end.column ?? 0) + `${passed} ?  : ${value}`.length;
  const isLong = width >= WIDEST_LINE || textOf(at).includes("\n");
  const gap = isLong ? eol + indentAt(file.text, start) + indent : " ";
  return [
    insertAt(file, start, `${passed}${gap}? `),
    ...indentLines(at, `${indent}  `),
    insertAt(file, close, `${gap}: ${value}`),
  ];
}

/** Makes a statement the `else` of `if (!input.success) { result = input.message; }`. */
function prependBranch(at: At, failed: Code, assignment: Code): TextEdit[] {
  const { file, node } = at;
  const { eol, indent, semicolons } = styleOf(file);
  const line = eol + indentAt(file.text, startOf(node));
  const head = `if (${failed}) {${line}${indent}${assignment}${semicolons ? ";" : ""}${line}} else `;
  if (node.type === "IfStatement") return [insertAt(file, startOf(node), head)];
  return [
    insertAt(file, startOf(node), `${head}{${line}${indent}`),
    ...indentLines(at, indent),
    insertAt(file, endOf(node), `${line}}`),
  ];
}

/** Whether a file has several `if`s, and gives each its braces, as ESLint's `curly` would have it. */
function alwaysUsesBraces({ ast }: SourceFile): boolean {
  const bodies: string[] = [];
  walk(ast.program, (node) => void (node.type === "IfStatement" && bodies.push(node.consequent.type)));
  return bodies.length >= 3 && bodies.every((type) => type === "BlockStatement");
}

/** An early exit after the check or, in a loop that has to go on, edits to the code that makes the result. */
export function writeRefusal({ before: { file }, refusal }: GuardSlot, verdict: Verdict): Written {
  const exitWith = (exit: Statement): Written => {
    const isBare = exit.type === "ReturnStatement" || exit.type === "ThrowStatement";
    const body = isBare && alwaysUsesBraces(file) ? j.blockStatement([exit]) : exit;
    return { statements: [j.ifStatement(verdict.failed, body)], edits: [] };
  };
  switch (refusal.how) {
    case "throw":
      return exitWith(j.throwStatement(verdict.error));
    case "error-result":
      return exitWith(j.returnStatement(verdict.result));
    case "task-error":
      return exitWith(refuseTask(refusal.task, verdict));
    case "return":
      return exitWith(j.returnStatement(verbatim(valueOf(file, refusal.form, verdict))));
    case "repeat":
      return exitWith(repeatResult(file, refusal, verdict));
    case "replace": {
      const value = valueOf(file, refusal.form, verdict);
      return { statements: [], edits: makeConditional({ file, node: refusal.expression }, verdict.passed, value) };
    }
    case "assign": {
      const assignment = `${refusal.variable} = ${valueOf(file, refusal.form, verdict)}`;
      const failed = printStatements([j.expressionStatement(verdict.failed)], file).replace(/;$/, "");
      return { statements: [], edits: prependBranch({ file, node: refusal.statement }, failed, assignment) };
    }
  }
}
