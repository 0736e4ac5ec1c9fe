import type { ClientSwitches } from "../../model/settings.js";

export function hasSwitches({ ignoreKeys, nullAsAbsent, coerce }: ClientSwitches): boolean {
  return ignoreKeys.length > 0 || nullAsAbsent || coerce;
}

/** The code that converts values, by name. What stands between « and » is for TypeScript only. */
export function conversionCode({ ignoreKeys, nullAsAbsent, coerce }: ClientSwitches): Record<string, string> {
  const repairs = [
    ignoreKeys.length > 0 &&
      `const unknown = issue.keys?.map((key) => [...issue.path, key]) ?? (issue.code === "custom" ? [issue.path] : []);
      const ignored = unknown.filter((path) => path.length === 1 && IGNORED_KEYS.has(String(path[0])));
      if (ignored.length > 0) return ignored.map((path) => ({ path }));`,
    (nullAsAbsent || coerce) && "const value = issue.path.length > 0 ? valueAt(args, issue.path) : undefined;",
    nullAsAbsent &&
      `if (value === null && typeof issue.path[issue.path.length - 1] === "string") return [{ path: issue.path }];`,
    coerce &&
      `const isWrongType = typeof value === "string" && (/^invalid_(?!string|format)/.test(issue.code) || issue.message.includes("received string"));
      const parsed = isWrongType ? parseLossless(value) : undefined;
      if (parsed !== undefined) return [{ path: issue.path, value: parsed }];`,
  ];
  return {
    IGNORED_KEYS: `const IGNORED_KEYS = new Set(${JSON.stringify(ignoreKeys.toSorted()).replace(/[«»]/g, escape)});`,

    ToolRepair: "«type ToolRepair = { path: PropertyKey[]; value?: unknown };»",

    parseLeniently: `/** Mends a copy of what a client sent, and \`args\` itself only once the copy has passed. */
    function parseLeniently(schema«: z.ZodTypeAny», args«: unknown») {
      let result = schema.safeParse(args);
      const checked«: unknown» = result.success ? args : JSON.parse(JSON.stringify(args));
      const rounds«: ToolRepair[][]» = [];
      while ("error" in result && result.error && rounds.length < 10) {
        const repairs = flattenIssues(result.error.issues).flatMap((issue) => repairsFor(issue, checked));
        if (repairs.length === 0) break;
        applyRepairs(checked, repairs);
        rounds.push(repairs);
        result = schema.safeParse(checked);
      }
      if (result.success) applyRepairs(args, rounds.flat());
      return { result, checked };
    }`,

    repairsFor: `function repairsFor(issue«: ToolIssue»${nullAsAbsent || coerce ? ", args«: unknown»" : ", _args«: unknown»"})«: ToolRepair[]» {
      ${repairs.filter(Boolean).join("\n")}
      return [];
    }`,

    applyRepairs: `function applyRepairs(args«: unknown», repairs«: ToolRepair[]»)«: void» {
      for (const { path, value } of repairs) {
        const parent = Object(valueAt(args, path.slice(0, -1)));
        const key = String(path[path.length - 1]);
        if (value === undefined) delete parent[key];
        else parent[key] = value;
      }
    }`,

    parseLossless: String.raw`/** The number, boolean, array or object that a string spells, unless a number in it would change. */
    function parseLossless(text«: string»)«: unknown» {
      try {
        const value«: unknown» = JSON.parse(text);
        const numbers«: string[]» = text.replace(/"(?:[^"\\]|\\.)*"/g, "").match(/-?\d[\d.e+-]*/gi) ?? [];
        const isExact = numbers.every((number) => String(Number(number)) === number);
        return isExact && value !== null && typeof value !== "string" ? value : undefined;
      } catch {
        return undefined;
      }
    }`,

    copyNumbers: `/** Writes the numbers that the schema made of digit strings into the caller's object. */
    function copyNumbers(parsed«: unknown», args«: unknown»)«: void» {
      if (parsed === args || typeof args !== "object" || args === null) return;
      for (const [key, value] of Object.entries(args)) {
        const converted = valueAt(parsed, [key]);
        if (typeof value === "string" && Number.isSafeInteger(converted)) Reflect.set(args, key, converted);
        else copyNumbers(converted, value);
      }
    }`,
  };
}

function escape(character: string): string {
  return `\\u00${character.charCodeAt(0).toString(16)}`;
}
