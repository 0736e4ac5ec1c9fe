import type * as t from "@babel/types";
import { is, optionsOf, type Value } from "../interpret/values.js";
import { isFunction } from "../syntax/ast.js";
import type { At } from "../syntax/parse.js";

/** Whether a handler is the user's own code, or a library's wrapper around some, as in `withRetry(handler)`. */
export const isFollowable = (handler: Value): boolean =>
  optionsOf(handler).some(
    (one) =>
      is(one, "function") ||
      is(one, "native") ||
      (is(one, "opaque") && one.origin.op === "call" && one.origin.args.some(isFollowable)),
  );

/** The code of a handler that is one function of the user's. */
export const functionOf = (handler: Value): At<t.Function> | undefined =>
  is(handler, "function") && isFunction(handler.at.node) ? (handler.at as At<t.Function>) : undefined;
