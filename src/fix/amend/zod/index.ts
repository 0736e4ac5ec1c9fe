import { zodMajorAt } from "../../../facts/zod/calls.js";
import type { Tool } from "../../../model/site.js";
import { IDENTIFIER } from "../../../interpret/in-sight.js";
import type { ZodCall, ZodSource } from "../../../model/zod.js";
import { quoted } from "../../../syntax/style.js";
import { joinAmendments, type Amendment } from "../../../model/amendment.js";
import type { TextEdit } from "../../../model/change.js";
import { chainCalls, wrapSchema } from "../../text/chain-calls.js";
import { declarePattern } from "../../text/declare-once.js";
import { replace } from "../../text/edits.js";
import { prefersStrictObject } from "../../text/strict-object.js";
import { braced, styleOf } from "../../text/style.js";
import { helperNamerOf } from "../../../generated/helpers/read.js";
import { isPortable } from "../../../schema/portable.js";
import { testCode, testOf } from "../../../schema/zod/string-tests.js";
import { ANY, type Json, type JsonObject, type NamedPattern, type Pointer } from "../../../schema/types.js";
import { isCall, isMember, lastName, parentOf } from "../../../syntax/ast.js";
import { endOf, excerpt, textOf, type At } from "../../../syntax/parse.js";
import { showPlace } from "../../../facts/editable.js";
import { pathKey } from "../../../schema/paths.js";
import { objectionToClosing, objectionToSharing, showUse, takesIdPattern, type Objection } from "./objections.js";
import type { ZodUses, Use } from "./uses.js";
import { firstPlace, isAnnotation, whyNotChange, type Place } from "./places.js";

const NOT_READ = { reason: "that part of the Zod could not be read" };
const NO_NAMESPACE = { reason: "it is not written as a call such as `z.string()`" };

const LOSES_METADATA = "Zod 4 would drop its description or metadata in the changed copy";

const unless = (reason: string | undefined, edits: TextEdit[]): Amendment => (reason ? { reason } : { edits });

const isMini = ({ module }: ZodCall): boolean => module.includes("mini");

const partOf = ({ source, node }: Use, ...keys: string[]): Use[] => {
  const part = source.nodes.get(pathKey([...node.pointer, ...keys]));
  return part ? [{ source, node: part }] : [];
};

/** The `z.object` of `z.object(…)`, as its namespace and its name. */
function calleeOf(factory: ZodCall | undefined): { z: string; name: At } | undefined {
  const at = factory?.namespaces.includes("coerce") ? undefined : factory?.at;
  if (!at || !isCall(at.node) || !isMember(at.node.callee)) return undefined;
  const { object, property } = at.node.callee;
  return { z: textOf({ file: at.file, node: object }), name: { file: at.file, node: property } };
}

const isZod3 = ({ project }: ZodUses, { module }: ZodCall): boolean => zodMajorAt(project.pkg, module) === 3;

/** Chains calls to a node's schema, at the first place that is right for all who use it. */
function chain(
  uses: ZodUses,
  use: Use,
  objection: Objection,
  write: (at: At) => { calls: string[]; edits?: TextEdit[] },
  against: (at: At) => string | undefined = () => undefined,
): Amendment {
  const forgotten = ({ annotations }: Place): ZodCall[] => annotations.filter((step) => !isZod3(uses, step));
  const canRepeat = ({ name, text }: ZodCall): boolean => name === "describe" && text !== undefined;
  const place = firstPlace(use.node, (one) =>
    forgotten(one).every(canRepeat) ? (whyNotChange(uses, one.at, objection) ?? against(one.at)) : LOSES_METADATA,
  );
  if (typeof place === "string") return { reason: place };
  const { calls, edits = [] } = write(place.at);
  const description = forgotten(place).at(-1)?.text;
  if (description !== undefined) calls.push(`describe(${quoted(description, styleOf(place.at.file))})`);
  return { edits: calls.length > 0 ? [...edits, ...chainCalls(place, calls)] : edits };
}

