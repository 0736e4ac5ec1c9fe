import { compilePattern } from "../schema/patterns.js";
import { resolveRef } from "../schema/refs.js";
import { ANY, type ArgumentPath, type Schema, type SchemaObject } from "../schema/types.js";
import { keysOf, nodesAt, type SchemaNode } from "./schema-paths.js";

const DEEPEST_BRANCH = 16;
/** Formats that leave no room for a quote, a slash or a space. A check of the user's own is trusted to be one, unless it was seen to take a text. */
const NARROW_FORMAT = /^(?:custom|uuid|guid|cuid2?|ulid|nanoid|date|time|date-time|duration|ipv[46]|hostname|email)$/;

function meetsOwnKeywords(node: SchemaObject, text: string): boolean {
  if (node.type !== undefined && ![node.type].flat().includes("string")) return false;
  if (node.enum?.includes(text) === false || (node.const !== undefined && node.const !== text)) return false;
  const isNarrow = NARROW_FORMAT.test(node.format ?? "") && !node["x-passes"]?.includes(text);
  // A URL can hold any character, but not start with a dash.
  if (node.format === "uri" && text.startsWith("-")) return false;
  if (isNarrow || text.length > (node.maxLength ?? Infinity)) return false;
  const patterns = [
    node.pattern === undefined ? undefined : compilePattern(node.pattern),
    ...(node["x-patterns"] ?? []),
  ];
  return patterns.every((pattern) => !pattern || new RegExp(pattern.source, pattern.flags).test(text));
}

function passes(root: Schema, schema: Schema | undefined, text: string, depth = 0): boolean {
  if (typeof schema !== "object" || depth > DEEPEST_BRANCH) return schema !== false;
  const inner = (branch: Schema | undefined): boolean => passes(root, branch, text, depth + 1);
  const isExcluded = typeof schema.not === "object" && inner(schema.not);
  return (
    !isExcluded &&
    meetsOwnKeywords(schema, text) &&
    (schema.$ref === undefined || inner(resolveRef(root, schema.$ref))) &&
    (schema.allOf ?? []).every(inner) &&
    [schema.anyOf, schema.oneOf].every((branches) => branches?.some(inner) ?? true)
  );
}

/** The nodes that declare an argument, without their branches. */
export function declarationsAt(root: Schema, path: ArgumentPath): SchemaNode[] {
  return nodesAt(root, path).filter(
    ({ pointer }) => pointer.at(-2) === "properties" || /^(?:items|additionalProperties)$/.test(pointer.at(-1) ?? ""),
  );
}

/** The declared arguments that a path stands for: a loop over an object's entries reaches each of its properties. */
export function declaredPaths(root: Schema, path: ArgumentPath): ArgumentPath[] {
  let paths: ArgumentPath[] = [[]];
  for (const step of path) {
    paths = paths.flatMap((parent) => {
      const keys = step === ANY ? keysOf(nodesAt(root, parent)) : [];
      return (keys.length > 0 ? keys : [step]).map((key) => [...parent, key]);
    });
  }
  return paths;
}

function isScalarAt(root: Schema, path: ArgumentPath): boolean {
  const nodes = declarationsAt(root, path);
  return (
    nodes.length > 0 &&
    nodes.every(({ node }) => /^(?:string|number|integer|boolean)(?:,null)?$/.test(String(node.type)))
  );
}

/**
 * Whether an argument can be one of these strings. They are short, so a user's pattern cannot take long on them.
 * An argument that the schema does not declare can be anything, unless it would be a part of a text or a number.
 */
export function acceptsText(root: Schema, path: ArgumentPath, samples: readonly string[]): boolean {
  const nodes = declarationsAt(root, path);
  if (nodes.length === 0) return !path.some((_, index) => isScalarAt(root, path.slice(0, index)));
  return nodes.some(({ node }) => samples.some((text) => passes(root, node, text)));
}

/** The strings among an argument's declarations and their branches that can be one of these texts. */
export const stringsAccepting = (root: Schema, path: ArgumentPath, samples: readonly string[]): SchemaNode[] =>
  nodesAt(root, path).filter(({ node }) => node.type === "string" && samples.some((text) => passes(root, node, text)));

export function isAlwaysThere(schema: Schema, path: ArgumentPath): boolean {
  const isRequired = (key: string, depth: number): boolean =>
    nodesAt(schema, path.slice(0, depth))[0]?.node.required?.includes(key) === true;
  return path.length > 0 && path.every(isRequired) && !nodesAt(schema, path).some(({ node }) => node["x-nullable"]);
}
