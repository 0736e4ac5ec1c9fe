// For a project on Zod 3, zod-3.ts takes the place of this file.
import type { CallIssue } from "./calls.js";

/** The issues of each branch of a union that failed. Zod 4 gives their paths from the union on. */
export function branchesOf({ path, errors = [] }: CallIssue & { errors?: CallIssue[][] }): CallIssue[][] {
  return errors.map((branch) => branch.map((issue) => ({ ...issue, path: [...path, ...issue.path] })));
}
