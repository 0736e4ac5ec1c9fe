import type { At } from "../syntax/parse.js";
import { is, optionsOf, unknown, type Value } from "./values.js";

const ALWAYS_THROWS = "it always throws";

/** What a call is worth when it cannot return. A promise of it is a rejected one. */
export const thrownAt = (at: At): Value => unknown(at, ALWAYS_THROWS);

export const isThrown = (value: Value): boolean =>
  optionsOf(value).every(
    (one) => is(one, "opaque") && one.origin.op === "unknown" && one.origin.reason === ALWAYS_THROWS,
  );

/** Leaves the rest of an expression unevaluated. The statement around it then cannot be passed. */
export class Abort {
  constructor(readonly thrown: Value) {}
}

/** Ends a run that has shown what it was made for. */
export class Found {}

/** What a run gives, or undefined where it ends in that way. */
export function unlessFound<T>(run: () => T): T | undefined {
  try {
    return run();
  } catch (error) {
    if (error instanceof Found) return undefined;
    throw error;
  }
}
