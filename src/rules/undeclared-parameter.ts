import { isDropped } from "../facts/dropped-keys.js";
import { knownSchemaOf } from "../facts/hardening.js";
import { nodesAt } from "../facts/schema-paths.js";
import type { Issue, Remedy } from "../model/issue.js";
import { literalsAt, type ToolSchema } from "../model/tool-schema.js";
import type { UndeclaredKey } from "../model/usage.js";
import { isSamePath, showPath } from "../schema/paths.js";
import { isSkipped, type Tool } from "../model/site.js";
import type { ArgumentPath } from "../schema/types.js";
import { adviceByHand } from "./remedies.js";
import type { Rule } from "./rule.js";

const ADVICE = "Declare it with its type, or stop reading it.";

const parentOf = ({ path }: UndeclaredKey): ArgumentPath => path.slice(0, -1);

/** One edit declares all of an object's keys, so that they need not wait for each other. */
function declaring(key: UndeclaredKey, all: UndeclaredKey[], schema: ToolSchema): Remedy {
  const [parent, ...others] = nodesAt(schema.json, parentOf(key));
  // In a bare map of properties, which has no literal of its own, a new key would be a required one.
  if (!key.type || !parent || others.length > 0 || literalsAt(schema, parent.pointer).length === 0)
    return { advice: ADVICE };
  const siblings = all.filter((other) => isSamePath(parentOf(other), parentOf(key)));
  const properties = Object.fromEntries(siblings.flatMap(({ path, type }) => (type ? [[path.at(-1), { type }]] : [])));
  const change = parent.node.properties
    ? { pointer: [...parent.pointer, "properties"], keywords: properties }
    : { pointer: parent.pointer, keywords: { properties } };
  return { fix: { intent: { do: "declare", schema, change }, unsafe: true, byHand: adviceByHand(ADVICE) } };
}

/** A helper that several tools share may ask for a key that only some of them have, and that Zod drops from the rest. */
function isForOtherTool(key: UndeclaredKey, tool: Tool, tools: Tool[]): boolean {
  const declaresAndReads = (other: Tool): boolean =>
    !!other.usage?.readers.has(key.at.node) && nodesAt(knownSchemaOf(other)?.json ?? true, key.path).length > 0;
  return isDropped(tool, key) && tools.some(declaresAndReads);
}

export const undeclaredParameter: Rule = {
  id: "undeclared-parameter",
  severity: "low",
  why: "The handler acts on a field that the schema says nothing about.",
  fix: { does: "Declares the key, where its type is plain", safety: "unsafe" },
  checkTool(tool, { tools }) {
    const schema = knownSchemaOf(tool);
    if (!schema || !tool.usage || isSkipped(tool)) return [];
    const undeclared = tool.usage.leniency.undeclared.filter((key) => !isForOtherTool(key, tool, tools));
    return undeclared.flatMap((key): Issue | [] => {
      const { at, path, isMethod, isRecorded } = key;
      const takesOtherKeys = nodesAt(schema.json, parentOf(key)).some(
        ({ node }) => node.additionalProperties || node.patternProperties || node.required?.includes(path.at(-1) ?? ""),
      );
      if (takesOtherKeys || isMethod || isRecorded) return [];
      const field = showPath(path);
      const message = `The handler reads \`${field}\`, which the schema does not declare.`;
      return { at, field, message, ...declaring(key, undeclared, schema) };
    });
  },
};
