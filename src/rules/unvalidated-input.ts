import type { Remedy } from "../model/issue.js";
import { isSkipped } from "../model/site.js";
import { excerpt } from "../syntax/parse.js";
import { ENFORCE, RENEW_GUARD } from "./remedies.js";
import type { Rule } from "./rule.js";

const HARMLESS = {
  "no-arguments": "It takes no arguments, and a call that sends some is not refused.",
  unused: "Its arguments are not checked against the schema, and the handler makes no use of them yet.",
  "checked-by-hand": "The arguments are checked by hand, and nothing keeps those checks in line with the schema.",
};

const REMEDY: Remedy = { fix: ENFORCE, guard: { role: "replaces" } };

function partlyChecked(unchecked: string[]): string {
  const rest = unchecked.length > 3 ? `, and ${unchecked.length - 3} more` : "";
  return `The handler checks each argument's type by hand. It is not seen to check ${unchecked.slice(0, 3).join(", ")}${rest}.`;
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
    const { unchecked } = tool.usage.refusedByHand;
    const harmless = tool.usage.harmless ?? (unchecked?.length === 0 ? "checked-by-hand" : undefined);
    if (harmless) return [{ at: tool.at, message: HARMLESS[harmless], severity: "low", ...REMEDY }];
    if (unchecked) return [{ at: tool.at, message: partlyChecked(unchecked), severity: "medium", ...REMEDY }];
    const [check] = tool.validation.rejected ?? [];
    const message = check
      ? `\`${excerpt(check.at)}\` does not protect it: ${check.reason}.`
      : "The arguments reach the handler without being checked against the schema.";
    return [{ at: tool.at, message, ...REMEDY }];
  },
};
