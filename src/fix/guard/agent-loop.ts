import type * as t from "@babel/types";
import { applyEdits } from "../text/apply.js";
import { indentAt, quoted } from "../../syntax/style.js";
import type { TextEdit } from "../../model/change.js";
import { insertAt, replace } from "../text/edits.js";
import { startsLine } from "../../syntax/lines.js";
import { insertGuard } from "./insert-guard.js";
import { insertStatements, statementsFrom } from "../text/insert-statements.js";
import type { Chain } from "../../syntax/chains.js";
import { claimName, namesIn } from "../../syntax/names.js";
import { setProperties } from "../text/object-literal.js";
import { styleOf } from "../text/style.js";
import { ancestorsOf, contains, isFunction, propertyNamed } from "../../syntax/ast.js";
import { endOf, startOf, textOf, type At, type SourceFile } from "../../syntax/parse.js";
import type { Answer } from "../../frameworks/function-calling/answer.js";
import type { Placement } from "../../frameworks/function-calling/placement.js";
import { payloadOf } from "../../frameworks/function-calling/providers.js";
import type { Form } from "../../frameworks/function-calling/refusal-form.js";

const WIDEST_LINE = 80;

function refusalIn(file: SourceFile, form: Form, input: string): string {
  if (form === "text") return `${input}.message`;
  return styleOf(file).bracketSpacing ? `{ error: ${input}.message }` : `{error: ${input}.message}`;
}

/** The statement that hands over a result, with the refusal as that result. */
function repeat(
  file: SourceFile,
  { statements, result, exit }: Extract<Answer, { how: "repeat" }>,
  input: string,
): string {
  const { key, property } = payloadOf(result) as NonNullable<ReturnType<typeof payloadOf>>;
  const refusal = refusalIn(file, key === "response" ? "object" : "text", input);
  const edits = [
    replace({ file, node: property }, `${key}: ${refusal}`),
    ...(propertyNamed(result, "tool_use_id") ? setProperties({ file, node: result }, { is_error: true }) : []),
  ];
  const lines = statements.map((node) => {
    const shift = startOf(node);
    const own = contains(node, result) ? edits : [];
    const code = applyEdits(
      textOf({ file, node }),
      own.map((edit) => ({ ...edit, start: edit.start - shift, end: edit.end - shift })),
    );
    return node.type.endsWith("Statement") ? code : `return ${code};`;
  });
  return ["{", ...lines, ...(exit ? [`${exit};`] : []), "}"].join("\n");
}

function leaving(file: SourceFile, answer: Answer, input: string): string {
  if (answer.how === "repeat") return repeat(file, answer, input);
  if (answer.how === "return") return `return ${refusalIn(file, answer.form, input)};`;
  return `throw new Error(${input}.message);`;
}

