import type { Amendment } from "../model/amendment.js";
import type { TextEdit } from "../model/change.js";
import type { Tool, ToolSchema } from "../model/site.js";
import { admitKeyword } from "../fix/amend/admit-keyword.js";
import type { Json, JsonObject, Pointer } from "../schema/types.js";
import { propertyNamed } from "../syntax/ast.js";
import type { Project } from "../syntax/project.js";

function typeOf(value: Json): string {
  if (Array.isArray(value)) return "readonly string[]";
  return typeof value === "object" ? "unknown" : typeof value;
}

/** The edits that set keywords of a node, with those that its TypeScript type needs. */
export function amendment(project: Project, schema: ToolSchema, pointer: Pointer, keywords: JsonObject): Amendment {
  const { edits, reason } = schema.amend(pointer, keywords);
  if (!edits?.length) return { reason: reason ?? "the keywords are not written where the schema is" };
  const typed = (schema.literals?.(pointer) ?? []).map(({ at }) => at).filter(({ file }) => file.language === "ts");
  const typeEdits: TextEdit[] = [];
  for (const [keyword, value] of Object.entries(keywords)) {
    const literals = typed.filter(({ node }) => !propertyNamed(node, keyword));
    if (literals.length === 0) continue;
    const admission = admitKeyword(project, literals, keyword, typeOf(value));
    if (admission.admitted.length < literals.length)
      return { reason: `its type has no \`${keyword}\`, and is declared outside the files of this run` };
    typeEdits.push(...admission.edits);
  }
  return { edits: [...edits, ...typeEdits] };
}

/** The schema that calls are held to, or will be. Undefined where a library enforces one that cannot be read. */
export const knownSchemaOf = ({ validation, schema }: Tool): ToolSchema | undefined =>
  validation.by === "library" ? validation.schema : schema;

/** The advice where there is no amendment. `step` says what to do by hand. */
export const byHand = (step: string, reason: string): string =>
  `${step} by hand, for this tool's input alone. Its source cannot be changed safely: ${reason}.`;

/** Some advice, followed by why `fix` could not act on it, if it tried. */
export const withReason = (advice: string, reason: string | undefined): string =>
  reason ? `${advice} The schema cannot be changed safely: ${reason}.` : advice;
