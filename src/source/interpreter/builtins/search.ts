import type * as t from "@babel/types";
import { hasHoles } from "../../holes.js";
import { is, type Value } from "../../values.js";
import type { Machine } from "../machine.js";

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

/**
 * For a callback that looks an item up by name, tells which items surely fail it, without the call.
 * Each tool's request searches the whole list of tools, so those calls would add up to the square of their number.
 */
export function missesOf(m: Machine, callback: Value): ((item: Value) => boolean) | undefined {
  const { request } = m;
  if (!request || request.isExhaustive || request.hooks.expression) return undefined;
  if (!is(callback, "function") || m.predatesRequest(callback)) return undefined;
  const comparison = comparisonIn(callback.at.node);
  const binding = comparison && callback.scope.find(comparison.other[0]);
  // A variable from before the request may have changed since.
  if (!comparison || !binding || m.predatesRequest(binding)) return undefined;
  const [ownKeys, otherKeys] = [comparison.own.slice(1), comparison.other.slice(1)];
  const wanted = otherKeys.reduce(ownProperty, binding.value);
  if (!isPlainText(wanted)) return undefined;

  // A call that is spared counts against the limits all the same.
  const steps = 1 + comparison.own.length + comparison.other.length;
  return (item) => {
    const name = is(item, "object") && m.predatesRequest(item) ? ownKeys.reduce(ownProperty, item) : undefined;
    if (name === wanted || !isPlainText(name)) return false;
    for (let step = 0; step < steps; step++) m.step();
    return true;
  };
}
