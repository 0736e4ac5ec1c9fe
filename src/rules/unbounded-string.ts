import { acceptsText, declarationsAt, declaredPaths } from "../facts/accepted-text.js";
import { heldSchemaOf, knownSchemaOf } from "../facts/hardening.js";
import { nodesAt, typesOf } from "../facts/schema-paths.js";
import type { Issue } from "../model/issue.js";
import { sourceOf } from "../model/tool-schema.js";
import type { SinkKind } from "../model/usage.js";
import { firstOfEach } from "../schema/collections.js";
import { pathKey, subjectOf } from "../schema/paths.js";
import { adviceByHand, amend, fieldOf } from "./remedies.js";
import type { Rule } from "./rule.js";

const SINK_NAMES: Partial<Record<SinkKind, string>> = { path: "a file path", sql: "a query", shell: "a command" };

export const unboundedString: Rule = {
  id: "unbounded-string",
  severity: "low",
  why: "Text of any length reaches a query, a path or a command.",
  fix: { does: "Adds a `maxLength`", safety: "unsafe" },
  checkTool(tool, { config }) {
    const schema = knownSchemaOf(tool);
    if (!schema || !tool.usage) return [];
    const flows = tool.usage.sinks
      .filter(({ kind }) => kind in SINK_NAMES)
      .flatMap((sink) => declaredPaths(schema.json, sink.path).map((path) => ({ ...sink, path })));
    return firstOfEach(flows, ({ path }) => pathKey(path)).flatMap(({ kind, path }): Issue | [] => {
      const held = heldSchemaOf(tool, config) ?? schema.json;
      const [declaration] = declarationsAt(schema.json, path);
      const isText = typesOf(nodesAt(schema.json, path)).includes("string") && acceptsText(held, path, ["some text"]);
      if (!declaration || !isText || nodesAt(held, path).some(({ node }) => node.maxLength !== undefined)) return [];
      const intent = amend(schema, declaration.pointer, { maxLength: config.maxStringLength });
      return {
        at: sourceOf(schema, declaration.pointer),
        ...fieldOf(path),
        message: `${subjectOf(path)} has no length limit and reaches ${SINK_NAMES[kind]}.`,
        fix: { intent, unsafe: true, byHand: adviceByHand("Give it a `maxLength`.") },
      };
    });
  },
};
