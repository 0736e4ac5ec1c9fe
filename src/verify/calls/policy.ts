import { selects } from "../../facts/hardening.js";
import type { Config } from "../../model/settings.js";
import type { HardeningPolicy } from "../../schema/types.js";

/** What the config allows is no bad call. */
export function configuredPolicy(tool: string, { ids, open, rules }: Config): HardeningPolicy {
  return {
    idPattern: (path) => ids.findLast((entry) => selects({ property: "*id", ...entry }, tool, path))?.pattern,
    isOpen: (path) => open.some((entry) => selects(entry, tool, path)),
    without: (["open-object", "loose-id"] as const).filter((rule) => rules[rule] === "off"),
  };
}
