import { fingerprint } from "../generated/fingerprint.js";
import type { Config } from "../model/settings.js";
import type { Tool } from "../model/site.js";
import { hardeningOf } from "./hardening.js";

/** The fingerprint that a guarded tool's stamp should have, where it has another. */
export function driftOf(tool: Tool, config: Config): string | undefined {
  const { validation } = tool;
  if (validation.by !== "guard" || validation.source === undefined) return undefined;
  const hardening = hardeningOf(tool, config, validation.without);
  const current = hardening && fingerprint(hardening.schema, config.clients);
  return current === validation.source ? undefined : current;
}
