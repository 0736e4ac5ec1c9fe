// For a project on Zod 3, this file takes the place of zod-4.ts.
import type { CallIssue } from "./calls.js";

/** The issues of each branch of a union that failed. */
export function branchesOf({
  unionErrors = [],
}: CallIssue & { unionErrors?: { issues: CallIssue[] }[] }): CallIssue[][] {
  return unionErrors.map(({ issues }) => issues);
}
