import type { Node } from "jsonc-parser";
import {
  ENFORCE_MODES,
  type ArgumentSelector,
  type ClientSwitches,
  type Config,
  type EnforceMode,
} from "../model/settings.js";
import { isJsonObject } from "../schema/json.js";
import { canBacktrackBadly } from "../schema/normalise/backtracking.js";
import { compilePattern } from "../schema/patterns.js";
import type { Json, JsonObject } from "../schema/types.js";
import { jsonc } from "../workspace/libraries.js";
import { JsonFileError, lineAt, parseJson, parseJsonTree } from "./json-file.js";
import { SEVERITIES, describeUnknownRule, findRule } from "./rule-names.js";
import { suggest } from "./suggest.js";

/** What one config file says. */
type ConfigLayer = Partial<Omit<Config, "clients">> & { clients?: Partial<ClientSwitches> };

type Path = (string | number)[];
type Reader<T> = (value: Json, path: Path) => T;

class Mistake extends Error {
  constructor(
    readonly path: Path,
    message: string,
  ) {
    super(message);
  }
}

/** Throws a `JsonFileError` that points at the first mistake. */
export function parseConfig(text: string, name: string): ConfigLayer {
  const tree = parseJsonTree(text, name);
  try {
    const { $schema: _, ...layer } = readLayer(parseJson(text, name), []);
    const twice = repeatedKey(tree);
    if (twice) throw new JsonFileError(name, `"${twice.value}" is given twice.`, lineAt(text, twice.offset));
    return layer;
  } catch (error) {
    if (!(error instanceof Mistake)) throw error;
    const node = jsonc().findNodeAtLocation(tree, error.path);
    throw new JsonFileError(name, error.message, node && lineAt(text, node.offset));
  }
}

/** JSON lets the second of two equal keys win in silence. */
function repeatedKey({ type, children = [] }: Node): Node | undefined {
  const keys = type === "object" ? children.map((property) => property.children![0]!) : [];
  const twice = keys.find((key, index) => keys.findIndex((other) => other.value === key.value) < index);
  return twice ?? children.map(repeatedKey).find(Boolean);
}

function label(path: Path): string {
  if (path.length === 0) return "the config";
  return path.map((step, index) => (typeof step === "number" ? `[${step}]` : index ? `.${step}` : step)).join("");
}

function expected(path: Path, what: string): never {
  throw new Mistake(path, `${label(path)} must be ${what}.`);
}

const text: Reader<string> = (value, path) =>
  typeof value === "string" && value !== "" ? value : expected(path, "a string that is not empty");

const flag: Reader<boolean> = (value, path) => (typeof value === "boolean" ? value : expected(path, "true or false"));

const limit: Reader<number> = (value, path) =>
  Number.isSafeInteger(value) && (value as number) > 0 ? (value as number) : expected(path, "a whole number above 0");

const anyObject: Reader<JsonObject> = (value, path) => (isJsonObject(value) ? value : expected(path, "an object"));

function listOf<T>(read: Reader<T>): Reader<T[]> {
  return (value, path) =>
    Array.isArray(value) ? value.map((item, index) => read(item, [...path, index])) : expected(path, "a list");
}

function objectOf<T>(fields: { [Key in keyof T]-?: Reader<T[Key]> }): Reader<Partial<T>> {
  return (value, path) => {
    const result: Partial<T> = {};
    for (const [key, item] of Object.entries(anyObject(value, path))) {
      const at = [...path, key];
      if (!Object.hasOwn(fields, key)) {
        throw new Mistake(at, `"${key}" is not a key of ${label(path)}. ${suggest(key, Object.keys(fields))}`);
      }
      result[key as keyof T] = fields[key as keyof T](item, at);
    }
    return result;
  };
}

const idPattern: Reader<string | false> = (value, path) => {
  if (value === false) return false;
  if (typeof value !== "string" || value === "") return expected(path, "a regular expression in a string, or false");
  const regex = compilePattern(value);
  if (!regex) return expected(path, `a JavaScript regular expression, which ${JSON.stringify(value)} is not`);
  if (canBacktrackBadly(regex)) {
    const advice = "Rewrite it so that no repeated part can match the same text in two ways.";
    throw new Mistake(path, `${label(path)} can take exponential time on an ID that nearly matches. ${advice}`);
  }
  return value;
};

const idEntry: Reader<Config["ids"][number]> = (value, path) => {
  const { pattern, ...selector } = objectOf({ tool: text, property: text, pattern: idPattern })(value, path);
  return pattern === undefined ? expected(path, 'an object with a "pattern"') : { ...selector, pattern };
};

const LEVELS = [...SEVERITIES, "off"] as const;

const ruleLevels: Reader<Config["rules"]> = (value, path) => {
  const rules: Config["rules"] = {};
  for (const [name, given] of Object.entries(anyObject(value, path))) {
    const at = [...path, name];
    const rule = findRule(name);
    if (!rule) throw new Mistake(at, describeUnknownRule(name));
    const level = LEVELS.find((candidate) => candidate === given);
    if (!level) {
      const hint = suggest(typeof given === "string" ? given : "", LEVELS);
      throw new Mistake(at, `${label(at)} must be a severity or "off". ${hint}`);
    }
    rules[rule] = level;
  }
  return rules;
};

const enforceMode: Reader<EnforceMode> = (value, path) =>
  ENFORCE_MODES.find((mode) => mode === value) ?? expected(path, '"auto", "source" or "connection"');

const readLayer = objectOf<ConfigLayer & { $schema?: string }>({
  $schema: text,
  enforce: enforceMode,
  ids: listOf(idEntry),
  open: listOf(objectOf<ArgumentSelector>({ tool: text, property: text })),
  clients: objectOf<ClientSwitches>({
    ignoreKeys: listOf(text),
    nullAsAbsent: flag,
    emptyAsAbsent: flag,
    coerce: flag,
  }),
  advertise: flag,
  maxStringLength: limit,
  rules: ruleLevels,
  exclude: listOf(text),
});
