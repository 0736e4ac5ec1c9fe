import { declaredArguments } from "../facts/declared-arguments.js";
import { isAnthropicStrict } from "../facts/strict-tools.js";
import { advertisedNode } from "../facts/zod/advertised.js";
import type { Issue } from "../model/issue.js";
import type { Tool } from "../model/site.js";
import { sourceOf, type ToolSchema } from "../model/tool-schema.js";
import { isSamePath, showPath, subjectOf } from "../schema/paths.js";
import { tryRegExp } from "../schema/patterns.js";
import type { ArgumentPath, SchemaObject } from "../schema/types.js";
import type { Rule } from "./rule.js";

/** Something that a client does not take. The rule's page has the source of each. */
interface Quirk {
  /** The API that has it. A tool that is written for another API never meets it. */
  api: "openai" | "anthropic" | "gemini" | "client";
  /** What the node has, as the object of a sentence, or false. */
  find(node: SchemaObject, path: ArgumentPath, tool: Tool): string | false | undefined;
  /** Follows "which". */
  effect: string;
  advice: string;
}

const CHECK_IN_HANDLER = "Take it out of the schema, and check it in the handler or with Zod's `.refine`.";

function keywordIn(node: SchemaObject, ...keywords: (keyof SchemaObject)[]): string | undefined {
  const keyword = keywords.find((one) => node[one] !== undefined);
  return keyword && `\`${keyword}\``;
}

/** In `[(?!]` and in `\(?!` there is no group. */
const hasLookaround = (pattern: string): boolean =>
  /\(\?<?[=!]/.test(pattern.replace(/\\[^]|\[(?:\\[^]|[^\]\\])*\]/g, "x"));

const QUIRKS: Quirk[] = [
  {
    api: "openai",
    find: ({ type, items, prefixItems }) =>
      [type].flat().includes("array") && (items ?? prefixItems) === undefined && "no `items`",
    effect: "OpenAI's API demands of an array",
    advice: "Say what the array holds. For anything, write `items: {}` or `z.array(z.unknown())`.",
  },
  {
    api: "openai",
    find: ({ pattern = "", format }) =>
      hasLookaround(pattern) && `a lookaround in ${format === "email" ? "its e-mail pattern" : "its pattern"}`,
    effect: "OpenAI's API refuses",
    advice: `${CHECK_IN_HANDLER} Zod's own e-mail pattern has none from 4.6.`,
  },
  {
    api: "openai",
    find: ({ pattern = "" }) => /\\p\{/i.test(pattern.replaceAll("\\\\", "")) && "`\\p{…}` in its pattern",
    effect: "OpenAI's API and Vertex AI refuse",
    advice: CHECK_IN_HANDLER,
  },
  {
    api: "client",
    find: ({ pattern = "" }) => !tryRegExp(pattern, "u") && "a pattern that is invalid under the `u` flag",
    effect: "makes every call fail in LangChain, and in a client that validates with Ajv",
    advice: "Remove needless escapes such as `\\:`, and put a literal `-` last in its class.",
  },
  {
    api: "anthropic",
    find: (node, path) => path.length === 0 && keywordIn(node, "anyOf", "oneOf", "allOf"),
    effect: "Anthropic's API refuses at the top of a schema",
    advice: "Make it one object, and check which fields go together in the handler.",
  },
  {
    api: "anthropic",
    find: (_node, [key = "", ...rest]) =>
      rest.length === 0 && /[^\w.-]|^.{65}/.test(key) && "a name that does not match `^[a-zA-Z0-9_.-]{1,64}$`",
    effect: "Anthropic's API refuses",
    advice: "Rename it, and map the new name to the old one in the handler.",
  },
  {
    api: "anthropic",
    find: ({ items }) => Array.isArray(items) && "a list for `items`",
    effect: "Anthropic's API refuses",
    advice: "Use an array of one type with a fixed length, or an object.",
  },
  {
    api: "anthropic",
    find: (node, _path, tool) =>
      tool.schema?.language === "json-schema" &&
      isAnthropicStrict(tool) &&
      keywordIn(node, "minimum", "maximum", "maxLength"),
    effect: "Anthropic's API refuses in a strict tool",
    advice: CHECK_IN_HANDLER,
  },
  {
    api: "gemini",
    find: (node, _path, { schema }) =>
      schema?.isOpenApi &&
      schema.language === "json-schema" &&
      keywordIn(node, "additionalProperties", "const", "exclusiveMinimum", "propertyNames"),
    effect: "Gemini's API refuses in `parameters`",
    advice: "Take it out, or declare the schema as `parametersJsonSchema`.",
  },
];

function schemaIssues(tool: Tool, schema: ToolSchema, quirks: Quirk[]): Issue[] {
  if (typeof schema.json !== "object") return [];
  const unknown = schema.limitations.map(({ pointer = [] }) => pointer);
  const root = { path: [], nodes: [{ node: schema.json, pointer: [] }] };
  return [root, ...declaredArguments(schema.json)].flatMap(({ path, nodes }) => {
    const known = nodes.filter(({ pointer }) => !unknown.some((one) => isSamePath(one, pointer)));
    const shown = known.map((one) => ({ node: advertisedNode(schema, one), pointer: one.pointer }));
    return quirks.flatMap(({ find, effect, advice }): Issue | [] => {
      for (const { node, pointer } of shown) {
        const found = find(node, path, tool);
        if (!found) continue;
        const message = `${subjectOf(path)} has ${found}, which ${effect}.`;
        return { at: sourceOf(schema, pointer), field: showPath(path) || undefined, message, advice };
      }
      return [];
    });
  });
}

function nameIssues({ name, at }: Tool): Issue[] {
  // A part that is made at run time is written as in a template.
  if (name.includes("${") || /^[\w-]*$/.test(name)) return [];
  // The names that a setting picks between are shown as `a|b`.
  if (/^[\w-]+(?:\|[\w-]+)+$/.test(name) && !at.file.text.includes(name)) return [];
  const message = "The tool's name has a character that Claude Desktop and the APIs of OpenAI and Anthropic refuse.";
  return [{ at, message, advice: "Use only letters, digits, `_` and `-`." }];
}

export const unportableSchema: Rule = {
  id: "unportable-schema",
  severity: "low",
  why: "One schema that a model's API refuses fails the whole request, with every other tool in it.",
  checkTool(tool, { site }) {
    const only = /^(?:openai|anthropic|gemini)/.exec(site.framework)?.[0];
    const quirks = QUIRKS.filter(({ api }) => api === (only ?? api));
    const schema = tool.schema?.advertisedAs ?? tool.schema;
    return [...(only === "gemini" ? [] : nameIssues(tool)), ...(schema ? schemaIssues(tool, schema, quirks) : [])];
  },
};
