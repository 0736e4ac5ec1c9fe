import type { Audit } from "../model/audit.js";
import { auditPackage } from "../pipeline/audit.js";
import type { PackagePlan } from "../pipeline/plan.js";
import type { Loading } from "../syntax/project.js";
import type { Job } from "./job.js";

/** The part of a job that takes the memory. It writes nothing and gives plain data, so another process can do it. */
export type Task = { do: "audit"; explain?: string } | { do: "plan"; unsafe: boolean; observe: boolean };

export type ResultOf<T extends Task> = T extends { do: "audit" } ? Audit : PackagePlan;

export async function perform<T extends Task>(
  task: T,
  { pkg, config, selection }: Pick<Job, "pkg" | "config" | "selection">,
  loading: Loading,
): Promise<ResultOf<T>> {
  const { isWanted } = selection;
  if (task.do === "audit") return auditPackage(pkg, { config, isWanted }, loading, task.explain) as ResultOf<T>;
  const { planPackage } = await import("../pipeline/plan.js");
  const settings = { config, unsafe: task.unsafe, observe: task.observe, isWanted };
  return (await planPackage(pkg, settings, loading)) as ResultOf<T>;
}
