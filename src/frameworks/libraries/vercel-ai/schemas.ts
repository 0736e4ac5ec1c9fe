import { isZodValue } from "../../../facts/zod/calls.js";
import type { Program } from "../../../interpret/program.js";
import { is, optionsOf, ownValue, type ObjectValue, type Value } from "../../../interpret/values.js";
import { ancestorsOf, isCall, propertyNamed } from "../../../syntax/ast.js";
import { textOf, type At } from "../../../syntax/parse.js";
import type { DeclaredTool } from "../define.js";
import { isOlder, isPlainJsonSchema, isStandardSchema, parsedBy, versionOf } from "../schema-kinds.js";

export const SCHEMA_KEYS = ["inputSchema", "parameters"];
const WRAPPER = /^(?:ai|@ai-sdk\/[\w-]+)\.(jsonSchema|zodSchema|asSchema)\(\)$/;

const wrapperOf = (value: Value): string | undefined =>
  is(value, "opaque") ? WRAPPER.exec(value.name ?? "")?.[1] : undefined;
export const unwrapped = (value: Value): Value =>
  wrapperOf(value) && is(value, "opaque") && value.origin.op === "call" ? value.origin.args[0] : value;
export const isSchema = (value: Value): boolean => wrapperOf(value) !== undefined || isZodValue(value);

/** The key under which the project's AI SDK looks for a schema. Version 5 renamed it. */
export function schemaKeyOf(program: Program, { at }: ObjectValue): string | undefined {
  const version = /["']npm:ai@[~^]?(\d+)/.exec(at.file.text)?.[1] ?? versionOf(program, "ai");
  if (version === undefined) return undefined;
  return isOlder(version, "5.0.0") ? "parameters" : "inputSchema";
}

/** What mends a schema under the key of another version: the right key, unless other code may read the wrong one. */
export function misplaced({ at }: ObjectValue, written: string, wanted: string): DeclaredTool["ignored"] {
  const property = at.node.type === "ObjectExpression" ? propertyNamed(at.node, written) : undefined;
  const parent = ancestorsOf(at).at(-1);
  if (property?.type !== "ObjectProperty" || !parent || !isCall(parent) || at.file.text.includes(`.${written}`))
    return { advice: `This version of the AI SDK reads \`${wanted}\`, not \`${written}\`. Rename the key.` };
  return { kind: "rename-key", property: { ...at, node: property }, to: wanted };
}

/** Whether the `validate` of `jsonSchema(schema, { validate })` can say no. */
function canRefuse(program: Program, at: At, validate: Value): boolean {
  if (!is(validate, "function")) return validate !== undefined;
  const { result, events } = program.trace(at, validate);
  const mayThrow =
    events.some(
      (event) =>
        event.kind === "validate" || event.kind === "call" || (event.kind === "enter" && event.callee !== validate),
    ) || /\bthrow\b/.test(textOf(validate.at));
  return mayThrow || optionsOf(result).some((answer) => ownValue(answer, "success") !== true);
}

export function checksOf(program: Program, declared: DeclaredTool): Partial<DeclaredTool> {
  const { schema, at, handler } = declared;
  const [inner, settings] = is(schema, "opaque") && schema.origin.op === "call" ? schema.origin.args : [];
  if (wrapperOf(schema) === "jsonSchema") {
    return {
      schema: is(inner, "function") ? program.call(at, inner, []) : inner,
      validatedBy: canRefuse(program, at, ownValue(settings, "validate")) ? "the AI SDK" : undefined,
    };
  }
  if (isPlainJsonSchema(schema)) return { ignored: { advice: "Wrap it in the AI SDK's `jsonSchema(…)`." } };
  const validator = wrapperOf(schema) ? inner : schema;
  const isKnown = validator === undefined || isSchema(schema) || isStandardSchema(validator);
  return { schema: validator, ...((isKnown || !handler) && parsedBy("the AI SDK")) };
}
