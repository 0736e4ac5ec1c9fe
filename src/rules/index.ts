import { RULE_IDS, type RuleId } from "../model/rule-ids.js";
import { ignoredSchema } from "./ignored-schema.js";
import { ignoredSwitch } from "./ignored-switch.js";
import { interpolatedInput } from "./interpolated-input.js";
import { looseId } from "./loose-id.js";
import { missingEnum } from "./missing-enum.js";
import { missingRequired } from "./missing-required.js";
import { openObject } from "./open-object.js";
import { overclaimingDescription } from "./overclaiming-description.js";
import { permissiveUnion } from "./permissive-union.js";
import { rawRecipient } from "./raw-recipient.js";
import type { Rule, RuleInfo } from "./rule.js";
import { schemaDrift } from "./schema-drift.js";
import { unboundedString } from "./unbounded-string.js";
import { uncheckedDiscriminant } from "./unchecked-discriminant.js";
import { uncheckedPath } from "./unchecked-path.js";
import { uncheckedUrl } from "./unchecked-url.js";
import { undeclaredParameter } from "./undeclared-parameter.js";
import { unlistedTool } from "./unlisted-tool.js";
import { unportableSchema } from "./unportable-schema.js";
import { unresolvedTool } from "./unresolved-tool.js";
import { unsafeMerge } from "./unsafe-merge.js";
import { unusedParameter } from "./unused-parameter.js";
import { unusedSuppression } from "./unused-suppression.js";
import { unvalidatedInput } from "./unvalidated-input.js";

/** Where two fixes touch the same text, the earlier rule's goes first. Run `npm run update-rules` after a change. */
export const ALL_RULES: readonly Rule[] = [
  // Input that is not enforced
  unvalidatedInput,
  ignoredSchema,
  openObject,
  looseId,
  unsafeMerge,
  uncheckedDiscriminant,
  permissiveUnion,
  uncheckedPath,
  uncheckedUrl,
  interpolatedInput,
  unboundedString,
  schemaDrift,
  // A schema that says too little or too much
  missingEnum,
  missingRequired,
  unusedParameter,
  undeclaredParameter,
  overclaimingDescription,
  rawRecipient,
  unportableSchema,
  // What could not be done
  unresolvedTool,
  unlistedTool,
  ignoredSwitch,
  unusedSuppression,
];

const BY_ID = new Map(ALL_RULES.map((rule) => [rule.id, rule]));

export const ruleOf = (id: RuleId): Rule => BY_ID.get(id) as Rule;

const infoOf = ({ severity, code, why }: Rule): RuleInfo => ({ severity, ...(code && { code }), why });

export const RULES = Object.fromEntries(
  RULE_IDS.filter((id) => BY_ID.has(id)).map((id) => [id, infoOf(ruleOf(id))]),
) as Readonly<Record<RuleId, RuleInfo>>;
