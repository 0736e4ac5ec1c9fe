import type { Audit } from "../model/audit.js";
import type { Config } from "../model/settings.js";
import { Project } from "../source/project.js";
import type { Skims } from "../source/skim.js";
import type { Package } from "../workspace/types.js";
import { analyse, shortlist } from "./analyse.js";

export function auditPackage(pkg: Package, config: Config, skims?: Skims): Audit {
  const project = new Project(pkg, skims);
  return analyse(project, shortlist(project), config).audit;
}
