import type { Rule } from "./rule.js";

const LONGEST_DESCRIPTION = 4000;
const ACTION =
  "(?:run|execute|evaluate|read|write|delete|remove|modify|edit|access|fetch|download|open|send|e-?mail|call|request)";
const TARGET =
  "(?:commands?|code|scripts?|sql|quer(?:y|ies)|javascript|files?|paths?|director(?:y|ies)|urls?|websites?|hosts?|endpoints?|address(?:es)?|recipients?)";
const CLAIM = new RegExp(
  [
    String.raw`\barbitrary (?:[\w-]+ ){0,2}${TARGET}\b`,
    String.raw`\b${ACTION}s? (?:[\w-]+,? ){0,4}?any (?:[\w-]+ )?${TARGET}\b(?! (?:types?|formats?|names?|extensions?|changes?|size))`,
    String.raw`\b${ACTION}s? (?:to )?(?:all|every) (?:files?|director(?:y|ies))\b`,
    String.raw`\b(?:send|e-?mail)s? (?:[\w-]+ ){0,4}?(?:anyone|anybody|anywhere)\b`,
    String.raw`\b(?:unrestricted|unlimited|full) (?:file ?system|system|shell|disk|network|database) access\b`,
    String.raw`\b(?:unrestricted|unlimited) access\b`,
  ].join("|"),
  "gi",
);
const DENIAL = /\b(?:not|never|no|cannot|without|avoid|instead of|rather than|before|if)\b|n't\b/i;
const SCOPE =
  /\b(?:within|inside|under|only|allowed|allow-?list\w*|sandbox\w*|matching|(?:in|from|of) (?:the|a|an|this|your) (?!(?:system|computer|machine|disk|web|internet|file ?system|host|server|shell|terminal)\b))/i;

function claimIn(sentence: string): string | undefined {
  if (SCOPE.test(sentence)) return undefined;
  const claims = [...sentence.matchAll(CLAIM)];
  return claims.find((claim) => !DENIAL.test(sentence.slice(0, claim.index + claim[0].length)))?.[0];
}

export const overclaimingDescription: Rule = {
  id: "overclaiming-description",
  severity: "low",
  why: "A model takes a promise of unscoped power at its word.",
  checkTool({ description = "", at }) {
    const sentences = description.slice(0, LONGEST_DESCRIPTION).split(/[.;!]\s|\n/);
    const claim = sentences.map(claimIn).find(Boolean);
    if (!claim) return [];
    const advice = "Limit what the tool can do, and say in the description where the limit lies.";
    return [{ at, message: `The description promises unscoped power: "${claim}".`, advice }];
  },
};
