import { configuredPolicy, matchesWildcard } from "../schema/policy/selectors.js";
import type { Json } from "../schema/types.js";
import { asValidatorMight, mend, parseLossless } from "./conversions.js";
import { findWeaknesses, MOST_PROBLEMS } from "./hardening.js";
import type { ClientOptions, GuardOptions, ToolPolicy } from "./options.js";
import type { ListedSchema, Place } from "./places.js";
import { problemsIn, type Problem } from "./problems.js";
import { survey } from "./survey.js";
import { errorsOf } from "./validator.js";

export function policyFor(tool: string, options: GuardOptions): ToolPolicy {
  const policy: Record<string, unknown> = {};
  for (const entry of options.tools ?? []) {
    if (!matchesWildcard(entry.name, tool)) continue;
    for (const [key, value] of Object.entries(entry)) {
      policy[key] = Array.isArray(value) ? [policy[key] ?? [], value].flat() : value;
    }
  }
  return { ...policy, ...configuredPolicy(options, tool) };
}

/** What is wrong with a call's arguments, and the arguments that the server is to get if nothing is. */
export function checkArguments(
  given: Json | undefined,
  schema: ListedSchema,
  clients: ClientOptions = {},
): { args: Json | undefined; problems: Problem[] } {
  const root: Place = { schemas: [schema.root], keys: [], path: [], lists: [] };
  const hasSwitches = clients.nullAsAbsent || clients.emptyAsAbsent || clients.coerce || clients.ignoreKeys?.length;
  let args = given === null && clients.nullAsAbsent ? {} : given;
  let problems: Problem[] = [];
  try {
    findProblems(args, root, schema, problems);
    if (problems.length > 0 && args !== undefined && hasSwitches) {
      args = mend(args, root, schema, clients, clients.coerce ? parseLossless : undefined);
      problems = [];
      findProblems(args, root, schema, problems);
    }
    // The server gets the values as they came, and its validator has the last word on them.
    if (problems.length > 0 && args !== undefined && schema.policy.validates) {
      const converted = mend(args, root, schema, {}, asValidatorMight);
      problems = [];
      findProblems(converted, root, schema, problems);
    }
  } catch (error) {
    // A caller can bring about both errors, so neither may let a call through.
    if (!(error instanceof RangeError || error instanceof URIError)) throw error;
    const message =
      error instanceof URIError ? "a key is not valid Unicode" : "too large or too deeply nested to check";
    if (problems.length === 0) problems.push({ keys: [], kind: "unreadable", message });
  }
  return { args, problems };
}

function findProblems(given: Json | undefined, root: Place, schema: ListedSchema, problems: Problem[]): void {
  const sent = given === undefined ? {} : given;
  const { problem, isSmall, hasUndefined } = survey(sent);
  // A transport in memory, as in a test, hands over what JSON would leave out.
  const args = hasUndefined ? (JSON.parse(JSON.stringify(sent)) as Json) : sent;
  if (problem) problems.push(problem);
  else findWeaknesses(args, root, schema, problems);
  if (problem || problems.length >= MOST_PROBLEMS) return;
  const errors = errorsOf(args, schema.root, schema);
  if (errors.length === 0) return;
  const named = new Set(problems.map(({ keys }) => keys.join()));
  // Finding every error can take time that doubles with each level of a recursive union.
  const found = problemsIn(isSmall ? errorsOf(args, schema.root, schema, true) : errors);
  problems.push(...found.filter(({ keys }) => !named.has(keys.join())));
}
