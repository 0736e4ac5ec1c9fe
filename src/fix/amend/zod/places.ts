import type { ZodCall, ZodExpression, ZodNode } from "../../../model/zod.js";
import { isCall, isFunction, isMember, lastName, parentOf, unwrap } from "../../../syntax/ast.js";
import { excerpt, type At } from "../../../syntax/parse.js";
import { showPlace, whyNotEditable } from "../../../facts/editable.js";
import type { Objection } from "./objections.js";
import type { Use, ZodUses } from "./uses.js";

/** An expression that a method can be chained to. */
export interface Place extends ZodExpression {
  at: At;
  /** The `.describe()` and `.meta()` calls that come before it, which Zod 4 forgets in a copy. */
  annotations: ZodCall[];
}

export const isAnnotation = ({ name }: ZodCall): boolean => /^(?:describe|meta|openapi)$/.test(name);

/** The name that an expression is kept under, unless a written type hides its class. */
function plainNameOf(at: At): string | undefined {
  let parent = parentOf(at);
  if (parent.node.type === "ReturnStatement") parent = parentOf(parentOf(parent));
  const { node } = parent;
  if (isFunction(node)) {
    if (node.returnType) return undefined;
    return node.type === "FunctionDeclaration" ? node.id?.name : plainNameOf(parent);
  }
  if (node.type === "VariableDeclarator")
    return node.id.type === "Identifier" && !node.id.typeAnnotation ? node.id.name : undefined;
  if (node.type === "ObjectProperty") return lastName(node.key);
  return node.type === "AssignmentExpression" ? lastName(node.left) : undefined;
}

/** Whether `at` names the result of `step`, rather than any schema that is passed to the code there. */
function refersTo({ node }: At, step: ZodCall): boolean {
  if (unwrap(node) !== node) return false;
  if (isMember(node) && lastName(node.object) === "shape") return true;
  const name = lastName(isCall(node) ? node.callee : node);
  return name !== undefined && name === plainNameOf(step.at);
}

/** Where a node's schema can be changed: where it is defined, and then nearer and nearer to the tool. */
function placesOf(node: ZodNode): Place[] {
  const { own, wrappedAt } = node;
  const last = own.findLastIndex((step) => !isAnnotation(step));
  const steps = own.slice(Math.max(last, 0));
  return steps.flatMap((step, index) => {
    const annotations = steps.slice(1, index + 1);
    const { at, isShorthand } = steps[index + 1]?.receiver ?? wrappedAt ?? node;
    return [
      ...(index === 0 && isCall(step.at.node) ? [{ at: step.at, annotations }] : []),
      ...(at && at.node !== step.at.node && refersTo(at, step) ? [{ at, isShorthand, annotations }] : []),
    ];
  });
}

function firstObjection(uses: Use[], objection: Objection): string | undefined {
  for (const use of uses) {
    const reason = objection(use);
    if (reason) return reason;
  }
  return undefined;
}

/** Why a change to an expression could reach more than the tools that it is right for. */
export function whyNotChange(uses: ZodUses, at: At, objection: Objection): string | undefined {
  const { project } = uses;
  const reason = whyNotEditable(project, at) ?? firstObjection(uses.usesOf(at.node), objection);
  if (reason) return reason;
  const { otherUse } = uses.flowOf(at);
  if (!otherUse) return undefined;
  const place = showPlace(project, otherUse.at);
  return otherUse.isPublicExport
    ? `it is exported to other packages at ${place}`
    : `it may check more than tool input, as it goes on to \`${excerpt(otherUse.at)}\` at ${place}`;
}

/** The first place with nothing against it or, where there is none, what is against the place of the definition. */
export function firstPlace(node: ZodNode, against: (place: Place) => string | undefined): Place | string {
  const reasons: string[] = [];
  for (const place of placesOf(node)) {
    const reason = against(place);
    if (!reason) return place;
    reasons.push(reason);
  }
  return reasons[0] ?? "it is not made by a call that a method can be chained to";
}
