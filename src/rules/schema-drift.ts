import { basename } from "node:path";
import { driftOf } from "../analysis/drift.js";
import { enforcing } from "./enforcement.js";
import type { Rule } from "./rule.js";

export const schemaDrift: Rule = {
  id: "schema-drift",
  checkTool(tool, context) {
    const { validation, at } = tool;
    const current = driftOf(tool, context.config);
    if (validation.by !== "guard" || current === undefined) return [];
    const module = basename(validation.at.file.path);
    const message = `The schema, the keys that the handler reads or the config changed after the Zod in ${module} was generated.`;
    if (!validation.edited) return [{ at, message, ...enforcing(tool, context) }];
    const advice = `That Zod was edited, so it is not overwritten. Bring it in line and set source=${current} in its stamp, or delete it and run \`toolstrict fix\`.`;
    return [{ at, message, advice }];
  },
};
