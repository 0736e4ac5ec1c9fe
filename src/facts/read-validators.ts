import { isDeepStrictEqual } from "node:util";
import { eventsOf, type EventOf } from "../interpret/events.js";
import type { Machine } from "../interpret/machine.js";
import { sourceOf, zodNodesOf, type ToolSchema } from "../model/tool-schema.js";
import type { ArgumentUse } from "../model/usage.js";
import { isCall, isMember } from "../syntax/ast.js";
import { is, optionsOf, type Value } from "../interpret/values.js";
import { isJsonObject } from "../schema/json.js";
import type { Schema } from "../schema/types.js";
import { dropsKeys, idleKeywordsOf } from "./ajv.js";
import { mannerOf } from "./builders/check.js";
import { builtSchemaOf } from "./builders/read.js";
import { keysOf, nodesAt } from "./schema-paths.js";
import { readToolSchema } from "./read-tool-schema.js";
import type { TracedLibraryValidation, TracedSite, TracedTool } from "./traced.js";
import { compareSchemas, weaknessesOf } from "./weaknesses.js";
import { isZodValue } from "./zod/calls.js";
import { jsonBehind } from "./zod/converted.js";
import { zodKeysOf } from "./zod/read.js";

/** The JSON Schema in `ajv.compile(schema)`, `new Validator(schema)` or `ajv.validate(schema, …)`. */
function compiledFrom(validator: Value): Value {
  if (is(validator, "object")) return validator;
  if (is(validator, "choice")) {
    // Start-up may run more than once, and then compiles the same schema again.
    const [first, ...others] = validator.options.map(compiledFrom);
    return others.every((one) => one === first) ? first : undefined;
  }
  return (
    jsonBehind(validator)?.value ??
    (is(validator, "opaque") && validator.origin.op === "call" ? validator.origin.args[0] : undefined)
  );
}

const without = (json: Schema, isDropped: (key: string, part: unknown) => boolean): Schema =>
  JSON.parse(JSON.stringify(json, (key, part) => (isDropped(key, part) ? undefined : part))) as Schema;

const opened = (json: Schema): Schema => without(json, (key, part) => key === "additionalProperties" && !part);

/** An Ajv schema, less the keywords that Ajv passes over. */
function lessIdleKeywords(schema: ToolSchema, removed: string[]): ToolSchema {
  // Zod 4 gives each format but `uri` a pattern too.
  const hasPatterns = schema.language === "zod" && !removed.includes("pattern");
  // A field may be named like a keyword, and is then a schema.
  const isRemoved = (key: string, part: unknown): boolean =>
    removed.includes(key) && !isJsonObject(part) && !(hasPatterns && key === "format" && part !== "uri");
  return removed.length > 0 ? { ...schema, json: without(schema.json, isRemoved) } : schema;
}

function enforcedBy(
  m: Machine,
  tool: TracedTool,
  { validator, library, at, checks = [] }: TracedLibraryValidation,
  site: TracedSite,
): ToolSchema | undefined {
  const { schema, name: owner } = tool;
  if (isZodValue(validator)) {
    const receiver = isCall(at.node) && isMember(at.node.callee) ? at.node.callee.object : at.node;
    const enforced = readToolSchema(m, { value: validator, at: { file: at.file, node: receiver }, owner }).schema;
    return enforced && schema && site.advertisesStrictness ? { ...enforced, advertisedAs: schema } : enforced;
  }
  if (builtSchemaOf(m, validator)) {
    const manners = checks.map(mannerOf);
    const built = manners.includes("unread") ? undefined : readToolSchema(m, { value: validator, at, owner }).schema;
    return built && manners.includes("open") ? { ...built, json: opened(built.json) } : built;
  }
  const takesJson = jsonBehind(validator) !== undefined || /^Ajv$|JSON Schema/.test(library);
  const json = takesJson ? compiledFrom(validator) : undefined;
  if (json === undefined) return undefined;
  const read = readToolSchema(m, { value: json, at, owner }).schema;
  const enforced =
    read &&
    lessIdleKeywords(
      read,
      checks.flatMap((check) => idleKeywordsOf(check, m.project.pkg)),
    );
  if (enforced && checks.some(dropsKeys)) return { ...enforced, json: opened(enforced.json), dropsKeys: true };
  if (!enforced || !schema) return enforced;
  const { node } = sourceOf(enforced, ["properties"]);
  // A copy that is made key by key has no place of its own to show.
  const isCopy =
    node.type === "ObjectExpression" && node.properties.length === 0 && isDeepStrictEqual(schema.json, enforced.json);
  const sharesProperties = sourceOf(schema, ["properties"]).node === node;
  return isCopy || (sharesProperties && compareSchemas(schema, enforced).length === 0) ? schema : enforced;
}

