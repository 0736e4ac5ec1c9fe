import type { Audit } from "../model/audit.js";
import { type Loading, Project } from "../syntax/project.js";
import type { Package } from "../workspace/types.js";
import { analyse, prefilter } from "./analyse.js";
import type { Settings } from "./results.js";
import { explainTools } from "./explain/index.js";

/** `explain` is the name of the tools to give explanations of. */
export function auditPackage(pkg: Package, settings: Settings, loading: Loading = {}, explain?: string): Audit {
  const project = new Project(pkg, loading);
  const analysis = analyse(project, prefilter(project), settings);
  return explain === undefined ? analysis.audit : { ...analysis.audit, explanations: explainTools(analysis, explain) };
}
