// Like the keyword that it stands for, each check lets a value of any other type pass.
import type { z } from "zod";
import { addProblem, checkAgainst, type Check, type IssueSink } from "./issues.js";
import { jsonFingerprint } from "./scalars.js";

export function noDuplicates(value: unknown, ctx: IssueSink): void {
  if (Array.isArray(value) && new Set(value.map(jsonFingerprint)).size < value.length) {
    addProblem(ctx, "Expected no duplicate items");
  }
}

export function itemsByPosition(first: z.ZodType[], rest?: z.ZodType): Check {
  return (value, ctx) => {
    if (!Array.isArray(value)) return;
    for (const [index, item] of value.entries()) {
      const schema = first[index] ?? rest;
      if (!schema || !checkAgainst(schema, item, ctx, [index])) return;
    }
  };
}

export function containsItems(schema: z.ZodType, min: number, max = Infinity): Check {
  return (value, ctx) => {
    if (!Array.isArray(value)) return;
    const count = value.filter((item) => schema.safeParse(item).success).length;
    if (count < min) addProblem(ctx, `Expected at least ${min} of the items to match "contains"`);
    if (count > max) addProblem(ctx, `Expected at most ${max} of the items to match "contains"`);
  };
}

export function unevaluatedItems(
  schema: z.ZodType,
  claims: { when?: z.ZodType[]; first?: number; matching?: z.ZodType }[],
): Check {
  return (value, ctx) => {
    if (!Array.isArray(value)) return;
    const held = claims.filter(({ when = [] }) => when.every((test) => test.safeParse(value).success));
    for (const [index, item] of value.entries()) {
      if (held.some(({ first = 0, matching }) => index < first || matching?.safeParse(item).success)) continue;
      if (!checkAgainst(schema, item, ctx, [index])) return;
    }
  };
}
