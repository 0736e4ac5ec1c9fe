import type { Limitation } from "../../model/site.js";
import { zodNodesOf, type ToolSchema } from "../../model/tool-schema.js";
import { showPath, subjectOf } from "../../schema/paths.js";
import { isCall, lastName } from "../../syntax/ast.js";
import type { At } from "../../syntax/parse.js";

const isRefinement = ({ node }: At): boolean =>
  isCall(node) && /^(?:refine|superRefine)$/.test(lastName(node.callee) ?? "");

/** The checks in a Zod schema that are lost when a library converts it to JSON Schema. */
export const idleRefinementsOf = (schema: ToolSchema | undefined, library: string): Limitation[] =>
  zodNodesOf(schema).flatMap(({ trail, path, pointer }): Limitation | [] => {
    const at = trail.find(isRefinement);
    if (!at) return [];
    return {
      at,
      pointer,
      field: showPath(path) || undefined,
      message: `The refinement of ${subjectOf(path, "the input")} never runs: ${library} checks only what JSON Schema can say.`,
      advice: "Parse with the same schema at the head of the handler, and suppress this finding.",
      effect: "part-open",
    };
  });
