import { harden } from "../../schema/harden/harden.js";
import { isJsonObject } from "../../schema/json.js";
import { SchemaLimitError } from "../../schema/limits.js";
import { normaliseSchema } from "../../schema/normalise.js";
import type { HardeningPolicy, Json, JsonObject, Schema } from "../../schema/types.js";
import type { BadCall, ToolCall } from "../types.js";
import { deriveBadCalls } from "./bad-calls.js";
import { sample } from "./samples.js";
import { createValidator } from "./validator.js";

export interface DerivedCalls {
  good: ToolCall[];
  bad: BadCall[];
  /** How many bad calls are past the limit. */
  omitted: number;
  /** Why there are no calls. */
  untested?: string;
}

const MAX_BAD_CALLS = 300;
/** The least that a call needs, then everything, with other branches, enum values, bounds and forms of ID. */
const GOOD_CALLS = [
  { variant: 0, fullLevels: 0 },
  { variant: 0, fullLevels: 3 },
  { variant: 1, fullLevels: 3 },
  { variant: 2, fullLevels: 2 },
  { variant: 3, fullLevels: 0 },
];

export const SKIPPED = "skipped on request";
export const noCalls = (untested: string): DerivedCalls => ({ good: [], bad: [], omitted: 0, untested });

/** The same schema always gives the same calls. `recorded` holds the user's own, for where none can be made up. */
export function deriveCalls(
  name: string,
  listed: Json | undefined,
  policy: HardeningPolicy,
  recorded: ToolCall[],
): DerivedCalls {
  if (!isJsonObject(listed)) return noCalls("it lists no inputSchema");
  let root: Schema;
  try {
    root = harden(normaliseSchema({ type: "object", ...listed }).schema, policy).schema;
  } catch (error) {
    if (error instanceof SchemaLimitError) return noCalls(error.message);
    throw error;
  }
  const allows = createValidator(root);
  const sampled = GOOD_CALLS.map((sampling) => sample(root, "", { root, ...sampling })).filter(isJsonObject);
  const base = [...sampled, ...recorded.map((call) => call.arguments)].find(allows);
  if (!base) return noCalls("no call that its schema allows could be made up; give one with --calls");

  const good = sampled.map((args) => (allows(args) ? args : fittingPart(args, base, allows)));
  const distinct = new Map(good.map((args) => [JSON.stringify(args), { name, arguments: args }]));
  const bad = deriveBadCalls(name, root, base, allows);
  return {
    good: [...distinct.values()],
    bad: bad.slice(0, MAX_BAD_CALLS),
    omitted: Math.max(bad.length - MAX_BAD_CALLS, 0),
  };
}

/** `base` with as many keys of `args` as the schema allows together. */
function fittingPart(args: JsonObject, base: JsonObject, allows: (args: Json) => boolean): JsonObject {
  return Object.entries(args).reduce((part, [key, value]) => {
    const larger = { ...part, [key]: value };
    return allows(larger) ? larger : part;
  }, base);
}
