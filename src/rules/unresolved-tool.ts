import { isClosedByGuard, unknownsOf, unreadFieldsOf } from "../facts/unknowns.js";
import type { Issue } from "../model/issue.js";
import type { Remark, Tool } from "../model/site.js";
import { sourceOf, type ToolSchema } from "../model/tool-schema.js";
import { subjectOf } from "../schema/paths.js";
import { someOf } from "../schema/wording.js";
import { RENEW_GUARD } from "./remedies.js";
import type { Rule } from "./rule.js";

const issueOf = (unknown: Remark): Issue =>
  isClosedByGuard(unknown) ? { ...unknown, guard: { role: "replaces" } } : unknown;

const MOST_NAMED = 5;

const UNREAD_FIELD =
  "Zod checks it, but it may be an open object or a loose ID. Write it out, or check it and suppress this finding.";

/** Keywords that are wrong in themselves, and so matter to the Zod that `fix` generates. */
const faultsOf = (schema: ToolSchema): Issue[] =>
  schema.problems.flatMap(({ kind, pointer, keyword, reason }): Issue[] => {
    const at = sourceOf(schema, [...pointer, keyword]);
    if (kind === "slow-pattern")
      return [{ at, message: `\`pattern\`: ${reason}`, advice: "Rewrite the pattern, or add a small `maxLength`." }];
    const message = `\`${keyword}\` is not enforced: ${reason}`;
    return kind === "malformed" ? [{ at, message, advice: "Correct the schema.", severity: "low" }] : [];
  });

function untriedOf({ usage }: Tool): Issue[] {
  const untried = usage?.untried ?? [];
  if (!untried[0]) return [];
  const names = someOf(
    untried.map(({ path }) => subjectOf(path)),
    MOST_NAMED,
  );
  const message = `The handler's checks of ${names} take too many steps to try, so what gets past them is not known.`;
  const advice = "See that they keep harmful text from this call, and suppress this finding.";
  return [{ at: untried[0].at, message, advice, severity: "low" }];
}

export const unresolvedTool: Rule = {
  id: "unresolved-tool",
  severity: "medium",
  why: "What cannot be worked out from the source cannot be enforced.",
  checkUnread: ({ message }) => ({
    message: `This file may hold tools and was not analysed: ${message}`,
    advice: "Run toolstrict on the sources that it was built from, or exclude it.",
  }),
  callsForGuard: "not every tool can be worked out from the source",
  checkGuard({ guard: { at, state, problem: message } }) {
    if (!message) return [];
    const advice = "Undo the change, or delete the module and run `toolstrict fix`. Allowances belong in the config.";
    return [{ at, message, ...(state === "lost" ? { fix: RENEW_GUARD } : { advice }) }];
  },
  checkSite: ({ site }) => site.limitations.map(issueOf),
  checkTool(tool) {
    const { schema, validation } = tool;
    const unknowns = unknownsOf(tool);
    const unread = unreadFieldsOf(tool)
      .filter(({ field }) => !unknowns.some((other) => other.field === field))
      .map((one) => ({ ...one, advice: UNREAD_FIELD }));
    return [
      ...[...unknowns, ...unread].map(issueOf),
      ...(schema && validation.by !== "library" ? faultsOf(schema) : []),
      ...untriedOf(tool),
    ];
  },
};
