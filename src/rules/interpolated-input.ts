import { acceptsText, declaredPaths } from "../facts/accepted-text.js";
import { isDropped } from "../facts/dropped-keys.js";
import { hardeningOf, heldSchemaOf, knownSchemaOf } from "../facts/hardening.js";
import type { Issue, Remedy } from "../model/issue.js";
import type { Injection } from "../model/usage.js";
import { pathKey, showPath, subjectOf } from "../schema/paths.js";
import { isUnchecked, type Tool } from "../model/site.js";
import type { ArgumentPath } from "../schema/types.js";
import { permissiveUnion } from "./permissive-union.js";
import { closedByEnforcing, fieldOf } from "./remedies.js";
import type { Rule, RuleContext } from "./rule.js";

function remedyFor({ kind, query }: Injection, path: ArgumentPath, tool: Tool, context: RuleContext): Remedy {
  const advice =
    kind === "shell"
      ? "Call `execFile` or `spawn` with a list of arguments, and no shell."
      : "Pass a value as a bound parameter. Check a table's or a column's name against a list.";
  const binding: Remedy = { advice, fix: query && { intent: { do: "bind-sql", query }, unsafe: true } };
  const narrowing = permissiveUnion.checkTool?.(tool, context).find(({ field }) => field === showPath(path))?.fix;
  return narrowing && !narrowing.unsafe
    ? { fix: { ...narrowing, otherwise: binding }, coveredBy: "permissive-union" }
    : binding;
}

export const interpolatedInput: Rule = {
  id: "interpolated-input",
  severity: "high",
  why: "A caller's text becomes part of a query or a command.",
  fix: { does: "Binds a plain value for `pg` and `mysql2`", safety: "unsafe" },
  checkTool(tool, context) {
    const schema = knownSchemaOf(tool);
    if (!schema || !tool.usage) return [];
    return tool.usage.injections.flatMap((injection) =>
      declaredPaths(schema.json, injection.textPath).flatMap((path): Issue | [] => {
        const { at, kind, samples } = injection;
        if (isDropped(tool, injection)) return [];
        const isOpen = acceptsText(heldSchemaOf(tool, context.config) ?? schema.json, path, samples);
        if (path.length === 0 || (!isOpen && !isUnchecked(tool))) return [];
        const hardened = hardeningOf(tool, context.config)?.schema ?? schema.json;
        const needs = acceptsText(schema.json, path, samples) ? "loose-id" : undefined;
        return {
          key: pathKey([kind, `${isOpen}`, ...path]),
          at,
          ...fieldOf(path),
          message: `${subjectOf(path)} is interpolated into ${kind === "sql" ? "SQL" : "a shell command"}.`,
          ...(isOpen ? remedyFor(injection, path, tool, context) : closedByEnforcing(tool)),
          guard: acceptsText(hardened, path, samples) ? undefined : { role: "joins", needs },
        };
      }),
    );
  },
};
