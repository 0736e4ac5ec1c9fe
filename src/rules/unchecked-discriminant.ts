import { acceptsText, declarationsAt, isAlwaysThere } from "../facts/accepted-text.js";
import { isDropped } from "../facts/dropped-keys.js";
import { knownSchemaOf } from "../facts/hardening.js";
import { nodesAt, typesOf } from "../facts/schema-paths.js";
import type { Issue, Remedy } from "../model/issue.js";
import type { ToolSchema } from "../model/tool-schema.js";
import type { Discriminant } from "../model/usage.js";
import { firstOfEach } from "../schema/collections.js";
import { isSamePath, pathKey, subjectOf } from "../schema/paths.js";
import { isUnchecked, type Tool } from "../model/site.js";
import { adviceByHand, amend, closedByEnforcing, fieldOf } from "./remedies.js";
import type { Rule } from "./rule.js";

function parsingFirst({ at, path, labels }: Discriminant, tool: Tool, { json }: ToolSchema): Remedy {
  const [declaration, ...others] = declarationsAt(json, path);
  const isCovered = others.length === 0 && declaration?.node.enum?.every((value) => labels.includes(value as string));
  return closedByEnforcing(tool, isCovered && isAlwaysThere(json, path) ? { do: "never-default", at } : undefined);
}

function declaring({ path, labels, otherwise }: Discriminant, all: Discriminant[], schema: ToolSchema): Remedy {
  const advice = "Declare its values as an `enum`.";
  const [declaration, ...others] = declarationsAt(schema.json, path);
  if (!declaration || others.length > 0 || typesOf(nodesAt(schema.json, path)).join() !== "string") return { advice };
  const { default: preset, description = "" } = declaration.node;
  const mentioned = [...description.matchAll(/["'`](\w+)["'`]/g)].map(([, word]) => word);
  const elsewhere = all.filter((other) => isSamePath(other.path, path)).flatMap((other) => other.labels);
  const isWholeSet =
    otherwise !== "last-branch" &&
    [...mentioned, ...elsewhere, ...(preset === undefined ? [] : [preset])].every((value) =>
      labels.includes(value as string),
    );
  const intent = amend(schema, declaration.pointer, { enum: labels });
  return isWholeSet ? { fix: { intent, unsafe: true, byHand: adviceByHand(advice) } } : { advice };
}

export const uncheckedDiscriminant: Rule = {
  id: "unchecked-discriminant",
  severity: "high",
  code: "SA-SKL-STR-003",
  why: "A value that no branch expects falls through to whatever comes last.",
  fix: { does: "Parses the enum first", safety: "safe; unsafe where case labels become the enum" },
  leavesTool: "not-strict-unless-low",
  followsArguments: true,
  checkTool(tool) {
    const [schema, all] = [knownSchemaOf(tool), tool.usage?.discriminants];
    if (!schema || !all) return [];
    // Where any switch refuses the other values, it protects the rest.
    const refusingFirst = all.toSorted((a, b) => Number(a.otherwise !== "refused") - Number(b.otherwise !== "refused"));
    return firstOfEach(refusingFirst, ({ path }) => pathKey(path)).flatMap((found): Issue[] => {
      const { at, path, otherwise, isRefusedLater, isScreened, isAlsoData } = found;
      const isCharacter = typesOf(nodesAt(schema.json, path.slice(0, -1))).join() === "string";
      if (isScreened || isCharacter || isDropped(tool, found)) return [];
      const isInFreeData = path.length > 1 && typesOf(nodesAt(schema.json, path)).length === 0;
      const issue: Issue = {
        at,
        ...fieldOf(path),
        message: `${subjectOf(path)} picks a branch, and no enum has checked it.`,
        ...((otherwise === "refused" || isRefusedLater || isInFreeData) && { severity: "low" }),
      };
      if (!acceptsText(schema.json, path, ["other"]))
        return isUnchecked(tool) && !found.validated ? [{ ...issue, ...parsingFirst(found, tool, schema) }] : [];
      return otherwise !== "refused" && isAlsoData ? [] : [{ ...issue, ...declaring(found, all, schema) }];
    });
  },
};
