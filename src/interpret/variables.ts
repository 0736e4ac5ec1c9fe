import type * as t from "@babel/types";
import { choice, opaque, unknown, type Value } from "./values.js";
import { willChange } from "./changes.js";
import { join } from "./join.js";
import { atOf, type Machine } from "./machine.js";
import { mayBeState, mayHaveChanged } from "./mutability.js";
import type { At } from "../syntax/parse.js";
import type { Binding, Scope } from "./scope.js";

const GLOBAL_CONSTANTS = new Map<string, Value>([
  ["undefined", undefined],
  ["NaN", NaN],
  ["Infinity", Infinity],
]);

export function declare(m: Machine, scope: Scope, name: string, value: Value, isConstant = false): void {
  scope.bindings.set(name, { value, born: m.clock, isConstant });
}

export function readVariable(m: Machine, scope: Scope, node: t.Identifier): Value {
  const { name } = node;
  const binding = scope.find(name);
  if (!binding) {
    if (name === "arguments") return m.array(atOf(scope, node), [...scope.activation.args]);
    return GLOBAL_CONSTANTS.has(name) ? GLOBAL_CONSTANTS.get(name) : opaque(atOf(scope, node), { op: "global" }, name);
  }
  return binding.isConstant ? binding.value : readBinding(m, atOf(scope, node), name, binding);
}

export function readBinding(m: Machine, at: At, name: string, binding: Binding): Value {
  if (binding.read) return binding.read();
  const { value } = binding;
  if (binding.isConstant) return value;
  m.noteRead(binding);
  if (!m.predatesRequest(binding) || !mayBeState(m, value)) return value;
  // State such as `let connected = false` may be anything by the time that a request comes.
  return mayHaveChanged(m, at.file, name, value, binding.wasAssigned ? 1 : 0) ? choice([value, unknown(at)]) : value;
}

export function writeVariable(m: Machine, scope: Scope, name: string, value: Value): void {
  const binding = scope.find(name);
  if (!binding) return declare(m, scope.hoisting, name, value);
  willChange(m, binding);
  // After `if (unset) return`, a function's own variables are seen by nothing else, but a setting may keep its default.
  const mayBeSkipped = !m.request && binding.born < m.since && scope.hoisting.parent?.find(name) === binding;
  binding.value =
    binding.born >= m.branchSince && !mayBeSkipped
      ? value
      : join(m, atOf(scope, scope.file.ast.program), binding.value, value);
  binding.wasAssigned = true;
}
