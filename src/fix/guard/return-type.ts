import type * as t from "@babel/types";
import { functionAround, keyName, lastName } from "../../syntax/ast.js";
import type { At } from "../../syntax/parse.js";
import type { Project } from "../../syntax/project.js";
import { membersOf, shapesAt } from "../../syntax/types/resolve-type.js";

const isBeyondRefusal = (member: t.TSTypeElement): boolean =>
  member.type === "TSPropertySignature" &&
  !member.optional &&
  !/^(?:content|isError)$/.test(keyName(member.key, false) ?? "");

/** Whether the function around `at` has a return type of the project's own, with a field that no refusal has. */
export function returnsMoreThanRefusal(project: Project, at: At): boolean {
  const annotation = functionAround(at)?.returnType;
  let type = annotation?.type === "TSTypeAnnotation" ? annotation.typeAnnotation : undefined;
  if (type?.type === "TSTypeReference" && lastName(type.typeName) === "Promise") type = type.typeParameters?.params[0];
  if (!type) return false;
  const shapes = shapesAt(project, { file: at.file, node: type }, []);
  const demanding = shapes.filter((shape) => shape !== "foreign" && membersOf(shape).some(isBeyondRefusal));
  return type.type === "TSUnionType"
    ? demanding.length > 0 && demanding.length === shapes.length
    : demanding.length > 0;
}
