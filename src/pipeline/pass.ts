import { OPTIONAL_HARDENING } from "../analysis/hardening.js";
import type { Site, Tool } from "../model/site.js";
import { advertiseStrictness } from "../rewrite/advertise-strictness.js";
import { noteRefusals } from "../rewrite/note-refusals.js";
import type { FixSession } from "../rewrite/session.js";
import { writeGuards } from "../rewrite/write-guards.js";
import type { Analysis, Result } from "./analyse.js";

/** Plans one round of fixes: plain edits while there are any, as they can change the schemas, and then enforcement. */
export async function planPass({ results }: Analysis, session: FixSession): Promise<void> {
  const { settings, project } = session;
  const isWanted = ({ finding }: Result): boolean => settings.isWanted(finding, project.text(finding.file));
  const fixable = results.filter((result) => result.fix && (settings.unsafe || !result.fix.unsafe) && isWanted(result));
  const note = ({ tool, fix }: Result): void => {
    if (tool && fix?.review) session.note(tool, fix.review);
  };

  for (const result of fixable) if (result.fix?.edits?.length && session.edit(result.fix.edits)) note(result);
  if (session.texts().size > 0) return;

  // A tool whose `unvalidated-input` is suppressed gets no guard for the sake of a finding that it covers.
  const declined = results.filter((result) => result.finding.rule === "unvalidated-input" && !isWanted(result));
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

  for (const [site, tools] of toolsBySite) await site.protect?.([...tools], session);
  await writeGuards(session);
  advertiseStrictness(session);
  for (const tools of toolsBySite.values()) for (const tool of tools) noteRefusals(tool, session);
}
