import type { Node } from "@babel/types";
import { isJsonObject, sortedJson } from "../../schema/json.js";
import type { Json } from "../../schema/types.js";
import { digest } from "../fingerprint.js";
import { stringValueOf } from "../shape.js";
import { parseStamp } from "../stamp.js";
import { parseModule } from "../link.js";
import { unusedParts, type StoredOptions } from "./parts.js";
import { CONNECTION_FORMAT, formatOfConnectionGuard, takeApart } from "./stamp.js";
import { currentOutput, type EditedOptions, type GuardKind } from "./write.js";

interface ConnectionGuardState {
  /** Whether a later toolstrict wrote it. It must not be touched. */
  isNewer: boolean;
  /** Whether its code, options aside, has been changed, so that it may no longer check anything. */
  isEdited: boolean;
  /** Undefined where they are no longer plain data. */
  options: StoredOptions | undefined;
  /** Set where the options differ from those that toolstrict wrote. */
  editedOptions: EditedOptions | undefined;
  /** Whether they have come to use an option whose code was left out. */
  lacksCode: boolean;
  /** Whether it may let bad calls through: it observes, or its options cannot be read. */
  isObserving: boolean;
  /** Whether its code is what this version writes. */
  isCurrent(kind: GuardKind): boolean;
}

/** A quick test of whether `text` is the module of a connection guard. */
export const isConnectionGuard = (text: string): boolean => formatOfConnectionGuard(text) !== undefined;

/** Undefined for a file that is not the guard's module. It throws where `text` does not parse. */
export function readConnectionGuard(text: string): ConnectionGuardState | undefined {
  if (!isConnectionGuard(text)) return undefined;
  const file = parseModule(text);
  const comments = file.comments ?? [];
  const format = comments.map((comment) => formatOfConnectionGuard(`//${comment.value}`)).find(Boolean);
  if (format === undefined) return undefined;
  const stamp = comments.map((comment) => parseStamp(comment.value)).find((each) => each?.role === "connection");
  const { options: statement, output } = takeApart(file);
  const declaration = statement?.declaration;
  const isAlone = declaration?.type === "VariableDeclaration" && declaration.declarations.length === 1;
  const value = isAlone ? declaration.declarations[0]?.init : undefined;
  const data = dataOf(value);
  const options = isJsonObject(data) ? (data as StoredOptions) : undefined;
  const isAsWritten = options && stamp?.source === digest(sortedJson(options));
  const unused = unusedParts(options ?? {});
  return {
    isNewer: format > CONNECTION_FORMAT,
    isEdited: stamp?.output !== output,
    options,
    editedOptions: isAsWritten
      ? undefined
      : { code: text.slice(value?.start ?? 0, value?.end ?? 0), source: stamp?.source },
    lacksCode: stamp?.without?.some((part) => !unused.includes(part)) === true,
    isObserving: !options || Boolean(options.observe),
    isCurrent: (kind) => output === currentOutput(kind, options ?? {}),
  };
}

/** The value of a literal, or undefined where any part of it is something else. */
function dataOf(node: Node | null | undefined): Json | undefined {
  switch (node?.type) {
    case "BooleanLiteral":
    case "NumericLiteral":
      return node.value;
    case "ArrayExpression": {
      const items = node.elements.map(dataOf);
      return items.every((item) => item !== undefined) ? items : undefined;
    }
    case "ObjectExpression": {
      const entries: [string, Json][] = [];
      for (const property of node.properties) {
        if (property.type !== "ObjectProperty" || property.computed) return undefined;
        const key = property.key.type === "Identifier" ? property.key.name : stringValueOf(property.key);
        const value = dataOf(property.value);
        if (key === undefined || value === undefined) return undefined;
        entries.push([key, value]);
      }
      return Object.fromEntries(entries);
    }
    default:
      return stringValueOf(node);
  }
}
