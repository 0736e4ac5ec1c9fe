import {
  declaredArguments,
  descriptionOf,
  isFreeString,
  nameOf,
  wordsOf,
  type DeclaredArgument,
} from "../facts/declared-arguments.js";
import { listedValues, NOT_EXHAUSTIVE } from "../facts/listed-values.js";
import { inputsOf, isPlumbing, isSamePath, showPath } from "../facts/usage.js";
import type { Tool, ToolSchema } from "../model/site.js";
import { isIdName } from "../schema/policy/ids.js";
import type { ArgumentPath } from "../schema/types.js";
import { eventsOf } from "../interpret/events.js";
import { hasHoles } from "../interpret/holes.js";
import type { Project } from "../syntax/project.js";
import { inputsIn } from "../interpret/provenance.js";
import type { Input } from "../interpret/values.js";
import { amendment, knownSchemaOf, withReason } from "./amendment.js";
import type { Issue, Rule } from "./rule.js";

const MOST_VALUES = 19;
/** Names that are evidence alone, and names that make a list of bare words in the description a list of values. */
const CATEGORY = /(?:^| )(?:priority|status|mode|severity|visibility|sort (?:order|direction)|log level)$/;
const KIND =
  /(?:^| )(?:type|kind|state|format|level|order|direction|sort|by|action|operation|method|units?|role|size)$/;
const FREE_TEXT = /\b(?:text|message|free|custom|commas?|separated|octal|permissions?|ids?|names?)\b/i;

function comparedValues({ trace }: Tool, path: ArgumentPath): { values: string[]; isOnlyCompared: boolean } {
  const isHere = (input: Input): boolean => isSamePath(input.path, path);
  const events = trace?.events ?? [];
  const others = eventsOf(events, "compare").flatMap(({ subject, other }) =>
    typeof other === "string" && other !== "" && !hasHoles(other) && inputsOf(subject).some(isHere) ? [other] : [],
  );
  const values = [...new Set(others)];
  if (values.length < 2 || values.length > MOST_VALUES) return { values, isOnlyCompared: false };
  // "me" and "all" are special cases of a value that is otherwise passed on.
  const passed = eventsOf(events, "call").filter((event) => !event.logging && !isPlumbing(event));
  const isPassedOn = passed.some(({ args }) => args.some((arg) => inputsIn(arg).some(isHere)));
  const isSwitched = eventsOf(events, "compare").some(
    ({ at, subject }) => at.node.type === "SwitchStatement" && inputsOf(subject).some(isHere),
  );
  return { values, isOnlyCompared: isSwitched || !isPassedOn };
}

function issueOf(argument: DeclaredArgument, tool: Tool, schema: ToolSchema, project: Project): Issue[] {
  const { path, nodes } = argument;
  const [words, description] = [wordsOf(nameOf(argument)), descriptionOf(argument)];
  const listed = listedValues(description, CATEGORY.test(words) || KIND.test(words));
  const compared = comparedValues(tool, path);
  const isNamed = CATEGORY.test(words) && !FREE_TEXT.test(description);
  if (!listed && !compared.isOnlyCompared && !isNamed) return [];

  const [{ node, pointer }] = nodes;
  const field = showPath(path);
  const evidence = listed
    ? "its description lists its values"
    : compared.isOnlyCompared
      ? `the handler compares it with ${compared.values.length} values`
      : "its name suggests a fixed set of values";
  const issue = { at: schema.locate(pointer), field, message: `\`${field}\` has no enum, though ${evidence}.` };
  const given = [node.default, ...(node.examples ?? [])].filter((value) => typeof value === "string");
  const values = [...new Set([...(listed ?? []), ...compared.values, ...given])];
  const isKnown =
    (listed || (compared.isOnlyCompared && !NOT_EXHAUSTIVE.test(description))) &&
    nodes.length === 1 &&
    node.type === "string";
  const { edits, reason } = isKnown ? amendment(project, schema, pointer, { enum: values }) : {};
  if (!edits) return [{ ...issue, advice: withReason("List its values in an enum.", reason) }];
  const review = `\`${field}\` now takes only ${values.map((value) => JSON.stringify(value)).join(", ")}.`;
  return [{ ...issue, fix: { edits, unsafe: true, review } }];
}

export const missingEnum: Rule = {
  id: "missing-enum",
  severity: "low",
  why: "A model has to guess the values, and a wrong guess is not refused.",
  fix: { does: "Adds the values, where they are known", safety: "unsafe" },
  checkTool(tool, { project }) {
    const schema = knownSchemaOf(tool);
    if (!schema) return [];
    // An enum that could not be worked out is there all the same.
    const isUnread = ({ path }: DeclaredArgument): boolean =>
      schema.limitations.some(
        ({ message }) => message.includes(`${path.at(-1)}.`) || message.includes(`${path.at(-1)}\``),
      );
    return declaredArguments(schema.json)
      .filter((argument) => isFreeString(argument) && !isIdName(nameOf(argument)) && !isUnread(argument))
      .flatMap((argument) => issueOf(argument, tool, schema, project));
  },
};
