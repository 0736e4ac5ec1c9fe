import type * as t from "@babel/types";
import { indentAt } from "../syntax/style.js";
import type { TextEdit } from "../model/change.js";
import { exitOf, keyName } from "../syntax/ast.js";
import { endOf, startOf, type At, type SourceFile } from "../syntax/parse.js";
import { bindingOf } from "../syntax/scope.js";
import { walk } from "../syntax/walk.js";
import type { Package } from "../workspace/types.js";
import { insertAt } from "./text/edits.js";
import { lineEnd, startsLine } from "../syntax/lines.js";
import { styleOf } from "./text/style.js";

type Type = t.Node | null | undefined;

/** A type, or what it names where the file declares that once. */
function resolve(file: SourceFile, type: Type): Type {
  if (type?.type === "TSTypeAnnotation") return resolve(file, type.typeAnnotation);
  if (type?.type !== "TSTypeReference" || type.typeName.type !== "Identifier") return type;
  const { name } = type.typeName;
  const found: t.Node[] = [];
  walk(file.ast.program, (node) => {
    if (node.type === "TSTypeAliasDeclaration" && node.id.name === name) found.push(node.typeAnnotation);
    if (node.type === "TSInterfaceDeclaration" && node.id.name === name) found.push(node.body);
  });
  return found.length === 1 ? found[0] : undefined;
}

function typeIn(file: SourceFile, pattern: t.Node, given: Type, name: string): Type {
  const type = resolve(file, ("typeAnnotation" in pattern && pattern.typeAnnotation) || given);
  if (pattern.type === "Identifier") return type;
  const isShorthand = (one: t.Node): boolean =>
    one.type === "ObjectProperty" && one.shorthand && one.value.type === "Identifier" && one.value.name === name;
  if (pattern.type !== "ObjectPattern" || !pattern.properties.some(isShorthand)) return undefined;
  const members = type?.type === "TSTypeLiteral" ? type.members : type?.type === "TSInterfaceBody" ? type.body : [];
  const member = members.find(
    (one) => one.type === "TSPropertySignature" && !one.optional && keyName(one.key, one.computed) === name,
  );
  return resolve(file, member?.typeAnnotation);
}

/** The strings that a variable's written type allows. */
function declaredValues(at: At, name: string): string[] | undefined {
  const [declaration] = bindingOf(at, name)?.declarations ?? [];
  if (!declaration) return undefined;
  const { id, init } = declaration.type === "VariableDeclarator" ? declaration : { id: declaration, init: undefined };
  const type = typeIn(at.file, id, init?.type === "TSAsExpression" ? init.typeAnnotation : undefined, name);
  const values = (type?.type === "TSUnionType" ? type.types : []).map((one) =>
    one.type === "TSLiteralType" && one.literal.type === "StringLiteral" ? one.literal.value : undefined,
  );
  return values.length > 0 && values.every((value) => value !== undefined) ? values : undefined;
}

/** Gives a switch a default that stops compiling once its type has a value with no case. Empty where it would not compile now. */
export function addNeverDefault(at: At, pkg: Package): TextEdit[] {
  const { file, node } = at;
  if (node.type !== "SwitchStatement" || file.language !== "ts" || !pkg.files.includes(file.path)) return [];
  const { discriminant, cases } = node;
  const last = cases.at(-1);
  const final = last?.consequent.at(-1);
  const lacksSatisfies = /^(?:[0-3]\.|4\.[0-8]\.)/.test(pkg.dependency("typescript")?.version ?? "");
  if (discriminant.type !== "Identifier" || !last || !exitOf(final) || lacksSatisfies) return [];
  const labels = cases.map(({ test }) => (test?.type === "StringLiteral" ? test.value : undefined));
  const end = lineEnd(file.text, endOf(last));
  const isExhaustive =
    !labels.includes(undefined) && declaredValues(at, discriminant.name)?.every((value) => labels.includes(value));
  if (!isExhaustive || !startsLine({ file, node: last }) || !/^\s*(?:\/\/.*)?$/.test(file.text.slice(endOf(last), end)))
    return [];
  const { eol, indent, semicolons } = styleOf(file);
  const lead = eol + indentAt(file.text, startOf(last));
  const error = `new Error(\`Unexpected ${discriminant.name}: \${${discriminant.name} satisfies never}\`)`;
  return [insertAt(file, end, `${lead}default:${lead}${indent}throw ${error}${semicolons ? ";" : ""}`)];
}
