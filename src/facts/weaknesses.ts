import type { Weakness } from "../model/site.js";
import { sourceOf, zodNodesOf, type ToolSchema } from "../model/tool-schema.js";
import type { ZodNode } from "../model/zod.js";
import { getOwn } from "../schema/json.js";
import { AS_REQUIRED, shortfallsOf, type Shortfall } from "../schema/shortfalls.js";
import { ANY, type Schema, type SchemaObject } from "../schema/types.js";
import { isCall, isLoop, lastName, roundOf } from "../syntax/ast.js";
import { endOf } from "../syntax/parse.js";
import { eventsOf, type Event, type EventOf } from "../interpret/events.js";
import { inputsIn } from "../interpret/provenance.js";
import { is, optionsOf, type Input, type ObjectValue, type Value } from "../interpret/values.js";
import { coercesTypes, lossyCoercionIn } from "./ajv.js";
import { gapsOf, sentUsedAfter, sentUsedBesideCopy } from "./builders/check.js";
import { isRecorded } from "./early-use.js";
import { isTested } from "./hand-checks.js";
import { neededFields } from "./needed-fields.js";
import { keysOf, nodesAt } from "./schema-paths.js";
import { showPath } from "../schema/paths.js";
import type { TracedLibraryValidation, TracedTool } from "./traced.js";
import { CUSTOM_FORMAT } from "./zod/zod-type.js";
import { once, perObject } from "../workspace/cache.js";

