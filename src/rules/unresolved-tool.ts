import type { Gap } from "../model/site.js";
import type { Issue, Rule } from "./rule.js";

const issueOf = ({ at, message, advice }: Gap): Issue => ({ at, message, advice });

export const unresolvedTool: Rule = {
  id: "unresolved-tool",
  checkSite: ({ site }) => site.gaps.map(issueOf),
  checkTool({ gaps, schema, validation }) {
    // What is unknown to us is no gap where a library checks the arguments at run time.
    if (validation.by === "library") return gaps.filter(({ effect }) => effect !== "left-alone").map(issueOf);
    const problems = (schema?.problems ?? []).map(({ kind, pointer, keyword, reason }): Issue => {
      const at = schema?.locate([...pointer, keyword]) as Issue["at"];
      if (kind === "slow-pattern")
        return { at, message: `\`pattern\`: ${reason}`, advice: "Rewrite the pattern, or add a small `maxLength`." };
      const message = `\`${keyword}\` is not enforced: ${reason}`;
      return kind === "malformed"
        ? { at, message, advice: "Correct the schema.", severity: "low" }
        : { at, message, advice: "Say the same with other keywords, or check it in the handler." };
    });
    return [...gaps.map(issueOf), ...(schema?.gaps ?? []).map(issueOf), ...problems];
  },
};
