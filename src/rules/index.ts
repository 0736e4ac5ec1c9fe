import { ignoredSchema } from "./ignored-schema.js";
import { looseId } from "./loose-id.js";
import { openObject } from "./open-object.js";
import type { Rule } from "./rule.js";
import { schemaDrift } from "./schema-drift.js";
import { unlistedTool } from "./unlisted-tool.js";
import { unresolvedTool } from "./unresolved-tool.js";
import { unsafeMerge } from "./unsafe-merge.js";
import { unvalidatedInput } from "./unvalidated-input.js";

export const ALL_RULES: readonly Rule[] = [
  // Input that is not enforced
  unvalidatedInput,
  ignoredSchema,
  openObject,
  looseId,
  unsafeMerge,
  schemaDrift,
  // What could not be done
  unresolvedTool,
  unlistedTool,
];
