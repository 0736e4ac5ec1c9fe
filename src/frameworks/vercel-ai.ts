import { isZodValue } from "../analysis/zod/calls.js";
import { ancestorsOf, isCall, keyName, lastName, propertyNamed } from "../source/ast.js";
import { callValue } from "../source/interpreter/calls.js";
import type { Capture, Machine } from "../source/interpreter/machine.js";
import type { At } from "../source/parse.js";
import { moduleOf } from "../source/provenance.js";
import { is, optionsOf, ownValue, present, type ObjectValue, type Value } from "../source/values.js";
import type { Framework } from "./framework.js";
import { calleeOf, declaredBy } from "./own-handler/declared.js";
import { handlerSites, type Declared } from "./own-handler/site.js";

const TOOL = /^(?:ai|@ai-sdk\/provider-utils)\.(?:tool|dynamicTool)$/;
const WRAPPER = /^(?:ai|@ai-sdk\/[\w-]+)\.(jsonSchema|zodSchema)\(\)$/;
const SCHEMA_KEYS = ["inputSchema", "parameters"];

/** The key or the variable that a tool is written under, which is the best name where no request shows another. */
function writtenName(at: At): string | undefined {
  for (const node of ancestorsOf(at).reverse()) {
    if (node.type === "ObjectProperty") return keyName(node.key, node.computed);
    if (node.type === "VariableDeclarator") return lastName(node.id);
    if (node.type === "AssignmentExpression") return lastName(node.left);
    if (node.type === "FunctionDeclaration") return node.id?.name;
  }
  return undefined;
}

/** The options of `tool(…)`, or a plain object that has the same. */
function optionsIn(value: Value): ObjectValue | undefined {
  if (is(value, "object")) return SCHEMA_KEYS.some((key) => isSchema(ownValue(value, key))) ? value : undefined;
  if (!is(value, "opaque") || value.origin.op !== "call" || !is(value.origin.callee, "opaque")) return undefined;
  const { callee, args } = value.origin;
  const isTool = TOOL.test(calleeOf({ callee, args, at: value.at, method: undefined, receiver: undefined }));
  return isTool && is(args[0], "object") ? args[0] : undefined;
}

const wrapperOf = (value: Value): string | undefined =>
  is(value, "opaque") ? WRAPPER.exec(value.name ?? "")?.[1] : undefined;
const isSchema = (value: Value): boolean => wrapperOf(value) !== undefined || isZodValue(value);

function read(m: Machine, options: ObjectValue, name: Value): Declared {
  const declared = { ...declaredBy("vercel-ai", options, SCHEMA_KEYS, "execute"), name };
  const { schema, at } = declared;
  const [inner, settings] = is(schema, "opaque") && schema.origin.op === "call" ? schema.origin.args : [];
  if (wrapperOf(schema) !== "jsonSchema") {
    const validator = wrapperOf(schema) ? inner : schema;
    const isKnown = validator === undefined || (moduleOf(validator) !== undefined && is(validator, "opaque"));
    return { ...declared, schema: validator, validatedBy: isKnown || !declared.handler ? "the AI SDK" : undefined };
  }
  return {
    ...declared,
    schema: is(inner, "function") ? callValue(m, at, inner, []) : inner,
    validatedBy: ownValue(settings, "validate") === undefined ? undefined : "the AI SDK",
    // Version 4, which says `parameters`, lets a handler's error end the run.
    mustReturn: !options.props.has("inputSchema"),
  };
}

function namesOf(captures: Capture[]): Map<ObjectValue, Value> {
  const names = new Map<ObjectValue, Value>();
  for (const set of captures.flatMap(({ value }) => optionsOf(ownValue(value, "tools")))) {
    for (const [key, tool] of is(set, "object") ? set.props : []) {
      for (const options of optionsOf(present(tool)).map(optionsIn)) if (options) names.set(options, key);
    }
  }
  const named = new Set([...names.keys()].map(({ at }) => at.node));
  for (const { value, at, call } of captures) {
    const options = call && optionsIn(value);
    if (options && !named.has(options.at.node)) names.set(options, writtenName(at) ?? "default");
  }
  return names;
}

/** The Vercel AI SDK. It checks arguments against Zod and its like, but `jsonSchema` only describes them. */
export const vercelAi: Framework = {
  hint: /["'](?:npm:)?(?:ai(?:@[\d^~.]+)?|@ai-sdk\/provider-utils)["']/,
  watches: (node, file) =>
    file.language !== "json" &&
    (isCall(node)
      ? node.arguments.length === 1 && /tool$/i.test(lastName(node.callee) ?? "")
      : node.type === "ObjectExpression" && propertyNamed(node, "tools") !== undefined),
  sites: (captures, m) =>
    handlerSites(
      m,
      [...namesOf(captures)].map(([options, name]) => read(m, options, name)),
    ),
};