/** Chains `.extend({ _approved: z.unknown().optional() }).strict()`. */
function closeWith(uses: ZodUses, use: Use, objection: Objection, extraKeys: string[]): Amendment {
  const { own } = use.node;
  const factory = own[0] as ZodCall;
  const z = /^(?:object|looseObject)$/.test(factory.name) ? calleeOf(factory)?.z : undefined;
  if (!z) return NO_NAMESPACE;
  if (isMini(factory) || own.some(({ name }) => /^(?:refine|superRefine|check)$/.test(name)))
    return { reason: "it cannot be extended with the keys that the handler reads" };
  const style = styleOf(factory.at.file);
  const fields = extraKeys.map(
    (key) => `${IDENTIFIER.test(key) ? key : quoted(key, style)}: ${z}.unknown().optional()`,
  );
  const calls = [`extend(${braced(fields.join(", "), style)})`, "strict()"];
  const amended = chain(uses, use, objection, () => ({ calls }));
  const isElsewhere = amended.edits?.some(({ file }) => file !== factory.at.file.path);
  return isElsewhere ? { reason: "it is defined in another file, for tools that read other keys" } : amended;
}

function close(uses: ZodUses, use: Use, extraKeys: string[]): Amendment {
  const { kind, own, branches: length, isIntersection } = use.node;
  if (length !== undefined) {
    const branches = Array.from({ length }, (_, index) => partOf(use, "anyOf", `${index}`)).flat();
    const isOpen = ({ node }: Use): boolean =>
      (node.branches !== undefined || node.isIntersection || !!node.keys) && !node.otherKeys;
    return joinAmendments(branches.filter(isOpen).map((branch) => close(uses, branch, extraKeys)));
  }
  if (isIntersection) return { reason: "each side of an intersection would refuse the other's keys" };
  const objection = objectionToClosing(uses, extraKeys);
  const [factory] = own;
  if (kind !== "object" || !factory) return { reason: "it is not a `z.object`" };
  const reason = objection(use);
  if (reason) return { reason };
  if (extraKeys.length > 0) return closeWith(uses, use, objection, extraKeys);
  const callee = calleeOf(factory);
  const renamed = callee && [replace(callee.name, "strictObject")];
  if (isMini(factory)) return renamed ? unless(whyNotChange(uses, factory.at, objection), renamed) : NO_NAMESPACE;
  const canRename = renamed && factory.name === "object" && factory.hasArguments;
  return chain(uses, use, objection, ({ file, node }) =>
    canRename && node === factory.at.node && prefersStrictObject(file)
      ? { calls: [], edits: renamed }
      : { calls: ["strict()"] },
  );
}

/** The library that would lose sight of a field's description if a refinement were put around it. */
function seekerOfDescription(uses: ZodUses, { source, node: { own } }: Use): string | undefined {
  const isInside = own.some(({ name, hasArguments }) => name === "describe" || (name === "string" && hasArguments));
  const tools = isInside && own.at(-1)?.name !== "describe" ? uses.toolsNamed(source.owner) : [];
  return tools.flatMap(({ validation: one }) => (one.by === "library" && one.needsDescriptions ? one.library : []))[0];
}

/** Why a string cannot be refined here. On Zod 3 it would no longer be a ZodString. */
function whyNotRefine(uses: ZodUses, factory: ZodCall, at: At): string | undefined {
  if (!isZod3(uses, factory)) return undefined;
  const [seeker] = uses.usesOf(at.node).flatMap((use) => seekerOfDescription(uses, use) ?? []);
  if (seeker) return `${seeker} would not find its description behind a refinement. Put \`.describe()\` last`;
  const { stringUse, passesAnnotation } = uses.flowOf(at);
  if (stringUse)
    return `\`${excerpt(stringUse)}\` at ${showPlace(uses.project, stringUse)} would not work on a refined string`;
  return passesAnnotation && /\bZodString\b/.test(at.file.text)
    ? "a refined string may not fit the type that is written for it"
    : undefined;
}

