import type { FixSettings } from "../model/settings.js";
import type { Package } from "../workspace/types.js";
import type { PackagePlan } from "./types.js";

export function planPackage(_pkg: Package, _settings: FixSettings): Promise<PackagePlan> {
  throw new Error("not built yet");
}
