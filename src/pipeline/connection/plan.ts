import type { GuardChoices } from "../../fix/connection/index.js";
import type { FixSession } from "../../fix/session.js";
import type { Analysis } from "../analyse.js";
import { isWantedIn } from "../results.js";

/** Plans the guards for the servers that are to have one. A finding that the user has hidden keeps its hardening out. */
export async function planGuards({ results, choices }: Analysis, session: FixSession): Promise<void> {
  const { project, settings } = session;
  const servers = [...choices].flatMap(([server, { enforce }]) =>
    enforce === "connection" && project.isSelected(server.at.file.path) ? server : [],
  );
  if (servers.length === 0) return;

  const chosen: GuardChoices = { ofTools: new Map(), updates: false };
  for (const result of results) {
    const { tool, fix, guard, finding } = result;
    const isWanted = isWantedIn(project, settings, result);
    chosen.updates ||= isWanted && fix?.connect === true;
    if (!tool || !guard) continue;
    const { without = [], filePaths = [] } = chosen.ofTools.get(tool) ?? {};
    const isLeftOut = !isWanted && guard.needs === finding.rule && !without.includes(guard.needs);
    chosen.ofTools.set(tool, {
      without: isLeftOut && guard.needs ? [...without, guard.needs] : without,
      filePaths: isWanted && guard.filePath ? [...filePaths, guard.filePath] : filePaths,
    });
    if (isWanted && fix?.connect && fix.review && !settings.observe) session.note(tool, fix.review);
  }
  // The writer is slow to load, and most runs have no use for it.
  const { guardConnections } = await import("../../fix/connection/index.js");
  await guardConnections(session, servers, chosen);
}
