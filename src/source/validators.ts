import { guardNameOf } from "../analysis/guard-state.js";
import { wildcardOf } from "./holes.js";
import type { Invocation, Machine } from "./interpreter/machine.js";
import { heldIn, moduleOf } from "./provenance.js";
import {
  choice,
  hasProps,
  is,
  isTainted,
  newInput,
  opaque,
  optionsOf,
  unknown,
  type Input,
  type Value,
} from "./values.js";

const LIBRARIES: [RegExp, string][] = [
  [/^zod(?:\/|$)/, "Zod"],
  [/^(?:@hapi\/)?joi$/, "Joi"],
  [/^ajv(?:\/|-draft|$)/, "Ajv"],
  [/^valibot$/, "Valibot"],
  [/^yup$/, "Yup"],
  [/^arktype$/, "ArkType"],
  [/^(?:@sinclair\/)?typebox(?:\/|$)/, "TypeBox"],
  [/^superstruct$/, "Superstruct"],
  [/^(?:jsonschema|@cfworker\/json-schema|@exodus\/schemasafe)$/, "a JSON Schema validator"],
];
const ZOD_METHOD = /^(?:safeParse|parse)(?:Async)?$/;
const THROWS = /^(?:parse|parseAsync|assert|attempt|validateSync|validateAsync|create|decode)$/i;
const GIVES_VERDICT = /^(?:is|isValid|isValidSync|allows|check|errors)$/i;
const TAKES_ANYTHING = /^zod[^(]*\.(?:any|unknown)\(\)$/;
const CHECKS = /parse|valid|assert|attempt|check|decode|errors|allows|^is$|^create$/i;
const NOT_A_SCHEMA = /^(?:JSON|Date|Number|URL|path|url|querystring|qs|yaml|js-yaml|json5)\b/i;

/** The argument that a value is, is a copy of, or was picked from field by field. */
export function subjectOf(value: Value): Input | undefined {
  for (const option of optionsOf(value)) {
    if (is(option, "input")) return option;
    if (!is(option, "object")) continue;
    const copied = option.spreads.find(({ source }) => source.kind === "input")?.source;
    if (is(copied, "input")) return copied;
    for (const part of option.props.values()) {
      for (const field of optionsOf(part)) if (is(field, "input")) return field.parent ?? field;
    }
  }
  return undefined;
}

function libraryOf({ callee, receiver, method }: Invocation): string | undefined {
  const module = moduleOf(callee);
  const library = module && LIBRARIES.find(([pattern]) => pattern.test(module))?.[1];
  const isCompiled = is(callee, "opaque") && callee.origin.op === "call";
  if (library) return isCompiled || CHECKS.test(calledName(callee) ?? "") ? library : undefined;
  if (is(callee, "opaque") && callee.name?.endsWith(".fromJsonSchema().~standard.validate")) return "the SDK";
  if (!ZOD_METHOD.test(method ?? "")) return undefined;
  // A copy of Zod inside a bundle, or a schema whose definition is out of sight.
  if (hasProps(receiver)) return receiver.props.has("_def") || receiver.props.has("_zod") ? "Zod" : undefined;
  return is(receiver, "opaque") && !receiver.tainted && !NOT_A_SCHEMA.test(receiver.name ?? "") ? "Zod" : undefined;
}

const calledName = (callee: Value): string | undefined =>
  is(callee, "opaque") && callee.origin.op === "member" ? String(callee.origin.key) : undefined;

/** The key that the guard's third argument gives a name. Under a computed key that is unknown, it is among the spreads. */
function keyAmong(madeNames: Value, name: Value): Value {
  if (!is(madeNames, "object")) return undefined;
  if (typeof name === "string") return madeNames.props.get(name);
  for (const { source } of madeNames.spreads) {
    if (source.kind === "opaque" && source.origin.op === "member" && source.origin.object === name)
      return source.origin.key;
  }
  return undefined;
}

function answerOfGuard(m: Machine, { callee, args, at }: Invocation): { value: Value } | undefined {
  const guardName = is(callee, "function") ? guardNameOf(callee.at) : undefined;
  if (!is(callee, "function") || guardName === undefined) return undefined;
  const [name, given, madeNames] = args;
  const text = typeof name === "string" ? name : undefined;
  const key = keyAmong(madeNames, name) ?? (text && wildcardOf(text)) ?? name;
  const input = subjectOf(given) ?? heldIn(given).find((part) => is(part, "input"));
  const verdict = opaque(at, { op: "call", callee, args });
  if (input) m.emit(at, { kind: "guard", input, guard: callee, key, verdict });
  const data = guardName.endsWith("Json") && input ? input : given;
  return {
    value: m.object(at, Object.entries({ success: verdict, data, refusal: unknown(at), message: unknown(at) })),
  };
}

/** Stands in for a call of a validation library or of our own guard, and notes that it was made. */
export function recogniseValidator(m: Machine, call: Invocation): { value: Value } | undefined {
  const { callee, receiver, args, at } = call;
  const guarded = answerOfGuard(m, call);
  if (guarded || (is(callee, "function") && !ZOD_METHOD.test(call.method ?? ""))) return guarded;
  const given = args.find((arg) => subjectOf(arg) !== undefined);
  const input = subjectOf(given);
  const library = input && libraryOf(call);
  if (!input || !library) return undefined;
  const isOfUnknownKind = library === "Zod" && moduleOf(callee) === undefined;
  if (isOfUnknownKind && input.path.length > 0) return undefined;

  const method = calledName(callee) ?? call.method ?? "";
  const validator =
    given === args[0] ? (is(callee, "opaque") && callee.origin.op === "call" ? callee : receiver) : args[0];
  if (is(validator, "opaque") && TAKES_ANYTHING.test(validator.name ?? "")) return { value: given };
  const result = newInput(input.path, true);
  m.risks++;
  if (THROWS.test(method) || (library === "Yup" && method === "validate")) {
    const isAssertion = /^assert$/i.test(method) || library === "Yup";
    m.emit(at, { kind: "validate", input, given, library, validator, result: isAssertion ? input : result });
    return { value: result };
  }
  const verdict = opaque(at, { op: "call", callee, args: isTainted(given) ? args : [input] });
  m.emit(at, { kind: "validate", input, given, library, validator, result, verdict });
  if (library === "Ajv" || GIVES_VERDICT.test(method)) return { value: verdict };
  if (library === "ArkType") return { value: choice([verdict, result]) };
  return {
    value: {
      ...m.object(
        at,
        ["data", "value", "output"].map((key) => [key, result]),
      ),
      proto: verdict,
    },
  };
}
