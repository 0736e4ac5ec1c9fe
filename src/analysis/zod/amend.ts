import { quoted } from "../../edit/style.js";
import type { TextEdit } from "../../model/change.js";
import { chainCalls, wrapSchema } from "../../rewrite/chain-calls.js";
import { declareHelpers, declarePattern } from "../../rewrite/declare-once.js";
import { replace } from "../../rewrite/edits.js";
import { styleOf } from "../../rewrite/style.js";
import { isPrivatePattern } from "../../schema/harden/standard-pattern.js";
import type { Json, JsonObject, NamedPattern, Pointer } from "../../schema/types.js";
import { isCall, isMember, lastName } from "../../source/ast.js";
import { hasHoles } from "../../source/holes.js";
import { endOf, textOf, type At } from "../../source/parse.js";
import { moduleOf } from "../../source/provenance.js";
import { pathKey } from "../usage.js";
import { agreesToClose, agreesToId, isSameUse, type Agreement } from "./agreement.js";
import type { Step } from "./calls.js";
import type { Ledger, Reading, Use } from "./ledger.js";
import { canChange, isAnnotation, placesOf, type Place } from "./places.js";
import { parentOf } from "./references.js";

type Edits = TextEdit[] | undefined;

const allOf = (parts: Edits[]): Edits => (parts.includes(undefined) ? undefined : (parts as TextEdit[][]).flat());

const partOf = ({ reading, node }: Use, ...keys: string[]): Use[] => {
  const part = reading.nodes.get(pathKey([...node.pointer, ...keys]));
  return part ? [{ reading, node: part }] : [];
};

/** The `z.object` of `z.object(…)`, as its namespace and its name. */
function calleeOf(factory: Step | undefined): { z: string; name: At } | undefined {
  const at = factory?.namespaces.includes("coerce") ? undefined : factory?.value.at;
  if (!at || !isCall(at.node) || !isMember(at.node.callee)) return undefined;
  const { object, property } = at.node.callee;
  return { z: textOf({ file: at.file, node: object }), name: { file: at.file, node: property } };
}

function isZod3(ledger: Ledger, { value }: Step): boolean {
  const module = moduleOf(value) ?? "";
  const version = ledger.m.project.pkg.dependency("zod")?.version ?? "";
  return module.endsWith("/v3") || (module === "zod" && version.startsWith("3."));
}

/** Chains calls to a node's schema, at the first place that is right for all who use it. */
function chain(
  ledger: Ledger,
  use: Use,
  agrees: Agreement,
  write: (at: At) => { calls: string[]; edits?: TextEdit[] },
): Edits {
  const forgotten = ({ annotations }: Place): Step[] => annotations.filter((step) => !isZod3(ledger, step));
  const canRepeat = ({ name, args: [text] }: Step): boolean =>
    name === "describe" && typeof text?.value === "string" && !hasHoles(text.value);
  const place = placesOf(use.node).find((one) => forgotten(one).every(canRepeat) && canChange(ledger, one.at, agrees));
  if (!place) return undefined;
  const { calls, edits = [] } = write(place.at);
  const description = forgotten(place).at(-1)?.args[0]?.value;
  if (typeof description === "string") calls.push(`describe(${quoted(description, styleOf(place.at.file))})`);
  return [...edits, ...chainCalls(place, calls)];
}

function close(ledger: Ledger, use: Use): Edits {
  const { type } = use.node;
  if (type.anyOf) {
    const branches = type.anyOf.flatMap((_, index) => partOf(use, "anyOf", `${index}`));
    const isOpen = ({ node }: Use): boolean =>
      !!(node.type.anyOf ?? node.type.allOf ?? node.type.fields) && node.type.rest === undefined;
    return allOf(branches.filter(isOpen).map((branch) => close(ledger, branch)));
  }
  const agrees = agreesToClose(ledger);
  const [factory] = type.own;
  if (type.kind !== "object" || !factory || !agrees(use)) return undefined;
  if (!factory.isMini) return chain(ledger, use, agrees, () => ({ calls: ["strict()"] }));
  const callee = calleeOf(factory);
  return callee && canChange(ledger, factory.value.at, agrees) ? [replace(callee.name, "strictObject")] : undefined;
}

function constrain(ledger: Ledger, use: Use, patterns: NamedPattern[], maxLength: Json | undefined): Edits {
  const { type } = use.node;
  const [factory] = type.own;
  if (type.kind !== "string" || !factory) return undefined;
  const isOwn = isSameUse(use);
  const z = calleeOf(factory)?.z;
  const isInReach = (other: Use): boolean => !factory.isMini || other.node.slot.at?.file === factory.value.at.file;
  if (factory.isMini && !z) return undefined;
  const sharedWith = (...names: string[]): Agreement => {
    const isId = agreesToId(ledger, names);
    return (other) => isInReach(other) && (isOwn(other) || (isId(use) && isId(other)));
  };
  const write = ({ file }: At): { calls: string[]; edits: TextEdit[] } => {
    const declared = patterns.map((pattern) => declarePattern(file, pattern));
    const calls = declared.map(({ name, message }, index) =>
      isPrivatePattern(patterns[index] as NamedPattern)
        ? `refine((text) => ${name}.test(text), ${message})`
        : `regex(${name}, ${message})`,
    );
    if (typeof maxLength === "number") calls.push(`${factory.isMini ? "maxLength" : "max"}(${maxLength})`);
    // In Zod 3, a refined string has no more checks to chain.
    calls.sort((a, b) => Number(a.startsWith("refine")) - Number(b.startsWith("refine")));
    return {
      calls: factory.isMini ? [`check(${calls.map((call) => `${z}.${call}`).join(", ")})`] : calls,
      edits: declared.flatMap(({ edits }) => edits),
    };
  };
  const id = patterns[0]?.name ?? "";
  // An ID that one tool requires and another does not can take the form that also allows "".
  return (
    chain(ledger, use, sharedWith(id), write) ?? chain(ledger, use, sharedWith(id, id.replace(/^OPTIONAL_/, "")), write)
  );
}

