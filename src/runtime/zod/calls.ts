import { z } from "zod";

export type ToolInput<T> =
  | { success: true; data: T; refusal?: undefined; message?: undefined }
  | { success: false; data?: undefined; refusal: ToolRefusal; message: string };

export type ToolRefusal = { isError: true; content: { type: "text"; text: string }[] };

export type CallIssue = { code: string; path: PropertyKey[]; message: string; keys?: string[] };

export type ProblemFinder = (schema: z.ZodType, args: unknown) => string[];

export function checkCall<T>(name: unknown, args: T, schema?: z.ZodType, find = problemsIn): ToolInput<T> {
  try {
    const problems = schema ? find(schema, args === undefined ? {} : args) : [];
    return problems.length > 0 ? refuseCall(name, problems) : { success: true, data: args };
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return refuseCall(name, ["arguments: too large or too deeply nested to check"]);
  }
}

export function checkJson<T>(name: unknown, text: unknown, check: (args: T) => ToolInput<T>): ToolInput<T> {
  if (typeof text === "object" && text !== null) return check(text as T);
  try {
    return check(JSON.parse(String((text as string | undefined) ?? "").trim() || "{}") as T);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return refuseCall(name, ["arguments: not valid JSON"]);
  }
}

/** The schema with the longest key that fits the name, where * stands for the part that is made at run time. */
export function matchWildcard(schemas: Map<unknown, z.ZodType>, name: string): z.ZodType | undefined {
  const fitting = Array.from(schemas.keys(), String).filter((key) => {
    const [head = "", tail] = key.split("*");
    return tail !== undefined && name.startsWith(head) && name.endsWith(tail);
  });
  return schemas.get(fitting.sort((a, b) => b.length - a.length)[0]);
}

/** The key in the table for a name that is made at run time. */
export function keyOfName(names: Record<string, string>, name: unknown): unknown {
  return Object.entries(names).find(([made]) => made === name)?.[1] ?? name;
}

export function refuseCall(name: unknown, problems: string[]): ToolInput<never> {
  const lines = [`Invalid arguments for ${String(name)}:`, ...problems.slice(0, 6)];
  const message = lines.map((line) => line.slice(0, 500).replace(/\s/g, " ")).join("\n- ");
  return { success: false, refusal: { isError: true, content: [{ type: "text", text: message }] }, message };
}

export function problemsIn(schema: z.ZodType, args: unknown): string[] {
  const result = schema.safeParse(args);
  return result.success === false ? result.error.issues.map((issue) => describeIssue(issue, schema, args)) : [];
}

export function describeIssue({ code, path, message, keys }: CallIssue, schema: z.ZodType, args: unknown): string {
  const field = path.join(".").slice(-200) || "arguments";
  const value = path.reduce((parent: unknown, key) => (parent as Record<PropertyKey, unknown>)?.[key], args);
  if (!keys) return `${field}: ${value === undefined && code !== "custom" ? "missing, but required" : message}`;
  const allowed = keysAt(schema, path);
  return `${field}: unknown key "${keys.join('", "').slice(0, 100)}"${allowed ? ` (allowed: ${allowed})` : ""}`;
}

export function keysAt(schema: unknown, path: PropertyKey[]): string | undefined {
  if (schema instanceof z.ZodOptional) return keysAt(schema.unwrap(), path);
  if (schema instanceof z.ZodArray) return keysAt(schema.element, path.slice(1));
  if (!(schema instanceof z.ZodObject)) return undefined;
  return path.length > 0 ? keysAt(schema.shape[String(path[0])], path.slice(1)) : Object.keys(schema.shape).join(", ");
}

export type InputIssue = { path: PropertyKey[]; message: string };

export type InputVerdict = { success: true } | { success: false; error: { issues: InputIssue[] } };

/** A schema of Zod 3, Zod 4 or Zod Mini. */
export type InputChecker = {
  safeParse(args: unknown): InputVerdict;
  safeParseAsync(args: unknown): Promise<InputVerdict>;
};

/** The answer to a call that a schema of the project's own has refused. */
export function refuseInput(name: unknown, issues: InputIssue[]): ToolRefusal {
  return { isError: true, content: [{ type: "text", text: inputError(name, issues).message }] };
}

export function inputError(name: unknown, issues: InputIssue[]): Error {
  const problems = issues.slice(0, 6).map(({ path, message }) => `${path.join(".") || "arguments"}: ${message}`);
  return new Error(
    [`Invalid arguments for ${String(name)}:`, ...problems.map((line) => line.slice(0, 300))].join("\n- "),
  );
}
