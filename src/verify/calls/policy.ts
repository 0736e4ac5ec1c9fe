import type { Config } from "../../model/settings.js";
import { configuredPolicy } from "../../schema/policy/selectors.js";
import type { HardeningPolicy } from "../../schema/types.js";

/** What the config allows is no bad call. */
export function callPolicy(tool: string, config: Config): HardeningPolicy {
  const without = (["open-object", "loose-id"] as const).filter((rule) => config.rules[rule] === "off");
  return { ...configuredPolicy(config, tool), without };
}
