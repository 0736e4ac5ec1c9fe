import type * as t from "@babel/types";
import { is, optionsOf, type ObjectValue, type Value } from "../../interpret/values.js";
import type { RefusalForm } from "../../model/enforcement.js";
import type { JsonObject } from "../../schema/types.js";
import { propertyNamed, unwrap } from "../../syntax/ast.js";
import type { At } from "../../syntax/parse.js";
import type { Prefilter } from "../framework.js";
import type { OptionKeys } from "../libraries/define.js";

/** How a literal that is a tool's result for the model is filled in. */
export interface ResultShape {
  /** The keys that may carry the result. */
  keys: string[];
  /** What a refusal is written as under that key. */
  form: RefusalForm;
  /** What marks the result as an error. */
  errorMark?: JsonObject;
}

/** The shapes in which a model's API takes tools, calls them and takes their results. The user writes the loop. */
export interface Provider {
  id: string;
  prefilter: Prefilter;
  request: {
    /** The keys that list tools, other than `tools`. */
    lists: string[];
    /** The methods that are given a list of tools. Each is read as a key of that name. */
    methods?: string[];
    /** The keys under which an entry of such a list holds its definitions. */
    wrappers: string[];
    /** The keys that can make the model call one tool. */
    choices: string[];
  };
  /** Another provider whose definitions it takes as they are. */
  takesDefinitionsOf?: string;
  definition?: {
    /** Whether a literal may be a definition. One that lists tools is always looked at. */
    mayBe(node: t.ObjectExpression): boolean;
    /** The definitions in an object. `entries` is the object with the items of its `tools`. */
    find(within: { object: ObjectValue; entries: ObjectValue[]; listed(key: string): ObjectValue[] }): ObjectValue[];
    /** Where the schema is: a key, or keys joined by dots. */
    schemaPaths: string[];
    /** The key whose schema is a subset of OpenAPI, in which `additionalProperties` is an error. */
    openApiKey?: string;
  };
  call: {
    /** Properties of a response that hold calls, and values of `type` that mark one. Both show a loop. */
    members: string[];
    types: string[];
    /** Any other expression that reads a call. */
    isRead?(at: At): boolean;
    /** How the path from a response to a call ends. Every index is written as 0. */
    path: RegExp;
    argumentsKey: RegExp;
    /** Whether the arguments under a key are JSON text. */
    isText?(path: string, argumentsKey: string): boolean;
    /** The path of the object that has the name, where that is not the one with the arguments. */
    pathOfName?(path: string, argumentsKey: string): string | undefined;
  };
  /** Undefined where a literal is not a tool's result for the model. */
  result?(literal: At<t.ObjectExpression>): ResultShape | undefined;
  /** The SDK's functions that make a tool from Zod or another Standard Schema. */
  zodHelpers?: {
    /** The SDK, as a finding names it. */
    library: string;
    origin: RegExp;
    names: string[];
    /** Those of them that only convert the schema. */
    withoutParser?: string[];
    /** Whether the others offer the tool in strict mode. */
    isStrict?: boolean;
    keys: OptionKeys;
    /** The requests that apply the Zod and those that do not, by their last two names: `messages.create`. */
    validatedIn: RegExp;
    onlySentIn: RegExp;
  };
}

export const objectsOf = (value: Value): ObjectValue[] => optionsOf(value).filter((one) => is(one, "object"));

/** Whether an object has any of these keys. */
export const has = (object: ObjectValue, ...keys: string[]): boolean => keys.some((key) => object.props.has(key));

/** The same for a literal. */
export const hasKeys = (node: t.ObjectExpression, ...keys: string[]): boolean =>
  keys.some((key) => propertyNamed(node, key));

/** The text of a property that is written as a string. */
export function literalOf(node: t.ObjectExpression, key: string): string | undefined {
  const property = propertyNamed(node, key);
  const value = property?.type === "ObjectProperty" ? unwrap(property.value) : undefined;
  return value?.type === "StringLiteral" ? value.value : undefined;
}
