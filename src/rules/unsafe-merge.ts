import { acceptsText, declarationsAt, declaredPaths, isAlwaysThere } from "../facts/accepted-text.js";
import { isDropped, isParsedFromText } from "../facts/dropped-keys.js";
import { enforcedSchemaOf, heldSchemaOf } from "../facts/hardening.js";
import { SAFE_KEY } from "../schema/zod/string-tests.js";
import { keysOf, nodesAt, typesOf } from "../facts/schema-paths.js";
import type { Intent, Issue } from "../model/issue.js";
import type { Config } from "../model/settings.js";
import type { ArgumentUse, Merge, TargetKey, Usage } from "../model/usage.js";
import { firstOfEach } from "../schema/collections.js";
import { pathKey, subjectOf } from "../schema/paths.js";
import { isUnchecked, type Tool } from "../model/site.js";
import { ANY, type ArgumentPath, type Schema } from "../schema/types.js";
import { adviceByHand, amend, closedByEnforcing, fieldOf } from "./remedies.js";
import type { Rule } from "./rule.js";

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

/** Whether a prototype key gets past a validator of JSON Schema, which hands on what was sent. */
function takesAnyKey(schema: Schema, path: ArgumentPath): boolean {
  const nodes = nodesAt(schema, path);
  if (nodes.length === 0) return path.length > 0 && takesAnyKey(schema, path.slice(0, -1));
  const isOpen = nodes.every(({ node }) => node.additionalProperties !== false && !node.propertyNames && !node.enum);
  return isOpen && typesOf(nodes).every((type) => type === "object" || type === "null");
}

function cloning({ call, path }: Merge, schema: Schema): Intent | undefined {
  const isObject = path.length === 0 || typesOf(nodesAt(schema, path)).join() === "object";
  return call && { do: "clone-merge", call, isObject, mayBeAbsent: !isAlwaysThere(schema, path) };
}

function checkMerge(merge: Merge, tool: Tool, usage: Usage): Issue[] {
  const { at, path, isDeep } = merge;
  const schema = enforcedSchemaOf(tool);
  const sink = isDeep ? "a deep merge" : "`Object.assign`";
  const issue = {
    at,
    ...fieldOf(path),
    message: `${subjectOf(path)} reaches ${sink}, and nothing keeps prototype keys out.`,
  };
  if (schema && isParsedFromText(schema.json, usage, path)) {
    return [
      { ...issue, advice: "It is parsed from a string, which no schema looks into. Validate what `JSON.parse` gives." },
    ];
  }
  if (isDropped(tool, merge)) return [];
  if (isUnchecked(tool) && !merge.validated) {
    const types = schema ? typesOf(nodesAt(schema.json, path)) : [];
    if (types.length > 0 && !types.includes("object") && !types.includes("array")) return [];
    return [{ ...issue, ...closedByEnforcing(tool, schema && cloning(merge, schema.json)) }];
  }
  if (tool.validation.by !== "library" || !schema) return [];
  const isOfJsonSchema =
    !!tool.validation.inHandler && !!tool.validation.schema && !schema.builder && !schema.dropsKeys;
  const isOpen =
    schema.language === "zod"
      ? letsKeysThrough(schema.json, path, isDeep)
      : isOfJsonSchema && takesAnyKey(schema.json, path);
  if (!isOpen) return [];
  const advice = "Declare the keys that it may hold, or refuse `__proto__` and `constructor` at every depth.";
  return [{ ...issue, advice, guard: { role: "joins" } }];
}

function checkTargetKey({ at, path: keyPath, isVerbatim }: TargetKey, tool: Tool, config: Config): Issue[] {
  const [schema, held] = [enforcedSchemaOf(tool), heldSchemaOf(tool, config)];
  if (!schema || held === undefined) return [];
  return declaredPaths(schema.json, keyPath).flatMap((path): Issue[] => {
    const issue = {
      at,
      ...fieldOf(path),
      message: `${subjectOf(path)} chooses the object that is written to, and can be \`__proto__\`.`,
    };
    if (!acceptsText(held, path, ["__proto__"])) {
      // Only the generated Zod adds a check for this use of a key.
      const needsZod = acceptsText(schema.json, path, ["__proto__"]) && { guard: undefined };
      return isUnchecked(tool) ? [{ ...issue, ...closedByEnforcing(tool), ...needsZod }] : [];
    }
    const [declaration] = declarationsAt(schema.json, path);
    const canAmend = isVerbatim && declaration && tool.validation.by === "library" && schema.language === "zod";
    const advice = "Keep the objects in a `Map`, or test the key with `Object.hasOwn`.";
    if (!canAmend) return [{ ...issue, advice }];
    const intent = amend(schema, declaration.pointer, { "x-patterns": [{ ...SAFE_KEY }] });
    return [{ ...issue, fix: { intent, byHand: adviceByHand(advice) } }];
  });
}

export const unsafeMerge: Rule = {
  id: "unsafe-merge",
  severity: "high",
  code: "SA-SKL-STR-002",
  why: "A `__proto__` key in the arguments can change the prototype of the merge's target.",
  fix: { does: "Refuses prototype keys, and clones", safety: "safe" },
  followsArguments: true,
  checkTool(tool, { config }) {
    const { usage } = tool;
    if (!usage) return [];
    const keyOf = ({ at, path }: ArgumentUse): string => `${at.file.path}:${at.node.start}${pathKey(path)}`;
    return [
      ...firstOfEach(usage.merges, keyOf).flatMap((merge) => checkMerge(merge, tool, usage)),
      ...firstOfEach(usage.targetKeys, keyOf).flatMap((key) => checkTargetKey(key, tool, config)),
    ];
  },
};