/** Moves the later lines of a node further in, unless that would change a template's text. */
function indenting({ file, node }: At, unit: string): TextEdit[] {
  const text = textOf({ file, node });
  if ([...text.matchAll(/`[^`]*`/g)].some(([template]) => template.includes("\n"))) return [];
  return [...text.matchAll(/\n(?=[ \t]*\S)/g)].map(({ index }) => insertAt(file, startOf(node) + index + 1, unit));
}

function instead(at: At, refusal: string, input: string): TextEdit[] {
  const { file, node } = at;
  const { eol, indent } = styleOf(file);
  const [start, end] = [(node.extra?.parenStart as number | undefined) ?? startOf(node), endOf(node)];
  const close = node.extra?.parenthesized ? file.text.indexOf(")", end) + 1 : end;
  const width = (node.loc?.end.column ?? 0) + `${input}.success ?  : ${refusal}`.length;
  const isLong = width >= WIDEST_LINE || textOf(at).includes("\n");
  const gap = isLong ? eol + indentAt(file.text, start) + indent : " ";
  return [
    insertAt(file, start, `${input}.success${gap}? `),
    ...indenting(at, `${indent}  `),
    insertAt(file, close, `${gap}: ${refusal}`),
  ];
}

function assigning(at: At, assignment: string, input: string): TextEdit[] {
  const { file, node } = at;
  const { eol, indent, semicolons } = styleOf(file);
  const line = eol + indentAt(file.text, startOf(node));
  const head = `if (!${input}.success) {${line}${indent}${assignment}${semicolons ? ";" : ""}${line}} else `;
  if (node.type === "IfStatement") return [insertAt(file, startOf(node), head)];
  return [
    insertAt(file, startOf(node), `${head}{${line}${indent}`),
    ...indenting(at, indent),
    insertAt(file, endOf(node), `${line}}`),
  ];
}

/** The body of an `if` or a loop that has no braces needs them once it is two statements. */
function bracing(at: At): { open: TextEdit[]; close: TextEdit[] } {
  const { file, node } = at;
  const parent = ancestorsOf(at).at(-1) as t.Node;
  if (isFunction(parent) || /^(?:BlockStatement|Program|SwitchCase)$/.test(parent.type)) return { open: [], close: [] };
  const end = startsLine(at) ? styleOf(file).eol + indentAt(file.text, startOf(parent)) : " ";
  return {
    open: [insertAt(file, file.text.slice(0, startOf(node)).trimEnd().length, " {")],
    close: [insertAt(file, endOf(node), `${end}}`)],
  };
}

async function callGuard(
  { at, name, args, isText, parses, answer, handled }: Placement,
  guard: string,
): Promise<TextEdit[]> {
  const { file } = at;
  const key = name ?? quoted(handled[0]?.definition.name ?? "", styleOf(file));
  const isEarlyExit = answer.how !== "instead" && answer.how !== "assign";
  if (isEarlyExit && !isText) {
    const chain = (/^[\w$.]+$/.test(args) ? args.split(".") : [args]) as readonly string[] as Chain;
    return insertGuard({ at, guard, name: key, args: chain, refuse: (input) => leaving(file, answer, input) });
  }
  const host = ancestorsOf(at).findLast(isFunction) ?? file.ast.program;
  const input = claimName(namesIn(host), "input", "checked", "toolInput");
  const lines = [`const ${input} = ${guard}(${key}, ${args});`];
  if (isEarlyExit) lines.push(`if (!${input}.success) ${leaving(file, answer, input)}`);
  const below = statementsFrom(at).map((node) => (node.start === undefined ? at.node : node));
  const taken = parses.filter(({ node }) => below.some((statement) => contains(statement, node)));
  const edits = await insertStatements(at, lines.join("\n"));
  if (answer.how === "instead") {
    edits.push(...instead({ file, node: answer.expression }, refusalIn(file, answer.form, input), input));
  } else if (answer.how === "assign") {
    const assignment = `${answer.variable} = ${refusalIn(file, answer.form, input)}`;
    edits.push(...assigning({ file, node: answer.statement }, assignment, input));
  }
  const isInParse = ({ start }: TextEdit): boolean =>
    taken.some(({ node }) => startOf(node) < start && start < endOf(node));
  const dataFor = (parse: At): string => {
    if (isEarlyExit || !answer.isRead) return `${input}.data`;
    const isAlone = /^(?:VariableDeclarator|AssignmentExpression)$/.test(ancestorsOf(parse).at(-1)?.type ?? "");
    return isAlone ? `${input}.data ?? {}` : `(${input}.data ?? {})`;
  };
  return [...edits.filter((edit) => !isInParse(edit)), ...taken.map((parse) => replace(parse, dataFor(parse)))];
}

/** The edits that call a guard in an agent's loop and send its refusal to the model. */
export async function guardLoop(placement: Placement, guard: string): Promise<TextEdit[]> {
  const { open, close } = bracing(placement.at);
  return [...open, ...(await callGuard(placement, guard)), ...close];
}
