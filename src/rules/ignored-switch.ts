import { keysOf, nodesAt, typesOf } from "../facts/schema-paths.js";
import type { ClientSwitches } from "../model/settings.js";
import { zodNodesOf, type ToolSchema } from "../model/tool-schema.js";
import { startsWithPath } from "../schema/paths.js";
import { ANY } from "../schema/types.js";
import type { Rule } from "./rule.js";

type Switch = keyof ClientSwitches;

const SWITCHES: Switch[] = ["ignoreKeys", "nullAsAbsent", "emptyAsAbsent", "coerce"];

/** The switches that would change what a validator does with some call. Where its Zod was not read, that is all. */
function switchesThatMatter(schema: ToolSchema | undefined, { ignoreKeys }: ClientSwitches): Switch[] {
  const [root, ...nodes] = zodNodesOf(schema);
  if (!schema || !root || root.kind === "unread") return SWITCHES;
  const converted = nodes.filter(({ isConverted }) => isConverted);
  const isMended = ({ path }: (typeof nodes)[number]): boolean =>
    converted.some((other) => other.path.length === path.length && startsWithPath(path, other.path));
  const fields = nodes
    .filter((node) => node.path.length > 0 && !isMended(node))
    .map(({ path }) => {
      const [own, parents] = [nodesAt(schema.json, path), nodesAt(schema.json, path.slice(0, -1))];
      const key = path.at(-1) as string;
      const isOptional = key !== ANY && !parents.some(({ node }) => node.required?.includes(key));
      const hasForm = own.some(
        ({ node }) => node.enum ?? node.pattern ?? node["x-patterns"] ?? node.format ?? node.minLength,
      );
      return { types: typesOf(own), isOptional, hasForm };
    })
    .filter(({ types }) => types.length > 0);
  const declared = keysOf(nodesAt(schema.json, []));
  const matters: Record<Switch, boolean> = {
    ignoreKeys: root.otherKeys === "refused" && ignoreKeys.some((key) => !declared.includes(key)),
    nullAsAbsent: fields.some(({ isOptional, types }) => isOptional && !types.includes("null")),
    emptyAsAbsent: fields.some(
      ({ isOptional, types, hasForm }) => isOptional && (hasForm || !types.includes("string")),
    ),
    coerce: fields.some(({ types }) => !types.includes("string")),
  };
  return SWITCHES.filter((name) => matters[name]);
}

export const ignoredSwitch: Rule = {
  id: "ignored-switch",
  severity: "low",
  why: "A call that the config allows for is refused all the same.",
  fix: { does: "Guards an MCP server at its connection", safety: "safe" },
  callsForGuard: "the client switches cannot reach a validator of the server's own",
  checkTool({ validation, schema, at }, { config: { clients }, site }) {
    const on = SWITCHES.filter((name) => (name === "ignoreKeys" ? clients.ignoreKeys.length > 0 : clients[name]));
    if (on.length === 0 || validation.by !== "library" || !schema) return [];
    const ignored = switchesThatMatter(validation.schema, clients).filter((name) => on.includes(name));
    if (ignored.length === 0) return [];
    const names = ignored.map((name) => `\`clients.${name}\``).join(", ");
    const message = `${names} cannot apply, as ${validation.library} checks the arguments before any code of toolstrict's runs.`;
    const advice = site.servers?.length
      ? "Guard the server with `toolstrict fix --enforce connection`, or make the allowance in the tool's own schema."
      : "Make the allowance in the tool's own schema, as with `.nullish()` or `z.preprocess`.";
    return [{ at, message, advice, guard: { role: "replaces" } }];
  },
};
