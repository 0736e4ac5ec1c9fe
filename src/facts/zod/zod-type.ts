import type { ZodTraits } from "../../model/zod.js";
import type { SchemaObject } from "../../schema/types.js";
import type { Value } from "../../interpret/values.js";
import type { Slot } from "./calls.js";

export interface Field extends Slot {
  /** Set by `.partial()` and `.required()`, which overrule the field's own schema. */
  isOptional?: boolean;
}

/** One Zod schema. What it holds is left unread, since it may hold itself. */
export interface ZodType extends ZodTraits {
  isOptional?: boolean;
  fields?: Map<string, Field>;
  /** What other keys may hold. Undefined where they are dropped. */
  rest?: Slot | boolean;
  items?: Slot;
  prefixItems?: Slot[];
  anyOf?: Slot[];
  allOf?: Slot[];
  /** Whether `.catch()` puts a fallback in the place of any value that fails. */
  isCaught?: boolean;
  /** A keyword that only its `.meta()` has, which is advertised and not checked. */
  idleKeyword?: string;
  /** Whether an object is refused before any conversion sees it. */
  refusesObjects?: boolean;
  /** What each `.refine`, `.superRefine`, `.transform` and `.pipe` on it is given. */
  userCode?: { method: string; given: Value }[];
  /** The functions of each `z.preprocess` around it. */
  preprocessors?: Value[];
  wrappedAt?: Slot;
}

export const UNREAD: ZodType = { kind: "unread", json: {}, own: [], trail: [] };

/** The format of a string that passes through code of the user's. It may be as narrow as any pattern. */
export const CUSTOM_FORMAT = "custom";

export const withKeywords = (type: ZodType, keywords: SchemaObject): ZodType => ({
  ...type,
  json: { ...type.json, ...keywords },
});

export const wrapped = (type: ZodType, slot: Slot): ZodType => ({ ...type, wrappedAt: type.wrappedAt ?? slot });