function enumerate(ledger: Ledger, use: Use, values: Json): Edits {
  const [factory, ...others] = use.node.type.own;
  const callee = calleeOf(factory);
  if (factory?.name !== "string" || factory.args.length > 0 || !callee || !others.every(isAnnotation)) return undefined;
  if (!Array.isArray(values) || !values.every((value) => typeof value === "string")) return undefined;
  const { at } = factory.value;
  const fallback = use.node.json.default;
  if (fallback !== undefined && !values.includes(fallback as string)) return undefined;
  if (!canChange(ledger, at, isSameUse(use))) return undefined;
  const list = values.map((value) => quoted(value, styleOf(at.file))).join(", ");
  return [{ ...replace(callee.name, `enum([${list}])`), end: endOf(at.node) }];
}

/** Takes away the `.optional()` of a field that has no other reason to be optional. */
function demand(ledger: Ledger, field: Use): Edits {
  const { type, json, slot } = field.node;
  const optionals = type.trail.filter(
    ({ node }) => isCall(node) && /^(?:optional|nullish)$/.test(lastName(node.callee) ?? ""),
  );
  const [at] = optionals;
  if (!at || !isCall(at.node) || !isMember(at.node.callee) || at.node.arguments.length > 0) return undefined;
  const isPlain = optionals.every(({ node }) => node === at.node) && lastName(at.node.callee) === "optional";
  if (!isPlain || "isOptional" in slot || json.default !== undefined || type.kind === "any") return undefined;
  const start = endOf(at.node.callee.object);
  if (!/^\s*\.optional\(\)$/.test(at.file.text.slice(start, endOf(at.node)))) return undefined;
  return canChange(ledger, at, isSameUse(field)) ? [{ ...replace(at, ""), start }] : undefined;
}

function requireKeys(ledger: Ledger, use: Use, keys: Json): Edits {
  if (!Array.isArray(keys)) return undefined;
  const added = keys.map(String).filter((key) => !use.node.json.required?.includes(key));
  return allOf(added.map((key) => partOf(use, "properties", key).map((field) => demand(ledger, field))[0]));
}

function refusePrototypeKeys(ledger: Ledger, use: Use): Edits {
  const { kind, own } = use.node.type;
  const [factory] = own;
  const z = calleeOf(factory)?.z;
  if (!factory || !z || factory.isMini) return undefined;
  const keepsTypes = ({ at }: Place): boolean => {
    const { node: parent } = parentOf(at);
    // A wrapped object has no `.extend()` or `.shape`, which a named one may be asked for.
    const isNamed = !/^(?:ObjectProperty|ArrayExpression|\w*CallExpression|\w*MemberExpression)$/.test(parent.type);
    const isTyped = kind !== "any" && isZod3(ledger, factory) && ledger.flowOf(at).passesAnnotation;
    return !(kind === "object" && isNamed) && !isTyped;
  };
  // A discriminated union takes real objects only.
  const agrees: Agreement = ({ node: { path, pointer, type } }) =>
    path.length > 0 && (kind !== "object" || (type.own.length <= own.length && pointer.at(-2) !== "anyOf"));
  const place = placesOf(use.node).find(
    (one) => one.at.file === factory.value.at.file && canChange(ledger, one.at, agrees) && keepsTypes(one),
  );
  if (!place) return undefined;
  const { names, edits } = declareHelpers(
    place.at.file,
    z,
    kind === "any" ? ["refuseUnsafeKeys"] : ["refuseUnsafeKeys", "withChecks"],
  );
  const [check, withChecks] = names;
  if (!withChecks && place.annotations.length > 0 && !isZod3(ledger, factory)) return undefined;
  return [
    ...edits,
    ...(withChecks ? wrapSchema(place, `${withChecks}(`, `, ${check})`) : chainCalls(place, [`superRefine(${check})`])),
  ];
}

/** The edits that make a tool's own Zod say what these keywords say. */
export function amendZod(ledger: Ledger, reading: Reading, pointer: Pointer, keywords: JsonObject): Edits {
  const node = reading.nodes.get(pathKey(pointer));
  if (!node) return undefined;
  const use = { reading, node };
  const { "x-patterns": patterns, maxLength, ...others } = keywords;
  const parts = Object.entries(others).map(([keyword, value]): Edits => {
    if (keyword === "additionalProperties" && value === false) return close(ledger, use);
    if (keyword === "x-safe-keys") return refusePrototypeKeys(ledger, use);
    if (keyword === "enum") return enumerate(ledger, use, value);
    return keyword === "required" ? requireKeys(ledger, use, value) : undefined;
  });
  if (patterns !== undefined || maxLength !== undefined)
    parts.push(constrain(ledger, use, (patterns ?? []) as unknown as NamedPattern[], maxLength));
  const edits = allOf(parts);
  return edits?.length ? edits : undefined;
}
