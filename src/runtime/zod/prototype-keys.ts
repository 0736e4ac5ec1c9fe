import { isPlainRecord, hasOwnKey, addProblem, type IssueSink } from "./issues.js";

/** Refuses, at any depth, the keys through which a merge can write to Object.prototype. */
export function refuseUnsafeKeys(value: unknown, ctx: IssueSink): void {
  // A loop, not recursion: the value may be nested very deeply.
  const pending: [unknown, string[]][] = [[value, []]];
  for (const [item, path] of pending) {
    if (typeof item !== "object" || item === null) continue;
    for (const [key, child] of Object.entries(item)) {
      if (key === "__proto__" || (key === "constructor" && hasOwnKey(child, "prototype"))) {
        addProblem(ctx, `The key ${key === "constructor" ? "constructor.prototype" : key} is not allowed`, path);
        return;
      }
      if (typeof child === "object") pending.push([child, item === value ? [key.slice(0, 100)] : path]);
    }
  }
}

/** For `z.preprocess`, which sees the caller's own value before Zod has copied it and dropped a `__proto__` key. */
export function withSafeKeys(value: unknown, ctx: IssueSink): unknown {
  refuseUnsafeKeys(value, ctx);
  return value;
}

export function refuseProtoKey(value: unknown, ctx: IssueSink): void {
  // On Zod 4.4, .strict() lets this key through.
  if (hasOwnKey(value, "__proto__")) addProblem(ctx, "The key __proto__ is not allowed");
}

export function ownKeysOnly(value: unknown): unknown {
  // Zod would take an inherited member, such as toString, for the property of that name.
  return isPlainRecord(value) ? Object.assign(Object.create(null), value) : value;
}

export function unlessInherited(value: unknown): unknown {
  // Zod reads an inherited member, such as toString, where the property of that name is absent.
  return typeof value === "function" ? undefined : value;
}

export function withoutAbsentKeys<T extends object>(value: T): T {
  const copy = { ...value };
  for (const [key, item] of Object.entries(copy)) if (item === undefined) Reflect.deleteProperty(copy, key);
  return copy;
}
