import { eventsOf, type Event } from "../interpret/events.js";
import { unconverted } from "../interpret/probing-run.js";
import type { Trace } from "../interpret/trace.js";
import type { Input } from "../interpret/values.js";
import type { Usage } from "../model/usage.js";
import { ANY, type TypeName } from "../schema/types.js";
import { ancestorsOf, contains, unwrap } from "../syntax/ast.js";
import { typeOfOperands } from "./own-checks.js";
import { nameOf } from "./steps.js";
import { inputsOf } from "./usage.js";

/** As in `Array.isArray(tags) ? tags : [tags]`. */
function picksListOfOne({ at }: Event): boolean {
  const choice = ancestorsOf(at).findLast((node) => node.type === "ConditionalExpression");
  const branches = choice && contains(choice.test, at.node) ? [choice.consequent, choice.alternate].map(unwrap) : [];
  return branches.some((node) => node.type === "ArrayExpression" && node.elements.length === 1);
}

/** The types that a handler has a branch for, as it has for text in `flag === "true"`. */
export function handledTypesOf({ events }: Trace): Usage["handledTypes"] {
  const calls = eventsOf(events, "call");
  const isParsed = (input: Input): boolean =>
    calls.some(
      ({ callee, args }) =>
        /^(?:Number$|(?:Number\.)?parse)/.test(nameOf(callee)) && inputsOf(unconverted(args[0])).includes(input),
    );
  const handled = (event: Event): [Input[], TypeName] | undefined => {
    if (event.kind === "call")
      return nameOf(event.callee) === "Array.isArray" && picksListOfOne(event)
        ? [inputsOf(event.args[0]), "string"]
        : undefined;
    if (event.kind !== "compare") return undefined;
    const { subject, other, at } = event;
    if (other === "true" || other === "false") return [inputsOf(subject), "string"];
    if (other === "string")
      return [typeOfOperands(subject).filter((one) => isParsed(one) || picksListOfOne(event)), "string"];
    // Beside a test for `undefined`, it only asks whether the argument is there.
    const isAlone = other === null && ancestorsOf(at).at(-1)?.type !== "LogicalExpression";
    return isAlone && "operator" in at.node && at.node.operator === "===" ? [inputsOf(subject), "null"] : undefined;
  };
  return events.flatMap((event) => {
    const [inputs = [], type = "null"] = (!event.logging && handled(event)) || [];
    return inputs.filter(({ path }) => path.length > 0 && !path.includes(ANY)).map(({ path }) => ({ path, type }));
  });
}
