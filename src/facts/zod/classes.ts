import { is, opaque, type Opaque, type Value } from "../../interpret/values.js";
import type { At } from "../../syntax/parse.js";
import { memberOf, stepOf, zodMajorOf, type Step } from "./calls.js";
import { checkedBy, formatOf } from "./checks.js";
import type { TypeReader } from "./type-reader.js";
import { UNREAD, type ZodType } from "./zod-type.js";
import { capitalised } from "../../schema/wording.js";

/** The object that Zod makes of a chain of calls. */
export interface ZodInstance {
  /** Its class, less the `Zod` in front. */
  name: string;
  major: 3 | 4 | undefined;
  /** The call that made one of this class. */
  made?: Step;
  /** What that call was given, with the schema that it was called on first. */
  args: Value[];
  /** The calls since, which kept the class. */
  later: Step[];
  description?: Value;
  /** The call that gave this very object. A field of `.partial()` has none. */
  self?: Opaque;
}

const SAME_NAME =
  /^(?:string|number|boolean|null|any|unknown|date|object|array|tuple|record|enum|nativeEnum|literal|union|discriminatedUnion|intersection|lazy|optional|nullable)$/;
const WRAPPERS = new Map([
  ["optional", "Optional"],
  ["nullable", "Nullable"],
  ["default", "Default"],
  ["array", "Array"],
  ["or", "Union"],
  ["and", "Intersection"],
]);
const RESHAPES = /^(?:strict|strip|passthrough|loose|catchall|(?:safeE|e)xtend|merge|pick|omit|partial|required)$/;
const REFINES = /^(?:refine|superRefine)$/;
/** The wrappers to which Zod 3 hands a description on. */
const KEEPS_DESCRIPTION = /^(?:optional|nullable|default|or|transform)$/;
const A_STRING: ZodType = { ...UNREAD, json: { type: "string" } };

const methodCall = (at: At, object: Value, key: string): Value =>
  opaque(at, { op: "call", callee: opaque(at, { op: "member", object, key }), args: [] });

function classOfFactory({ name, namespaces }: Step, major: ZodInstance["major"]): string | undefined {
  if (name === "preprocess") return major === 3 ? "Effects" : undefined;
  if (name === "nativeEnum" && major === 4) return "Enum";
  // Zod 4 has a class for each format.
  if (formatOf(name) && (name !== "date" || namespaces.includes("iso"))) return "StringFormat";
  return SAME_NAME.test(name) ? capitalised(name) : /^(?:strict|loose)Object$/.test(name) ? "Object" : undefined;
}

function afterMethod(inner: ZodInstance, receiver: Value, step: Step): ZodInstance | undefined {
  const { name, value: self } = step;
  const { major } = inner;
  const args = step.args.map(({ value }) => value);
  if (name === "describe") return { ...inner, self, description: args[0] };
  // It stands for two checks.
  if (name === "safe") return undefined;
  const isReshaped = inner.name === "Object" && RESHAPES.test(name);
  const isChecked = checkedBy(A_STRING, step) ?? checkedBy(UNREAD, step) ?? (major === 4 && REFINES.test(name));
  if (isReshaped || isChecked) {
    const description = isReshaped && (major === 4 || name === "merge") ? undefined : inner.description;
    const meta = name === "meta" && is(args[0], "object") ? args[0].props.get("description") : undefined;
    return { ...inner, self, later: [...inner.later, step], description: meta ?? description };
  }
  const runsCode = major !== undefined && (name === "transform" || REFINES.test(name));
  const outer = runsCode ? (major === 3 ? "Effects" : "Pipe") : WRAPPERS.get(name);
  const description = major === 3 && KEEPS_DESCRIPTION.test(name) ? inner.description : undefined;
  return outer
    ? { name: outer, self, major, made: step, args: [receiver, ...args], later: [], description }
    : undefined;
}

const instances = new WeakMap<Opaque, ZodInstance | undefined>();

/** The schema that a value is, where all the calls that made it are known. */
export function instanceOf(types: TypeReader, value: Value): ZodInstance | undefined {
  if (!is(value, "opaque")) return undefined;
  if (!instances.has(value)) instances.set(value, readInstance(types, value));
  return instances.get(value);
}

function readInstance(types: TypeReader, value: Opaque): ZodInstance | undefined {
  const step = stepOf(value);
  if (!step) {
    const [holder, key] = memberOf(value);
    const [owner, part] = memberOf(holder);
    if (part !== "shape" || typeof key !== "string") return key === "element" ? unwrapped(types, holder) : undefined;
    const field = types.typeAt({ value: owner }).fields?.get(key);
    const inner = field && instanceOf(types, field.value);
    if (!inner || field.isOptional === undefined) return inner;
    const description = inner.major === 3 ? inner.description : undefined;
    const optional = { name: "Optional", major: inner.major, args: [field.value], later: [], description };
    return field.isOptional ? optional : undefined;
  }
  if (step.receiver) {
    const receiver = step.receiver.value;
    if (step.name === "unwrap" || step.name === "removeDefault") return unwrapped(types, receiver);
    const isNullish = step.name === "nullish";
    const wrapped = isNullish ? methodCall(step.value.at, receiver, "nullable") : receiver;
    const inner = instanceOf(types, wrapped);
    return inner && afterMethod(inner, wrapped, isNullish ? { ...step, name: "optional" } : step);
  }
  const major = zodMajorOf(types.m.project.pkg, value);
  const name = step.module.includes("mini") ? undefined : classOfFactory(step, major);
  const args = step.args.map((arg) => arg.value);
  const options = name === "Object" ? args[1] : args.at(-1);
  const description = is(options, "object") ? options.props.get("description") : undefined;
  return name ? { name, self: value, major, made: step, args, later: [], description } : undefined;
}

function unwrapped(types: TypeReader, wrapper: Value): ZodInstance | undefined {
  const outer = instanceOf(types, wrapper);
  return outer && /^(?:Optional|Nullable|Default|Array)$/.test(outer.name)
    ? instanceOf(types, outer.args[0])
    : undefined;
}
