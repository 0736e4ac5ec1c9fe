import type * as t from "@babel/types";
import { quoted } from "../../syntax/style.js";
import type { TextEdit } from "../../model/change.js";
import { insertAt, replace } from "../text/edits.js";
import { insertGuard } from "./insert-guard.js";
import { insertStatements } from "../text/insert-statements.js";
import { unpackingKeyword } from "../text/name-parameter.js";
import { claimName, namesIn } from "../../syntax/names.js";
import { styleOf } from "../text/style.js";
import { isCall } from "../../syntax/ast.js";
import { endOf, startOf, textOf, type At } from "../../syntax/parse.js";
import { walk } from "../../syntax/walk.js";
import { formsOfType } from "../../frameworks/function-calling/refusal-form.js";

export interface HandlerGuard {
  /** Code for the tool's name, where several tools share the handler. Otherwise `key` is written out. */
  name: string | undefined;
  key: string;
  isText: boolean;
  /** Whether the refusal is returned. Otherwise it is thrown. */
  returns: boolean;
}

export const canReturn = (at: At<t.Function>): boolean => formsOfType(at, at.node.returnType).length > 0;

function atHead({ file, node: { body } }: At<t.Function>, code: string): Promise<TextEdit[]> | TextEdit[] {
  const first = body.type === "BlockStatement" ? body.body[0] : body;
  if (first) return insertStatements({ file, node: first }, code);
  return [insertAt(file, startOf(body) + 1, ` ${code.replaceAll("\n", " ")} `)];
}

function parsesOf({ file, node }: At<t.Function>, text: string): At[] {
  const parses: At[] = [];
  walk(node.body, (inner) => {
    if (isCall(inner) && textOf({ file, node: inner }) === `JSON.parse(${text})`) parses.push({ file, node: inner });
    return !("params" in inner);
  });
  return parses;
}

/** Where the parameter of a function that has none goes. */
function parameterOffset({ file, node }: At<t.Function>): number {
  const head = file.text.slice(startOf(node), startOf(node.returnType ?? node.body));
  return startOf(node) + head.lastIndexOf(")");
}

/** The edits that call a guard at the head of a tool's own handler. */
export async function guardHandler(at: At<t.Function>, guard: string, options: HandlerGuard): Promise<TextEdit[]> {
  const { file, node } = at;
  const name = options.name ?? quoted(options.key, styleOf(file));
  const refuse = (input: string): string => {
    if (!options.returns) return `throw new Error(${input}.message);`;
    const isObject = formsOfType(at, node.returnType).includes("object");
    return isObject ? `return { error: ${input}.message };` : `return ${input}.message;`;
  };
  const [parameter] = node.params;
  const pattern = parameter?.type === "AssignmentPattern" ? parameter.left : parameter;
  const first = node.body.type === "BlockStatement" ? node.body.body[0] : node.body;
  if (pattern?.type === "Identifier" && first && !options.isText) {
    return insertGuard({ at: { file, node: first }, guard, name, args: [pattern.name], refuse });
  }

  const taken = namesIn(node);
  const args = pattern?.type === "Identifier" ? pattern.name : claimName(taken, "args", "toolArgs");
  const input = claimName(taken, "input", "checked", "toolInput");
  const lines = [`const ${input} = ${guard}(${name}, ${args});`, `if (!${input}.success) ${refuse(input)}`];
  const edits: TextEdit[] = [];
  if (!pattern) {
    const type = file.language !== "ts" ? "" : options.isText ? ": string" : ": unknown";
    edits.push(insertAt(file, parameterOffset(at), args + type));
  } else if (pattern.type === "Identifier") {
    edits.push(...parsesOf(at, args).map((parse) => replace(parse, `${input}.data`)));
  } else {
    const annotation = "typeAnnotation" in pattern ? pattern.typeAnnotation : undefined;
    const end = annotation ? startOf(annotation) : endOf(pattern);
    lines.push(`${unpackingKeyword(node, pattern)} ${file.text.slice(startOf(pattern), end)} = ${input}.data;`);
    edits.push({ file: file.path, start: startOf(pattern), end, text: args });
  }
  return [...(await atHead(at, lines.join("\n"))), ...edits];
}
