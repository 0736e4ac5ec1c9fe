import type { Tool, ToolSchema } from "../model/site.js";
import type { At } from "../syntax/parse.js";
import { pathKey, showPath } from "./usage.js";
import { weaknessesOf } from "./weaknesses.js";
import { readingOf } from "./zod/ledger.js";

/** A part of a tool that the analysis could not read, or that its check leaves out. */
export interface Unknown {
  at: At;
  message: string;
  advice: string;
  field?: string;
}

const CHECK_BY_EYE = "Check that it refuses all that the advertised schema does, and suppress this finding.";

function unreadZodOf(schema: ToolSchema): (Unknown & { isRoot: boolean })[] {
  const nodes = readingOf(schema.json)?.nodes;
  const root = nodes?.get(pathKey([]));
  return [...(nodes?.values() ?? [])]
    .filter(({ type, path }) => (type.kind === "unread" && !(type.isCustom && path.length > 0)) || type.isPartial)
    .map((node) => {
      const subject = node.path.length > 0 ? `\`${showPath(node.path)}\`` : "the input";
      const message = node.type.isPartial
        ? `The Zod for ${subject} has fields that could not be read.`
        : `The Zod for ${subject} could not be read.`;
      const isRoot = node === root && !node.type.fields?.size;
      return {
        at: schema.locate(node.pointer),
        message,
        advice: CHECK_BY_EYE,
        field: showPath(node.path) || undefined,
        isRoot,
      };
    });
}

/** What is not known of the check that a library makes. */
function unknownsOfCheck(tool: Tool): Unknown[] {
  const { schema, validation } = tool;
  if (validation.by !== "library" || !schema) return [];
  if (!validation.schema) {
    const message = `The schema that ${validation.library === "Zod" ? "the validator" : validation.library} is given was not read.`;
    return [{ at: validation.at, message, advice: CHECK_BY_EYE }];
  }
  // Where callers are told the very Zod that is run, a field that we cannot read is still checked as advertised.
  const unread = unreadZodOf(validation.schema).filter(({ isRoot }) => isRoot);
  if (unread.length > 0) return schema.limitations.length > 0 ? [] : unread;
  return weaknessesOf(tool)
    .filter(({ isSure }) => !isSure)
    .map(({ at, message, field }) => ({ at, message, field, advice: CHECK_BY_EYE }));
}

/** What stands between a tool and `enforced`, apart from a check that is missing or too weak. */
export function unknownsOf(tool: Tool): Unknown[] {
  const { limitations, schema, validation } = tool;
  const unknowns: Unknown[] = [...limitations, ...(schema?.limitations ?? [])];
  for (const { kind, pointer, keyword, reason } of schema?.problems ?? []) {
    // A library that is given the advertised schema is not held to what our converter supports.
    if (kind !== "unsupported" || (validation.by === "library" && validation.schema === schema)) continue;
    unknowns.push({
      at: schema?.locate([...pointer, keyword]) as At,
      message: `\`${keyword}\` is not enforced: ${reason}`,
      advice: "Say the same with other keywords, or check it in the handler.",
    });
  }
  return [...unknowns, ...unknownsOfCheck(tool)];
}

/** The fields of a validated tool of which it is not known whether they are hardened. */
export const unreadFieldsOf = ({ validation }: Tool): Unknown[] =>
  validation.by === "library" && validation.schema ? unreadZodOf(validation.schema) : [];
