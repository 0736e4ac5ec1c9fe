import { acceptsText, declaredPaths } from "../facts/accepted-text.js";
import { isDropped } from "../facts/dropped-keys.js";
import { hardeningOf, heldSchemaOf, knownSchemaOf } from "../facts/hardening.js";
import type { Issue, Remedy } from "../model/issue.js";
import { SINK_NAMES, type Injection, type InjectionKind } from "../model/usage.js";
import { pathKey, showPath, subjectOf } from "../schema/paths.js";
import { isUnchecked, type Tool } from "../model/site.js";
import type { ArgumentPath } from "../schema/types.js";
import { inDoubt } from "./doubt.js";
import { permissiveUnion } from "./permissive-union.js";
import { closedByEnforcing, fieldOf } from "./remedies.js";
import type { Rule, RuleContext } from "./rule.js";

const ADVICE: Record<InjectionKind, string> = {
  sql: "Pass a value as a bound parameter. Check a table's or a column's name against a list.",
  shell: "Call `execFile` or `spawn` with a list of arguments, and no shell.",
  "remote-shell": "The other side joins the words and runs them in a shell. Quote each one, or hold it to a pattern.",
  words: "A space in it adds arguments. Build the list of arguments itself, and pass that to `execFile` or `spawn`.",
  option: "Refuse a value that starts with a dash, or put `--` before it where the program allows that.",
  code: "Hand the value to the program as an argument, or write it as a literal with `JSON.stringify`.",
};

function describe(
  { kind, program = "", language, doubt, isOnWindows }: Injection,
  subject: string,
  isHarmful: boolean,
): Pick<Issue, "message" | "severity"> {
  if (kind !== "option") {
    const sink = language ? `a ${language} query` : SINK_NAMES[kind];
    const message = `${subject} is interpolated into ${sink}.${isOnWindows ? " Its escaping for Windows does not hold." : ""}`;
    if (doubt) return inDoubt(message, doubt);
    return kind === "words" ? { message, severity: "medium" } : { message };
  }
  const reader = /^[\w.-]+$/.test(program) ? `\`${program}\`` : "a command";
  const message = `${subject} becomes an option of ${reader} if it starts with a dash.`;
  return { message, severity: isHarmful ? "medium" : "low" };
}

function remedyFor({ kind, query }: Injection, path: ArgumentPath, tool: Tool, context: RuleContext): Remedy {
  const advice = ADVICE[kind];
  const binding: Remedy = { advice, fix: query && { intent: { do: "bind-sql", query }, unsafe: true } };
  const narrowing = permissiveUnion.checkTool?.(tool, context).find(({ field }) => field === showPath(path))?.fix;
  return narrowing && !narrowing.unsafe
    ? { fix: { ...narrowing, otherwise: binding }, coveredBy: "permissive-union" }
    : binding;
}

export const interpolatedInput: Rule = {
  id: "interpolated-input",
  severity: "high",
  why: "A caller's text becomes part of a query, a command or a program.",
  fix: { does: "Binds a plain value for `pg` and `mysql2`", safety: "unsafe" },
  followsArguments: true,
  checkTool(tool, context) {
    const schema = knownSchemaOf(tool);
    if (!schema || !tool.usage) return [];
    return tool.usage.injections.flatMap((injection) =>
      declaredPaths(schema.json, injection.textPath).flatMap((path): Issue | [] => {
        const { at, kind, samples, harmfulOptions = [] } = injection;
        if (isDropped(tool, injection)) return [];
        const held = heldSchemaOf(tool, context.config) ?? schema.json;
        const isOpen = acceptsText(held, path, samples);
        const isHarmful = harmfulOptions.length > 0 && (isUnchecked(tool) || acceptsText(held, path, harmfulOptions));
        if (path.length === 0 || (!isOpen && !isUnchecked(tool))) return [];
        const hardened = hardeningOf(tool, context.config)?.schema ?? schema.json;
        const needs = acceptsText(schema.json, path, samples) ? "loose-id" : undefined;
        return {
          key: pathKey([kind, `${isOpen}`, ...path]),
          at,
          ...fieldOf(path),
          ...describe(injection, subjectOf(path), isHarmful),
          ...(isOpen ? remedyFor(injection, path, tool, context) : closedByEnforcing(tool)),
          guard: acceptsText(hardened, path, samples) ? undefined : { role: "joins", needs },
        };
      }),
    );
  },
};