function constrain(uses: ZodUses, use: Use, keywords: JsonObject): Amendment {
  const patterns = (keywords["x-patterns"] ?? []) as unknown as NamedPattern[];
  // Each of our own tests has its limit in it.
  const limits = patterns.some(testOf) ? {} : keywords;
  const isShown = (pattern: NamedPattern): boolean =>
    !testOf(pattern) && uses.config.advertise && isPortable(pattern.source);
  const { kind, own } = use.node;
  const [factory] = own;
  if (kind !== "string" || !factory) return { reason: "it is not a `z.string()`" };
  const z = calleeOf(factory)?.z;
  if (isMini(factory) && !z) return NO_NAMESPACE;
  const sharedWith =
    (...names: string[]): Objection =>
    (other) => {
      if (isMini(factory) && other.node.at?.file !== factory.at.file)
        return `${showUse(other)} takes this Zod Mini schema from another file`;
      return [use, other].every((one) => takesIdPattern(uses, one, names)) ? undefined : objectionToSharing(use)(other);
    };
  const write = ({ file }: At): { calls: string[]; edits: TextEdit[] } => {
    const nameOf = helperNamerOf(file);
    const edits: TextEdit[] = [];
    const calls = patterns.map((pattern) => {
      const test = testOf(pattern);
      if (test) return `refine(${testCode(test, use.node.json.maxLength, nameOf)}, ${nameOf(test.message)})`;
      const { name, message, edits: declarations } = declarePattern(file, pattern);
      edits.push(...declarations);
      return isShown(pattern) ? `regex(${name}, ${message})` : `refine((text) => ${name}.test(text), ${message})`;
    });
    if (limits.maxLength) calls.push(`${isMini(factory) ? "maxLength" : "max"}(${limits.maxLength})`);
    if (limits["x-max-length"])
      calls.push(`superRefine(${nameOf("lengthInCharacters")}(0, ${limits["x-max-length"]}))`);
    // In Zod 3, a refined string has no more checks to chain.
    calls.sort((a, b) => Number(/^\w*refine/i.test(a)) - Number(/^\w*refine/i.test(b)));
    return {
      calls: isMini(factory) ? [`check(${calls.map((call) => `${z}.${call}`).join(", ")})`] : calls,
      edits,
    };
  };
  const id = patterns[0]?.name ?? "";
  const isRefined = !patterns.every(isShown) || limits["x-max-length"] !== undefined;
  const against = (at: At): string | undefined => (isRefined ? whyNotRefine(uses, factory, at) : undefined);
  const exact = chain(uses, use, sharedWith(id), write, against);
  // An ID that tools share can allow "" for the one that does not require it, and refuse ";" for the one that has to.
  const near = [id, id.replace("STRICT_", "")].flatMap((name) => [name, name.replace(/^OPTIONAL_/, "")]);
  return exact.edits ? exact : chain(uses, use, sharedWith(...near), write, against);
}

function enumerate(uses: ZodUses, use: Use, values: Json): Amendment {
  const [factory, ...others] = use.node.own;
  const callee = calleeOf(factory);
  if (factory?.name !== "string" || factory.hasArguments || !callee || !others.every(isAnnotation))
    return { reason: "it is more than a bare `z.string()`, and `z.enum` would lose the rest" };
  if (!Array.isArray(values) || !values.every((value) => typeof value === "string"))
    return { reason: "`z.enum` takes strings only" };
  const { at } = factory;
  const fallback = use.node.json.default;
  if (fallback !== undefined && !values.includes(fallback as string))
    return { reason: "its default is not among the values" };
  const list = values.map((value) => quoted(value, styleOf(at.file))).join(", ");
  const edit = { ...replace(callee.name, `enum([${list}])`), end: endOf(at.node) };
  return unless(whyNotChange(uses, at, objectionToSharing(use)), [edit]);
}

