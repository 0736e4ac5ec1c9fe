// New statements are built with jscodeshift and printed with recast. Both are slow to load, so only modules that are
// imported on demand may import this one.
import type * as t from "@babel/types";
import j from "jscodeshift";
import { print } from "recast";
import type { Code, GuardSlot } from "../../model/enforcement.js";
import type { SourceFile } from "../../syntax/parse.js";
import { quoted } from "../../syntax/style.js";
import { styleOf } from "../text/style.js";

export type Expression = Parameters<typeof j.expressionStatement>[0];
export type Statement = Parameters<typeof j.ifStatement>[1];

export const { statement } = j.template as {
  statement(code: TemplateStringsArray, ...nodes: (Expression | Statement)[]): Statement;
};

// Recast would indent the user's code anew, which changes a template literal's value. So that code passes through it
// spelled as an identifier.
const VERBATIM = /\$expression_(\w*)\$|\$statement_(\w*)\$;/g;
const encode = (code: string): string => Buffer.from(code, "utf16le").toString("hex");

export const verbatim = (code: Code): Expression => j.identifier(`$expression_${encode(code)}$`);
export const verbatimStatement = (code: string): Statement =>
  j.expressionStatement(j.identifier(`$statement_${encode(code)}$`));

export const member = (object: string, key: string): Expression =>
  j.memberExpression(j.identifier(object), j.identifier(key));

export const declare = (name: string, value: Expression, typeAnnotation: j.TSTypeAnnotation | null = null): Statement =>
  j.variableDeclaration("const", [j.variableDeclarator(j.identifier.from({ name, typeAnnotation }), value)]);

export const nameOf = ({ name, before }: GuardSlot): Code =>
  typeof name === "string" ? name : quoted(name.literal, styleOf(before.file));

/** Prints with the file's quotes and braces. Line breaks are left to prettier, which keeps one after an object's `{`. */
export function printStatements(statements: Statement[], file: SourceFile): string {
  const { quote, bracketSpacing } = styleOf(file);
  const options = {
    quote: quote === "'" ? "single" : "double",
    objectCurlySpacing: bracketSpacing,
    wrapColumn: Infinity,
    lineTerminator: "\n",
  } as const;
  return statements
    .map((one) => print(one, options).code.replace(/(\{)?\n\s*/g, (_, brace) => (brace ? "{\n" : " ")))
    .join("\n")
    .replace(VERBATIM, (_, expression?: string, whole = "") =>
      Buffer.from(expression ?? whole, "hex").toString("utf16le"),
    );
}

/**
 * Queries Babel's tree, as the offsets of `j(text)` are wrong in a file with tabs, CRLF or a BOM. It is given a copy,
 * because a visit fills in fields such as `handlers`, which `walk` would then take for more children.
 */
export const query = (node: t.Node): j.Collection => j(structuredClone(node) as j.ASTNode);
