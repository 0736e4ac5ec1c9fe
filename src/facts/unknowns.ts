import { isSkipped, type Remark, type Tool } from "../model/site.js";
import { sourceOf, zodNodesOf, type ToolSchema } from "../model/tool-schema.js";
import { showPath, subjectOf } from "../schema/paths.js";
import { perObject } from "../workspace/cache.js";

const CHECK_BY_EYE = "Check that it refuses all that the advertised schema does, and suppress this finding.";

const unreadZodOf = perObject((schema: ToolSchema): (Remark & { isRoot: boolean })[] => {
  return zodNodesOf(schema)
    .filter(({ kind, isCustom, isPartial, path }) => (kind === "unread" && !(isCustom && path.length > 0)) || isPartial)
    .map(({ pointer, path, isPartial, keys }) => ({
      at: sourceOf(schema, pointer),
      message: `The Zod for ${subjectOf(path, "the input")} ${isPartial ? "has fields that " : ""}could not be read.`,
      advice: CHECK_BY_EYE,
      field: showPath(path) || undefined,
      isRoot: pointer.length === 0 && !keys?.length,
    }));
});

/** What is not known of the check that a library makes. */
function unknownsOfCheck({ schema, validation }: Tool): Remark[] {
  if (validation.by !== "library" || !schema) return [];
  if (!validation.schema) {
    const message = `The schema that ${validation.library === "Zod" ? "the validator" : validation.library} is given was not read.`;
    return [{ at: validation.at, message, advice: CHECK_BY_EYE }];
  }
  // Where callers are told the very Zod that is run, a field that we cannot read is still checked as advertised.
  const unread = unreadZodOf(validation.schema).filter(({ isRoot }) => isRoot);
  if (unread.length > 0) return schema.limitations.length > 0 ? [] : unread;
  return (validation.inHandler?.weaknesses ?? [])
    .filter(({ isSure }) => !isSure)
    .map((one) => ({ ...one, advice: CHECK_BY_EYE }));
}

/** What stands between a tool and `enforced`, apart from a check that is missing or too weak. */
export function unknownsOf(tool: Tool): Remark[] {
  const { limitations, schema, validation } = tool;
  // Of a tool that is left alone, no part is enforced.
  const unknowns: Remark[] = [...limitations, ...(isSkipped(tool) ? [] : (schema?.limitations ?? []))];
  for (const { kind, pointer, keyword, reason } of schema?.problems ?? []) {
    // A library that is given the advertised schema is not held to what our converter supports.
    if (kind !== "unsupported" || (validation.by === "library" && validation.schema === schema)) continue;
    unknowns.push({
      at: sourceOf(schema as ToolSchema, [...pointer, keyword]),
      message: `\`${keyword}\` is not enforced: ${reason}`,
      advice: "Say the same with other keywords, or check it in the handler.",
      isBeyondGuard: /^\$|^(?:pattern|format)$/.test(keyword),
    });
  }
  return [...unknowns, ...unknownsOfCheck(tool)];
}

/** The fields of a validated tool of which it is not known whether they are hardened. */
export const unreadFieldsOf = ({ validation }: Tool): Remark[] =>
  validation.by === "library" && validation.schema ? unreadZodOf(validation.schema) : [];

/** Whether a guard at the connection makes up for not knowing it, since the guard reads the schema as it is listed. */
export const isClosedByGuard = ({ isBeyondGuard }: Remark): boolean => !isBeyondGuard;
