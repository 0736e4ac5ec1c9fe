import { Memo } from "../../model/memo.js";
import type { ClientSwitches } from "../../model/settings.js";
import { closure } from "../statements.js";
import { conversionCode, hasSwitches } from "./conversions.js";
import { REFUSAL_CODE } from "./refusal.js";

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
}

export interface Dialect {
  language: "js" | "ts";
  exported: boolean;
  z: string;
}

// Strings come first, so that a key from the config is never taken for a name.
const TOKEN = /"(?:[^"\\\n]|\\.)*"(?=[,\]])|(?<![\w$.])[A-Za-z_]\w*|(?<=\.\.\.)\w+/g;

const usualRuntimes = new Memo<Map<string, string>>(20);

/** The guard functions and what they use, by their usual names, with `nameOf` applied in their code. */
export function runtimeCode(
  features: Features,
  dialect: Dialect,
  nameOf: (usual: string) => string,
): ReadonlyMap<string, string> {
  const key = JSON.stringify([features, dialect]);
  const pieces = usualRuntimes.get(key) ?? usualRuntimes.set(key, usualCode(features, dialect));
  const names = new Map([TABLE, ...pieces.keys()].map((usual) => [usual, nameOf(usual)])).set("z", dialect.z);
  if ([...names].every(([usual, name]) => usual === name)) return pieces;
  return new Map([...pieces].map(([name, code]) => [name, code.replace(TOKEN, (word) => names.get(word) ?? word)]));
}

function usualCode(features: Features, { language, exported }: Dialect): Map<string, string> {
  const pieces = new Map(
    Object.entries({ ...guardCode(features, exported), ...REFUSAL_CODE, ...conversionCode(features.clients) }).map(
      ([name, code]) => [name, code.replace(/«([^»]*)»/g, language === "ts" ? "$1" : "")],
    ),
  );
  const usedBy = (name: string): string[] =>
    pieces
      .get(name)
      ?.match(TOKEN)
      ?.filter((word) => pieces.has(word)) ?? [];
  const used = closure(features.jsonText ? [PARSE_INPUT, PARSE_JSON] : [PARSE_INPUT], usedBy);
  return new Map([...pieces].filter(([name]) => used.has(name)));
}

export function tableCode(name: string, rows: string[], { language, z }: Dialect): string {
  const types = language === "ts" ? `<unknown, ${z}.ZodTypeAny>` : "";
  return `const ${name} = new Map${types}([${rows.join(",\n")}]);`;
}

function guardCode({ clients, madeNames, wildcards, digits }: Features, exported: boolean): Record<string, string> {
  const prefix = exported ? "export " : "";
  const names = madeNames ? ", names«: Record<string, string>» = {}" : "";
  const key = madeNames ? "new Map«<unknown, string>»(Object.entries(names)).get(name) ?? name" : "name";
  const given = clients.nullAsAbsent ? "args ?? {}" : "args === undefined ? {} : args";
  const parse = hasSwitches(clients)
    ? `const { result, checked } = parseLeniently(schema, ${given});`
    : `const checked = ${given};\nconst result = schema.safeParse(checked);`;
  return {
    [PARSE_INPUT]: `/** Checks a call's arguments against its tool's schema. A name that has no schema passes. */
    ${prefix}function parseToolInput«<T>»(name«: unknown», args«: T»${names})«: ToolInput<T>» {
      const schema = toolSchemas.get(${key})${wildcards ? " ?? toolSchemas.get(wildcardFor(String(name)))" : ""};
      if (!schema) return { success: true, data: args };
      try {
        ${parse}
        if (result.success === false) return refuseCall(name, describeIssues(result.error.issues, schema, checked));${digits ? "\ncopyNumbers(result.data, args);" : ""}
        return { success: true, data: args };
      } catch {
        return refuseCall(name, ["arguments: too large or too deeply nested to check"]);
      }
    }`,

    wildcardFor: `/** The longest key that fits the name, where * stands for the part that is made at run time. */
    function wildcardFor(name«: string»)«: string | undefined» {
      const fitting = Array.from(toolSchemas.keys(), String).filter((key) => {
        const [head = "", tail] = key.split("*");
        return tail !== undefined && name.startsWith(head) && name.endsWith(tail);
      });
      return fitting.sort((a, b) => b.length - a.length)[0];
    }`,

    [PARSE_JSON]: `/** The same for arguments that come as JSON text. */
    ${prefix}function parseToolJson(name«: unknown», text«: string | null | undefined»${names})«: ToolInput<ReturnType<typeof JSON.parse>>» {
      try {
        return parseToolInput(name, text?.trim() ? JSON.parse(text) : {}${madeNames ? ", names" : ""});
      } catch {
        return refuseCall(name, ["arguments: not valid JSON"]);
      }
    }`,
  };
}
