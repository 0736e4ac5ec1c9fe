import type { CallIssue, ProblemFinder } from "./calls.js";
import { closestIssuesIn, closestProblemsIn } from "./unions.js";

/** A value to put at a path or, without one, a key to drop. */
export type CallRepair = { path: PropertyKey[]; value?: unknown };

export type Allowance = (issue: CallIssue, value: unknown) => CallRepair[];

/** Mends a copy of what a client sent, and the caller's own object only once the copy has passed. */
export function allowing(allowances: Allowance[]): ProblemFinder {
  return (schema, args) => {
    let issues = closestIssuesIn(schema, args);
    if (issues.length === 0) return [];
    const copy = { args: JSON.parse(JSON.stringify(args)) as unknown };
    const made: CallRepair[] = [];
    for (let round = 0; round < 10 && issues.length > 0; round++) {
      const start = made.length;
      for (const issue of issues) {
        for (const allow of allowances) made.push(...allow(issue, valueAt(copy.args, issue.path)));
      }
      if (made.length === start) break;
      makeRepairs(copy, made.slice(start));
      issues = closestIssuesIn(schema, copy.args);
    }
    if (issues.length > 0) return closestProblemsIn(schema, copy.args);
    makeRepairs({ args }, made);
    return [];
  };
}

export function makeRepairs(call: { args: unknown }, repairs: CallRepair[]): void {
  for (const { path, value } of repairs) {
    const parent = Object(valueAt(call, ["args", ...path].slice(0, -1))) as Record<PropertyKey, unknown>;
    const key = path[path.length - 1] ?? "args";
    if (value === undefined) Reflect.deleteProperty(parent, key);
    else parent[key] = value;
  }
}

export function valueAt(root: unknown, path: PropertyKey[]): unknown {
  return path.reduce((value: unknown, key) => Object.getOwnPropertyDescriptor(value ?? {}, key)?.value, root);
}

/** Drops these top-level keys where they are refused. */
export function ignoringKeys(ignored: string[]): Allowance {
  return ({ code, path, keys }) => {
    const unknown = keys?.map((key) => [...path, key]) ?? (code === "custom" ? [path] : []);
    return unknown.filter((at) => at.length === 1 && ignored.includes(String(at[0]))).map((at) => ({ path: at }));
  };
}

export function nullAsAbsent({ path }: CallIssue, value: unknown): CallRepair[] {
  if (value !== null || typeof path[path.length - 1] === "number") return [];
  return [path.length > 0 ? { path } : { path, value: {} }];
}

export function emptyAsAbsent({ path }: CallIssue, value: unknown): CallRepair[] {
  return value === "" && typeof path[path.length - 1] === "string" ? [{ path }] : [];
}

/** Reads a string that stands where another type is wanted. */
export function textAsValue({ code, path, message }: CallIssue, value: unknown): CallRepair[] {
  const isWrongType = /^invalid_(?!string|format)/.test(code) || message.includes("received string");
  const parsed = isWrongType && path.length > 0 && typeof value === "string" ? parseLossless(value) : undefined;
  return parsed === undefined ? [] : [{ path, value: parsed }];
}

/** The number, boolean, array or object that a string spells, unless a number in it would change. */
export function parseLossless(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    const numbers: string[] = text.replace(/"(?:[^"\\]|\\.)*"/g, "").match(/-?\d[\d.e+-]*/gi) ?? [];
    const isExact = numbers.every((number) => String(Number(number)) === number);
    return isExact && value !== null && typeof value !== "string" ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Once a call has passed, the numbers that the schema makes of digit strings go into the caller's object. */
export function convertingDigits(find: ProblemFinder): ProblemFinder {
  return (schema, args) => {
    const problems = find(schema, args);
    if (problems.length === 0) copyNumbers(schema.parse(args ?? {}), args);
    return problems;
  };
}

export function copyNumbers(parsed: unknown, args: unknown): void {
  if (parsed === args || typeof args !== "object" || args === null) return;
  for (const [key, value] of Object.entries(args)) {
    const converted = valueAt(parsed, [key]);
    if (typeof value === "string" && Number.isSafeInteger(converted)) Reflect.set(args, key, converted);
    else copyNumbers(converted, value);
  }
}
