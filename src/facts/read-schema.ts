import type { Node, ObjectExpression } from "@babel/types";
import { joinAmendments, type Amendment } from "../model/amendment.js";
import { Attached } from "../model/attached.js";
import { skipped, type Limitation, type ToolSchema } from "../model/site.js";
import { extendValue, setProperties } from "../fix/text/object-literal.js";
import { normaliseSchema, SchemaLimitError } from "../schema/normalise.js";
import { fromPropertyMap } from "../schema/property-map.js";
import type { Json, JsonObject, Pointer } from "../schema/types.js";
import { propertyNamed } from "../syntax/ast.js";
import type { Machine } from "../interpret/machine.js";
import type { At } from "../syntax/parse.js";
import { is, optionsOf, present, type ObjectValue, type Value } from "../interpret/values.js";
import { showPlace, whyNotEditable } from "./editable.js";
import { joinVariants } from "./join-variants.js";
import { causeOf, placeOf, SchemaReader } from "./json-of.js";

export type SchemaReading =
  { schema: ToolSchema; limitation?: undefined } | { schema?: undefined; limitation: Limitation };

export interface SchemaSource {
  value: Value;
  at: At;
  /** The tool's name. It tells which literals several tools share. */
  owner: string;
  /** Whether it is a bare map of properties. */
  isMap?: boolean;
}

const usesByMachine = new Attached<Machine, Map<Node, Set<string>>>();

/** For each object literal, the nodes of all tools' schemas that it stands for. */
function usesOf(m: Machine, node: Node): Set<string> {
  let uses = usesByMachine.get(m);
  if (!uses) usesByMachine.set(m, (uses = new Map()));
  let ofNode = uses.get(node);
  if (!ofNode) uses.set(node, (ofNode = new Set()));
  return ofNode;
}

function rawJsonOf(reader: SchemaReader, { value, at, isMap }: SchemaSource): Json {
  if (!isMap) return reader.schema(value, at, []);
  const { schemas, isPartial } = reader.map(value, at, ["properties"]);
  return { ...fromPropertyMap(schemas), ...(isPartial && { additionalProperties: true }) };
}

function sourceAccess(
  m: Machine,
  objects: Map<string, ObjectValue>,
  { at, owner }: SchemaSource,
): Pick<ToolSchema, "locate" | "amend" | "literals"> {
  const objectAt = (pointer: Pointer): ObjectValue | undefined => objects.get(JSON.stringify(pointer));
  const whyNotLiteral = (pointer: Pointer): string | undefined => {
    const place = objectAt(pointer)?.at;
    if (place?.node.type !== "ObjectExpression") return "it is not written out as an object literal";
    if (m.copied.has(place.node)) return `the literal at ${showPlace(m.project, place)} is copied into other objects`;
    return whyNotEditable(m.project, place);
  };
  const editable = (pointer: Pointer): At<ObjectExpression> | undefined =>
    whyNotLiteral(pointer) ? undefined : (objectAt(pointer)?.at as At<ObjectExpression>);
  const own = (pointer: Pointer): At<ObjectExpression> | undefined => {
    const literal = editable(pointer);
    return literal && usesOf(m, literal.node).size === 1 ? literal : undefined;
  };
  const whyNotOwn = (pointer: Pointer): string => {
    const literal = editable(pointer);
    return literal
      ? `the literal at ${showPlace(m.project, literal)} stands for other tools or arguments too`
      : (whyNotLiteral(pointer) as string);
  };
  return {
    locate(pointer): At {
      for (let length = pointer.length; length > 0; length--) {
        const [parent, key] = [objectAt(pointer.slice(0, length - 1)), pointer[length - 1] as string];
        if (parent?.props.has(key)) return placeOf(parent, key);
      }
      return at;
    },
    amend(pointer: Pointer, keywords: JsonObject): Amendment {
      const literal = own(pointer);
      if (literal) return { edits: setProperties(literal, keywords) };
      // A fragment that other tools share is extended where this tool uses it.
      const parent = pointer.length > 0 ? own(pointer.slice(0, -1)) : undefined;
      const property = parent && propertyNamed(parent.node, pointer.at(-1) as string);
      const canSpread = parent?.file.language !== "json" && !Object.values(keywords).includes(null);
      if (!parent || property?.type !== "ObjectProperty" || !canSpread) return { reason: whyNotOwn(pointer) };
      return { edits: extendValue({ file: parent.file, node: property }, keywords) };
    },
    literals(pointer) {
      const literal = editable(pointer);
      return literal ? [{ at: literal, use: owner + JSON.stringify(pointer), uses: usesOf(m, literal.node).size }] : [];
    },
  };
}

/** As a union, a form that lacks a key would let any value of it through. Joined, each key keeps its type. */
function readVariants(m: Machine, source: SchemaSource): ToolSchema | undefined {
  const forms = optionsOf(present(source.value)).filter((form) => form !== undefined);
  if (source.isMap || forms.length < 2) return undefined;
  const [first, ...others] = forms.map((value) => readJsonSchema(m, { ...source, value }).schema);
  return first && others.every((other) => other !== undefined) ? joinVariants([first, ...others]) : undefined;
}

/** Reads a value that is meant as JSON Schema. */
export function readJsonSchema(m: Machine, source: SchemaSource): SchemaReading {
  const { value, at, owner } = source;
  if (!optionsOf(present(value)).some((option) => is(option, "object"))) {
    const { at: place, cause } = causeOf(value, at);
    return {
      limitation: skipped(
        place,
        `The schema is unknown: ${cause}.`,
        "Declare it in the source, or validate in the handler.",
      ),
    };
  }
  const joined = readVariants(m, source);
  if (joined) return { schema: joined };
  const reader = new SchemaReader(m);
  const raw = rawJsonOf(reader, source);
  for (const [pointer, object] of reader.objects) usesOf(m, object.at.node).add(owner + pointer);
  try {
    const { schema: json, problems } = normaliseSchema(raw);
    const access = sourceAccess(m, reader.objects, source);
    return { schema: { json, language: "json-schema", problems, limitations: reader.limitations, ...access } };
  } catch (error) {
    if (!(error instanceof SchemaLimitError)) throw error;
    return {
      limitation: skipped(
        at,
        `The schema cannot be converted: ${error.message}`,
        "Simplify it, or validate in the handler.",
      ),
    };
  }
}

/** One schema that is written out in several places, such as the tool lists of several entry points. */
export function joinCopies(copies: [ToolSchema, ...ToolSchema[]]): ToolSchema {
  if (copies.length === 1) return copies[0];
  return {
    ...copies[0],
    amend: (pointer, keywords) => joinAmendments(copies.map((copy) => copy.amend(pointer, keywords))),
    literals: (pointer) => copies.flatMap((copy) => copy.literals?.(pointer) ?? []),
  };
}
