import type * as t from "@babel/types";
import { quoted } from "../../syntax/style.js";
import type { ClientSwitches } from "../../model/settings.js";
import { acceptsText } from "../../facts/accepted-text.js";
import { nodesAt, typesOf } from "../../facts/schema-paths.js";
import type { Declaration, EmitOptions, Schema } from "../../schema/types.js";
import { isCall, keyName, lastName } from "../../syntax/ast.js";
import { endOf, parseSource, startOf } from "../../syntax/parse.js";
import { walk } from "../../syntax/walk.js";

function shapeIn(code: string): t.ObjectExpression | undefined {
  let shape: t.ObjectExpression | undefined;
  walk(parseSource("schema.ts", code).ast.program, (node) => {
    const [first] = isCall(node) && lastName(node.callee) === "object" ? node.arguments : [];
    if (first?.type === "ObjectExpression") shape ??= first;
    return !shape;
  });
  return shape;
}

/**
 * Applies the config's allowances to the fields of a root. The SDK parses before any code of ours runs, and advertises
 * only a plain object, so each field has to mend its own value.
 */
export function allowClients(
  declarations: Declaration[],
  schema: Schema,
  clients: ClientSwitches,
  { z = "z", helperName = (name) => name }: EmitOptions,
): Declaration[] {
  const root = declarations.find(({ kind }) => kind === "schema");
  const shape = root && shapeIn(root.code);
  if (!root || !shape || typeof schema !== "object") return declarations;
  const lossless = helperName("parseLossless");
  const keys = new Set<string>();

  let code = root.code;
  const fields = shape.properties
    .filter((property) => property.type === "ObjectProperty")
    .map(({ key, computed, value }) => {
      const name = keyName(key, computed) ?? "";
      keys.add(name);
      const nodes = nodesAt(schema, [name]);
      const types = typesOf(nodes);
      const isOptional = !schema.required?.includes(name);
      const takesNull = types.length === 0 || types.includes("null") || nodes.some(({ node }) => node["x-nullable"]);
      const dropsNull = clients.nullAsAbsent && isOptional && !takesNull;
      const parses = clients.coerce && types.length > 0 && !types.includes("string");
      const fromText = `typeof value === "string" ? (${lossless}(value) ?? value) : `;
      const dropsEmpty = clients.emptyAsAbsent && isOptional && !acceptsText(schema, [name], [""]);
      const mended =
        (dropsEmpty ? 'value === "" ? undefined : ' : "") +
        (parses ? fromText : "") +
        (dropsNull ? "(value ?? undefined)" : "value");
      return { value, mended, isOptional };
    });
  const ignored = clients.ignoreKeys.filter((key) => !keys.has(key) && key !== "__proto__");
  const dropped = ignored.map(
    (key) =>
      `${quoted(key, { quote: '"' })}: ${z}.preprocess(() => undefined, ${z}.unknown()).optional().describe("Ignored")`,
  );
  if (dropped.length > 0) {
    const end = fields.length > 0 ? endOf(fields.at(-1)?.value as t.Node) : startOf(shape) + 1;
    code = `${code.slice(0, end)}${fields.length > 0 ? "," : ""}${dropped.join(",")}${code.slice(end)}`;
  }
  for (const { value, mended, isOptional } of fields.filter((field) => field.mended !== "value").reverse()) {
    const wrapped = `${z}.preprocess((value) => ${mended}, ${code.slice(startOf(value), endOf(value))})`;
    code = code.slice(0, startOf(value)) + wrapped + (isOptional ? ".optional()" : "") + code.slice(endOf(value));
  }

  return declarations.map((one) => (one === root ? { ...root, code } : one));
}
