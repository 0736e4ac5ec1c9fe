import type { Node } from "@babel/types";
import { causeOf, placeOf } from "../../facts/json-of.js";
import { readToolSchema } from "../../facts/read-tool-schema.js";
import type { Limitation, Tool, ToolSchema } from "../../model/site.js";
import { contains, isCall, lastName } from "../../syntax/ast.js";
import { hasHoles, withoutHoles } from "../../interpret/holes.js";
import type { Capture, Machine } from "../../interpret/machine.js";
import { itemsOf } from "../../interpret/members.js";
import type { At } from "../../syntax/parse.js";
import { heldIn } from "../../interpret/provenance.js";
import { is, operandsOf, optionsOf, ownValue, type ObjectValue, type Value } from "../../interpret/values.js";
import { helperOptionsOf, isCheckedByLibrary, ZOD_HELPER_NAME } from "../zod-helpers.js";
import { hasKeys, literalOf, type Provider } from "./providers.js";

/** A tool as the model is told of it. */
export interface Definition {
  name: string;
  at: At;
  providers: Set<Provider>;
  /** The objects that declare it: one for each time that the program builds it. */
  objects: ObjectValue[];
  schema: Value;
  schemaAt: At;
  /** Gemini's `parameters` is a subset of OpenAPI, in which `additionalProperties` is an error. */
  isOpenApi: boolean;
}

/** A request that offers tools to a model. */
export interface Offer {
  at: At;
  definitions: Definition[];
  /** Whether the model must call a tool, which is how structured output is asked for. */
  isForced: boolean;
}

const LISTS = ["tools", "functions", "functionDeclarations", "function_declarations"];
const SCHEMA_KEYS = ["parameters", "input_schema", "parametersJsonSchema", "inputSchema"];
/** Keys of a call, or of a description of some source code, that is also marked `type: "function"`. */
const NOT_OF_A_TOOL = ["arguments", "inputs", "returnType", "signature"];

export function mayDefine(node: Node): boolean {
  if (node.type !== "ObjectExpression") return false;
  if (hasKeys(node, ...LISTS, "input_schema")) return true;
  if (hasKeys(node, "parameters", "parametersJsonSchema")) return hasKeys(node, "name", "type");
  return literalOf(node, "type") === "function" && (hasKeys(node, "function") || node.properties.length === 2);
}

export const callsZodHelper = (node: Node): boolean =>
  isCall(node) && ZOD_HELPER_NAME.test(lastName(node.callee) ?? "");

export const objectsOf = (value: Value): ObjectValue[] => optionsOf(value).filter((one) => is(one, "object"));
const textsOf = (value: Value): string[] => optionsOf(value).filter((one) => typeof one === "string");
const has = (object: ObjectValue, ...keys: string[]): boolean => keys.some((key) => object.props.has(key));

/** The declaration in an OpenAI tool. The same wrapper also holds calls, and names a tool in `tool_choice`. */
function openAiDeclarations(wrapper: ObjectValue): ObjectValue[] {
  if (ownValue(wrapper, "type") !== "function") return [];
  const objects = wrapper.props.has("function") ? objectsOf(ownValue(wrapper, "function")) : [wrapper];
  return objects.filter((one) => has(one, "parameters", "description") && !has(one, ...NOT_OF_A_TOOL));
}

function declarationsIn(m: Machine, object: ObjectValue): [ObjectValue, Provider][] {
  const listed = (key: string): ObjectValue[] => itemsOf(m, object.at, ownValue(object, key)).flatMap(objectsOf);
  const isGemini = (one: ObjectValue): boolean =>
    has(one, "parametersJsonSchema") ||
    objectsOf(ownValue(one, "parameters")).some((schema) => {
      const type = ownValue(schema, "type");
      return type === "OBJECT" || (is(type, "opaque") && /^@google\b/.test(type.name ?? ""));
    });
  const entries = [object, ...listed("tools")];
  const found: Record<Provider, ObjectValue[]> = {
    openai: [...entries.flatMap(openAiDeclarations), ...(has(object, "model", "messages") ? listed("functions") : [])],
    anthropic: entries.filter((one) => has(one, "input_schema")),
    gemini: [...listed("functionDeclarations"), ...listed("function_declarations"), ...entries.filter(isGemini)],
  };
  return Object.entries(found).flatMap(([provider, objects]) =>
    objects
      .filter((one) => (has(one, "name") && provider !== "openai") || has(one, "name", "parameters"))
      .map((one): [ObjectValue, Provider] => [one, provider as Provider]),
  );
}

/** A definition that is mapped from a table is shown where its own part is written. */
function declarationOf(object: ObjectValue, schema: Value): At {
  const own = placeOf(object, "name");
  if (own.node.type === "ObjectProperty" && own.node.value.type.endsWith("Literal")) return own;
  const isElsewhere = ({ at }: ObjectValue): boolean => at.file !== own.file || !contains(object.at.node, at.node);
  return heldIn(schema).flatMap(objectsOf).find(isElsewhere)?.at ?? own;
}

/** An MCP server's own tools, which are that server's to validate. */
function isFromMcp(value: Value, depth = 8): boolean {
  return optionsOf(value).some((one) => {
    if (!is(one, "opaque") || depth === 0) return false;
    const isListing =
      one.origin.op === "member" && (one.origin.key === "listTools" || one.origin.key === "inputSchema");
    return isListing || operandsOf(one.origin).some((operand) => isFromMcp(operand, depth - 1));
  });
}

