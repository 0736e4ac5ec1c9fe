import { is, optionsOf, type Value } from "../interpret/values.js";

/** Whether a handler is the user's own code, or a library's wrapper around some, as in `withRetry(handler)`. */
export const isFollowable = (handler: Value): boolean =>
  optionsOf(handler).some(
    (one) =>
      is(one, "function") ||
      is(one, "native") ||
      (is(one, "opaque") && one.origin.op === "call" && one.origin.args.some(isFollowable)),
  );
