import type { Machine } from "../../interpret/machine.js";
import type { RegisterCall, StrictForm } from "../../model/register-call.js";
import { ancestorsOf, isFunction, statementOf, unwrap } from "../../syntax/ast.js";
import { textOf, type At } from "../../syntax/parse.js";
import { APP_FUNCTION } from "./aliases.js";
import { isReference, registerCallOf } from "./register-call.js";
import { CALL_DIRECTLY, isAliasedTool, writtenArguments, type Registration } from "./registration.js";
import { isMethodReplaced, sdkOf } from "./sdk.js";
import { strictObjectOf } from "./shape-owner.js";
import { nameOf } from "./tool.js";
import { zodOfShapes } from "./zod-name.js";

const BY_HAND = "Register it with `inputSchema: z.object(shape).strict()` by hand";

/** Whether the handler's type is tied to the shape's in a way that a ZodObject would not satisfy. */
function isTypedByShape({ at, schema }: RegisterCall, toolCount: number): boolean {
  if (at.file.language !== "ts") return false;
  const isGeneric = [...ancestorsOf(at), at.node].some((node) => "typeParameters" in node && node.typeParameters);
  return isGeneric || toolCount > 1 || unwrap(schema.at.node) !== schema.at.node;
}

/** Above a loop or an arrow without braces, a shape would lose sight of their variables. */
function canHoist(call: At): boolean {
  const between = ancestorsOf(call).slice(ancestorsOf(statementOf(call)).length);
  return !between.some((node) => isFunction(node) || /^(?:For|Class)/.test(node.type));
}

/** The code of a call's first argument, where running it twice does no harm. */
function repeatableName({ at: { file, node } }: RegisterCall): string | undefined {
  const [argument] = writtenArguments(node);
  const name = argument && unwrap(argument);
  const parts = name?.type === "TemplateLiteral" ? name.expressions : [name];
  return name && parts.every((part) => part && isReference(part)) ? textOf({ file, node: name }) : undefined;
}

/** How a call that registers raw shapes can refuse unknown keys on the project's SDK, or what to do instead. */
export function strictFormOf(m: Machine, registrations: [Registration, ...Registration[]]): StrictForm | string {
  const [registration] = registrations;
  const sdk = sdkOf(registration.capture, m.project.pkg);
  if (sdk.form === "none")
    return `SDK ${sdk.version} drops unknown keys whatever it is given. Upgrade it to 1.23 or later.`;
  if (isMethodReplaced(m)) return `${BY_HAND}: the server's own method is replaced at run time.`;
  if (isAliasedTool(registration)) return CALL_DIRECTLY;
  const call = registerCallOf(registration, sdk);
  if (!call) return `${BY_HAND}: the call does not spell out its arguments.`;
  const { at, kind, reference } = call.schema;
  const shapes = registrations.filter((one) => one.kind === "shape") as typeof registrations;
  const zod = zodOfShapes(shapes, at, m.project.pkg);
  if (!zod) return `${BY_HAND}: the Zod that the shape is made with cannot be named here.`;

  const keepsTypes = !isTypedByShape(call, registrations.length);
  const wraps = sdk.form === "config" && keepsTypes;
  const otherTools = registrations.filter((one) => one.kind !== "shape" && one.kind !== "none").map(nameOf);
  const mayBeAbsent = registrations.some((one) => one.kind === "none");
  const canPassOver = call.style === "config" && reference !== undefined && (wraps || otherTools.length === 0);
  if (shapes.length < registrations.length && !canPassOver)
    return `${BY_HAND}: the same call also registers tools that have no raw shape.`;
  const object = shapes.length < registrations.length ? undefined : strictObjectOf(registrations, call.schema);
  const form = { call, zod, object, name: repeatableName(call), otherTools, mayBeAbsent };
  if (wraps) return { ...form, change: { how: "wrap" } };
  const isCompatible = keepsTypes || !at.file.text.includes("ZodRawShapeCompat");
  // Early versions of `registerAppTool` do not give the tool back.
  const givesTool = registration.capture.call?.method !== APP_FUNCTION;
  if (!sdk.canAssign || !isCompatible || !givesTool) return `${BY_HAND}: the handler's type depends on the shape's.`;
  if (reference) {
    // A config's type lets `inputSchema` be absent, and a cast is part of what makes a shape compile.
    const shape = kind !== "config" ? textOf(at) : keepsTypes ? reference : `{ ...${reference} }`;
    return { ...form, change: { how: "assign", shape } };
  }
  const toolName = registrations.length === 1 ? nameOf(registration) : undefined;
  return canHoist(call.at)
    ? { ...form, change: { how: "hoist", toolName } }
    : "Move the shape to a constant, then run `toolstrict fix`.";
}
