import picomatch from "picomatch";
import type { ToolReport } from "../model/audit.js";
import type { BadCallFailure, Disagreement, VerifiedTool } from "./types.js";

type Claim = Pick<ToolReport, "name" | "status" | "strict">;

/** These break the hardening, which `enforced` does not promise and `strict` does. */
const HARDENING = new Set(["unknown-key", "hostile-id", "prototype-key"]);

const gotThrough = ({ problem }: BadCallFailure): boolean => problem !== "unproven";

/** Notes on each tool what `check` says of it, and gives the places where the server shows that to be wrong. */
export function holdToAccount(tools: VerifiedTool[], claims: Claim[]): Disagreement[] {
  return tools.flatMap((tool): Disagreement[] => {
    const claim = claimAbout(tool.name, claims);
    if (!claim) return [{ tool: tool.name, kind: "unknown-to-check" }];
    tool.check = { status: claim.status, strict: claim.strict };
    const leaks = tool.notRefused.filter(gotThrough);
    if (claim.status !== "enforced" || leaks.length === 0) return [];
    if (leaks.some(({ kind }) => !HARDENING.has(kind))) return [{ tool: tool.name, kind: "not-enforced" }];
    return claim.strict ? [{ tool: tool.name, kind: "not-strict" }] : [];
  });
}

/** `check` writes `${…}` or `*` for a part of a name that is made at run time. Of several claims, the most modest counts. */
function claimAbout(name: string, claims: Claim[]): Claim | undefined {
  const exact = claims.filter((claim) => claim.name === name);
  const fits = (claim: Claim): boolean => {
    const pattern = claim.name.replace(/\$\{.*?\}/g, "*");
    return /[^*]/.test(pattern) && pattern.includes("*") && picomatch.isMatch(name, pattern, { bash: true });
  };
  const rank = ({ status, strict }: Claim): number => Number(status === "enforced") + Number(strict);
  return (exact.length > 0 ? exact : claims.filter(fits)).toSorted((a, b) => rank(a) - rank(b))[0];
}
