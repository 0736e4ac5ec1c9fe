// Written by `npm run update-rules`. Reports list rules in this order, so a new one goes last.
export const RULE_IDS = [
  "unvalidated-input",
  "unsafe-merge",
  "unchecked-discriminant",
  "permissive-union",
  "ignored-schema",
  "open-object",
  "loose-id",
  "unchecked-path",
  "unchecked-url",
  "interpolated-input",
  "schema-drift",
  "missing-enum",
  "missing-required",
  "unused-parameter",
  "undeclared-parameter",
  "unbounded-string",
  "overclaiming-description",
  "raw-recipient",
  "unresolved-tool",
  "unlisted-tool",
  "unused-suppression",
  "ignored-switch",
  "unportable-schema",
] as const;

export type RuleId = (typeof RULE_IDS)[number];
