import type { Site, Tool } from "../model/site.js";
import { mapSubschemas } from "../schema/harden/document.js";
import { EXTENSIONS, type Schema, type SchemaObject } from "../schema/types.js";
import { testOf } from "../schema/zod/string-tests.js";

/** What clients see of a schema. Zod 3 lists an object as closed whether it drops other keys or refuses them. */
function listed(schema: Schema, listsClosed: boolean): Schema {
  if (typeof schema === "boolean") return schema;
  const node = mapSubschemas(schema, (child) => listed(child, listsClosed));
  for (const pattern of node["x-patterns"]?.filter(testOf) ?? []) {
    if (node.pattern === pattern.source) node.pattern = undefined;
    if (pattern.setsMaxLength) node.maxLength = undefined;
  }
  if (listsClosed && node.properties) node.additionalProperties ??= false;
  for (const keyword of EXTENSIONS) node[keyword as keyof SchemaObject] = undefined;
  return node;
}

function sizeOf({ schema, validation }: Tool, zod: 3 | 4): number {
  if (!schema || validation.by === "ignored-schema") return 0;
  return Buffer.byteLength(JSON.stringify(listed(schema.json, schema.language === "zod" && zod === 3)));
}

/** About how many bytes a fix adds to the tools' schemas as clients get them. A tool that is served twice counts once. */
export function listGrowthOf(before: Site[], after: Site[], zod: 3 | 4): number {
  const total = (sites: Site[]): number => {
    const sizes = new Map(sites.flatMap(({ tools }) => tools.map((tool) => [tool.name, sizeOf(tool, zod)] as const)));
    return [...sizes.values()].reduce((sum, size) => sum + size, 0);
  };
  return total(after) - total(before);
}
