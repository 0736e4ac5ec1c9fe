import type { SchemaObject } from "../../schema/types.js";
import type { At } from "../../syntax/parse.js";
import type { Value } from "../../interpret/values.js";
import type { Slot, Step } from "./calls.js";

export interface Field extends Slot {
  /** Set by `.partial()` and `.required()`, which overrule the field's own schema. */
  isOptional?: boolean;
}

/** One Zod schema. What it holds is left unread, since it may hold itself. */
export interface ZodType {
  kind: "object" | "record" | "any" | "string" | "other" | "unread";
  /** Its keywords, without subschemas. */
  json: SchemaObject;
  isOptional?: boolean;
  fields?: Map<string, Field>;
  /** Whether it may have more fields than those. */
  isPartial?: boolean;
  /** What other keys may hold. Undefined where they are dropped. */
  rest?: Slot | boolean;
  items?: Slot;
  prefixItems?: Slot[];
  anyOf?: Slot[];
  allOf?: Slot[];
  /** Whether a value is converted before it is checked, so that callers may send something else. */
  isConverted?: boolean;
  /** Whether `.catch()` puts a fallback in the place of any value that fails. */
  isCaught?: boolean;
  /** For one of the kind `unread`: whether it was read, and checks in a way that JSON Schema cannot say. */
  isCustom?: boolean;
  /** What each `.refine`, `.superRefine`, `.transform` and `.pipe` on it is given. */
  userCode?: { method: string; given: Value }[];
  /** The functions of each `z.preprocess` around it. */
  preprocessors?: Value[];
  /** The calls whose result still has the methods of its class, such as `.strict()`, innermost first. */
  own: Step[];
  /** Where the last of those is handed to something that hides its methods, such as `.optional()`. */
  wrappedAt?: Slot;
  /** Every expression that it is made from, apart from what it holds. */
  trail: At[];
}

export const UNREAD: ZodType = { kind: "unread", json: {}, own: [], trail: [] };

/** The format of a string that passes through code of the user's. It may be as narrow as any pattern. */
export const CUSTOM_FORMAT = "custom";

export const withKeywords = (type: ZodType, keywords: SchemaObject): ZodType => ({
  ...type,
  json: { ...type.json, ...keywords },
});

export const wrapped = (type: ZodType, slot: Slot): ZodType => ({ ...type, wrappedAt: type.wrappedAt ?? slot });
