export type Severity = "critical" | "high" | "medium" | "low";

export interface RuleInfo {
  severity: Severity;
  /** The rule's code in SkillAudit's catalogue, accepted wherever its id is. */
  code?: string;
  /** Why a finding matters, in one sentence. */
  why: string;
}

const rules = {
  "unvalidated-input": {
    severity: "critical",
    code: "SA-SKL-STR-001",
    why: "The schema is only advertised, so a caller can send the handler anything.",
  },
  "unsafe-merge": {
    severity: "high",
    code: "SA-SKL-STR-002",
    why: "A `__proto__` key in the arguments can change the prototype of the merge's target.",
  },
  "unchecked-discriminant": {
    severity: "high",
    code: "SA-SKL-STR-003",
    why: "A value that no branch expects falls through to whatever comes last.",
  },
  "permissive-union": {
    severity: "medium",
    code: "SA-SKL-STR-004",
    why: "The handler treats several types as one, so text gets in where a number or a flag is meant.",
  },
  "ignored-schema": { severity: "critical", why: "This SDK call takes Zod, not JSON Schema, so the tool is broken." },
  "open-object": { severity: "medium", why: "A misspelt or hostile key is accepted, or dropped, in silence." },
  "loose-id": { severity: "medium", why: "An ID that takes any string can carry a path, a header or a query." },
  "unchecked-path": { severity: "high", why: "A caller can reach files outside the intended folder." },
  "interpolated-input": { severity: "high", why: "A caller's text becomes part of a query or a command." },
  "schema-drift": { severity: "high", why: "Callers are told one schema and held to another." },
  "missing-enum": { severity: "low", why: "A model has to guess the values, and a wrong guess is not refused." },
  "missing-required": { severity: "low", why: "A call without a field that the handler needs passes the schema." },
  "unused-parameter": { severity: "low", why: "Callers are offered a field that has no effect." },
  "undeclared-parameter": { severity: "low", why: "The handler acts on a field that the schema says nothing about." },
  "unbounded-string": { severity: "low", why: "Text of any length reaches a query, a path or a command." },
  "overclaiming-description": { severity: "low", why: "A model takes a promise of unscoped power at its word." },
  "raw-recipient": { severity: "low", why: "An injected prompt can send the message to any address." },
  "unresolved-tool": { severity: "medium", why: "What cannot be worked out from the source cannot be enforced." },
  "unlisted-tool": { severity: "low", why: "A tool that is served and not listed has no schema to be held to." },
  "unused-suppression": { severity: "low", why: "A suppression that matches nothing will hide the next real finding." },
} satisfies Record<string, RuleInfo>;

export type RuleId = keyof typeof rules;

export const RULES: Readonly<Record<RuleId, RuleInfo>> = rules;
