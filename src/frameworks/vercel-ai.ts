import type { Node } from "@babel/types";
import { isZodValue } from "../facts/zod/calls.js";
import { replace } from "../fix/text/edits.js";
import { ancestorsOf, isCall, keyName, lastName, propertyNamed } from "../syntax/ast.js";
import { callValue } from "../interpret/calls.js";
import type { Capture, Machine } from "../interpret/machine.js";
import { textOf, type At } from "../syntax/parse.js";
import { trace } from "../interpret/trace.js";
import { is, optionsOf, ownValue, present, type ObjectValue, type Value } from "../interpret/values.js";
import type { Framework } from "./framework.js";
import { calleeOf, declaredBy } from "./own-handler/declared.js";
import { isOlder, isPlainJsonSchema, isStandardSchema, versionOf } from "./own-handler/schema-kinds.js";
import { handlerSites, type Declared } from "./own-handler/site.js";

const TOOL = /^(?:ai|@ai-sdk\/provider-utils)\.(?:tool|dynamicTool)$/;
const WRAPPER = /^(?:ai|@ai-sdk\/[\w-]+)\.(jsonSchema|zodSchema)\(\)$/;
const REQUEST = /^(?:generateText|streamText|ToolLoopAgent)$/;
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

/** The key under which the project's AI SDK looks for a schema. Version 5 renamed it. */
function schemaKeyOf(m: Machine, { at }: ObjectValue): string | undefined {
  const version = /["']npm:ai@[~^]?(\d+)/.exec(at.file.text)?.[1] ?? versionOf(m, "ai");
  if (version === undefined) return undefined;
  return isOlder(version, "5.0.0") ? "parameters" : "inputSchema";
}

/** What mends a schema under the key of another version: the right key, unless other code may read the wrong one. */
function misplaced({ at }: ObjectValue, written: string, wanted: string): Declared["ignored"] {
  const property = at.node.type === "ObjectExpression" ? propertyNamed(at.node, written) : undefined;
  const parent = ancestorsOf(at).at(-1);
  if (property?.type !== "ObjectProperty" || !parent || !isCall(parent) || at.file.text.includes(`.${written}`))
    return { advice: `This version of the AI SDK reads \`${wanted}\`, not \`${written}\`. Rename the key.` };
  return { edit: replace({ ...at, node: property.key }, property.shorthand ? `${wanted}: ${written}` : wanted) };
}

/** Whether the `validate` of `jsonSchema(schema, { validate })` can say no. */
function canRefuse(m: Machine, at: At, validate: Value): boolean {
  if (!is(validate, "function")) return validate !== undefined;
  const { result, events } = trace(m, { at }, (input) => callValue(m, at, validate, [input]));
  const mayThrow =
    events.some(
      (event) =>
        event.kind === "validate" || event.kind === "call" || (event.kind === "enter" && event.callee !== validate),
    ) || /\bthrow\b/.test(textOf(validate.at));
  return mayThrow || optionsOf(result).some((answer) => ownValue(answer, "success") !== true);
}

function checksOf(m: Machine, declared: Declared): Partial<Declared> {
  const { schema, at, handler } = declared;
  const [inner, settings] = is(schema, "opaque") && schema.origin.op === "call" ? schema.origin.args : [];
  if (wrapperOf(schema) === "jsonSchema") {
    return {
      schema: is(inner, "function") ? callValue(m, at, inner, []) : inner,
      validatedBy: canRefuse(m, at, ownValue(settings, "validate")) ? "the AI SDK" : undefined,
    };
  }
  if (isPlainJsonSchema(schema)) return { ignored: { advice: "Wrap it in the AI SDK's `jsonSchema(…)`." } };
  const validator = wrapperOf(schema) ? inner : schema;
  const isKnown = validator === undefined || isSchema(schema) || isStandardSchema(validator);
  return { schema: validator, validatedBy: isKnown || !handler ? "the AI SDK" : undefined };
}

function read(m: Machine, options: ObjectValue, name: Value, isGivenToSdk: boolean): Declared {
  const wanted = isGivenToSdk ? schemaKeyOf(m, options) : undefined;
  const keys = wanted ? [wanted, ...SCHEMA_KEYS] : SCHEMA_KEYS;
  const written = keys.find((key) => options.props.has(key));
  const declared = { ...declaredBy("vercel-ai", options, keys, "execute"), name };
  return {
    ...declared,
    ...checksOf(m, declared),
    ...(wanted &&
      written &&
      written !== wanted &&
      options.spreads.length === 0 && { ignored: misplaced(options, written, wanted) }),
    // Version 4, which says `parameters`, lets a handler's error end the run.
    onThrow: written === "inputSchema" ? undefined : "ends-run",
  };
}

/** The tools that the SDK is sure to be given as they are written. A plain object may be converted on the way. */
function givenToSdk(captures: Capture[]): Set<ObjectValue | undefined> {
  const isRequest = (node: Node | undefined): boolean =>
    !!node && (isCall(node) || node.type === "NewExpression") && REQUEST.test(lastName(node.callee) ?? "");
  const tools = captures.flatMap(({ value, at, call }) => {
    if (call) return [value];
    const set = isRequest(ancestorsOf(at).at(-1)) ? ownValue(value, "tools") : undefined;
    return is(set, "object") ? [...set.props.values()].map(present) : [];
  });
  return new Set(tools.map(optionsIn));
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
  sites(captures, m) {
    const given = givenToSdk(captures);
    return handlerSites(
      m,
      [...namesOf(captures)].map(([options, name]) => read(m, options, name, given.has(options))),
    );
  },
};
