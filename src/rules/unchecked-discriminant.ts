import { acceptsText, declarationsAt, isAlwaysThere } from "../facts/accepted-text.js";
import { discriminantsOf, isAlsoData, isScreened, type Discriminant } from "../facts/discriminants.js";
import { isDropped } from "../facts/dropped-keys.js";
import { comesFrom } from "../facts/own-checks.js";
import { nodesAt, typesOf } from "../facts/schema-paths.js";
import { isSamePath, pathKey } from "../facts/usage.js";
import type { Tool, ToolSchema } from "../model/site.js";
import { addNeverDefault } from "../fix/never-default.js";
import type { Trace } from "../interpret/trace.js";
import { amendment, knownSchemaOf, withReason } from "./amendment.js";
import { closedByEnforcing, fieldOf, firstOfEach, subjectOf } from "./data-flow.js";
import { isUnchecked } from "./enforcement.js";
import type { Remedy } from "./hardening-remedy.js";
import type { Issue, Rule, RuleContext } from "./rule.js";

/** Whether the handler holds the argument to a list or a validator of its own. */
const isListed = ({ events }: Trace, { input }: Discriminant): boolean =>
  events.some(
    (event) =>
      (event.kind === "lookup" && comesFrom(event.key, input)) ||
      (event.kind === "validate" && isSamePath(event.input.path, input.path)),
  );

function parsingFirst(
  { at, input, labels }: Discriminant,
  tool: Tool,
  { json }: ToolSchema,
  context: RuleContext,
): Remedy {
  const remedy = closedByEnforcing(tool, context);
  const [declaration, ...others] = declarationsAt(json, input.path);
  const isCovered = others.length === 0 && declaration?.node.enum?.every((value) => labels.includes(value as string));
  if (!remedy.fix || !isCovered || !isAlwaysThere(json, input.path)) return remedy;
  return { ...remedy, fix: { ...remedy.fix, edits: addNeverDefault(at, context.project.pkg) } };
}

function declaring(found: Discriminant, all: Discriminant[], schema: ToolSchema, { project }: RuleContext): Remedy {
  const { input, labels, otherwise } = found;
  const advice = "Declare its values as an `enum`.";
  const [declaration, ...others] = declarationsAt(schema.json, input.path);
  if (!declaration || others.length > 0 || typesOf(nodesAt(schema.json, input.path)).join() !== "string")
    return { advice };
  const { default: preset, description = "" } = declaration.node;
  const mentioned = [...description.matchAll(/["'`](\w+)["'`]/g)].map(([, word]) => word);
  const elsewhere = all.filter((other) => isSamePath(other.input.path, input.path)).flatMap((other) => other.labels);
  const isWholeSet =
    otherwise !== "last-branch" &&
    [...mentioned, ...elsewhere, ...(preset === undefined ? [] : [preset])].every((value) =>
      labels.includes(value as string),
    );
  const { edits, reason } = isWholeSet ? amendment(project, schema, declaration.pointer, { enum: labels }) : {};
  return edits ? { fix: { edits, unsafe: true } } : { advice: withReason(advice, reason) };
}

export const uncheckedDiscriminant: Rule = {
  id: "unchecked-discriminant",
  severity: "high",
  code: "SA-SKL-STR-003",
  why: "A value that no branch expects falls through to whatever comes last.",
  fix: { does: "Parses the enum first", safety: "safe; unsafe where case labels become the enum" },
  leavesTool: "not-strict-unless-low",
  checkTool(tool, context) {
    const [schema, { trace }] = [knownSchemaOf(tool), tool];
    if (!schema || !trace) return [];
    const all = discriminantsOf(trace);
    // Where any switch refuses the other values, it protects the rest.
    const refusingFirst = all.toSorted((a, b) => Number(a.otherwise !== "refused") - Number(b.otherwise !== "refused"));
    return firstOfEach(refusingFirst, ({ input }) => pathKey(input.path)).flatMap((found): Issue[] => {
      const { at, input, otherwise } = found;
      if (isListed(trace, found) || isScreened(trace, found) || isDropped(tool, input)) return [];
      const issue: Issue = {
        at,
        ...fieldOf(input.path),
        message: `${subjectOf(input.path)} picks a branch, and no enum has checked it.`,
        ...(otherwise === "refused" && { severity: "low" }),
      };
      if (!acceptsText(schema.json, input.path, ["other"]))
        return isUnchecked(tool) ? [{ ...issue, ...parsingFirst(found, tool, schema, context) }] : [];
      return otherwise !== "refused" && isAlsoData(trace, input)
        ? []
        : [{ ...issue, ...declaring(found, all, schema, context) }];
    });
  },
};
