import { pathKey, showPath } from "../analysis/usage.js";
import { readingOf } from "../analysis/zod/ledger.js";
import type { Finding, ToolStatus } from "../model/audit.js";
import type { Tool, ToolSchema } from "../model/site.js";
import type { RuleId } from "../rules/catalogue.js";
import { isUnchecked } from "../rules/enforcement.js";
import type { At } from "../source/parse.js";

export interface Verdict {
  status: ToolStatus;
  strict: boolean;
}

/** A part of a tool that the analysis could not read, or that its check leaves out. */
export interface Unknown {
  at: At;
  message: string;
}

/** What is left to find in a tool that is validated and not strict. */
export const HARDENING_RULES: readonly RuleId[] = [
  "open-object",
  "loose-id",
  "unchecked-path",
  "permissive-union",
  "unchecked-discriminant",
];

/** A rule lowers a finding where the handler or the schema already refuses the input. An open object stays open. */
export const leavesOpen = ({ rule, severity }: Pick<Finding, "rule" | "severity">): boolean =>
  HARDENING_RULES.includes(rule) && (severity !== "low" || rule === "open-object");

function unreadZodOf(schema: ToolSchema): (Unknown & { isRoot: boolean })[] {
  const nodes = readingOf(schema.json)?.nodes;
  const root = nodes?.get(pathKey([]));
  return [...(nodes?.values() ?? [])]
    .filter(({ type }) => type.kind === "unread" || type.isPartial)
    .map((node) => {
      const subject = node.path.length > 0 ? `\`${showPath(node.path)}\`` : "the input";
      const message = node.type.isPartial
        ? `The Zod for ${subject} has fields that could not be read.`
        : `The Zod for ${subject} could not be read.`;
      return { at: schema.locate(node.pointer), message, isRoot: node === root && !node.type.fields?.size };
    });
}

/** What stands between a tool and `enforced`, apart from a check that is missing or too weak. */
export function unknownsOf({ gaps, schema, validation }: Tool): Unknown[] {
  const unknowns: Unknown[] = [...gaps, ...(schema?.gaps ?? [])];
  for (const { kind, pointer, keyword, reason } of schema?.problems ?? []) {
    // A library that is given the advertised schema is not held to what our converter supports.
    if (kind !== "unsupported" || (validation.by === "library" && validation.schema === schema)) continue;
    const at = schema?.locate([...pointer, keyword]) as At;
    unknowns.push({ at, message: `\`${keyword}\` is not enforced: ${reason}` });
  }
  if (validation.by !== "library") return unknowns;
  if (validation.schema) {
    // Where callers are told the very Zod that is run, a field that we cannot read is still checked as advertised.
    const isAdvertised = validation.schema === schema || schema?.language === "zod";
    unknowns.push(...unreadZodOf(validation.schema).filter(({ isRoot }) => isRoot || !isAdvertised));
  } else if (schema && unknowns.length === 0) {
    unknowns.push({ at: validation.at, message: `The schema that ${validation.library} is given was not read.` });
  }
  return unknowns;
}

/** The fields of a validated tool of which it is not known whether they are hardened. */
export const unreadFieldsOf = ({ validation }: Tool): Unknown[] =>
  validation.by === "library" && validation.schema ? unreadZodOf(validation.schema) : [];

function statusOf(tool: Tool, findings: Pick<Finding, "rule">[]): ToolStatus {
  if (tool.gaps.some(({ effect }) => effect !== "part-open")) return "unresolved";
  const isWeak = findings.some(({ rule }) => rule === "schema-drift");
  if (isUnchecked(tool) || tool.validation.by === "unknown" || isWeak) return "unenforced";
  return unknownsOf(tool).length > 0 ? "unresolved" : "enforced";
}

/** `findings` are all that the rules find in this tool, whatever the user has chosen to hear about. */
export function verdictOf(tool: Tool, findings: Pick<Finding, "rule" | "severity">[]): Verdict {
  const status = statusOf(tool, findings);
  return { status, strict: status === "enforced" && !findings.some(leavesOpen) && unreadFieldsOf(tool).length === 0 };
}
