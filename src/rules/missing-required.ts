import { hardeningOf, knownSchemaOf } from "../facts/hardening.js";
import { keysOf, nodesAt } from "../facts/schema-paths.js";
import { isSkipped } from "../model/site.js";
import { literalsAt, sourceOf } from "../model/tool-schema.js";
import type { Schema } from "../schema/types.js";
import { adviceByHand, amend } from "./remedies.js";
import type { Rule } from "./rule.js";

const isPlainlyOptional = (root: Schema, key: string): boolean =>
  nodesAt(root, [key]).some(
    ({ node }) => node.default !== undefined || /optional|default/i.test(node.description ?? ""),
  );

export const missingRequired: Rule = {
  id: "missing-required",
  severity: "low",
  why: "A call without a field that the handler needs passes the schema.",
  fix: { does: "Requires what the handler needs", safety: "unsafe" },
  checkTool(tool, { config }) {
    const schema = knownSchemaOf(tool);
    if (!schema || schema.limitations.length > 0) return [];
    const nodes = nodesAt(schema.json, []);
    const required = nodes.flatMap(({ node }) => node.required ?? []);
    const optional = keysOf(nodes).filter((key) => !required.includes(key));
    if (optional.length === 0) return [];

    const aliased = hardeningOf(tool, config)?.leniency.aliases.map(({ path }) => path[0]) ?? [];
    // A library fills in a default before the handler looks.
    const isFilledIn = (key: string): boolean =>
      tool.validation.by === "library" && nodesAt(schema.json, [key]).some(({ node }) => node.default !== undefined);
    const needed = (tool.usage && !isSkipped(tool) ? tool.usage.needed : []).filter(
      (key) => optional.includes(key) && !aliased.includes(key) && !isFilledIn(key),
    );
    const at = sourceOf(schema, ["required"]);
    if (needed.length > 0) {
      const names = needed.map((key) => `\`${key}\``).join(", ");
      const message = `The handler fails without ${names}, which the schema does not require.`;
      const advice = "Require them in the schema.";
      if (nodes.length !== 1) return [{ at, message, advice }];
      const intent = amend(schema, [], { required: [...required, ...needed] });
      return [{ at, message, fix: { intent, unsafe: true, byHand: adviceByHand(advice) } }];
    }

    // Only a schema that is written out can forget the list: in Zod and in a bare map, each field says which it is.
    const isWrittenOut =
      schema.language === "json-schema" && (tool.validation.by === "unknown" || literalsAt(schema, []).length > 0);
    const hasList = nodes.some(({ node }) => node.required ?? node.minProperties);
    if (!isWrittenOut || hasList || optional.every((key) => isPlainlyOptional(schema.json, key))) return [];
    const advice = "List the fields that a call needs, or write `required: []` to say that it needs none.";
    return [{ at, message: "The schema has no `required` list.", advice }];
  },
};
