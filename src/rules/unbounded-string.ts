import { acceptsText, declarationsAt, declaredPaths } from "../facts/accepted-text.js";
import { heldSchemaOf } from "../facts/hardening.js";
import { nodesAt, typesOf } from "../facts/schema-paths.js";
import { sinksOf } from "../facts/sinks.js";
import { pathKey } from "../facts/usage.js";
import { amendment, knownSchemaOf, withReason } from "./amendment.js";
import { fieldOf, firstOfEach, subjectOf } from "./data-flow.js";
import type { Issue, Rule } from "./rule.js";

const SINK_NAMES = { path: "a file path", sql: "a query", shell: "a command" };

export const unboundedString: Rule = {
  id: "unbounded-string",
  severity: "low",
  why: "Text of any length reaches a query, a path or a command.",
  fix: { does: "Adds a `maxLength`", safety: "unsafe" },
  checkTool(tool, { config, project }) {
    const [schema, { trace }] = [knownSchemaOf(tool), tool];
    if (!schema || !trace) return [];
    const flows = sinksOf(trace).flatMap(({ kind, holes }) =>
      holes.flatMap((hole) => declaredPaths(schema.json, hole.path).map((path) => ({ kind, path }))),
    );
    return firstOfEach(flows, ({ path }) => pathKey(path)).flatMap(({ kind, path }): Issue[] => {
      const held = heldSchemaOf(tool, config) ?? schema.json;
      const [declaration] = declarationsAt(schema.json, path);
      const isText = typesOf(nodesAt(schema.json, path)).includes("string") && acceptsText(held, path, ["some text"]);
      if (!declaration || !isText || nodesAt(held, path).some(({ node }) => node.maxLength !== undefined)) return [];
      const { edits, reason } = amendment(project, schema, declaration.pointer, { maxLength: config.maxStringLength });
      return [
        {
          at: schema.locate(declaration.pointer),
          ...fieldOf(path),
          message: `${subjectOf(path)} has no length limit and reaches ${SINK_NAMES[kind]}.`,
          ...(edits ? { fix: { edits, unsafe: true } } : { advice: withReason("Give it a `maxLength`.", reason) }),
        },
      ];
    });
  },
};