/** The first of a tool's checks that is as strict as what it advertises, or else the nearest to that. */
function strictestOf(
  m: Machine,
  tool: TracedTool,
  first: TracedLibraryValidation,
  site: TracedSite,
): TracedLibraryValidation {
  const lapses = (one: TracedLibraryValidation): number => (one.schema ? weaknessesOf(tool, one).length : Infinity);
  let best = first;
  for (const validation of [first, ...(first.later ?? [])]) {
    validation.schema ??= enforcedBy(m, tool, validation, site);
    if (lapses(validation) < lapses(best)) best = validation;
    if (lapses(best) === 0) break;
  }
  return best;
}

/** Whether a key of `given` is the caller's, and not one that the handler sets or leaves out. */
const isCallersKey = (given: Value, key: string): boolean =>
  optionsOf(given).some(
    (option) =>
      is(option, "input") ||
      (is(option, "object") && !option.props.has(key) && option.spreads.some(({ source }) => is(source, "input"))),
  );

function keysParsedElsewhere(m: Machine, { trace, validation }: TracedTool): ArgumentUse[] {
  if (!trace || validation.by !== "library") return [];
  const counted = optionsOf(validation.validator);
  return eventsOf(trace.events, "validate")
    .filter(({ input, validator }) => !input.validated && !counted.includes(validator) && isZodValue(validator))
    .flatMap(({ at, input, given, validator }) =>
      zodKeysOf(m, { value: validator })
        .filter((key) => isCallersKey(given, key))
        .map((key) => ({ at, path: [...input.path, key], validated: false })),
    );
}

const ENVELOPE_ONLY = "it checks the request, and none of the arguments in it";

/** Whether a check is of the request around the arguments, and asks no more of them than that they are an object. */
function checksEnvelopeOnly({ schema, checks = [] }: TracedLibraryValidation): boolean {
  const isEnvelope = ({ given, input }: EventOf<"validate">): boolean => {
    if (optionsOf(given).includes(input)) return false;
    const holder = optionsOf(given)
      .flatMap((one) => (is(one, "object") ? [...one.props] : []))
      .find(([, value]) => optionsOf(value).includes(input));
    if (!holder || !schema) return false;
    const nodes = nodesAt(schema.json, [holder[0]]);
    return keysOf(nodes).length === 0 && nodes.every(({ node }) => node.additionalProperties !== false);
  };
  const isRead = schema?.limitations.length === 0 && zodNodesOf(schema).every(({ kind }) => kind !== "unread");
  return isRead && checks.length > 0 && checks.every(isEnvelope);
}

/** Says what each validator in a handler enforces, where its schema can be read. */
export function readValidators(m: Machine, sites: TracedSite[]): void {
  for (const site of sites) {
    for (const tool of site.tools) {
      if (tool.validation.by === "library") tool.validation = strictestOf(m, tool, tool.validation, site);
      const { validation, schema } = tool;
      if (validation.by === "library" && schema && checksEnvelopeOnly(validation))
        tool.validation = { by: "nothing", rejected: [{ at: validation.at, reason: ENVELOPE_ONLY }] };
      tool.parsedElsewhere = keysParsedElsewhere(m, tool);
    }
  }
}