const RUNS_CODE = /^(?:refine|superRefine|check|transform|pipe)$/;
const CONVERTS = /^(?:transform|pipe)$/;
const NAMES_BAD_FIELD = /\bpath(?:\?\.)?(?:\[0\]|\.at\(0\)|: \[)|\b(?:fieldErrors|instancePath)\b/;
const DROPS_KEYS = /\bdelete \w+\[|\bomit\(|\bfromEntries\([^;]*\.filter\(/;

const zodNodesByJson = (schema: ToolSchema): Map<SchemaObject, ZodNode> =>
  new Map(zodNodesOf(schema).map((node) => [node.json, node]));

const callsOf = ({ trail }: ZodNode, method: RegExp): Set<object> =>
  new Set(trail.flatMap(({ node }) => (isCall(node) && method.test(lastName(node.callee) ?? "") ? node : [])));

function mayCheckMore(node: ZodNode, key?: string): boolean {
  const { kind, isPartial, keysRefined = [] } = node;
  const calls = callsOf(node, RUNS_CODE);
  const isPassedOver = key !== undefined && keysRefined.filter((keys) => !keys.includes(key)).length === calls.size;
  return kind === "unread" || isPartial === true || (calls.size > 0 && !isPassedOver);
}

/** What one schema promises and the other does not check. `start` is the part of `enforced` that is applied. */
export function compareSchemas(advertised: ToolSchema, enforced: ToolSchema, start?: Schema): Shortfall[] {
  const [shown, held] = [zodNodesByJson(advertised), zodNodesByJson(enforced)];
  const isRoot = (json: SchemaObject): boolean => json === start && !held.has(json);
  return shortfallsOf({
    advertised: advertised.json,
    enforced: enforced.json,
    start,
    comparesOpenness: enforced.language !== "zod",
    isOfAnyForm: ({ type, format, pattern }) =>
      enforced.language !== "zod" && type === "string" && format === CUSTOM_FORMAT && !pattern,
    converts(json) {
      const node = held.get(json);
      return node ? !!node.isConverted || callsOf(node, CONVERTS).size > 0 : json.format === CUSTOM_FORMAT;
    },
    mayCheckMore(json, key) {
      const node = held.get(isRoot(json) ? (enforced.json as SchemaObject) : json);
      if (node) return mayCheckMore(node, key);
      return enforced.language !== "zod" && (enforced.limitations.length > 0 || json.format === CUSTOM_FORMAT);
    },
    isShared: (a, b) => a === b || (shown.has(a) && shown.get(a)?.id === held.get(b)?.id),
  });
}

/** As in `{ ...args, token: process.env.TOKEN }`, where nothing reads what the caller sent. */
const isReplaced = (key: string, given: Value, events: Event[]): boolean =>
  is(given, "object") &&
  given.props.has(key) &&
  inputsIn(given.props.get(key)).length === 0 &&
  !eventsOf(events, "read").some(({ input }) => !input.validated && input.path[0] === key);

/** The key under which an argument reaches the validator in an object that the handler made, if it does. */
function carrierOf(key: string, given: ObjectValue, { input }: EventOf<"validate">): string | undefined {
  const carries = (value: Value): boolean =>
    inputsIn(value).some((part) => part.parent === input && part.path[0] === key);
  const isCopied = given.spreads.some(({ source, shadowed }) => inputsIn(source).includes(input) && !shadowed.has(key));
  const names = [...given.props].filter(([, value]) => carries(value)).map(([name]) => name);
  return names.includes(key) || (isCopied && names.length === 0) ? key : names[0];
}

/** The key that the handler copies an argument to before the check, as in `args.filePath ??= args.file_path`. */
function renamedTo(key: string, check: EventOf<"validate">, events: Event[]): string | undefined {
  const write = eventsOf(events.slice(0, events.indexOf(check)), "write").find(
    ({ target, value }) =>
      optionsOf(target).includes(check.input) && inputsIn(value).some(({ path }) => path[0] === key),
  );
  return typeof write?.key === "string" ? write.key : undefined;
}

/** What a validator asks of the arguments, where the handler gives it some of them only, or under other keys. */
function appliedPart(root: Schema, keys: string[], check: EventOf<"validate">, events: Event[]): Schema {
  if (typeof root !== "object") return root;
  const given = optionsOf(check.given);
  // Text that does not parse is often handed on as `{ raw }`, in place of the arguments.
  const isStandIn = ({ props, spreads }: ObjectValue): boolean =>
    given.includes(check.input) &&
    spreads.length === 0 &&
    ![...props.keys()].some((key) => getOwn(root.properties, key));
  const made = given.find((one) => is(one, "object") && inputsIn(one).length > 0 && !isStandIn(one));
  const holder = is(made, "object") && [...made.props].find(([, value]) => optionsOf(value).includes(check.input));
  if (holder) return getOwn(root.properties, holder[0]) ?? true;

  const carriers = keys.map((key): [string, string | undefined] => {
    const isKnown = getOwn(root.properties, key) !== undefined;
    const name = (isKnown ? undefined : renamedTo(key, check, events)) ?? key;
    // Where only some paths replace a key, the others hand it on as it is.
    const isMoved =
      is(made, "object") && name === key && !(given.includes(check.input) && isReplaced(key, made, events));
    return [key, isMoved ? carrierOf(key, made, check) : name];
  });
  if (carriers.every(([key, name]) => key === name)) return root;
  const fieldAt = (name: string | undefined): Schema =>
    name === undefined || (getOwn(root.properties, name) ?? root.additionalProperties ?? true);
  return {
    ...root,
    properties: Object.fromEntries(carriers.map(([key, name]) => [key, fieldAt(name)])),
    required: carriers.filter(([, name]) => name !== undefined && root.required?.includes(name)).map(([key]) => key),
  };
}

function findWeaknesses(
  { schema, trace }: TracedTool,
  { schema: enforced, checks, library }: TracedLibraryValidation,
): Weakness[] {
  if (!schema || !enforced || !checks) return [];
  const events = trace?.events ?? [];
  const keys = keysOf(nodesAt(schema.json, []));
  const starts = new Set(checks.map((check) => appliedPart(enforced.json, keys, check, events)));
  const shortfalls = [...starts].flatMap((start) => compareSchemas(schema, enforced, start));
  if (shortfalls.length === 0) return [];

  const needed = trace ? neededFields(trace) : [];
  const isCheckedByHand = ({ path: [key, ...deeper], promise }: Shortfall): boolean => {
    if (key === undefined || deeper.length > 0) return false;
    if (promise === AS_REQUIRED) return needed.includes(key);
    return nodesAt(schema.json, [key]).every(({ node }) => isTested(key, node, events));
  };
  const isNeverUsed = ({ path: [key = ""] }: Shortfall): boolean =>
    checks.every(({ given }) => isReplaced(key, given, events));
  const validator = library === "Zod" ? "the Zod" : "the validator";
  const byField = new Map<string, Shortfall[]>();
  for (const one of shortfalls.filter((shortfall) => !isCheckedByHand(shortfall) && !isNeverUsed(shortfall)))
    byField.set(showPath(one.path), [...(byField.get(showPath(one.path)) ?? []), one]);
  return [...byField].map(([field, all]) => {
    const isSure = all.some((one) => one.isSure);
    const ofField = all.filter((one) => one.isSure === isSure);
    const promises = [...new Set(ofField.map(({ promise }) => promise))].join(" and ");
    const isLenient = isSure && ofField.every(({ spelling }) => spelling);
    const verdict = isLenient
      ? `and ${validator} lets a value of type ${ofField[0]?.spelling} through unconverted`
      : isSure
        ? `which ${validator} does not check`
        : `and it cannot be told whether ${validator} checks that`;
    const message = `${field ? `\`${field}\`` : "The input"} is advertised ${promises}, ${verdict}.`;
    return { at: sourceOf(schema, (ofField[0] as Shortfall).pointer), field, message, isSure, isLenient };
  });
}

function gapsIn({ trace }: TracedTool, { schema, checks = [] }: TracedLibraryValidation): Weakness[] {
  const json = schema?.builder && schema.json;
  return trace && typeof json === "object" ? checks.flatMap((one) => gapsOf(one, json, trace)).slice(0, 1) : [];
}

/** The fields that are checked in a changed form, as by `{ ...args, id: String(args.id) }` or `z.coerce`, and used as sent. */
function checkedInOtherForm({ schema, trace }: TracedTool, validation: TracedLibraryValidation): Weakness[] {
  const { schema: enforced, checks: [check, ...others] = [] } = validation;
  if (!schema || !trace || !check || others.length > 0) return [];
  const converted = zodNodesOf(enforced).flatMap(({ isConverted, path }) => (isConverted && path[0]) || []);
  const isChanged = (key: string): boolean => {
    const sources = is(check.given, "object") && check.given.props.has(key) && optionsOf(check.given.props.get(key));
    return converted.includes(key) || (!!sources && !sources.some((one) => is(one, "input")));
  };
  const sent = once(() => sentUsedAfter(check, trace).map(({ path }) => path[0]));
  return keysOf(nodesAt(schema.json, []))
    .filter((key) => isChanged(key) && sent().some((used) => (used ?? key) === key))
    .map((field) => ({
      at: check.at,
      field,
      message: `\`${field}\` is checked in a converted form, and the handler goes on with the value that was sent.`,
      advice: "Go on with what the validator gives back.",
      isSure: true,
      isLenient: true,
    }));
}

/** Ajv's `coerceTypes` converts in place, so a later check sees nothing wrong either. */
function coercedByAjv({ schema, trace }: TracedTool, { checks = [] }: TracedLibraryValidation): Weakness[] {
  const all = eventsOf(trace?.events ?? [], "validate");
  const upToOwn = all.slice(0, all.indexOf(checks.at(-1) as EventOf<"validate">) + 1);
  const coerces = upToOwn.some((check) => check.input.path.length === 0 && coercesTypes(check));
  const loss = schema && coerces ? lossyCoercionIn(schema.json) : undefined;
  if (!schema || !loss) return [];
  const field = showPath(loss.path);
  const message = `\`${field}\` takes a value of another type, as Ajv's \`coerceTypes\` turns ${loss.turns}.`;
  const at = sourceOf(schema, nodesAt(schema.json, loss.path)[0]?.pointer);
  const advice = "Leave `coerceTypes` off, or suppress this finding where the leniency is meant.";
  return [{ at, field, message, advice, isSure: true, isLenient: true }];
}

/** A check of a copy that is made key by key, preprocessed or coerced says little of the arguments that were sent. */
function checkedAsCopy(
  { trace, schema: advertised }: TracedTool,
  { schema, checks = [] }: TracedLibraryValidation,
): Weakness[] {
  const isPreprocessed = zodNodesOf(schema).some(({ isConverted, path }) => isConverted && path.length === 0);
  const isRemade = (check: EventOf<"validate">, events: Event[]): boolean =>
    !optionsOf(check.given).some((one) => is(one, "input")) &&
    (coercesTypes(check) ||
      events
        .slice(0, events.indexOf(check))
        .some((one) => one.kind === "read" && one.input === check.input.children.get(ANY) && !isRecorded(one, check)));
  const [check] = checks;
  if (!check || !trace || !(isPreprocessed || isRemade(check, trace.events))) return [];
  const message = "A changed copy of the arguments is checked, and the handler goes on with those that were sent.";
  const isDeclared = ({ path: [key = ANY] }: Input): boolean =>
    key === ANY || nodesAt(advertised?.json ?? true, [key]).length > 0;
  const isSentUsed =
    sentUsedAfter(check, trace).some(isDeclared) &&
    (isPreprocessed || sentUsedBesideCopy(check, trace).some(isDeclared));
  return isSentUsed ? [{ at: check.at, field: "", message, isSure: false }] : [];
}

/** The code that runs between a check and its next try: up to the second call, or the rest of the loop that repeats it. */
function codeBetween(first: EventOf<"validate">, second: EventOf<"validate">): string {
  const { file, node } = first.at;
  if (file !== second.at.file || first.frame !== second.frame || first.validator !== second.validator) return "";
  const around = roundOf(first.at);
  const last = node === second.at.node && around && isLoop(around) ? around : second.at.node;
  return file.text.slice(endOf(node), endOf(last));
}

/** As in `for (const issue of error.issues) delete copy[issue.path[0]]`, ahead of a second try. */
function retriedWithLess({ checks = [] }: TracedLibraryValidation): Weakness[] {
  const [first, second = first] = checks;
  const between = first && second ? codeBetween(first, second) : "";
  if (!second || !NAMES_BAD_FIELD.test(between) || !DROPS_KEYS.test(between)) return [];
  const message = "A field that fails the check is dropped, and the call goes on if the rest passes.";
  return [{ at: second.at, field: "", message, advice: "Refuse the call.", isSure: true, isLenient: true }];
}

const weaknessesIn = perObject((validation: TracedLibraryValidation, tool: TracedTool) => [
  ...findWeaknesses(tool, validation),
  ...gapsIn(tool, validation),
  ...checkedInOtherForm(tool, validation),
  ...coercedByAjv(tool, validation),
  ...checkedAsCopy(tool, validation),
  ...retriedWithLess(validation),
]);

/** Where the validator in a tool's handler is, or may be, less strict than what the tool advertises. */
export function weaknessesOf(tool: TracedTool, validation = tool.validation): Weakness[] {
  return validation.by === "library" ? weaknessesIn(validation, tool) : [];
}