/** Takes away the `.optional()` of a field that has no other reason to be optional. */
function demand(uses: ZodUses, field: Use): Amendment {
  const { kind, trail, json, isOverruled } = field.node;
  const optionals = trail.filter(
    ({ node }) => isCall(node) && /^(?:optional|nullish)$/.test(lastName(node.callee) ?? ""),
  );
  const [at] = optionals;
  const notPlain = { reason: `${showUse(field)} is made optional by something other than one plain \`.optional()\`` };
  if (!at || !isCall(at.node) || !isMember(at.node.callee) || at.node.arguments.length > 0) return notPlain;
  const isPlain = optionals.every(({ node }) => node === at.node) && lastName(at.node.callee) === "optional";
  if (!isPlain || isOverruled || json.default !== undefined || kind === "any") return notPlain;
  const start = endOf(at.node.callee.object);
  if (!/^\s*\.optional\(\)$/.test(at.file.text.slice(start, endOf(at.node)))) return notPlain;
  return unless(whyNotChange(uses, at, objectionToSharing(field)), [{ ...replace(at, ""), start }]);
}

function requireKeys(uses: ZodUses, use: Use, keys: Json[]): Amendment {
  const added = keys.map(String).filter((key) => !use.node.json.required?.includes(key));
  return joinAmendments(
    added.map((key) => partOf(use, "properties", key).map((field) => demand(uses, field))[0] ?? NOT_READ),
  );
}

/** Why an object or a record cannot be put inside a wrapper, which has another class. */
function whyNotWrap(uses: ZodUses, { node: { kind } }: Use, factory: ZodCall, at: At): string | undefined {
  if (kind === "any") return undefined;
  const { classUse, passesAnnotation } = uses.flowOf(at);
  if (classUse)
    return `\`${excerpt(classUse)}\` at ${showPlace(uses.project, classUse)} would not work on a wrapped schema`;
  const isNamed = !/^(?:ObjectProperty|ArrayExpression|\w*CallExpression|\w*MemberExpression)$/.test(
    parentOf(at).node.type,
  );
  if (kind === "object" && isNamed)
    return "a named object may be asked for `.extend()` or `.shape`, which a wrapped one lacks";
  return isZod3(uses, factory) && passesAnnotation
    ? "a wrapped schema may not fit the type that is written for it"
    : undefined;
}

function refusePrototypeKeys(uses: ZodUses, use: Use): Amendment {
  const { kind, own } = use.node;
  const [factory] = own;
  const z = calleeOf(factory)?.z;
  if (!factory || !z) return NO_NAMESPACE;
  if (isMini(factory)) return { reason: "Zod Mini lacks the methods that the check is written with" };
  const objection: Objection = (other) => {
    const { path, pointer } = other.node;
    // A discriminated union takes real objects only.
    const canWrap =
      path.length > 0 && (kind !== "object" || (other.node.own.length <= own.length && pointer.at(-2) !== "anyOf"));
    return canWrap ? undefined : `${showUse(other)} needs it to stay a real object or record`;
  };
  const place = firstPlace(use.node, ({ at }) =>
    at.file === factory.at.file
      ? (whyNotChange(uses, at, objection) ?? whyNotWrap(uses, use, factory, at))
      : "it is defined in another file",
  );
  if (typeof place === "string") return { reason: place };
  const nameOf = helperNamerOf(place.at.file);
  if (kind !== "any") return { edits: wrapSchema(place, `${z}.preprocess(${nameOf("withSafeKeys")}, `, ")") };
  if (place.annotations.length > 0 && !isZod3(uses, factory)) return { reason: LOSES_METADATA };
  return { edits: chainCalls(place, [`superRefine(${nameOf("refuseUnsafeKeys")})`]) };
}

