import type { TracedTool } from "../../facts/traced.js";
import { isZodValue, memberOf, type Slot } from "../../facts/zod/calls.js";
import { zodBehind } from "../../facts/zod/converted.js";
import { eventsOf } from "../../interpret/events.js";
import { zodNodesOf } from "../../model/tool-schema.js";
import { textOf } from "../../syntax/parse.js";
import { is, optionsOf, type Value } from "../../interpret/values.js";

const ANNOTATION = /^(?:type|title|description|\$schema)$/;

/** The Zod that a tool advertises. */
export const zodOf = (advertised: Value): Slot | undefined =>
  isZodValue(advertised) ? { value: advertised } : zodBehind(advertised);

/** Whether what is advertised says all that the Zod does, and not a version of it with keywords changed or left out. */
function isFaithful(advertised: Value): boolean {
  return optionsOf(advertised).every((option) => {
    if (!is(option, "object")) return true;
    const isCopied = ([key, value]: [string, Value]): boolean =>
      ANNOTATION.test(key) ||
      (key === "additionalProperties" && value === false) ||
      optionsOf(value).some((one) => memberOf(one)[1] === key);
    const hasRequired =
      option.props.has("required") || option.spreads.some(({ shadowed }) => !shadowed.has("required"));
    return hasRequired && [...option.props].every(isCopied);
  });
}

export const ASYNC_ZOD = "Its Zod is asynchronous, and the dispatcher is not.";

export function hasAsyncCheck({ schema }: Pick<TracedTool, "schema">): boolean {
  return zodNodesOf(schema).some(({ trail }) => trail.some((at) => /\basync\b/.test(textOf(at))));
}

/** Why the Zod, applied to the arguments as they come, could refuse a call that works today. */
export function obstacleToParsing(tool: TracedTool, advertised: Value): string | undefined {
  if (!isFaithful(advertised)) return "What it advertises is changed after it is made from the Zod.";
  const hasValidator = eventsOf(tool.trace?.events ?? [], "validate").some(({ input }) => input.path.length === 0);
  return hasValidator ? "Its handler already calls a validator, too late or to no effect." : undefined;
}
