import type { Comment, FunctionDeclaration, Node, TSInterfaceDeclaration, TSTypeAliasDeclaration } from "@babel/types";
import { endOf, startOf } from "../syntax/parse.js";
import { childrenOf } from "../syntax/walk.js";
import { magicString } from "../workspace/libraries.js";
import { parseModule } from "./link.js";

/** The runtime's TypeScript as JavaScript. With `keepsTypes`, they go into JSDoc so that it passes `checkJs`. */
export function toJavaScript(text: string, keepsTypes = true): string {
  const ast = parseModule(text);
  const output = new (magicString())(text);
  const source = (node: Node): string => text.slice(startOf(node), endOf(node));
  const oneLine = (node: Node): string => source(node).replace(/\s+/g, " ");
  const typeOf = (annotation: Node): string => oneLine(annotation).replace(/^: /, "");
  const remove = (node: Node | null | undefined): unknown => node && output.remove(startOf(node), endOf(node));
  const docOf = (node: Node): Comment | undefined =>
    ast.comments?.find(
      (comment) => comment.value.startsWith("*") && /^\s*(?:export )?$/.test(between(comment, node) ?? "!"),
    );
  const between = (comment: Comment, node: Node): string | undefined =>
    endOf(comment) <= startOf(node)
      ? text.slice(endOf(comment), Math.min(startOf(node), endOf(comment) + 40))
      : undefined;
  const linesOf = (doc: Comment | undefined): string[] =>
    doc?.value
      .split("\n")
      .map((line) => line.replace(/^\s*\* ?/, "").trimEnd())
      .filter(Boolean) ?? [];

  /** Adds tags to the comment above `node`. */
  function document(node: Node, tags: string[]): void {
    if (!keepsTypes) return;
    const doc = docOf(node);
    const lines = [...linesOf(doc), ...tags];
    const comment = lines.length > 1 ? `/**\n${lines.map((line) => ` * ${line}\n`).join("")} */` : `/** ${lines[0]} */`;
    if (doc) output.overwrite(startOf(doc), endOf(doc), comment);
    else if (tags.length > 0) output.appendLeft(startOf(node), `${comment}\n`);
  }

  function typedef({ id, body, extends: bases }: TSInterfaceDeclaration): string[] {
    const members = body.body.map(
      (member) =>
        `  ${oneLine(member)}${linesOf(docOf(member))
          .map((line) => ` // ${line}`)
          .join("")}`,
    );
    return [`@typedef {${(bases ?? []).map((base) => `${oneLine(base)} & `).join("")}{`, ...members, `}} ${id.name}`];
  }

  function templatesOf({ typeParameters }: FunctionDeclaration | TSTypeAliasDeclaration): string[] {
    const parameters = typeParameters?.type === "TSTypeParameterDeclaration" ? typeParameters.params : [];
    return parameters.map(
      ({ name, constraint }) => `@template ${constraint ? `{${oneLine(constraint)}} ` : ""}${name}`,
    );
  }

  function signature(node: FunctionDeclaration): string[] {
    const parameters = node.params.flatMap((parameter, index) => {
      const target = parameter.type === "AssignmentPattern" ? parameter.left : parameter;
      if (!("typeAnnotation" in target) || !target.typeAnnotation) return [];
      if (target.type === "RestElement")
        return [`@param {...${typeOf(target.typeAnnotation).replace(/\[\]$/, "")}} ${oneLine(target.argument)}`];
      const name = target.type === "Identifier" ? target.name : `options${index + 1}`;
      const isOptional = target !== parameter || ("optional" in target && target.optional);
      return [`@param {${typeOf(target.typeAnnotation)}} ${isOptional ? `[${name}]` : name}`];
    });
    return [...templatesOf(node), ...parameters, ...(node.returnType ? [`@returns {${typeOf(node.returnType)}}`] : [])];
  }

  function visit(node: Node, parent: Node | undefined): void {
    switch (node.type) {
      case "TSInterfaceDeclaration":
      case "TSTypeAliasDeclaration": {
        const isAlias = node.type === "TSTypeAliasDeclaration";
        document(
          node,
          isAlias
            ? [...templatesOf(node), `@typedef {${oneLine(node.typeAnnotation).replace(/^\| /, "")}} ${node.id.name}`]
            : typedef(node),
        );
        return void remove(node);
      }
      case "TSTypeAnnotation": {
        const mark = text[startOf(node) - 1] === "?" ? 1 : 0;
        return void output.remove(startOf(node) - mark, endOf(node));
      }
      case "TSTypeParameterDeclaration":
      case "TSTypeParameterInstantiation":
        return void remove(node);
      case "TSAsExpression":
        if (keepsTypes) output.appendRight(startOf(node), `/** @type {${oneLine(node.typeAnnotation)}} */ (`);
        output.overwrite(text.lastIndexOf(" as ", startOf(node.typeAnnotation)), endOf(node), keepsTypes ? ")" : "");
        return visit(node.expression, node);
      case "FunctionDeclaration":
        document(parent?.type === "ExportNamedDeclaration" ? parent : node, signature(node));
        break;
      case "VariableDeclaration": {
        const id = node.declarations[0]?.id;
        if (id && "typeAnnotation" in id && id.typeAnnotation) document(node, [`@type {${typeOf(id.typeAnnotation)}}`]);
        break;
      }
      case "ArrowFunctionExpression":
        for (const parameter of keepsTypes ? node.params : []) {
          if (!("typeAnnotation" in parameter) || !parameter.typeAnnotation) continue;
          output.appendRight(startOf(parameter), `/** @type {${typeOf(parameter.typeAnnotation)}} */ `);
        }
    }
    for (const child of childrenOf(node)) visit(child, node);
  }

  visit(ast.program, undefined);
  return output.toString();
}
