import type { ToolSchema } from "../../model/site.js";
import type { Trace } from "../../interpret/trace.js";
import { escapesOf, isSamePath, readsOf, type Use } from "../usage.js";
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

/** Each `z.object({})` inside a schema. One that the handler uses was probably meant to take any keys. */
export function emptyObjectsOf({ json }: ToolSchema, trace: Trace | undefined): { node: ZodNode; isUsed: boolean }[] {
  const isEmpty = ({ path, type }: ZodNode): boolean =>
    path.length > 0 && type.kind === "object" && type.fields?.size === 0 && !type.isPartial && type.rest === undefined;
  return [...(readingOf(json)?.nodes.values() ?? [])].filter(isEmpty).map((node) => {
    const holdsIt = ({ input }: Use): boolean => isSamePath(input.path, node.path.slice(0, input.path.length));
    const isUsed = !trace || !!trace.cutShort || [...readsOf(trace), ...escapesOf(trace)].some(holdsIt);
    return { node, isUsed };
  });
}
