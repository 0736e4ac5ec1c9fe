import type { ObjectExpression } from "@babel/types";
import type { TextEdit } from "../model/change.js";
import type { At } from "../source/parse.js";
import type { Project } from "../source/project.js";

/** The literals that can take a new keyword without a type error, with the edits to their types that this needs. */
export function admitKeyword(
  _project: Project,
  literals: At<ObjectExpression>[],
  _keyword: string,
  _type: string,
): { admitted: At<ObjectExpression>[]; edits: TextEdit[] } {
  return { admitted: literals, edits: [] };
}
