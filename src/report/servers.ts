import { groupBy } from "../schema/collections.js";
import { count } from "../schema/wording.js";
import type { Report } from "./types.js";

type Server = Report["servers"][number];

/** Whether a guard checks tools that the report cannot list. */
export const hasGuardedTools = ({ servers }: Report): boolean =>
  servers.some(({ guard, hasUnreadTools }) => guard === "refusing" && hasUnreadTools);

function predicateOf(
  { enforce, guard, reason, hasUnreadTools }: Server,
  { mode, summary }: Report,
): string | undefined {
  const isChanged = mode !== "check" && summary.filesChanged > 0;
  if (guard === "observing") return "only observed at the connection, so the guard refuses nothing";
  if (enforce === "source") return isChanged || guard === "broken" ? `enforced in the source, as ${reason}` : undefined;
  if (guard !== "refusing") return `to be guarded at the connection, as ${reason}`;
  const unread = hasUnreadTools ? ". The guard also checks the tools that cannot be listed here" : "";
  const risk =
    unread && isChanged ? ", and refuses any key that their schemas lack. `fix --observe` only logs such calls" : "";
  return `guarded at the connection${isChanged ? `, as ${reason}` : ""}${unread}${risk}`;
}

/** Where the servers' calls are checked and why, in a sentence for each choice. */
export function serverSentences(report: Report): string[] {
  return [...groupBy(report.servers, (server) => predicateOf(server, report))].flatMap(([predicate, { length }]) => {
    const verb = report.mode === "dry-run" ? "would be" : length === 1 ? "is" : "are";
    return predicate ? `${count(length, "server")} ${verb} ${predicate}.` : [];
  });
}
