import type * as t from "@babel/types";
import { inputsOf, isPlumbing } from "../../facts/usage.js";
import type { RefusalForm } from "../../model/enforcement.js";
import { ancestorsOf, contains, isFunction, isWithin, unwrap, statementsOf } from "../../syntax/ast.js";
import { eventsOf, type Event } from "../../interpret/events.js";
import type { Machine } from "../../interpret/machine.js";
import { endOf, startOf, textOf, type At } from "../../syntax/parse.js";
import { is } from "../../interpret/values.js";
import { walk } from "../../syntax/walk.js";
import type { Answer } from "./answer.js";
import { isLog } from "./blocks.js";
import { positionsOf, type Step } from "./follow.js";
import type { Handled, Pairing } from "./pairing.js";
import { payloadOf } from "../providers/index.js";
import { formReaching, formsOfType } from "./refusal-form.js";

/** The forms that a variable can take, by its type or by what it starts as. */
function formsOfVariable(at: At, name: string): RefusalForm[] {
  const declarators = ancestorsOf(at)
    .flatMap((node) => statementsOf(node) ?? [])
    .flatMap((node) => (node.type === "VariableDeclaration" ? node.declarations : []));
  const declarator = declarators.findLast(({ id }) => id.type === "Identifier" && id.name === name);
  if (declarator?.id.type !== "Identifier") return [];
  const { id, init } = declarator;
  const start = init && !contains(at.node, init) && at.file.language === "ts" && !id.typeAnnotation ? init.type : "";
  if (start === "" || start === "NullLiteral") return formsOfType(at, id.typeAnnotation);
  return start === "StringLiteral" ? ["text"] : init && textOf({ ...at, node: init }) === "{}" ? ["object"] : [];
}

/** Whether all of the tool's work lies in one node. Outside it, top-level fields may be picked or logged, and no more. */
function holdsWork({ call, branch }: Handled, step: At, node: t.Node): boolean {
  const { frame, order } = call.steps.get(step.node) as Step;
  const placeOf = (moment: Pick<Step, "at" | "frame">): t.Node | undefined => positionsOf(moment).get(frame)?.node;
  const isEarly = (place: t.Node | undefined): boolean => place !== undefined && endOf(place) <= startOf(node);
  const isHarmless = (event: Event): boolean => {
    const place = placeOf(event);
    if (!place || contains(node, place)) return true;
    if (event.frame !== frame && isEarly(place)) return false;
    if (event.kind === "read") return event.input.path.length === 1;
    if (event.kind !== "call" && event.kind !== "enter") return event.kind !== "write" || !isEarly(place);
    const isGivenField = event.args.some((arg) => inputsOf(arg).some(({ path }) => path.length > 0));
    if (event.kind === "call" && is(event.receiver, "input")) return false;
    return event.logging || (event.kind === "call" && isPlumbing(event)) || !(isEarly(place) || isGivenField);
  };
  const hasEarlyBranch = branch && branch.frame.depth > frame.depth && isEarly(placeOf(branch));
  return !hasEarlyBranch && call.events.slice(order).every(isHarmless);
}

/** Whether fields are read outside a node, so that a refused call needs an object to read them from. */
function readsOutside(passing: Handled[], step: At, node: t.Node): boolean {
  return passing.some(({ call }) =>
    eventsOf(call.events, "read").some((event) => {
      const place = positionsOf(event).get((call.steps.get(step.node) as Step).frame);
      return place !== undefined && !contains(node, place.node);
    }),
  );
}

/** Leaves the flow of the loop as it is, and only swaps what the handler would have given. */
export function replacedResult(m: Machine, pairing: Pairing, { at }: Step, passing: Handled[]): Answer | undefined {
  const { name, results } = (passing[0] as Handled).call;
  const siblings = statementsOf(ancestorsOf(at).at(-1))?.filter((node) => startOf(node) >= startOf(at.node)) ?? [
    at.node,
  ];
  const isWorkIn = (node: t.Node): boolean => passing.every((one) => holdsWork(one, at, node));
  const formAt = (nodes: t.Node[], allowed: RefusalForm[]): RefusalForm | undefined =>
    formReaching(m, pairing, name, { nodes, isReturned: false }, allowed);
  // What comes ahead of the swap runs for a refused call too, so it may only declare and log.
  const isIdle = (node: t.Node): boolean =>
    isLog({ ...at, node }) || (node.type === "VariableDeclaration" && !/\bawait\b/.test(textOf({ ...at, node })));
  const busy = siblings.findIndex((node) => !isIdle(node));
  for (const statement of siblings
    .slice(0, busy < 0 ? undefined : busy + 1)
    .filter(isWorkIn)
    .reverse()) {
    const here = { file: at.file, node: statement };
    const isRead = readsOutside(passing, at, statement);
    const [declarator] = statement.type === "VariableDeclaration" ? statement.declarations : [];
    if (declarator?.id.type === "Identifier" && declarator.init) {
      const { init } = declarator;
      const form = passing.some(({ call }) => call.parses.some((parse) => parse.at.node === unwrap(init)))
        ? undefined
        : formAt([init], formsOfVariable(here, declarator.id.name));
      if (form) return { how: "replace", expression: init, form, isRead };
    }
    const assignments: t.AssignmentExpression[] = [];
    walk(statement, (node) => {
      if (node.type === "AssignmentExpression" && node.left.type === "Identifier") assignments.push(node);
      return !isFunction(node);
    });
    const holdsResult = results.some((result) => isWithin(result.at, here));
    for (const variable of new Set(holdsResult ? [] : assignments.map(({ left }) => (left as t.Identifier).name))) {
      const nodes = assignments
        .filter(({ left }) => (left as t.Identifier).name === variable)
        .map(({ right }) => right);
      const form = formAt(nodes, formsOfVariable(here, variable));
      if (form) return { how: "assign", statement, variable, form, isRead };
    }
    const payload = results.map((result) => isWithin(result.at, here) && payloadOf(result.at)).find(Boolean);
    if (payload && (declarator || statement.type === "ExpressionStatement") && !payload.property.shorthand) {
      const expression = payload.property.value;
      const isWhole =
        isWorkIn(expression) && /\(/.test(textOf({ ...at, node: expression }).replace("JSON.stringify(", ""));
      if (isWhole) return { how: "replace", expression, form: payload.form, isRead };
    }
  }
  return undefined;
}
