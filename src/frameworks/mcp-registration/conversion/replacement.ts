import { functionOf } from "../../../facts/followable.js";
import { hasHoles, showHoles } from "../../../interpret/holes.js";
import { heldIn } from "../../../interpret/provenance.js";
import { is, isPrimitive, optionsOf, type Value } from "../../../interpret/values.js";
import type { Entry, Replacement } from "../../../model/register-call.js";
import type { Registered } from "../tool.js";

function lostAnnotationsOf(schema: Value): string[] {
  const notes = heldIn(schema).flatMap((part) =>
    is(part, "object") && typeof part.props.get("type") === "string"
      ? ["description", "default"].flatMap((key) => {
          const value = part.props.get(key);
          if (typeof value === "string" && hasHoles(value))
            return `The ${key} "${showHoles(value)}" is made at run time.`;
          const isKnown = isPrimitive(value) || (optionsOf(value).length === 1 && !is(value, "opaque"));
          return isKnown ? [] : `A ${key} is only known at run time.`;
        })
      : [],
  );
  return [...new Set(notes)];
}

export const replacementOf = ({ tool, registration: { schema, handler } }: Registered, entry: Entry): Replacement => ({
  tool,
  entry,
  literal: is(schema, "object") ? schema.at : undefined,
  handler: functionOf(handler),
  lostAnnotations: lostAnnotationsOf(schema),
});
