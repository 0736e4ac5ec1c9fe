import type { HardeningPolicy, NamedPattern, SchemaObject } from "../types.js";
import { isInterpolatedAt } from "../policy/allowances.js";
import { idRuleFor } from "../policy/ids.js";
import { configuredPattern } from "../policy/id-forms.js";
import type { Place } from "./place.js";

interface Rule {
  pattern: NamedPattern;
  maxLength?: number;
}

/** The rule for a string that the config or its name marks as an ID. */
export function idRuleAt(place: Place, isLoose: boolean, policy: HardeningPolicy): Rule | undefined {
  const { property, description, examples } = place;
  if (!property || policy.without?.includes("loose-id")) return undefined;
  const configured = policy.idPattern?.(property.path);
  if (typeof configured === "string") return { pattern: configuredPattern(configured, property.name) };
  return configured === undefined && isLoose
    ? idRuleFor({
        description,
        examples,
        name: property.name,
        optional: property.optional,
        isInterpolated: isInterpolatedAt(policy, place.path),
      })
    : undefined;
}

export function constrain(node: SchemaObject, { pattern, maxLength }: Rule): SchemaObject {
  const others = (node["x-patterns"] ?? []).filter((other) => other.name !== pattern.name);
  const result: SchemaObject = Object.assign({}, node);
  const setsMaxLength = node.maxLength === undefined && maxLength !== undefined && maxLength >= (node.minLength ?? 0);
  const known = node["x-patterns"]?.find((other) => other.name === pattern.name && other.setsMaxLength);
  result["x-patterns"] = [...others, setsMaxLength || known ? { ...pattern, setsMaxLength: true } : pattern];
  if (setsMaxLength) result.maxLength = maxLength;
  return result;
}
