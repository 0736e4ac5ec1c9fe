import { basename } from "node:path";
import { isAlwaysThere } from "../facts/accepted-text.js";
import { driftOf } from "../facts/drift.js";
import { neededFields } from "../facts/needed-fields.js";
import { keysOf, nodesAt, type SchemaNode } from "../facts/schema-paths.js";
import { readsOf } from "../facts/usage.js";
import { suppliedKeysOf } from "../facts/validation.js";
import { weaknessesOf } from "../facts/weaknesses.js";
import { disagreementsOf } from "../facts/zod/disagreements.js";
import type { Site, Tool, ToolSchema } from "../model/site.js";
import { eventsOf } from "../interpret/events.js";
import type { Trace } from "../interpret/trace.js";
import { is, type Value } from "../interpret/values.js";
import { enforcing } from "./enforcement.js";
import { lossyConversionIssues } from "./lossy-conversions.js";
import type { Issue, Rule } from "./rule.js";

const MAKE_AGREE = "Make the two agree, or derive the advertised schema from the Zod.";
const TIGHTEN = "Have the validator check it, or stop advertising it.";

const validatorOf = ({ validation }: Tool): Value => (validation.by === "library" ? validation.validator : undefined);

/** One Zod for several tools has to take the keys of them all, and can require only what each of them does. */
function keysOfOthers(tool: Tool, { tools }: Site): string[] {
  const sharing = tools.filter((other) => validatorOf(other) === validatorOf(tool));
  const roots = sharing.map(({ schema }) => (schema ? nodesAt(schema.json, []) : []));
  const standing = (root: SchemaNode[], key: string): string =>
    [keysOf(root).includes(key), root.some(({ node }) => node.required?.includes(key))].join();
  return keysOf(roots.flat()).filter((key) => new Set(roots.map((root) => standing(root, key))).size > 1);
}

/** A key that the Zod leaves optional is still required where the handler refuses a call without it. */
function keysRequiredByHand(trace: Trace, advertised: ToolSchema, enforced: ToolSchema): string[] {
  const requires = ({ json }: ToolSchema, key: string): boolean => isAlwaysThere(json, [key]);
  return neededFields(trace).filter((key) => requires(advertised, key) && !requires(enforced, key));
}

/** Whether the Zod is given an object that the handler built, so that it says nothing of what a caller can send. */
const checksOwnObject = ({ events }: Trace, validator: Value): boolean =>
  eventsOf(events, "validate").some(
    (check) => check.validator === validator && is(check.given, "object") && check.given.spreads.length === 0,
  );

function driftFromZod(tool: Tool, enforced: ToolSchema | undefined, site: Site): Issue[] {
  const { schema, trace } = tool;
  if (schema?.language !== "json-schema" || enforced?.language !== "zod" || !trace) return [];
  if (checksOwnObject(trace, validatorOf(tool))) return [];
  // A key that the handler renames, fills in or reads for itself may well be on one side only.
  const read = readsOf(trace).flatMap(({ input }) => (input.validated ? [] : input.path.slice(0, 1)));
  return disagreementsOf(schema, enforced, [
    ...read,
    ...suppliedKeysOf(tool),
    ...keysOfOthers(tool, site),
    ...keysRequiredByHand(trace, schema, enforced),
  ]).map((found) => ({ ...found, advice: MAKE_AGREE }));
}

/** A field gets one finding, and a difference says more than a weakness does. */
function driftFromValidator(tool: Tool, enforced: ToolSchema | undefined, site: Site): Issue[] {
  const differences = driftFromZod(tool, enforced, site);
  const weaknesses = weaknessesOf(tool)
    .filter(({ isSure, field }) => isSure && !differences.some((other) => other.field === field))
    .map(({ at, field, message }) => ({ at, field, message, advice: TIGHTEN }));
  const found = [...differences, ...weaknesses];
  return [
    ...found,
    ...lossyConversionIssues(tool).filter(({ field }) => !found.some((other) => other.field === field)),
  ];
}

export const schemaDrift: Rule = {
  id: "schema-drift",
  severity: "high",
  why: "Callers are told one schema and held to another.",
  fix: { does: "Generates the Zod again", safety: "safe" },
  leavesTool: "unenforced",
  checkTool(tool, context) {
    const { validation, at } = tool;
    if (validation.by === "library") return driftFromValidator(tool, validation.schema, context.site);
    const current = driftOf(tool, context.config);
    if (validation.by !== "guard" || current === undefined) return [];
    const module = basename(validation.at.file.path);
    const message = `The schema, the handler or the config changed after the Zod in ${module} was generated.`;
    if (!validation.isEdited()) return [{ at, message, ...enforcing(tool, context) }];
    const advice = `That Zod was edited, so it is not overwritten. Bring it in line and set source=${current} in its stamp, or delete it and run \`toolstrict fix\`.`;
    return [{ at, message, advice }];
  },
};
