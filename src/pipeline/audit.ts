import type { Audit } from "../model/audit.js";
import type { Config } from "../model/settings.js";
import type { Package } from "../workspace/types.js";

export function auditPackage(_pkg: Package, _config: Config): Audit {
  throw new Error("not built yet");
}
