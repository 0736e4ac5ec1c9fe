import type * as t from "@babel/types";
import { hasHoles } from "./holes.js";
import { is, type Value } from "./values.js";
import type { Machine } from "./machine.js";
import type { Scope } from "./scope.js";

// Each tool's request compares its name with those of the tools before it, which adds up to the square of their
// number. These shortcuts settle the plain comparisons, and count the same steps against the limits.

type Path = [variable: string, ...keys: string[]];

const isPlainText = (value: Value): value is string => typeof value === "string" && !hasHoles(value);

const ownProperty = (value: Value, key: string): Value =>
  is(value, "object") && value.spreads.length === 0 && !value.proto ? value.props.get(key) : undefined;

function pathOf(node: t.Node): Path | undefined {
  if (node.type === "Identifier") return [node.name];
  if (node.type !== "MemberExpression" || node.computed || node.property.type !== "Identifier") return undefined;
  const path = pathOf(node.object);
  return path && [...path, node.property.name];
}

/** The two sides of `(tool) => tool.name === params.name`, whichever way round they are. */
function comparisonIn(node: t.Node): { own: Path; other: Path } | undefined {
  if (node.type !== "ArrowFunctionExpression" || node.async) return undefined;
  const [item, ...more] = node.params;
  const { body } = node;
  if (item?.type !== "Identifier" || more.length > 0) return undefined;
  if (body.type !== "BinaryExpression" || body.operator !== "===") return undefined;
  const sides = [pathOf(body.left), pathOf(body.right)];
  const own = sides.find((path) => path?.[0] === item.name);
  const other = sides.find((path) => path?.[0] !== item.name);
  return own && other && { own, other };
}

/** The text at a path that starts at a variable of this request. An older one may have changed since. */
function textAt(m: Machine, scope: Scope, [variable, ...keys]: Path): string | undefined {
  const binding = m.request && !m.request.seesExpressions ? scope.find(variable) : undefined;
  if (!binding || m.predatesRequest(binding)) return undefined;
  const text = keys.reduce(ownProperty, binding.value);
  return isPlainText(text) ? text : undefined;
}

/** Whether a condition such as `name === "search"` is surely false. */
export function isOtherName(m: Machine, scope: Scope, node: t.Node): boolean {
  if (node.type !== "BinaryExpression" || node.operator !== "===" || node.right.type !== "StringLiteral") return false;
  const path = pathOf(node.left);
  const name = path && textAt(m, scope, path);
  if (!path || name === undefined || name === node.right.value || hasHoles(node.right.value)) return false;
  m.step(2 + path.length);
  return true;
}

/** For a callback that looks an item up by name, tells which items surely fail it, without the call. */
export function missesOf(m: Machine, callback: Value): ((item: Value) => boolean) | undefined {
  if (m.request?.isExhaustive || !is(callback, "function") || m.predatesRequest(callback)) return undefined;
  const comparison = comparisonIn(callback.at.node);
  const wanted = comparison && textAt(m, callback.scope, comparison.other);
  if (!comparison || wanted === undefined) return undefined;
  const ownKeys = comparison.own.slice(1);
  const steps = 1 + comparison.own.length + comparison.other.length;
  return (item) => {
    const name = is(item, "object") && m.predatesRequest(item) ? ownKeys.reduce(ownProperty, item) : undefined;
    if (name === wanted || !isPlainText(name)) return false;
    m.step(steps);
    return true;
  };
}
