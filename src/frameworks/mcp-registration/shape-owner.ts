import { memberOf, stepOf } from "../../facts/zod/calls.js";
import { optionsOf, type Value } from "../../interpret/values.js";
import type { Code } from "../../model/enforcement.js";
import type { SchemaArgument } from "../../model/register-call.js";
import { lastName, unwrap } from "../../syntax/ast.js";
import { textOf } from "../../syntax/parse.js";
import type { Registration } from "./registration.js";

const KEEPS_PLAIN = /^(?:extend|merge|pick|omit|partial|required|describe|strict|strip)$/;

/** Whether a Zod object is its shape and no more. `.strict()` would keep a refinement, and on Zod 3 a catchall. */
function isPlainObject(value: Value): boolean {
  const step = stepOf(value);
  if (!step) return false;
  const { name, receiver, args } = step;
  if (!receiver) return /^(?:object|strictObject)$/.test(name) && args.length === 1;
  return KEEPS_PLAIN.test(name) && isPlainObject(receiver.value) && (name !== "merge" || isPlainObject(args[0]?.value));
}

/** For a call that is given `Input.shape`: `Input.strict()`, or `Input` where that is strict already. */
export function strictObjectOf(registrations: Registration[], { at, kind }: SchemaArgument): Code | undefined {
  const { file, node } = at;
  if (kind !== "value" || node.type !== "MemberExpression" || lastName(node) !== "shape") return undefined;
  // A cast may be to a type that has only `shape`.
  if (unwrap(node.object) !== node.object) return undefined;
  const owners = registrations.flatMap(({ schema }) => optionsOf(schema)).map((shape) => memberOf(shape)[0]);
  if (!owners.every(isPlainObject)) return undefined;
  const isStrict = owners.every((owner) => stepOf(owner)?.name.startsWith("strict"));
  return textOf({ file, node: node.object }) + (isStrict ? "" : ".strict()");
}
