import { getOwn, isJsonObject } from "../schema/json.js";
import { policyReaches } from "../schema/policy/allowances.js";
import type { SchemaNode, Subschema } from "../schema/policy/nodes.js";
import { ANY, type ArgumentPath, type Json } from "../schema/types.js";
import { allowKeys, allowTypes, readValueKeywords, type RawNode } from "./keywords.js";
import type { ToolPolicy } from "./options.js";
import type { ListedSchema } from "./places.js";

const SAME_VALUE = /^(?:allOf|anyOf|oneOf|not|if|then|else|dependentSchemas|dependencies)$/;
const INNER_VALUES = /^(?:items|contains|propertyNames|(?:prefix|additional|unevaluated|pattern)(?:Items|Properties))$/;
const BY_NAME = /^(?:properties|patternProperties|dependentSchemas|dependencies)$/;
const BOUND = /^(?:(?:min|max)(?:imum|Length|Items|Properties|Contains)|exclusiveM(?:in|ax)imum|multipleOf)$/;

/** Copies the keywords that are well formed, and adds what the policy allows. */
export function readListedSchema(listed: unknown, policy: ToolPolicy): ListedSchema {
  const document = JSON.parse(JSON.stringify(listed ?? {})) as Json;
  const schema: ListedSchema = {
    root: true,
    targets: {},
    policy,
    names: new Set(),
    skipped: [],
    patterns: new Map(),
    sets: new Set(),
  };
  const losses = () => schema.skipped.length + schema.patterns.size + schema.sets.size;

  function read(given: Json, path: ArgumentPath): Subschema {
    if (!isJsonObject(given)) return given !== false;
    const raw: RawNode = given;
    const copy: Record<string, unknown> = {};
    for (const [keyword, value] of Object.entries(given)) {
      const before = losses();
      if (keyword === "properties" || SAME_VALUE.test(keyword) || INNER_VALUES.test(keyword)) {
        const children = readChildren(keyword, value, path);
        // A part that accepts too much would make `not`, `if` and `oneOf` refuse too much.
        const isExact = losses() === before;
        if (isExact || !/^(?:not|if)$/.test(keyword))
          copy[keyword === "oneOf" && !isExact ? "anyOf" : keyword] = children;
      } else if (isPlainKeyword(keyword, value)) copy[keyword] = value;
    }
    const node = copy as SchemaNode;
    if (typeof raw.$ref === "string") readReference(node, raw.$ref, path);
    readValueKeywords(node, raw, schema);
    // @option open without extraKeys aliases optional
    allowKeys(node, path, policy);
    return raw.nullable === true ? { anyOf: [node, { type: "null" }] } : node;
  }

  function readChildren(keyword: string, value: Json, path: ArgumentPath): unknown {
    const readChild = (child: Json, key: string): Subschema => {
      if (SAME_VALUE.test(keyword)) return read(child, path);
      const inner = read(child, [...path, key]);
      // @option extraTypes
      if (policy.extraTypes) return allowTypes(inner, [...path, key], policy);
      return inner;
    };
    if (!BY_NAME.test(keyword)) {
      if (Array.isArray(value)) return value.map((child) => readChild(child, ANY));
      return /Of$|^prefix/.test(keyword) ? undefined : readChild(value, ANY);
    }
    const entries = Object.entries(isJsonObject(value) ? value : {}).map(([key, child]) => {
      if (keyword === "patternProperties") return [RegExp(key, "u").source, readChild(child, ANY)] as const;
      schema.names.add(key);
      return [key, Array.isArray(child) && keyword === "dependencies" ? child : readChild(child, key)] as const;
    });
    return Object.fromEntries(entries);
  }

  function readReference(node: SchemaNode, reference: string, path: ArgumentPath): void {
    const [start, ...steps] = reference.split("/");
    let target = start === "#" ? document : undefined;
    for (const step of steps) {
      const key = decodeURIComponent(step).replace(/~1/g, "/").replace(/~0/g, "~");
      target = Array.isArray(target) ? target[Number(key)] : isJsonObject(target) ? getOwn(target, key) : undefined;
    }
    if (target === undefined) {
      schema.skipped.push("$ref");
      node.additionalProperties = true;
      return;
    }
    node.$ref = reference;
    // @option open extraKeys aliases optional extraTypes
    // A target is read once for each place of which the policy speaks, and once for all others.
    if (policyReaches(policy, path) || policyReaches({ open: policy.optional ?? [] }, path)) {
      node.$ref += ` ${JSON.stringify(path)}`;
    }
    if (node.$ref in schema.targets) return;
    schema.targets[node.$ref] = true;
    schema.targets[node.$ref] = read(target, path);
  }

  schema.root = read(document, []);
  return schema;
}

function isPlainKeyword(keyword: string, value: Json): boolean {
  if (BOUND.test(keyword)) return typeof value === "number";
  if (keyword === "description" || keyword === "format") return typeof value === "string";
  if (keyword === "required" || keyword === "examples") return Array.isArray(value);
  if (keyword === "dependentRequired") return isJsonObject(value) && Object.values(value).every(Array.isArray);
  return keyword === "const" || keyword === "default";
}
