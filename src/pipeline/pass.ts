import { OPTIONAL_HARDENING } from "../facts/hardening.js";
import { enforce } from "../fix/enforce.js";
import type { FixSettings } from "../model/settings.js";
import type { Site, Tool } from "../model/site.js";
import { advertiseStrictness } from "../fix/advertise-strictness.js";
import { dropImports } from "../fix/text/drop-import.js";
import { noteRefusals } from "../fix/note-refusals.js";
import type { FixSession } from "../fix/session.js";
import { hasOldGuard, migrateHelpers } from "../fix/support/migrate.js";
import { writeTables } from "../fix/guard/write-tables.js";
import { ALL_RULES, ruleOf } from "../rules/index.js";
import type { Analysis } from "./analyse.js";
import { isWantedIn, type Result } from "./results.js";
import { planGuards } from "./connection/plan.js";

/** Old code has no finding of its own, so the user's choice of rules is tried on a blank one. */
function wantsMigration({ isWanted }: FixSettings): boolean {
  const blank = { tool: null, message: "", file: "", line: 1, column: 1, fixable: true };
  return ALL_RULES.some(({ id, severity, migrates }) => migrates && isWanted({ ...blank, rule: id, severity }, ""));
}

const toolKey = ({ site, tool }: Result): string => `${site.at.file.path}:${tool?.name}`;

/** Takes the edits that fit, and gives their results. Two fixes of one argument could add one keyword twice. */
function takeEdits(results: Result[], session: FixSession): Result[] {
  const rules = new Map<string, string>();
  const taken = results.filter((result) => {
    const { fix, finding } = result;
    const key = `${toolKey(result)}:${finding.field}`;
    const mustWait = finding.field !== undefined && (rules.get(key) ?? finding.rule) !== finding.rule;
    if (!fix?.edits?.length || mustWait || !session.edit(fix.edits)) return false;
    rules.set(key, finding.rule);
    return true;
  });
  session.edit(dropImports(taken.flatMap(({ fix }) => fix?.frees ?? [])));
  return taken;
}

/**
 * Plans one round of fixes: plain edits while there are any, as they can change the schemas, and then enforcement.
 * `owed` carries over the tools that a fix is still to enforce, though its edits have made its finding go.
 */
export async function planPass(analysis: Analysis, session: FixSession, owed: Set<string>): Promise<void> {
  const { settings, project } = session;
  const { results, choices } = analysis;
  if (settings.observe) return planGuards(analysis, session);
  const isWanted = (result: Result): boolean => isWantedIn(project, settings, result);
  const isOwed = (result: Result): boolean =>
    ruleOf(result.finding.rule).enforcesBy !== undefined && owed.has(toolKey(result));
  const fixable = results.filter(
    (result) => result.fix && (settings.unsafe || !result.fix.unsafe) && (isWanted(result) || isOwed(result)),
  );
  const note = ({ tool, fix }: Result): void => {
    if (tool && fix?.review) session.note(tool, fix.review);
  };

  const migrates = session.sites.length > 0 && wantsMigration(settings);
  if (migrates) migrateHelpers(session);
  for (const result of takeEdits(fixable, session)) {
    note(result);
    if (result.fix?.enforce) owed.add(toolKey(result));
  }
  // A guard's options follow from its own sites' source, so it waits until that has stopped changing. It need not wait
  // for other sites: where their edits do outdate it, that is drift, which the next pass mends.
  const changesGuarded = ({ site, fix }: Result): boolean =>
    !!(fix?.edits?.length || fix?.enforce) && !!site.servers?.some((one) => choices.get(one)?.enforce === "connection");
  const planDueGuards = async (): Promise<void> => {
    const edited = session.texts();
    // Two edits at one place could be put in the wrong order.
    const sharesFile = [...choices].some(
      ([{ at }, { enforce }]) => enforce === "connection" && edited.has(at.file.path),
    );
    const isDue = edited.size === 0 || (migrates && !sharesFile && !fixable.some(changesGuarded));
    if (isDue && !settings.inline) await planGuards(analysis, session);
  };
  if (session.texts().size > 0) return planDueGuards();

  // Where the finding that asks for a guard is suppressed, the tool gets none for the sake of one that it covers.
  const declined = results.filter((result) => ruleOf(result.finding.rule).enforcesBy === "guard" && !isWanted(result));
  const isSuppressed = ({ finding }: Result): boolean => settings.isWanted(finding, "");
  const exempt = new Set(declined.filter(isSuppressed).map(({ tool }) => tool));
  const toolsBySite = new Map<Site, Set<Tool>>();
  for (const result of fixable) {
    const { site, tool, fix } = result;
    if (!fix?.enforce || !tool || exempt.has(tool)) continue;
    toolsBySite.set(site, (toolsBySite.get(site) ?? new Set()).add(tool));
    note(result);
  }
  for (const result of results) {
    const rule = OPTIONAL_HARDENING.find((id) => id === result.finding.rule);
    if (rule && result.tool && result.fix?.enforce && !isWanted(result)) session.omit(result.tool, rule);
  }

  for (const site of session.sites) {
    const tools = new Set([...(toolsBySite.get(site) ?? []), ...(migrates ? site.tools.filter(hasOldGuard) : [])]);
    if (tools.size > 0) await enforce(site, [...tools], session);
  }
  await writeTables(session);
  advertiseStrictness(session);
  for (const tools of toolsBySite.values()) for (const tool of tools) noteRefusals(tool, session);
  await planDueGuards();
}
