import type { ClientSwitches } from "../model/settings.js";
import type { Schema } from "../schema/types.js";
import { literal } from "../schema/zod/text.js";
import { toJavaScript } from "./jsdoc.js";

export const TABLE = "toolSchemas";
export const PARSE_INPUT = "parseToolInput";
export const PARSE_JSON = "parseToolJson";

/** What the guard must be able to do. */
export interface Features {
  clients: ClientSwitches;
  madeNames: boolean;
  /** Whether a key has a `*`, for a name with a prefix or a suffix that is made at run time. */
  wildcards: boolean;
  jsonText: boolean;
  digits: boolean;
  unions: boolean;
}

export interface Dialect {
  language: "js" | "ts";
  checkJs: boolean;
  exported: boolean;
  z: string;
}

export function hasSwitches({ ignoreKeys, nullAsAbsent, emptyAsAbsent, coerce }: ClientSwitches): boolean {
  return ignoreKeys.length > 0 || nullAsAbsent || emptyAsAbsent || coerce;
}

/** Whether the Zod of a schema may have a `z.union`, whose failures take more code to put into words. */
export function hasUnion(schema: Schema): boolean {
  let isFound = false;
  JSON.stringify(schema, (key, value: unknown) => {
    if (!Array.isArray(value)) return value;
    const options = value.filter((one) => one !== null && one !== "null");
    if (key === "enum") isFound ||= options.length > 1 && options.some((one) => typeof one !== "string");
    else isFound ||= /^(?:anyOf|oneOf|type)$/.test(key) && options.length > 1;
    return value;
  });
  return isFound;
}

export function tableCode(name: string, rows: string[], { language, checkJs, z }: Dialect): string {
  const list = `[${rows.join(",\n")}]`;
  if (language === "ts") return `const ${name} = new Map<unknown, ${z}.ZodType>(${list});`;
  return `const ${name} = new Map(${checkJs ? `/** @type {[unknown, ${z}.ZodType][]} */ (${list})` : list});`;
}

/** The helpers that find a call's problems, put together. Undefined where the default will do. */
function finderCode({ clients, digits, unions }: Features, nameOf: (usual: string) => string): string | undefined {
  const allowances = [
    clients.ignoreKeys.length > 0 && `${nameOf("ignoringKeys")}(${literal(clients.ignoreKeys.toSorted())})`,
    clients.nullAsAbsent && nameOf("nullAsAbsent"),
    clients.emptyAsAbsent && nameOf("emptyAsAbsent"),
    clients.coerce && nameOf("textAsValue"),
  ].filter(Boolean);
  const plain = unions || digits ? nameOf("closestProblemsIn") : undefined;
  const finder = allowances.length > 0 ? `${nameOf("allowing")}([${allowances.join(", ")}])` : plain;
  return digits ? `${nameOf("convertingDigits")}(${finder})` : finder;
}

/** The functions that handlers call, by their usual names. They join the table to the helpers, which do the work. */
export function guardCode(
  features: Features,
  dialect: Dialect,
  nameOf: (usual: string) => string,
): Map<string, string> {
  const { madeNames, wildcards, jsonText } = features;
  const [table, parseInput] = [nameOf(TABLE), nameOf(PARSE_INPUT)];
  const start = dialect.exported ? "export function" : "function";
  const names = madeNames ? ", names: Record<string, string> = {}" : "";
  const key = madeNames ? `${nameOf("keyOfName")}(names, name)` : "name";
  const schema = `${table}.get(${key})${wildcards ? ` ?? ${nameOf("matchWildcard")}(${table}, String(name))` : ""}`;
  const functions = new Map<string, string>();
  functions.set(
    PARSE_INPUT,
    `/** Checks a call's arguments against its tool's schema. A name that has no schema passes. */
${start} ${parseInput}<T>(name: unknown, args: T${names}) {
  return ${nameOf("checkCall")}(${["name", "args", schema, finderCode(features, nameOf)].filter(Boolean).join(", ")});
}`,
  );
  if (jsonText) {
    functions.set(
      PARSE_JSON,
      `/** The same for arguments that come as JSON text. */
${start} ${nameOf(PARSE_JSON)}(name: unknown, text: unknown${names}) {
  return ${nameOf("checkJson")}(name, text, (args: ReturnType<typeof JSON.parse>) => ${parseInput}(name, args${madeNames ? ", names" : ""}));
}`,
    );
  }
  if (dialect.language === "ts") return functions;
  return new Map([...functions].map(([name, code]) => [name, toJavaScript(code, dialect.checkJs)]));
}
