import { hardeningOf } from "../facts/hardening.js";
import { nodesAt } from "../facts/schema-paths.js";
import { sourceOf } from "../model/tool-schema.js";
import type { Rule } from "./rule.js";

const SAID_UNUSED = /\b(?:dummy|unused|not used|ignored)\b/i;

export const unusedParameter: Rule = {
  id: "unused-parameter",
  severity: "low",
  why: "Callers are offered a field that has no effect.",
  checkTool(tool, { config, site }) {
    const { schema, usage, limitations, validation } = tool;
    if (!schema || !usage?.unused.length || limitations.length > 0) return [];
    // The AI SDK also gives a call's arguments to the page, which draws those of a tool that only acknowledges them.
    if (site.framework === "vercel-ai" && usage.reads.length === 0) return [];
    // A field that must have one value, such as `confirm: true`, does its work in the schema.
    const isMeant = (key: string): boolean =>
      nodesAt(schema.json, [key]).some(
        ({ node }) => node.const !== undefined || node.enum?.length === 1 || SAID_UNUSED.test(node.description ?? ""),
      );
    const { aliases = [], undeclared = [] } = hardeningOf(tool, config)?.leniency ?? {};
    // A validator can rename what it is given.
    if (validation.by === "library" && (!validation.schema || undeclared.length > 0)) return [];
    return usage.unused
      .filter((key) => !isMeant(key) && !aliases.some(({ path }) => path[0] === key))
      .map((key) => ({
        at: sourceOf(schema, ["properties", key]),
        field: key,
        message: `\`${key}\` is declared, and the handler never reads it.`,
        advice: "Use it, or remove it from the schema.",
      }));
  },
};
