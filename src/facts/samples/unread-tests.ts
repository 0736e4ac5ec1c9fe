import type { Event } from "../../interpret/events.js";
import { heldIn, sourcesOf } from "../../interpret/provenance.js";
import { is, isPrimitive, operandsOf, optionsOf, type Opaque, type Value } from "../../interpret/values.js";
import { isSamePath } from "../../schema/paths.js";
import { ANY, type ArgumentPath } from "../../schema/types.js";
import { exitOf } from "../../syntax/ast.js";
import { textOf, type At } from "../../syntax/parse.js";
import { isAction } from "../failure.js";
import {
  asksNoForm,
  decidesRefusal,
  isAboutMachine,
  placesOf,
  refusedAnswersOf,
  type RefusedAnswer,
} from "../refusing-tests.js";
import { typeOfOperands } from "../own-checks.js";
import { methodOf, receiverOf } from "../steps.js";
import { UNKNOWN } from "./builtins.js";
import type { Evaluator } from "./evaluator.js";
import { isHarmfulPart } from "./sample.js";

const holdsSample = (evaluator: Evaluator, values: Value[]): boolean =>
  values.flatMap(heldIn).some((one) => isHarmfulPart(evaluator.sample, evaluator.result(one)));

const holdsPath = (outer: ArgumentPath, path: ArgumentPath): boolean =>
  outer.length > 0 && outer.length < path.length && isSamePath(outer, path.slice(0, outer.length));

/** Whether a value is worked out from the sample's text or its characters, in a way that could not be followed. */
function isUnread(evaluator: Evaluator, value: Value): boolean {
  const isOpen = (step: Opaque): boolean =>
    evaluator.result(step) === UNKNOWN && !asksNoForm(step) && !(step.origin.op === "call" && step.origin.isAwaited);
  return sourcesOf(value, isOpen).some((step) => {
    if (is(step, "input")) return isSamePath(step.path, [...evaluator.sample.path, ANY]);
    if (!is(step, "opaque") || step.origin.op !== "call" || !isOpen(step)) return false;
    const operands = [receiverOf(step), ...operandsOf(step.origin)];
    return operands.some((one) => Array.isArray(evaluator.result(one))) || holdsSample(evaluator, operands);
  });
}

/** As a branch of a helper that converts some forms of a path, and refuses none. */
const returnsPath = (branch: At): boolean =>
  /^(?:\{\s*)?return path\.(?:resolve|normalize)\(\w+\)/.test(textOf(branch));

function asksIfPieceIsEmpty(test: Value): boolean {
  const isPiece = (one: Value): boolean =>
    isPrimitive(one) ||
    (is(one, "opaque") &&
      one.origin.op === "member" &&
      optionsOf(one.origin.object).every((list) => is(list, "opaque") && methodOf(list) === "split"));
  return (
    is(test, "opaque") &&
    test.origin.op === "operator" &&
    test.origin.operator === "!" &&
    test.origin.operands.flatMap(optionsOf).every(isPiece)
  );
}

/** Whether an exit hangs on a test of the sample that could not be worked out, or a refusal on a service not knowing it. */
export function isUnreadTest(evaluator: Evaluator, event: Event): boolean {
  if (event.kind === "call") {
    const isAsked = !isAboutMachine(event.callee) && holdsSample(evaluator, event.args) && isAction(event);
    return isAsked && decidesRefusal(placesOf(event), true);
  }
  const { node } = event.at;
  // Only the validator of all the arguments is read.
  if (event.kind === "validate") return holdsPath(event.input.path, evaluator.sample.path);
  if (event.kind !== "test" || event.logging || node.type !== "IfStatement") return false;
  // A loop that tests the type of each item may have been taken to run for none.
  const isOfWrongType = ({ subject, answer }: RefusedAnswer): boolean =>
    is(subject, "opaque") &&
    operandsOf(subject.origin).some((one) => typeOfOperands(one).length > 0) &&
    evaluator.result(subject) === answer;
  if (evaluator.sample.path.includes(ANY) && refusedAnswersOf(event).some(isOfWrongType)) return true;
  const mayStop = exitOf(node.consequent)
    ? !returnsPath({ ...event.at, node: node.consequent })
    : refusedAnswersOf(event).length > 0;
  return mayStop && !asksIfPieceIsEmpty(event.value) && isUnread(evaluator, event.value);
}
