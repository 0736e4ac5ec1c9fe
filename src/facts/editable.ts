import { relative, sep } from "node:path";
import { isCall } from "../syntax/ast.js";
import { excerpt, locate, type At } from "../syntax/parse.js";
import type { Project } from "../syntax/project.js";

const fileName = ({ pkg }: Project, { file }: At): string => relative(pkg.root, file.path).replaceAll(sep, "/");

/** A place as a message gives it: `src/schemas.ts:12`. */
export const showPlace = (project: Project, at: At): string => `${fileName(project, at)}:${locate(at).line}`;

/** Why this run cannot write to the file that holds an expression. Undefined where it can. */
export function whyNotEditable(project: Project, at: At): string | undefined {
  const problem = project.problem(at.file.path);
  if (problem) return `${fileName(project, at)} ${problem.message}`;
  return project.isSelected(at.file.path) ? undefined : `${fileName(project, at)} is not among the files of this run`;
}

/** What a call calls, as a message gives it. */
export const calleeExcerpt = ({ file, node }: At): string =>
  excerpt({ file, node: isCall(node) || node.type === "NewExpression" ? node.callee : node });
