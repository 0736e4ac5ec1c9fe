// Like the keyword that it stands for, each check lets a value of any other type pass.
import type { z } from "zod";
import { isPlainRecord, hasOwnKey, addProblem, checkAgainst, type Check, type IssueSink } from "./issues.js";

export function requiresKeys(keys: string[], trigger?: string): Check {
  return (value, ctx) => {
    if (!isPlainRecord(value) || (trigger !== undefined && !hasOwnKey(value, trigger))) return;
    for (const key of keys) {
      if (!hasOwnKey(value, key))
        addProblem(ctx, trigger === undefined ? "Required" : `Required with ${trigger}`, [key]);
    }
  };
}

export function keyCountBetween(min: number, max = Infinity): Check {
  return (value, ctx) => {
    if (!isPlainRecord(value)) return;
    const count = Object.keys(value).length;
    if (count < min) addProblem(ctx, `Expected at least ${min} of its keys`);
    if (count > max) addProblem(ctx, `Expected at most ${max} of its keys`);
  };
}

export function keysMatching(schema: z.ZodType): Check {
  return (value, ctx) => {
    if (isPlainRecord(value)) Object.keys(value).every((key) => checkAgainst(schema, key, ctx, [key.slice(0, 100)]));
  };
}

export function checkOtherKey(schema: z.ZodType | boolean, key: string, value: unknown, ctx: IssueSink): boolean {
  const path = [key.slice(0, 100)];
  if (schema === false) addProblem(ctx, "Unrecognized key", path);
  return typeof schema === "boolean" ? schema : checkAgainst(schema, value, ctx, path);
}

export function keysByPattern(
  patterns: [RegExp, z.ZodType][],
  others: z.ZodType | boolean = true,
  declared: string[] = [],
): Check {
  return (value, ctx) => {
    if (!isPlainRecord(value)) return;
    for (const [key, item] of Object.entries(value)) {
      const schemas: (z.ZodType | boolean)[] = patterns
        .filter(([pattern]) => pattern.test(key))
        .map(([, schema]) => schema);
      if (schemas.length === 0 && !declared.includes(key)) schemas.push(others);
      if (!schemas.every((schema) => checkOtherKey(schema, key, item, ctx))) return;
    }
  };
}

export function unevaluatedKeys(
  schema: z.ZodType | false,
  claims: { when?: z.ZodType[]; keys?: string[]; patterns?: RegExp[] }[],
): Check {
  return (value, ctx) => {
    if (!isPlainRecord(value)) return;
    const held = claims.filter(({ when = [] }) => when.every((test) => test.safeParse(value).success));
    for (const [key, item] of Object.entries(value)) {
      if (
        held.some(({ keys = [], patterns = [] }) => keys.includes(key) || patterns.some((pattern) => pattern.test(key)))
      )
        continue;
      if (!checkOtherKey(schema, key, item, ctx)) return;
    }
  };
}

export function atLeastOneOfKeys(...groups: string[][]): Check {
  return (value, ctx) => {
    if (!isPlainRecord(value) || groups.some((keys) => keys.every((key) => hasOwnKey(value, key)))) return;
    addProblem(ctx, `Expected at least one of: ${groups.map((keys) => keys.join(" and ")).join(", ")}`);
  };
}

export function exactlyOneOfKeys(...groups: string[][]): Check {
  return (value, ctx) => {
    if (!isPlainRecord(value) || groups.filter((keys) => keys.every((key) => hasOwnKey(value, key))).length === 1)
      return;
    addProblem(ctx, `Expected exactly one of: ${groups.map((keys) => keys.join(" and ")).join(", ")}`);
  };
}
