import { isJsonObject } from "../schema/json.js";
import { CONSTRUCTOR_KEY, PROTO_KEY, PROTOTYPE_KEY } from "../schema/policy/prototype-keys.js";
import type { Json } from "../schema/types.js";
import type { Problem } from "./problems.js";

/** Looks through all of `args` for what no schema allows, in a loop since they may be nested very deeply. */
export function survey(args: Json): { problem?: Problem; isSmall?: boolean; hasUndefined?: boolean } {
  const pending = [{ value: args, keys: [] as string[] }];
  let size = 0;
  let hasUndefined = false;
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (typeof next.value !== "object" || next.value === null) continue;
    const { keys } = next;
    const isDeep = keys.length >= 6;
    for (const [key, value] of Object.entries(next.value)) {
      const isConstructor = key === CONSTRUCTOR_KEY && isJsonObject(value) && Object.hasOwn(value, PROTOTYPE_KEY);
      if (key === PROTO_KEY || isConstructor) {
        const name = isConstructor ? `${key}.${PROTOTYPE_KEY}` : key;
        return { problem: { keys: [...keys, name], kind: "prototype-key", message: "this key is not allowed" } };
      }
      // JSON reads 1e999 as Infinity, which the validator takes for an integer.
      if (value === Infinity || value === -Infinity) {
        return { problem: { keys: [...keys, key], kind: "unreadable", message: "must be a finite number" } };
      }
      size += isDeep ? Infinity : 1;
      if (value === undefined) hasUndefined = true;
      if (typeof value === "object") pending.push({ value, keys: isDeep ? keys : [...keys, key] });
    }
  }
  return { isSmall: size <= 1000, hasUndefined };
}
