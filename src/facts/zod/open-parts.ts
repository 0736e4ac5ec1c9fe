import { zodNodesOf, type ToolSchema } from "../../model/tool-schema.js";
import type { Usage } from "../../model/usage.js";
import type { ZodNode } from "../../model/zod.js";
import { startsWithPath } from "../../schema/paths.js";

const isOpen = ({ kind, otherKeys, json }: ZodNode): boolean =>
  kind === "any" || kind === "record" || (kind === "object" && otherKeys === "taken" && !!json.additionalProperties);

/** The outermost parts of a Zod schema that take keys of any name, and have no check for prototype keys. */
export function openPartsOf(schema: ToolSchema): ZodNode[] {
  const parts: ZodNode[] = [];
  for (const node of zodNodesOf(schema)) {
    const last = parts.at(-1);
    const isInsideLast = last && startsWithPath(node.pointer, last.pointer);
    if (node.path.length > 0 && !node.isGuarded && !isInsideLast && isOpen(node)) parts.push(node);
  }
  return parts;
}

/** Each `z.object({})` inside a schema. One that the handler uses was probably meant to take any keys. */
export function emptyObjectsOf(schema: ToolSchema, usage: Usage | undefined): { node: ZodNode; isUsed: boolean }[] {
  const isEmpty = ({ path, kind, keys, isPartial, otherKeys }: ZodNode): boolean =>
    path.length > 0 && kind === "object" && keys?.length === 0 && !isPartial && !otherKeys;
  const isUsed = (node: ZodNode): boolean =>
    !usage ||
    usage.isCutShort ||
    [...usage.reads, ...usage.escapes].some(({ path }) => startsWithPath(node.path, path));
  return zodNodesOf(schema)
    .filter(isEmpty)
    .map((node) => ({ node, isUsed: isUsed(node) }));
}
