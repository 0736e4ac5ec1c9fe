import { ANSWERED, UNDECIDED } from "../facts/failure.js";
import { OF_COPY, WAY_NOT_FOLLOWED, OUT_OF_SIGHT, RESULT_IGNORED } from "../facts/validation.js";
import type { Issue, Remedy } from "../model/issue.js";
import { isSkipped } from "../model/site.js";
import type { HandRefusals } from "../model/usage.js";
import { excerpt } from "../syntax/parse.js";
import { ENFORCE, RENEW_GUARD, wrapperNote } from "./remedies.js";
import type { Rule } from "./rule.js";

const HARMLESS = {
  "no-arguments": "It takes no arguments, and a call that sends some is not refused.",
  "handed-on": "It declares no arguments, and any that a call sends are handed on unchecked.",
  read: "It declares no arguments. Its handler reads some all the same, and is not seen to send them anywhere.",
  unused: "Its arguments are not checked against the schema, and the handler makes no use of them yet.",
};

const CUT_SHORT = "Its handler takes too many steps to follow, and no check against the schema was seen in them.";

const ONLY_TESTED =
  "The arguments are not checked against the schema. The handler looks at them, and is not seen to send or store them.";

const firstOf = (items: string[]): string =>
  items.slice(0, 3).join(", ") + (items.length > 3 ? `, and ${items.length - 3} more` : "");

/** What a handler's own tests leave out, and how much that matters. */
function gapOf({
  untyped,
  onlyTested,
  unproven,
  unchecked,
  untried = [],
}: HandRefusals): Pick<Issue, "message" | "severity"> | undefined {
  const named = (keys: string[]): string => firstOf(keys.map((key) => `\`${key}\``));
  if (untyped)
    return {
      severity: "high",
      message: `The handler makes some checks by hand. It is not seen to check the type of ${named(untyped)}.`,
    };
  if (onlyTested)
    return {
      severity: "medium",
      message: `The handler makes some checks by hand. It is not seen to check the type of ${named(onlyTested)}, nor to send or store ${onlyTested.length > 1 ? "them" : "it"}.`,
    };
  if (unproven)
    return {
      severity: "medium",
      message: `The arguments are tested by hand. It was not shown that every path stops a wrong type for ${named(unproven)}.`,
    };
  if (!unchecked) return undefined;
  if (unchecked.length + untried.length === 0)
    return {
      severity: "low",
      message: "The arguments are checked by hand, and nothing keeps those checks in line with the schema.",
    };
  const rest =
    unchecked.length > 0
      ? `It is not seen to check ${firstOf(unchecked)}.`
      : `Whether it checks all else that the schema says of ${named(untried)} was not tried.`;
  return {
    severity: "medium",
    message: `The handler refuses or ignores a wrong type for each argument that it uses. ${rest}`,
  };
}

export const unvalidatedInput: Rule = {
  id: "unvalidated-input",
  severity: "critical",
  code: "SA-SKL-STR-001",
  why: "The schema is only advertised, so a caller can send the handler anything.",
  fix: { does: "Parses the arguments with strict Zod", safety: "safe" },
  enforcesBy: "guard",
  checkGuard({ guard }) {
    const message = "The guard at this server's connection only observes, so it refuses nothing.";
    return guard.state === "observing" ? [{ at: guard.at, message, severity: "low", fix: RENEW_GUARD }] : [];
  },
  checkTool(tool) {
    if (tool.validation.by !== "nothing" || !tool.usage || isSkipped(tool)) return [];
    const review = wrapperNote(tool);
    const remedy: Remedy = { fix: { ...ENFORCE, review }, guard: { role: "replaces", review } };
    const { harmless, refusedByHand, isCutAheadOfUse, isOnlyTested, lostAt } = tool.usage;
    if (harmless && !refusedByHand.unknownKeys)
      return [
        {
          at: tool.at,
          message: HARMLESS[harmless],
          severity: harmless === "handed-on" || harmless === "read" ? "medium" : "low",
          ...remedy,
        },
      ];
    const [check] = tool.validation.rejected ?? [];
    const isPartial = refusedByHand.untyped ?? (lostAt && refusedByHand.onlyTested);
    const gap = (check || lostAt || isCutAheadOfUse) && isPartial ? undefined : gapOf(refusedByHand);
    if (gap) return [{ at: tool.at, ...gap, ...remedy }];
    if (check && [UNDECIDED, ANSWERED, OUT_OF_SIGHT, WAY_NOT_FOLLOWED].includes(check.reason)) {
      const message = `\`${excerpt(check.at)}\` may check the arguments, but ${check.reason}.`;
      return [{ at: tool.at, message, severity: "medium", ...remedy }];
    }
    if (check && [RESULT_IGNORED, OF_COPY].includes(check.reason)) {
      const message = `\`${excerpt(check.at)}\` stops a call that fails it, but ${check.reason}.`;
      return [{ at: tool.at, message, severity: "medium", ...remedy }];
    }
    if (!check && isCutAheadOfUse) return [{ at: tool.at, message: CUT_SHORT, severity: "medium", ...remedy }];
    if (lostAt) {
      const message = `The arguments could not be followed past \`${excerpt(lostAt)}\`, and are not checked against the schema up to there.`;
      return [{ at: tool.at, message, severity: "medium", ...remedy }];
    }
    if (!check && isOnlyTested) return [{ at: tool.at, message: ONLY_TESTED, severity: "medium", ...remedy }];
    const message = check
      ? `\`${excerpt(check.at)}\` does not protect it: ${check.reason}.`
      : "The arguments reach the handler without being checked against the schema.";
    return [{ at: tool.at, message, ...(refusedByHand.untyped && { severity: "high" }), ...remedy }];
  },
};
