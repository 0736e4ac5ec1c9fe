import { acceptsText, declarationsAt, declaredPaths } from "../facts/accepted-text.js";
import { isDropped, isParsedFromText } from "../facts/dropped-keys.js";
import { enforcedSchemaOf, heldSchemaOf } from "../facts/hardening.js";
import { mergesOf, SAFE_KEY, targetKeysOf, type Merge, type TargetKey } from "../facts/merges.js";
import { keysOf, nodesAt, typesOf } from "../facts/schema-paths.js";
import { pathKey } from "../facts/usage.js";
import type { Tool } from "../model/site.js";
import { cloneSource } from "../fix/clone-source.js";
import { ANY, type ArgumentPath, type Schema } from "../schema/types.js";
import type { Trace } from "../interpret/trace.js";
import { withReason } from "./amendment.js";
import { closedByEnforcing, fieldOf, firstOfEach, subjectOf } from "./data-flow.js";
import { isUnchecked } from "./enforcement.js";
import type { Issue, Rule, RuleContext } from "./rule.js";

const DEEPEST_CHECK = 6;

/** Whether a prototype key can be in what Zod gives back. It drops one from each object or record that it looks into. */
function letsKeysThrough(schema: Schema, path: ArgumentPath, isDeep: boolean): boolean {
  const nodes = nodesAt(schema, path);
  if (path.length > DEEPEST_CHECK || nodes.some(({ node }) => node["x-safe-keys"] || node.enum || "const" in node))
    return false;
  const types = typesOf(nodes);
  if (types.length === 0) return nodes.length > 0;
  if (!isDeep) return false;
  const isFreeForm =
    types.includes("object") && nodes.every(({ node }) => !node.properties && node.additionalProperties === undefined);
  return isFreeForm || [...keysOf(nodes), ANY].some((key) => letsKeysThrough(schema, [...path, key], true));
}

function checkMerge(merge: Merge, tool: Tool, trace: Trace, context: RuleContext): Issue[] {
  const { at, input, isDeep } = merge;
  const { path } = input;
  const schema = enforcedSchemaOf(tool);
  const sink = isDeep ? "a deep merge" : "`Object.assign`";
  const issue = {
    at,
    ...fieldOf(path),
    message: `${subjectOf(path)} reaches ${sink}, and nothing keeps prototype keys out.`,
  };
  if (schema && isParsedFromText(schema.json, trace, path)) {
    return [
      { ...issue, advice: "It is parsed from a string, which no schema looks into. Validate what `JSON.parse` gives." },
    ];
  }
  if (isDropped(tool, input)) return [];
  if (isUnchecked(tool) && !input.validated) {
    const types = schema ? typesOf(nodesAt(schema.json, path)) : [];
    if (types.length > 0 && !types.includes("object") && !types.includes("array")) return [];
    const remedy = closedByEnforcing(tool, context);
    if (!remedy.fix || !schema) return [{ ...issue, ...remedy }];
    return [
      {
        ...issue,
        ...remedy,
        fix: { ...remedy.fix, ...cloneSource(merge, schema.json, trace, context.project.pkg) },
      },
    ];
  }
  if (tool.validation.by !== "library" || schema?.language !== "zod" || !letsKeysThrough(schema.json, path, isDeep))
    return [];
  return [
    { ...issue, advice: "Declare the keys that it may hold, or refuse `__proto__` and `constructor` at every depth." },
  ];
}

function checkTargetKey({ at, input, isVerbatim }: TargetKey, tool: Tool, context: RuleContext): Issue[] {
  const [schema, held] = [enforcedSchemaOf(tool), heldSchemaOf(tool, context.config)];
  if (!schema || held === undefined) return [];
  return declaredPaths(schema.json, input.path).flatMap((path): Issue[] => {
    const issue = {
      at,
      ...fieldOf(path),
      message: `${subjectOf(path)} chooses the object that is written to, and can be \`__proto__\`.`,
    };
    if (!acceptsText(held, path, ["__proto__"]))
      return isUnchecked(tool) ? [{ ...issue, ...closedByEnforcing(tool, context) }] : [];
    const [declaration] = declarationsAt(schema.json, path);
    const canAmend = isVerbatim && declaration && tool.validation.by === "library" && schema.language === "zod";
    const { edits, reason } = canAmend ? schema.amend(declaration.pointer, { "x-patterns": [{ ...SAFE_KEY }] }) : {};
    return [
      {
        ...issue,
        ...(edits
          ? { fix: { edits } }
          : { advice: withReason("Keep the objects in a `Map`, or test the key with `Object.hasOwn`.", reason) }),
      },
    ];
  });
}

export const unsafeMerge: Rule = {
  id: "unsafe-merge",
  severity: "high",
  code: "SA-SKL-STR-002",
  why: "A `__proto__` key in the arguments can change the prototype of the merge's target.",
  fix: { does: "Refuses prototype keys, and clones", safety: "safe" },
  checkTool(tool, context) {
    const { trace } = tool;
    if (!trace) return [];
    const keyOf = ({ at, input }: Merge | TargetKey): string =>
      `${at.file.path}:${at.node.start}${pathKey(input.path)}`;
    return [
      ...firstOfEach(mergesOf(trace), keyOf).flatMap((merge) => checkMerge(merge, tool, trace, context)),
      ...firstOfEach(targetKeysOf(trace), keyOf).flatMap((key) => checkTargetKey(key, tool, context)),
    ];
  },
};
