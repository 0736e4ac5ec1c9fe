import { namedProperties, variablesInSight } from "../../interpret/in-sight.js";
import type { Chain } from "../../syntax/chains.js";
import type { Machine } from "../../interpret/machine.js";
import type { Scope } from "../../interpret/scope.js";
import type { At } from "../../syntax/parse.js";
import { is, optionsOf, type Input, type ObjectValue, type Value } from "../../interpret/values.js";
import { traceCall, type Dispatcher } from "./calls.js";

export interface Visible {
  chain: Chain;
  value: Value;
}

/** What the code at one statement can see of a request. */
export interface View<T = undefined> {
  /** The request's variables and their properties, the innermost and latest first. */
  visible: Visible[];
  input: Input;
  params: ObjectValue;
  /** Whether what is returned there is the answer to the request. */
  canAnswer: boolean;
  extra: T;
}

function visibleIn(m: Machine, scope: Scope): Visible[] {
  const variables = variablesInSight(scope, "latest-first")
    .filter(({ binding }) => !m.predatesRequest(binding))
    .map(({ name, binding }): Visible => ({ chain: [name], value: binding.value }));
  const propertiesOf = ({ chain, value }: Visible): Visible[] =>
    is(value, "object") && !m.predatesRequest(value)
      ? namedProperties(value).map(([key, part]) => ({ chain: [...chain, key], value: part }))
      : [];
  const properties = variables.flatMap(propertiesOf);
  return [...variables, ...properties, ...properties.flatMap(propertiesOf)];
}

/** Runs a call as far as a statement, looks around, and returns from there. Undefined where it never gets that far. */
export function viewAt<T = undefined>(
  m: Machine,
  dispatcher: Dispatcher,
  name: Value,
  at: At,
  options: { args?: (input: Input) => Value; look?: (scope: Scope) => T } = {},
): View<T> | undefined {
  let seen: Pick<View<T>, "visible" | "extra"> | undefined;
  const refusal = m.array(at, []);
  const { input, params, result } = traceCall(m, dispatcher, name, {
    args: options.args,
    statement: () => (node, scope) => {
      if (node !== at.node) return undefined;
      seen ??= { visible: visibleIn(m, scope), extra: options.look?.(scope) as T };
      return { value: m.object(at, Object.entries({ isError: true, content: refusal })) };
    },
  });
  const isRefusal = (option: Value): boolean =>
    is(option, "object") && option.props.get("content") === refusal && option.props.get("isError") === true;
  return seen && { ...seen, input, params, canAnswer: optionsOf(result).some(isRefusal) };
}
