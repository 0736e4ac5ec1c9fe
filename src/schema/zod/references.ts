import { literalsOf } from "../policy/nodes.js";
import { refToPointer } from "../refs.js";
import { itemsOf } from "../subschemas.js";
import type { Schema, SchemaObject } from "../types.js";
import { acceptsAll, declaredTypes, targetOf } from "./analyse.js";
import type { Context, Expression } from "./context.js";
import { lateMarkerOf, markerOf } from "./module.js";
import { literal, pascalCase, propertyKey } from "./text.js";

/** The target of a node's `$ref`, converted once. A reference back to a target that is still open is lazy. */
export function convertReference(node: SchemaObject, context: Context): Expression {
  const { module, open, converted } = context;
  const target = targetOf(node, context) ?? true;
  const name = nameOfTarget(node);
  if (open.has(target)) {
    const piece = open.get(target) ?? module.add("recursive", `${name}Schema`);
    open.set(target, piece);
    if (context.options.language === "js") return { code: `${context.z}.lazy(() => ${lateMarkerOf(piece)})` };
    return {
      code: `${module.helper("recursiveSchema")}<${aliasOf(node, context)}>((): unknown => ${lateMarkerOf(piece)})`,
    };
  }
  const known = converted.get(target);
  if (known) return known;

  open.set(target, undefined);
  const bare =
    typeof target === "object"
      ? {
          ...target,
          title: undefined,
          description: undefined,
          default: undefined,
          examples: undefined,
          "x-annotations": undefined,
        }
      : target;
  let expression = context.convert(bare, { name });
  const piece = open.get(target);
  open.delete(target);
  if (piece) {
    piece.code = expression.code;
    expression = { ...expression, code: markerOf(piece) };
  }
  converted.set(target, expression);
  return expression;
}

function nameOfTarget(node: SchemaObject): string {
  return pascalCase(refToPointer(node.$ref ?? "#")?.at(-1) ?? "Root");
}

/** TypeScript cannot infer the type of a schema that refers to itself, so that type is written out. */
function aliasOf(node: SchemaObject, context: Context): string {
  const target = targetOf(node, context) ?? true;
  let piece = context.typeAliases.get(target);
  if (!piece) {
    piece = context.module.add("type", `${nameOfTarget(node)}Value`);
    context.typeAliases.set(target, piece);
    piece.code = typeText(target, context);
  }
  return lateMarkerOf(piece);
}

function typeText(node: Schema, context: Context): string {
  if (typeof node === "boolean") return node ? "unknown" : "never";
  if (node["x-digits-to-number"]) return "number";
  const anyOf = (texts: string[]): string => (texts.length > 1 ? `(${texts.join(" | ")})` : (texts[0] ?? "never"));
  const values = literalsOf(node);
  const own = values?.every((value) => typeof value !== "object" || value === null)
    ? values.map(literal)
    : declaredTypes(node)?.map((type) => {
        if (type === "object") return objectTypeText(node, context);
        if (type !== "array") return type === "integer" ? "number" : type;
        const { first, rest = true } = itemsOf(node);
        return `${typeText(first.length > 0 || rest, context)}[]`;
      });
  const parts = [
    ...(own ? [anyOf(own)] : []),
    ...(node.$ref === undefined ? [] : [aliasOf(node, context)]),
    ...(node.allOf ?? []).map((member) => typeText(member, context)),
    ...[node.anyOf, node.oneOf].flatMap((branches) =>
      branches ? anyOf(branches.map((branch) => typeText(branch, context))) : [],
    ),
  ];
  const text = parts.length > 1 ? `(${parts.join(" & ")})` : (parts[0] ?? "unknown");
  return node["x-nullable"] ? anyOf([text, "null"]) : text;
}

function objectTypeText(node: SchemaObject, context: Context): string {
  const members = Object.entries(node.properties ?? {}).map(
    ([key, schema]) => `${propertyKey(key)}${node.required?.includes(key) ? "" : "?"}: ${typeText(schema, context)}`,
  );
  const rest = node.patternProperties ? true : (node.additionalProperties ?? true);
  if (rest !== false)
    members.push(`[key: string]: ${members.length > 0 || acceptsAll(rest) ? "unknown" : typeText(rest, context)}`);
  return `{ ${members.join("; ")} }`;
}
