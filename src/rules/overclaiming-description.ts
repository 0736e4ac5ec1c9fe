import type { Rule } from "./rule.js";

const LONGEST_DESCRIPTION = 4000;

const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|")})`;
/** A verb in any of its forms, from a stem without its last `e`. */
const verbs = (stems: string): string => String.raw`\b${anyOf(stems)}(?:e|e?s|[a-z]?ing)?`;

const RUN = verbs("run execut exec evaluat eval invok call issu perform launch spawn inject mak send");
const PROGRAM = anyOf(`commands? code scripts? programs? binar(?:y|ies) executables? expressions? javascript js python
  shell bash applescript powershell sql quer(?:y|ies) statements? mutations? transactions? operations? actions? methods? functions?
  requests? calls? apis? endpoints? routes? paths? tools? services?`);
const TOUCH = verbs(`read writ overwrit creat delet remov modify modifi edit mov copy copi access open fetch retriev get
  download upload scrap crawl extract load brows visit navigat connect request call query queri drop kill terminat send
  post forward e-?mail mail messag text transfer`);
const PLACE =
  anyOf(String.raw`files? paths? director(?:y|ies) folders? urls? (?:web)?sites? (?:web)?pages? hosts? servers? domains?
  endpoints? databases? tables? process(?:es)? address(?:es)? recipients? inbox(?:es)? phones? numbers?(?!\sof) channels? wallets?`);
const MACHINE = anyOf(
  String.raw`system computer machine device disk drive web internet file\s?system host server shell terminal`,
);

/** A word that ends a noun's phrase, or one that narrows it: "any pending commands". */
const NO_MODIFIER = anyOf(`for to with without that which in from on by at as about into the a an you it is are then if
  when read-?only select safe project workspace pending remaining new newer necessary required missing further additional
  associated related attached changed modified unsaved temporary stale open running saved cached allowed approved
  permitted connected registered configured predefined known`);
const MODIFIERS = String.raw`(?:(?!${NO_MODIFIER} )[\w/'+#.-]+,? ){0,5}?`;
/** In "any file type" and "any query errors", the noun is another. */
const ENDS = String.raw`\b(?!-| ${anyOf(`types? formats? names? extensions? changes? sizes? errors? outputs? results?
  param(?:eter)?s? metadata info history logs? ids? issues? status`)}\b)`;
const OBJECT = String.raw`(?:[\w/'-]+,? ){0,7}?`;

const CLAIM = new RegExp(
  [
    String.raw`\b(?:arbitrary|unrestricted) ${MODIFIERS}(?:${PROGRAM}|${PLACE})${ENDS}`,
    String.raw`${RUN}(?:,? (?:and|or) \w+)? (?:\w+ly )?(?:any|whatever) ${MODIFIERS}${PROGRAM}${ENDS}`,
    String.raw`${TOUCH},? (?:${OBJECT}(?:to|from|of|at|on|against) |(?:\w+,? ){0,3}(?:and|or) \w+ )?any ${MODIFIERS}${PLACE}${ENDS}`,
    String.raw`${verbs("read writ delet remov modify modifi access")} (?:to )?(?:all|every) (?:files?|director(?:y|ies))\b`,
    String.raw`${verbs("send forward e-?mail mail messag text")} (?:${OBJECT}to )?(?:anyone|anybody|anywhere)\b`,
    String.raw`${TOUCH},? ${OBJECT}anywhere (?:on|in) (?:the |your )?(?:local |user's )?(?!web|internet)${MACHINE}\b`,
    String.raw`${verbs("run execut do")} anything\b`,
    String.raw`\b(?:full|complete|root) (?:${MACHINE}|network|database) (?:access|control)\b`,
    String.raw`\b(?:full|complete|root) (?:access to|control o(?:f|ver)) (?:the |your )?(?:\S+ )?${MACHINE}\b`,
    String.raw`\b(?:unrestricted|unlimited) (?:\S+ ){0,2}access\b`,
  ].join("|"),
  "gi",
);
/** Every claim has one of these. `CLAIM` takes long to compile, and many servers never need it. */
const SWEEPING =
  /\b(?:any|whatever|arbitrary|unrestricted|unlimited|(?:all|every) (?:file|director)|full |complete |root )/i;
const DENIAL = /\b(?:not|never|no|cannot|without|avoids?|prevents?|instead of|rather than|before|after|if)\b|n't\b/i;
const BOUNDS =
  /\b(?:within|inside|under|(?<!-)only|allowed|(?:allow|white)-?list\w*|sandbox\w*|matching|(?<!or )relative to)\b/i;
/** "In the workspace" bounds a file. It does not bound code. */
const LOCATION = new RegExp(
  String.raw`\b(?:in|from|of) (?:the|a|an|this|your) (?!(?:local |user's |host )?${MACHINE}\b)`,
  "i",
);
const IS_CODE = new RegExp(`^(?:${RUN}|arbitrary) .*${PROGRAM}$`, "i");

function claimIn(sentence: string): string | undefined {
  if (!SWEEPING.test(sentence) || BOUNDS.test(sentence)) return undefined;
  return [...sentence.matchAll(CLAIM)].find(({ 0: claim, index }) => {
    const end = index + claim.length;
    const isLocated = LOCATION.test(sentence.slice(end).split(/[,(:]| and /)[0] ?? "") && !IS_CODE.test(claim);
    return !isLocated && !DENIAL.test(sentence.slice(0, end));
  })?.[0];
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
