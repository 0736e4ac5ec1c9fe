import { hardeningOf } from "../../facts/hardening.js";
import { isZodValue, memberOf, type Slot } from "../../facts/zod/calls.js";
import { zodBehind } from "../../facts/zod/converted.js";
import { readingOf } from "../../facts/zod/ledger.js";
import type { Config } from "../../model/settings.js";
import type { Tool } from "../../model/site.js";
import { eventsOf } from "../../interpret/events.js";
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

export function hasAsyncCheck({ schema }: Tool): boolean {
  const nodes = [...((schema && readingOf(schema.json))?.nodes.values() ?? [])];
  return nodes.some(({ type }) => type.trail.some((at) => /\basync\b/.test(textOf(at))));
}

/** Why the Zod, applied to the arguments as they come, could refuse a call that works today. */
export function obstacleToParsing(tool: Tool, advertised: Value, config: Config): string | undefined {
  if (!isFaithful(advertised)) return "What it advertises is changed after it is made from the Zod.";
  if (eventsOf(tool.trace?.events ?? [], "validate").some(({ input }) => input.path.length === 0))
    return "Its handler already calls a validator, too late or to no effect.";
  const { aliases = [], extraTypes = [], undeclared = [] } = hardeningOf(tool, config)?.leniency ?? {};
  const { nullAsAbsent, coerce, ignoreKeys } = config.clients;
  const isStrict = JSON.stringify(tool.schema?.json).includes('"additionalProperties":false');
  if (aliases.length + extraTypes.length > 0 || (isStrict && undeclared.length > 0))
    return "Its handler takes keys or types that the Zod would refuse. Add them to the Zod first.";
  return nullAsAbsent || coerce || (isStrict && ignoreKeys.length > 0)
    ? "The config's client switches do not apply to Zod of your own."
    : undefined;
}
