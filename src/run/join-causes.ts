import type { Finding } from "../model/audit.js";
import { placeKey } from "../report/findings.js";
import type { ReportedFinding } from "../report/types.js";
import { firstOfEach, groupBy } from "../schema/collections.js";
import { count } from "../schema/wording.js";

type Caused = ReportedFinding & Pick<Finding, "cause">;

const originOf = (finding: ReportedFinding): string => placeKey(finding.via ?? finding);

function keyOf(finding: Caused): unknown {
  const { rule, package: pkg, severity, fixable, message, tool, cause } = finding;
  if (rule !== "unresolved-tool") return finding;
  return JSON.stringify([pkg, severity, fixable, cause ?? [message, tool && originOf(finding)]]);
}

function join(alike: Caused[]): ReportedFinding {
  const { cause: _cause, ...first } = alike[0] as Caused;
  if (alike.length === 1) return first;
  const isOfOnePlace = new Set(alike.map(originOf)).size === 1;
  // One comment suppresses them all at the place that they share.
  const { via, excerpt: _excerpt, ...bare } = first;
  const lead = via && isOfOnePlace ? { ...bare, ...via } : first;
  const places = [lead, ...(isOfOnePlace ? [] : alike), ...alike.flatMap(({ alsoAt = [] }) => alsoAt)];
  const [, ...alsoAt] = firstOfEach(places, placeKey).map(({ file, line, column }) => ({ file, line, column }));
  const [, ...alsoFor] = new Set(alike.flatMap(({ tool }) => tool ?? []));
  const others = alike.some(({ message }) => message !== first.message) ? alike.length - 1 : 0;
  return {
    ...lead,
    ...(others > 0 && { message: `${first.message} The same goes for ${count(others, "other part")}.` }),
    ...(alsoAt.length > 0 && { alsoAt }),
    ...(alsoFor.length > 0 && { alsoFor }),
  };
}

/** One thing that stops the analysis of many tools is one finding. Comments and the baseline have gone by each tool. */
export const joinCauses = (findings: Caused[]): ReportedFinding[] =>
  findings.some(({ rule }) => rule === "unresolved-tool") ? [...groupBy(findings, keyOf).values()].map(join) : findings;
