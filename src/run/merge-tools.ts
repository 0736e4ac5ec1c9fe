import type { Finding, ToolIdentity, ToolReport, ToolStatus } from "../model/audit.js";
import { placeKey } from "../report/findings.js";
import type { ReportedFinding, ReportedTool } from "../report/types.js";
import { groupBy } from "../schema/collections.js";

/** An item as one package's analysis gave it, before the same tool is recognised elsewhere. */
type Sighting<T> = T & Pick<ToolReport, "identity">;
export type SeenTool = Sighting<ReportedTool>;
type SeenFinding = Sighting<ReportedFinding>;

interface Seen {
  name: string;
  package: string;
  identity: ToolIdentity;
}

const WORST_FIRST: ToolStatus[] = ["unenforced", "unresolved", "enforced"];
/** What is compiled or exported from a source comes after it. */
const SOURCES_FIRST = ["ts", "js", "json"];
const copyRank = ({ identity }: Pick<Finding, "identity">): number => SOURCES_FIRST.indexOf(identity?.language ?? "ts");

/** Two sightings of a name are one tool where the second `seeks` a key that the first `offers`. */
function keysOf({ name, package: pkg, identity }: Seen): { offers: string[]; seeks: string[] } {
  const { nameAt, fieldsAt, description, schema, language } = identity;
  const fields = identity.fields && JSON.stringify(identity.fields);
  const key = (...parts: (string | undefined)[]): string[] =>
    parts.every(Boolean) ? [[name, ...parts].join("\0")] : [];
  const same = [
    ...key("written at", nameAt),
    ...key("schema written at", fieldsAt, description || "none"),
    ...key("told the same", pkg, description, schema),
  ];
  const compiled = key("compiled", pkg, schema);
  const exported = [
    ...key("exported", description, fields),
    ...key("same description", pkg, description),
    ...key("same fields", pkg, fields),
    // A copy that was saved some versions ago has other words, and only some of the fields.
    ...(identity.fields ?? []).flatMap((field) => key("has field", pkg, field)),
  ];
  if (language === "json") return { offers: same, seeks: [...same, ...exported] };
  if (language === "ts") return { offers: [...same, ...exported, ...(description ? [] : compiled)], seeks: same };
  return { offers: [...same, ...exported], seeks: [...same, ...(description ? [] : compiled)] };
}

/** A setting may hide some of a tool's fields. Where each has a field that the other lacks, one factory made two tools. */
function areRivals({ fields: first = [] }: ToolIdentity, { fields: second = [], language }: ToolIdentity): boolean {
  const exceeds = (some: string[], others: string[]): boolean => some.some((key) => !others.includes(key));
  return language !== "json" && exceeds(first, second) && exceeds(second, first);
}

/** For each sighting, the first one of the same real tool. */
function recognise(sightings: Seen[]): Map<ToolIdentity, ToolIdentity> {
  const firsts = new Map<ToolIdentity, ToolIdentity>();
  const byKey = new Map<string, ToolIdentity>();
  for (const namesakes of groupBy(sightings, ({ name }) => name).values()) {
    const distinct = [...new Map(namesakes.map((seen) => [seen.identity, seen])).values()];
    if (distinct.length < 2) continue;
    for (const seen of distinct.sort((a, b) => copyRank(a) - copyRank(b))) {
      const { offers, seeks } = keysOf(seen);
      const first =
        seeks.map((key) => byKey.get(key)).find((one) => one && !areRivals(one, seen.identity)) ?? seen.identity;
      firsts.set(seen.identity, first);
      for (const key of offers) if (!byKey.has(key)) byKey.set(key, first);
    }
  }
  return firsts;
}

function groupByTool<T extends Pick<Finding, "identity">>(items: T[], firsts: Map<ToolIdentity, ToolIdentity>): T[][] {
  const groups = groupBy(items, (item) => (item.identity && firsts.get(item.identity)) ?? item.identity ?? item);
  return [...groups.values()].map((group) => group.sort((a, b) => copyRank(a) - copyRank(b)));
}