/** Zod 4 refuses a missing key only while no `z.preprocess` stands before the conversion. */
function whyNotAheadOfKey({ source, node: { pointer, path } }: Use): string | undefined {
  if (path.at(-1) === ANY) return undefined;
  const owner = pointer.at(-2) === "properties" ? source.nodes.get(pathKey(pointer.slice(0, -2))) : undefined;
  const isOptional = owner && !owner.json.required?.includes(pointer.at(-1) as string);
  return isOptional ? undefined : "Zod 4 would no longer refuse a call that leaves it out";
}

/** Keeps objects from a `z.coerce.string()`. No tool that shares it has a use for "[object Object]". */
function refuseObjects(uses: ZodUses, { node }: Use): Amendment {
  const [factory] = node.own;
  const callee = factory && isCall(factory.at.node) ? textOf({ ...factory.at, node: factory.at.node.callee }) : "";
  const z = /^([\w$.]+?)\s*\.coerce\s*\.string$/.exec(callee)?.[1];
  if (!factory || !z || isMini(factory)) return NO_NAMESPACE;
  if (node.json.default !== undefined && !isZod3(uses, factory))
    return { reason: "Zod 4 would no longer tell clients of its default" };
  const against = ({ at }: Place): string | undefined => {
    if (at.file !== factory.at.file) return "it is defined in another file";
    const { stringUse, passesAnnotation } = uses.flowOf(at);
    const needsString = stringUse || (passesAnnotation && /\bZod\w*String\b/.test(at.file.text));
    const objection = isZod3(uses, factory) ? () => undefined : whyNotAheadOfKey;
    return whyNotChange(uses, at, objection) ?? (needsString ? "it has to stay a real string" : undefined);
  };
  const place = firstPlace(node, against);
  if (typeof place === "string") return { reason: place };
  return { edits: wrapSchema(place, `${z}.preprocess(${helperNamerOf(place.at.file)("withoutObjects")}, `, ")") };
}

/** The edits that make a tool's own Zod say what these keywords say. */
export function amendZod(uses: ZodUses, source: ZodSource, pointer: Pointer, keywords: JsonObject): Amendment {
  const node = source.nodes.get(pathKey(pointer));
  if (!node) return NOT_READ;
  const use = { source, node };
  const {
    "x-patterns": patterns,
    "x-extra-keys": extraKeys = [],
    maxLength,
    "x-max-length": hiddenLimit,
    ...others
  } = keywords;
  const parts = Object.entries(others).map(([keyword, value]): Amendment => {
    if (keyword === "additionalProperties" && value === false) return close(uses, use, extraKeys as string[]);
    if (keyword === "x-safe-keys") return refusePrototypeKeys(uses, use);
    if (keyword === "x-no-objects") return refuseObjects(uses, use);
    if (keyword === "enum") return enumerate(uses, use, value);
    if (keyword === "required" && Array.isArray(value)) return requireKeys(uses, use, value);
    return { reason: `toolstrict does not write \`${keyword}\` in Zod` };
  });
  if ((patterns ?? maxLength ?? hiddenLimit) !== undefined) parts.push(constrain(uses, use, keywords));
  const whole = joinAmendments(parts);
  const isIdle = ({ validation }: Tool): boolean => validation.by === "library" && !!validation.ignoresRefinements;
  if (whole.edits?.some(({ text }) => /[rR]efine\(/.test(text)) && uses.toolsNamed(source.owner).some(isIdle))
    return { reason: "it takes a refinement, and this library runs none" };
  const isBlind = ({ validation }: Tool): boolean => validation.by === "library" && !!validation.needsDescriptions;
  if (whole.edits?.some(({ text }) => text.includes(".preprocess(")) && uses.toolsNamed(source.owner).some(isBlind))
    return { reason: "it takes a `z.preprocess`, which this library advertises as a string" };
  return whole.edits?.length === 0 ? { reason: "no part of the Zod can take the change" } : whole;
}
