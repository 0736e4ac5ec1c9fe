import { eventsOf, type Event } from "../interpret/events.js";
import { inputsIn } from "../interpret/provenance.js";
import { is, isPrimitive, optionsOf, type Input, type Value } from "../interpret/values.js";
import type { ArgumentPath } from "../schema/types.js";
import { inputsOf, isPlumbing } from "./usage.js";
import { pathKey } from "../schema/paths.js";

const origins = new WeakMap<object, Set<string>>();

/** Whether a value is an argument, or was made from it. A validator's result counts as the argument that it was. */
export function comesFrom(value: Value, { path }: Pick<Input, "path">): boolean {
  if (isPrimitive(value)) return false;
  let paths = origins.get(value);
  if (!paths) origins.set(value, (paths = new Set(inputsIn(value).map((input) => pathKey(input.path)))));
  return paths.size > 0 && paths.has(pathKey(path));
}

/** Whether an argument is handed to other code, whole or as a part of something. */
export const isPassedOn = (events: Event[], path: ArgumentPath): boolean =>
  eventsOf(events, "call").some(
    (call) => !call.logging && !isPlumbing(call) && call.args.some((arg) => comesFrom(arg, { path })),
  );

/** The argument that `typeof` was asked about. */
export const typeOfOperands = (value: Value): Input[] =>
  optionsOf(value).flatMap((one) =>
    is(one, "opaque") && one.origin.op === "operator" && one.origin.operator === "typeof"
      ? inputsOf(one.origin.operands[0])
      : [],
  );
