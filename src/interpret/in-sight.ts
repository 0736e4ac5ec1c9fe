import type { Binding, Scope } from "./scope.js";
import { is, type Value } from "./values.js";

export const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;

export interface Variable {
  name: string;
  binding: Binding;
  isTopLevel: boolean;
}

/** The variables that code in a scope can name, the innermost first. */
export function variablesInSight(start: Scope, order: "as-declared" | "latest-first" = "as-declared"): Variable[] {
  const variables: Variable[] = [];
  for (let scope: Scope | undefined = start; scope; scope = scope.parent) {
    for (const [name, binding] of order === "latest-first" ? [...scope.bindings].reverse() : scope.bindings) {
      if (start.find(name) === binding) variables.push({ name, binding, isTopLevel: !scope.parent });
    }
  }
  return variables;
}

export const valueOfBinding = (binding: Binding): Value => (binding.read ? binding.read() : binding.value);

/** The properties of an object that can follow a dot. */
export const namedProperties = (value: Value): [string, Value][] =>
  is(value, "object") ? [...value.props].filter(([key]) => IDENTIFIER.test(key)) : [];
