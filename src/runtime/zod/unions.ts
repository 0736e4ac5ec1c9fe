import type { z } from "zod";
import { describeIssue, type CallIssue } from "./calls.js";
import { branchesOf } from "./zod-4.js";

/** Zod says of a union only that it failed, so these are the problems of the branches that came closest. */
export function closestProblemsIn(schema: z.ZodType, args: unknown): string[] {
  const issues = closestIssuesIn(schema, args, 20);
  return issues.map((issue) => (issue.isAlternative ? "or " : "") + describeIssue(issue, schema, args));
}

export type BranchIssue = CallIssue & { isAlternative?: boolean };

export function closestIssuesIn(schema: z.ZodType, args: unknown, most?: number): BranchIssue[] {
  const result = schema.safeParse(args);
  return result.success === false ? closestIssues(result.error.issues.slice(0, most)) : [];
}

export function closestIssues(issues: CallIssue[]): BranchIssue[] {
  const found: BranchIssue[] = [];
  for (const issue of issues) {
    const branches = branchesOf(issue).map(closestIssues);
    const isWrongType = ({ code, path }: CallIssue) => code === "invalid_type" && path.length === issue.path.length;
    const distances = branches.map((branch) => (branch.some(isWrongType) ? Infinity : branch.length));
    const closest = branches.filter((_, index) => distances[index] === Math.min(...distances));
    for (const [first] of closest.slice(1)) if (first) first.isAlternative = true;
    for (const branch of closest.length > 0 ? closest : [[issue]]) found.push(...branch);
  }
  return found;
}
