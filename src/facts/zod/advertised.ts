import { zodNodeAt, type ToolSchema } from "../../model/tool-schema.js";
import { pathKey } from "../../schema/paths.js";
import type { SchemaObject } from "../../schema/types.js";
import { semver } from "../../workspace/libraries.js";
import type { SchemaNode } from "../schema-paths.js";

/** How the pattern that Zod 4 advertises for an e-mail address starts, before 4.6. */
const OLD_EMAIL_PATTERN = String.raw`^(?!\.)`;

/** A node as clients are told of it. What a Zod schema accepts and what its converter writes differ in a few ways. */
export function advertisedNode(schema: ToolSchema, { node, pointer }: SchemaNode): SchemaObject {
  const zod = zodNodeAt(schema, pointer);
  // A schema that a condition picks is read as `anyOf`, and is listed as one of its branches.
  const shown: SchemaObject = { ...node, anyOf: undefined };
  if (schema.source.kind === "json")
    return schema.source.objects.get(pathKey(pointer))?.keys.includes("anyOf") ? node : shown;
  if (!zod) return shown;
  const version = semver().coerce(schema.source.version);
  const module = zod.own[0]?.module ?? "";
  const isZod3 = module.includes("/v3") || (version?.major === 3 && !module.includes("/v4"));
  const calls = zod.own.map(({ name }) => name);
  if (calls.some((name) => /union$/i.test(name))) shown.anyOf = node.anyOf;
  if (calls.find((name) => name === "regex" || name === "refine") !== "regex") delete shown.pattern;
  if (calls.includes("email") && !isZod3 && version && semver().lt(version, "4.6.0")) shown.pattern = OLD_EMAIL_PATTERN;
  if (node.type !== "array") return shown;
  if (!isZod3) return { ...shown, items: node.items ?? {} };
  const isOfAny = zodNodeAt(schema, [...pointer, "items"])?.own[0]?.name === "any";
  return { ...shown, items: node.prefixItems ?? (isOfAny ? undefined : (node.items ?? {})) };
}
