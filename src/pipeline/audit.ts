import type { Audit } from "../model/audit.js";
import type { Config } from "../model/settings.js";
import { type Loading, MeteredProject } from "../source/metered-project.js";
import type { Package } from "../workspace/types.js";
import { analyse, shortlist } from "./analyse.js";

export function auditPackage(pkg: Package, config: Config, loading: Loading = {}): Audit {
  const project = new MeteredProject(pkg, loading);
  return analyse(project, shortlist(project), config).audit;
}
