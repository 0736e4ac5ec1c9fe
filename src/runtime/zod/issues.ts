import { z } from "zod";

/** The part of Zod's refinement context that these checks use. */
export type IssueSink = { addIssue(issue: { code: "custom"; message: string; path: (string | number)[] }): void };

export type Check = (value: unknown, ctx: IssueSink) => void;

export function isPlainRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function hasOwnKey(value: unknown, key: string): boolean {
  return isPlainRecord(value) && Object.getOwnPropertyDescriptor(value, key)?.value !== undefined;
}

export function addProblem(ctx: IssueSink, message: string, path: (string | number)[] = []): void {
  ctx.addIssue({ code: "custom", message, path });
}

export function checkAgainst(
  schema: z.ZodType,
  value: unknown,
  ctx: IssueSink,
  path: (string | number)[] = [],
): boolean {
  const result = schema.safeParse(value);
  for (const issue of result.success === false ? result.error.issues.slice(0, 10) : []) {
    addProblem(ctx, issue.message.slice(0, 300), [...path, ...(issue.path as (string | number)[])]);
  }
  return result.success;
}

export function withChecks<T extends z.ZodType>(schema: T, ...checks: Check[]) {
  // The checks see the caller's own value, before Zod has copied it and dropped a __proto__ key.
  return z.preprocess((value, ctx) => {
    for (const check of checks) check(value, ctx);
    return value;
  }, schema);
}
