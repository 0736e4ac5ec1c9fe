import { configuredPolicy, matchesWildcard } from "../schema/policy/selectors.js";
import type { Json } from "../schema/types.js";
import { applySwitches, asValidatorMight, mend } from "./conversions.js";
import { findWeaknesses, MOST_PROBLEMS } from "./hardening.js";
import type { GuardOptions, ToolPolicy } from "./options.js";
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
  // @option clients
  Object.assign(policy, { clients: options.clients });
  // @option ids open
  Object.assign(policy, configuredPolicy(options, tool));
  return policy;
}

export interface Checked {
  /** The arguments that the server is to get if there are no problems. */
  args: Json | undefined;
  problems: Problem[];
}

export function checkArguments(given: Json | undefined, schema: ListedSchema): Checked {
  const root: Place = { schemas: [schema.root], keys: [], path: [], lists: [] };
  const problems: Problem[] = [];
  const checked: Checked = { args: given, problems };
  try {
    findProblems(given, root, schema, problems);
    // @option clients
    if (schema.policy.clients && given !== undefined && (problems.length > 0 || given === null)) {
      checked.args = applySwitches(given, root, schema, schema.policy.clients);
      findProblems(checked.args, root, schema, problems);
    }
    // The server gets the values as they came, and its validator has the last word on them.
    if (problems.length > 0 && checked.args !== undefined && schema.policy.validates) {
      findProblems(mend(checked.args, root, schema, asValidatorMight), root, schema, problems);
    }
  } catch (error) {
    // A caller can bring about both errors, so neither may let a call through.
    if (!(error instanceof RangeError || error instanceof URIError)) throw error;
    const message =
      error instanceof URIError ? "a key is not valid Unicode" : "too large or too deeply nested to check";
    if (problems.length === 0) problems.push({ keys: [], kind: "unreadable", message });
  }
  return checked;
}

/** Fills `problems` afresh, so that it keeps what was found if an error cuts the search short. */
function findProblems(given: Json | undefined, root: Place, schema: ListedSchema, problems: Problem[]): void {
  problems.length = 0;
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
