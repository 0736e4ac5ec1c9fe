import { lossyConversionsOf } from "../facts/zod/lossy.js";
import type { Tool } from "../model/site.js";
import { knownSchemaOf } from "./amendment.js";
import { fieldOf, subjectOf } from "./data-flow.js";
import type { Issue } from "./rule.js";

/** The part of `schema-drift` that is about a Zod which converts what its own advertised schema refuses. */
export function lossyConversionIssues(tool: Tool): Issue[] {
  return lossyConversionsOf(tool).map(({ node: { pointer, path }, effect, advice }) => ({
    at: knownSchemaOf(tool)?.locate(pointer) ?? tool.at,
    ...fieldOf(path),
    severity: "medium",
    message: `${subjectOf(path)} ${effect}.`,
    advice,
  }));
}