function isForced(request: ObjectValue): boolean {
  const choices = ["tool_choice", "function_call", "toolConfig"].flatMap((key) => heldIn(ownValue(request, key)));
  return choices.flatMap(objectsOf).some((one) => has(one, "name", "allowedFunctionNames"));
}

export function readDefinitions(
  m: Machine,
  captures: Capture[],
): { definitions: Definition[]; offers: Offer[]; limitations: Limitation[] } {
  const objects = captures.filter(({ at }) => mayDefine(at.node)).flatMap(({ value }) => objectsOf(value));
  const byName = new Map<string, Definition[]>();
  const byObject = new Map<Value, Definition>();
  const limitations = new Map<Node, Limitation>();
  const declarations = objects
    .flatMap((one) => declarationsIn(m, one))
    // One with a handler of its own is run by the provider's library.
    .filter(([object]) => ownValue(object, "function") === undefined || !has(object, "parameters"));
  const unchecked = captures
    .flatMap(({ value }) => helperOptionsOf(value) ?? [])
    .filter((options) => !isCheckedByLibrary(m, options))
    .map((options): [ObjectValue, Provider] => [options, has(options, "inputSchema") ? "anthropic" : "openai"]);
  for (const [object, provider] of [...declarations, ...unchecked]) {
    const key = SCHEMA_KEYS.find((one) => ownValue(object, one) !== undefined) ?? "parameters";
    const [name, schema] = [ownValue(object, "name"), ownValue(object, key)];
    const names = textsOf(name).filter((text) => !hasHoles(text));
    if (names.length === 0 && !isFromMcp(name) && !heldIn(schema).some((part) => isFromMcp(part))) {
      const message = `A tool's name is unknown: ${causeOf(name, placeOf(object, "name")).cause}.`;
      const advice = "Where this only passes on other people's tools, suppress this finding.";
      limitations.set(object.at.node, { at: object.at, message, advice, effect: "skipped" });
    }
    for (const text of names) {
      const at = declarationOf(object, schema);
      const sourceOf = (value: Value): Node | undefined => objectsOf(value)[0]?.at.node;
      const namesakes = byName.get(text) ?? [];
      let definition = namesakes.find(
        (one) => one.at.node === at.node || (sourceOf(schema) && sourceOf(one.schema) === sourceOf(schema)),
      );
      if (!definition) {
        const schemaAt = placeOf(object, key);
        definition = { name: text, at, providers: new Set(), objects: [], schema, schemaAt, isOpenApi: false };
        byName.set(text, [...namesakes, definition]);
      }
      definition.providers.add(provider);
      definition.objects.push(object);
      definition.isOpenApi ||= provider === "gemini" && key === "parameters";
      byObject.set(object, definition);
    }
  }
  const offers = objects
    .filter((object) => has(object, ...LISTS))
    .map((object): Offer => {
      const offered = LISTS.flatMap((key) => offeredIn(m, object.at, ownValue(object, key)));
      return {
        at: object.at,
        definitions: offered.flatMap((one) => byObject.get(one) ?? []),
        isForced: isForced(object),
      };
    });
  return { definitions: [...byName.values()].flat(), offers, limitations: [...limitations.values()] };
}

function offeredIn(m: Machine, at: At, list: Value): ObjectValue[] {
  return itemsOf(m, at, list)
    .flatMap(optionsOf)
    .flatMap((entry) => helperOptionsOf(entry) ?? objectsOf(entry))
    .flatMap((entry) => [
      entry,
      ...objectsOf(ownValue(entry, "function")),
      ...LISTS.slice(2).flatMap((key) => itemsOf(m, at, ownValue(entry, key)).flatMap(objectsOf)),
    ]);
}

/** Gemini's `Schema` has few keywords, and its types spell `type` as an enum and lengths as strings. */
function withinOpenApi(schema: ToolSchema): ToolSchema {
  const isAllowed = (keyword: string): boolean => /^(?:required|enum|pattern|minimum|maximum)$/.test(keyword);
  return {
    ...schema,
    literals: () => [],
    amend(pointer, keywords) {
      const foreign = Object.keys(keywords).find((keyword) => !isAllowed(keyword));
      return foreign
        ? { reason: `Gemini's schemas do not take \`${foreign}\` in this form` }
        : schema.amend(pointer, keywords);
    },
  };
}

/** The tool, before anything is known of what handles it. */
export function toolOf(m: Machine, { name, at, objects, schema: value, schemaAt, isOpenApi }: Definition): Tool {
  // Under another owner, a literal that Gemini shares with a second provider is never made strict for that one.
  const owner = isOpenApi ? `${name} for Gemini` : name;
  const { schema, limitation } = readToolSchema(m, { value: value ?? m.object(at), at: schemaAt, owner });
  return {
    name,
    at,
    description: textsOf(ownValue(objects[0], "description")).map(withoutHoles).join(" ") || undefined,
    schema: schema && isOpenApi ? withinOpenApi(schema) : schema,
    trace: undefined,
    validation: { by: "nothing" },
    limitations: limitation ? [limitation] : [],
  };
}
