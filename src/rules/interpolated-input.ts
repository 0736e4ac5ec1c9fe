import { acceptsText, declaredPaths } from "../facts/accepted-text.js";
import { isDropped } from "../facts/dropped-keys.js";
import { heldSchemaOf } from "../facts/hardening.js";
import { injectionsOf, type Injection } from "../facts/injections.js";
import { nodesAt, typesOf } from "../facts/schema-paths.js";
import { pathKey, showPath } from "../facts/usage.js";
import type { Tool } from "../model/site.js";
import { bindParameters } from "../fix/bind-parameters.js";
import type { ArgumentPath } from "../schema/types.js";
import type { Input } from "../interpret/values.js";
import { knownSchemaOf } from "./amendment.js";
import { closedByEnforcing, fieldOf, firstOfEach, subjectOf } from "./data-flow.js";
import { isUnchecked } from "./enforcement.js";
import type { Remedy } from "./hardening-remedy.js";
import { permissiveUnion } from "./permissive-union.js";
import type { Issue, Rule, RuleContext } from "./rule.js";

function remedyFor({ sink, hole }: Injection, path: ArgumentPath, tool: Tool, context: RuleContext): Remedy {
  const narrowed = permissiveUnion.checkTool?.(tool, context).find(({ field }) => field === showPath(path))?.fix;
  if (narrowed && !narrowed.unsafe) return { fix: narrowed, coveredBy: "permissive-union" };
  if (sink.kind === "shell") return { advice: "Call `execFile` or `spawn` with a list of arguments, and no shell." };
  const advice = "Pass a value as a bound parameter. Check a table's or a column's name against a list.";
  const isText = (input: Input): boolean => {
    const types = typesOf(nodesAt(knownSchemaOf(tool)?.json ?? true, input.path));
    return (
      input === hole.input || (types.includes("string") && types.every((type) => type === "string" || type === "null"))
    );
  };
  const edits = bindParameters(sink.call, hole.input, isText);
  return { advice, ...(edits && { fix: { edits, unsafe: true } }) };
}

export const interpolatedInput: Rule = {
  id: "interpolated-input",
  severity: "high",
  why: "A caller's text becomes part of a query or a command.",
  fix: { does: "Binds a plain value for `pg` and `mysql2`", safety: "unsafe" },
  checkTool(tool, context) {
    const [schema, { trace }] = [knownSchemaOf(tool), tool];
    if (!schema || !trace) return [];
    const issues = injectionsOf(trace).flatMap((injection) =>
      declaredPaths(schema.json, injection.hole.path).flatMap((path): (Issue & { key: string })[] => {
        const { sink, hole, samples } = injection;
        if (isDropped(tool, hole.input)) return [];
        const isOpen = acceptsText(heldSchemaOf(tool, context.config) ?? schema.json, path, samples);
        if (path.length === 0 || (!isOpen && !isUnchecked(tool))) return [];
        return [
          {
            key: pathKey([sink.kind, `${isOpen}`, ...path]),
            at: sink.call.at,
            ...fieldOf(path),
            message: `${subjectOf(path)} is interpolated into ${sink.kind === "sql" ? "SQL" : "a shell command"}.`,
            ...(isOpen ? remedyFor(injection, path, tool, context) : closedByEnforcing(tool, context)),
          },
        ];
      }),
    );
    // One entry for each argument, at a place that can be fixed while there is one.
    const fixableFirst = issues.toSorted((a, b) => Number(!a.fix) - Number(!b.fix));
    return firstOfEach(fixableFirst, ({ key }) => key);
  },
};
