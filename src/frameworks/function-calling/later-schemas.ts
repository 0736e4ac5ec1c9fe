import { isDeepStrictEqual } from "node:util";
import { SchemaReader } from "../../facts/json-of.js";
import { asItIsNow, changesByCalls, mayHaveHappened } from "../../interpret/changes.js";
import { evaluate } from "../../interpret/expressions.js";
import type { Machine } from "../../interpret/machine.js";
import { STATEMENT_STEPS } from "../../interpret/modules.js";
import { trace } from "../../interpret/trace.js";
import { choice, is, type Value } from "../../interpret/values.js";
import type { Definition } from "./definitions.js";

/** A schema as it may be on a later turn. One that a function builds is built again. */
function laterSchemaOf(m: Machine, { objects: [object], schema, schemaAt: { node } }: Definition): Value {
  const scope = object && m.captures.get(object.at.node)?.find(({ value }) => value === object)?.scope;
  const isRebuilt = scope?.hoisting.parent !== undefined && node.type === "ObjectProperty";
  return asItIsNow(m, isRebuilt ? evaluate(m, scope, node.value) : schema);
}

/** Lets each schema also be what it may become once tools have been called, as when one adds to another's `enum`. */
export function allowLaterSchemas(m: Machine, definitions: Definition[]): void {
  const literals = definitions.filter(({ schema }) => is(schema, "object"));
  const [first] = literals;
  if (!first) return;
  const later = new Map<Definition, Value>();
  trace(m, { at: first.at, steps: STATEMENT_STEPS }, () => {
    for (const change of changesByCalls(m)) mayHaveHappened(m, change);
    for (const definition of literals) later.set(definition, laterSchemaOf(m, definition));
    return undefined;
  });
  for (const [definition, schema] of later) {
    const read = (value: Value): unknown => new SchemaReader(m).schema(value, definition.schemaAt, []);
    if (schema === definition.schema || isDeepStrictEqual(read(schema), read(definition.schema))) continue;
    definition.schema = choice([definition.schema, schema]);
  }
}
