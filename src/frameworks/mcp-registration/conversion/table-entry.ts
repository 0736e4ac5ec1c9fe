import type * as t from "@babel/types";
import { dataOf } from "../../../facts/json-of.js";
import type { Entry } from "../../../model/register-call.js";
import { ancestorsOf, isCall, keyName, unwrap } from "../../../syntax/ast.js";
import type { Machine } from "../../../interpret/machine.js";
import type { At, SourceFile } from "../../../syntax/parse.js";
import { is, type Value } from "../../../interpret/values.js";
import { addTo } from "../../../schema/collections.js";
import { walk } from "../../../syntax/walk.js";
import { perObject } from "../../../workspace/cache.js";
import { valueIn } from "../assigned-schema.js";
import type { Registration } from "../registration.js";

type Part = Pick<Entry, "key" | "isShorthand"> & { node: t.Node };

function partsOf(holder: t.Node): Part[] {
  const items = holder.type === "ArrayExpression" ? holder.elements : "arguments" in holder ? holder.arguments : [];
  const members =
    holder.type === "ObjectExpression" ? holder.properties : holder.type === "ClassBody" ? holder.body : [];
  return [
    ...items.flatMap((node) => (node ? [{ node, key: undefined, isShorthand: false }] : [])),
    ...members.flatMap((member) =>
      (member.type === "ObjectProperty" || member.type === "ClassProperty") && member.value
        ? [
            {
              node: member.value,
              key: keyName(member.key, member.computed),
              isShorthand: "shorthand" in member && member.shorthand,
            },
          ]
        : [],
    ),
  ];
}

/** The nodes of a file that may describe a tool, by each name that is written in or in front of them. */
const holdersIn = perObject((file: SourceFile) => {
  const holders = new Map<Value, t.Node[]>();
  const add = (name: string | undefined, holder: t.Node): void => {
    if (name !== undefined) addTo(holders, name, holder);
  };
  walk(file.ast.program, (holder) => {
    for (const { node, key } of partsOf(holder)) {
      const part = unwrap(node);
      if (part.type === "StringLiteral") add(part.value, holder);
      else add(key, part);
    }
  });
  return holders;
});

function yields(m: Machine, at: At, schema: Value): boolean {
  const node = unwrap(at.node);
  if (!is(schema, "object")) return false;
  if (node.type === "ObjectExpression") return schema.at.node === node;
  if (node.type !== "Identifier" && node.type !== "MemberExpression" && !isCall(node)) return false;
  const scopes = ancestorsOf(at).flatMap((outer) => m.activations.get(outer) ?? []);
  const scope = scopes.at(-1) ?? m.modules.get(at.file.path)?.scope;
  const value = scope && valueIn(m, scope, at);
  if (!isCall(node)) return value === schema;
  return (
    is(value, "object") &&
    value.at.node === schema.at.node &&
    JSON.stringify(dataOf(value)) === JSON.stringify(dataOf(schema))
  );
}

function entriesIn(m: Machine, file: SourceFile, holder: t.Node, schema: Value, depth: number): Entry[] {
  return partsOf(holder).flatMap(({ node, key, isShorthand }) => {
    if (yields(m, { file, node }, schema)) return [{ holder, schema: { file, node }, key, isShorthand }];
    return depth > 0 && unwrap(node).type === "ObjectExpression"
      ? entriesIn(m, file, unwrap(node), schema, depth - 1)
      : [];
  });
}

/** The one expression that gives a tool's schema to the call, found beside the tool's name. */
export function entryOf(m: Machine, { name, schema, schemaAt, at }: Registration): Entry | undefined {
  const files = [...m.modules.values()].map(({ file }) => file).filter(({ text }) => text.includes(String(name)));
  const entries = files.flatMap((file) =>
    (holdersIn(file).get(name) ?? []).flatMap((holder) => entriesIn(m, file, holder, schema, 1)),
  );
  const distinct = [...new Map(entries.map((entry) => [entry.schema.node, entry])).values()];
  if (distinct.length > 0) return distinct.length === 1 ? distinct[0] : undefined;
  // The name is made elsewhere, as by a constant or a prefix, and the schema is written in its place.
  const place = is(schema, "object") ? schema.at : schemaAt;
  const holder = ancestorsOf(place).findLast((node) => partsOf(node).some((part) => unwrap(part.node) === place.node));
  return holder && holder !== at.node ? entriesIn(m, place.file, holder, schema, 0)[0] : undefined;
}
