import {
  declaredArguments,
  descriptionOf,
  isFreeString,
  wordsOf,
  type DeclaredArgument,
} from "../facts/declared-arguments.js";
import { knownSchemaOf } from "../facts/hardening.js";
import { listedValues, NOT_EXHAUSTIVE } from "../facts/listed-values.js";
import type { Issue } from "../model/issue.js";
import { sourceOf, type ToolSchema } from "../model/tool-schema.js";
import { isSamePath, lastKeyOf, showPath } from "../schema/paths.js";
import type { Tool } from "../model/site.js";
import { isIdName } from "../schema/policy/ids.js";
import { adviceByHand, amend } from "./remedies.js";
import type { Rule } from "./rule.js";

const ADVICE = "List its values in an enum.";
/** Names that are evidence alone, and names that make a list of bare words in the description a list of values. */
const CATEGORY = /(?:^| )(?:priority|status|mode|severity|visibility|sort (?:order|direction)|log level)$/;
const KIND =
  /(?:^| )(?:type|kind|state|format|level|order|direction|sort|by|action|operation|method|units?|role|size)$/;
const FREE_TEXT = /\b(?:text|message|free|custom|commas?|separated|octal|permissions?|ids?|names?)\b/i;
const NOT_COMPARED = { values: [], isOnlyCompared: false };

function issueOf(argument: DeclaredArgument, tool: Tool, schema: ToolSchema): Issue[] {
  const { path, nodes } = argument;
  const [words, description] = [wordsOf(lastKeyOf(argument.path)), descriptionOf(argument)];
  const listed = listedValues(description, CATEGORY.test(words) || KIND.test(words));
  const compared = tool.usage?.comparisons.find((one) => isSamePath(one.path, path)) ?? NOT_COMPARED;
  const isNamed = CATEGORY.test(words) && !FREE_TEXT.test(description);
  if (!listed && !compared.isOnlyCompared && !isNamed) return [];

  const [{ node, pointer }] = nodes;
  const field = showPath(path);
  const evidence = listed
    ? "its description lists its values"
    : compared.isOnlyCompared
      ? `the handler compares it with ${compared.values.length} values`
      : "its name suggests a fixed set of values";
  const issue = { at: sourceOf(schema, pointer), field, message: `\`${field}\` has no enum, though ${evidence}.` };
  const given = [node.default, ...(node.examples ?? [])].filter((value) => typeof value === "string");
  const values = [...new Set([...(listed ?? []), ...compared.values, ...given])];
  const isKnown =
    (listed || (compared.isOnlyCompared && !NOT_EXHAUSTIVE.test(description))) &&
    nodes.length === 1 &&
    node.type === "string";
  if (!isKnown) return [{ ...issue, advice: ADVICE }];
  const intent = amend(schema, pointer, { enum: values });
  const review = `\`${field}\` now takes only \`${values.map((value) => JSON.stringify(value)).join(" | ")}\`.`;
  return [{ ...issue, fix: { intent, unsafe: true, review, byHand: adviceByHand(ADVICE) } }];
}

export const missingEnum: Rule = {
  id: "missing-enum",
  severity: "low",
  why: "A model has to guess the values, and a wrong guess is not refused.",
  fix: { does: "Adds the values, where they are known", safety: "unsafe" },
  checkTool(tool) {
    const schema = knownSchemaOf(tool);
    if (!schema) return [];
    // An enum that could not be worked out is there all the same.
    const isUnread = ({ path }: DeclaredArgument): boolean =>
      schema.limitations.some(({ pointer }) => pointer?.includes(path.at(-1) as string));
    return declaredArguments(schema.json)
      .filter((argument) => isFreeString(argument) && !isIdName(lastKeyOf(argument.path)) && !isUnread(argument))
      .flatMap((argument) => issueOf(argument, tool, schema));
  },
};
