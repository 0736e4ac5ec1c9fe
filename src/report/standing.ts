import type { ToolReport } from "../model/audit.js";
import type { Counts } from "./types.js";

/** The four groups that the headline counts apart, best first. Each is a key of `Counts`. */
export const STANDINGS = ["strict", "open", "unenforced", "unresolved"] as const;
export type Standing = (typeof STANDINGS)[number];

export function standingOf({ status, strict }: Pick<ToolReport, "status" | "strict">): Standing {
  if (status !== "enforced") return status;
  return strict ? "strict" : "open";
}

export const describeStanding = (standing: Standing): string => (standing === "open" ? "validated but open" : standing);

/** As in "3 strict, 1 validated but open, 0 unenforced, 0 unresolved". */
export const describeStandings = (counts: Counts): string =>
  STANDINGS.map((standing) => `${counts[standing]} ${describeStanding(standing)}`).join(", ");