function withoutIdentity<T extends Pick<Finding, "identity">>(item: T): Omit<T, "identity"> {
  const { identity: _, ...rest } = item;
  return rest;
}

export function joinTools(sightings: SeenTool[]): ReportedTool {
  // A JSON copy takes no calls, so it has no say in the status.
  const served = sightings.filter(({ identity }) => identity?.language !== "json");
  const judged = served.length > 0 ? served : sightings;
  const shown = WORST_FIRST.map((worst) => judged.find(({ status }) => status === worst)).find(Boolean) as SeenTool;
  const tool = withoutIdentity(shown);
  if (sightings.length === 1) return tool;
  const alsoAt = sightings
    .filter((other) => other !== shown)
    .map(({ framework, status, ...other }) => {
      const { file, line, column } = other.via ?? other;
      return { file, line, column, framework, status };
    });
  return { ...tool, strict: judged.every(({ strict }) => strict), alsoAt };
}

const contentKey = ({ rule, tool, field, message }: Finding): string => JSON.stringify([rule, tool, field, message]);

/** One sighting's findings of one kind stand for those of the others, whose places are kept. */
function joinFindings(twins: SeenFinding[], into: Map<SeenFinding, ReportedFinding>): void {
  if (twins.length === 1) return void into.set(twins[0] as SeenFinding, withoutIdentity(twins[0] as SeenFinding));
  // `fix` closes it only if it closes it wherever calls are served.
  const lead =
    twins.find(({ fixable, identity }) => !fixable && identity?.language !== "json") ?? (twins[0] as SeenFinding);
  const own = groupBy(
    twins.filter(({ identity }) => identity === lead.identity),
    placeKey,
  );
  for (const [first] of own.values()) into.set(first as SeenFinding, withoutIdentity(first as SeenFinding));
  const others = [...groupBy(twins, placeKey)].filter(([key]) => !own.has(key));
  const [first] = own.get(placeKey(lead)) as [SeenFinding];
  if (others.length === 0) return;
  const alsoAt = others
    .map(([, [other]]) => other as SeenFinding)
    .map(({ file, line, column }) => ({ file, line, column }));
  into.set(first, { ...withoutIdentity(first), alsoAt });
}

const seenIn = (findings: SeenFinding[]): Seen[] =>
  findings.flatMap(({ tool: name, package: pkg, identity }) =>
    name && identity ? [{ name, package: pkg, identity }] : [],
  );

const isSeen = <T extends SeenTool>(tool: T): tool is T & Seen => tool.identity !== undefined;

/** The sightings of each real tool. */
export const groupSightings = <T extends SeenTool>(tools: T[]): T[][] =>
  groupByTool(tools, recognise(tools.filter(isSeen)));

/** Counts each real tool once, with the worse status, and each of its findings once. The order is kept. */
export function mergeTools(
  tools: SeenTool[],
  findings: SeenFinding[],
): { tools: ReportedTool[]; findings: ReportedFinding[] } {
  const firsts = recognise([...tools.filter(isSeen), ...seenIn(findings)]);
  const homes = new Map<ToolIdentity | undefined, string>();
  const joined = groupByTool(tools, firsts).map((sightings) => {
    const tool = joinTools(sightings);
    for (const { identity } of sightings) if (identity) homes.set(identity, tool.package);
    return tool;
  });

  const kept = new Map<SeenFinding, ReportedFinding>();
  const ofTools = groupByTool(
    findings.filter(({ identity }) => identity),
    firsts,
  );
  for (const twins of ofTools.flatMap((group) => [...groupBy(group, contentKey).values()])) joinFindings(twins, kept);
  const ofNoTool = groupBy(
    findings.filter(({ identity }) => !identity),
    (finding) => placeKey(finding) + contentKey(finding),
  );
  for (const twins of ofNoTool.values()) {
    // Within a package, the analysis has already told them apart.
    for (const one of twins) if (one.package === twins[0]?.package) kept.set(one, one);
  }
  for (const [{ identity }, finding] of kept) finding.package = homes.get(identity) ?? finding.package;
  return { tools: joined, findings: findings.flatMap((finding) => kept.get(finding) ?? []) };
}
