import { z } from "zod";
import { hasOwnKey, addProblem, checkAgainst, type Check, type IssueSink } from "./issues.js";

export function alsoMatches(schema: z.ZodType): Check {
  return (value, ctx) => void checkAgainst(schema, value, ctx);
}

export function neverMatches(schema: z.ZodType, message = "This value is not allowed"): Check {
  return (value, ctx) => {
    if (schema.safeParse(value).success) addProblem(ctx, message);
  };
}

export function ifMatches(test: z.ZodType, consequent: z.ZodType, otherwise?: z.ZodType): Check {
  return (value, ctx) => {
    const schema = test.safeParse(value).success ? consequent : otherwise;
    if (schema) checkAgainst(schema, value, ctx);
  };
}

export function ifOfType(type: string, schema: z.ZodType): Check {
  return (value, ctx) => {
    if (value !== null && (Array.isArray(value) ? "array" : typeof value) === type) checkAgainst(schema, value, ctx);
  };
}

export function ifKeyPresent(key: string, schema: z.ZodType): Check {
  return (value, ctx) => {
    if (hasOwnKey(value, key)) checkAgainst(schema, value, ctx);
  };
}

export function parseAlternatives(options: readonly z.ZodType[], value: unknown, ctx: IssueSink): unknown[] {
  const matches: unknown[] = [];
  const reasons: string[] = [];
  for (const option of options) {
    const result = option.safeParse(value);
    if (result.success === true) matches.push(result.data);
    else
      reasons.push(
        ...result.error.issues.slice(0, 2).map(({ path, message }) => [...path, message].join(": ").slice(0, 120)),
      );
  }
  if (matches.length === 0) addProblem(ctx, `Matches none of the alternatives (${reasons.slice(0, 8).join("; ")})`);
  return matches;
}

export function matchesAnyOf(options: z.ZodType[]): Check {
  return (value, ctx) => void parseAlternatives(options, value, ctx);
}

export function parseExactlyOne(options: z.ZodType[], value: unknown, ctx: IssueSink, hint?: string): unknown {
  const matches = parseAlternatives(options, value, ctx);
  if (matches.length > 1) addProblem(ctx, `Matches more than one of the alternatives${hint ? ` (see ${hint})` : ""}`);
  return matches[0];
}

export function matchesOneOf(options: z.ZodType[], hint?: string): Check {
  return (value, ctx) => void parseExactlyOne(options, value, ctx, hint);
}

export function exclusiveUnion<T extends z.ZodType[]>(options: [...T], hint?: string) {
  const schema = z.unknown().transform((value, ctx) => parseExactlyOne(options, value, ctx, hint));
  return schema as unknown as z.ZodType<z.output<T[number]>>;
}

export function recursiveSchema<T>(get: () => unknown): z.ZodType<T> {
  return z.lazy(get as () => z.ZodType<T>);
}
