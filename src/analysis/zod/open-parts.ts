import type { ToolSchema } from "../../model/site.js";
import { readingOf } from "./ledger.js";
import type { ZodNode } from "./to-json.js";

const isOpen = ({ type, json }: ZodNode): boolean =>
  type.kind === "any" ||
  type.kind === "record" ||
  (type.kind === "object" && !!type.rest && !!json.additionalProperties);

/** The outermost parts of a Zod schema that take keys of any name, and have no check for prototype keys. */
export function openPartsOf({ json }: ToolSchema): ZodNode[] {
  const parts: ZodNode[] = [];
  // Nodes come parents first.
  for (const node of readingOf(json)?.nodes.values() ?? []) {
    const isInsideLast = parts.at(-1)?.pointer.every((key, index) => node.pointer[index] === key);
    if (node.path.length > 0 && !node.isGuarded && !isInsideLast && isOpen(node)) parts.push(node);
  }
  return parts;
}
