import type { Node, ObjectExpression } from "@babel/types";
import { indentAt } from "../../syntax/style.js";
import type { TextEdit } from "../../model/change.js";
import { endOf, startOf, type At } from "../../syntax/parse.js";
import type { Project } from "../../syntax/project.js";
import { expectedTypesOf } from "../../syntax/types/expected-type.js";
import { memberNamed, membersOf, shapesAt, type Shape } from "../../syntax/types/resolve-type.js";
import { insertAt } from "../text/edits.js";
import { lineEnd } from "../../syntax/lines.js";
import { cached, perObject } from "../../workspace/cache.js";
import { styleOf } from "../text/style.js";

type Written = Exclude<Shape, "foreign">;

function addMember(shape: Written, member: string): TextEdit {
  const { file, node } = shape;
  const last = membersOf(shape).at(-1) as Node;
  const separator = /[;,]/.exec(file.text[endOf(last) - 1] ?? "")?.[0] ?? "";
  const end = lineEnd(file.text, endOf(last));
  if (end >= endOf(node)) return insertAt(file, endOf(last), separator ? ` ${member}${separator}` : `; ${member}`);
  return insertAt(file, end, styleOf(file).eol + indentAt(file.text, startOf(last)) + member + separator);
}

const shapesByPath = perObject((_type: Node) => new Map<string, Shape[]>());

/** The project's own object types that a literal is checked against and that would not take the keyword. */
function typesLacking(project: Project, literal: At, keyword: string): Written[] {
  return expectedTypesOf(project, literal).flatMap(({ type, path }) => {
    const shapes = cached(shapesByPath(type.node), path.join(), () => shapesAt(project, type, path));
    const written = shapes.filter((shape): shape is Written => shape !== "foreign" && membersOf(shape).length > 0);
    if (written.length < shapes.length || written.some((shape) => memberNamed(shape, keyword))) return [];
    return written
      .toSorted((a, b) => Number(!memberNamed(a, "properties")) - Number(!memberNamed(b, "properties")))
      .slice(0, 1);
  });
}

/** The literals that can take a new keyword without a type error, with the edits to their types that this needs. */
export function admitKeyword(
  project: Project,
  literals: At<ObjectExpression>[],
  keyword: string,
  type: string,
): { admitted: At<ObjectExpression>[]; edits: TextEdit[] } {
  const widened = new Map<Node, Written>();
  const admitted = literals.filter((literal) => {
    const lacking = literal.file.language === "ts" ? typesLacking(project, literal, keyword) : [];
    if (lacking.some(({ file }) => !project.isSelected(file.path))) return false;
    for (const shape of lacking) widened.set(shape.node, shape);
    return true;
  });
  return { admitted, edits: [...widened.values()].map((shape) => addMember(shape, `${keyword}?: ${type}`)) };
}
