import { isPlainRecord, addProblem, type Check, type IssueSink } from "./issues.js";

export function digitsToNumber<T>(value: T): Exclude<T, string> | number {
  return typeof value === "string" && /^-?\d+$/.test(value) ? Number(value) : (value as Exclude<T, string>);
}

/** For `z.preprocess`, ahead of a conversion that would turn an object into the text "[object Object]". */
export function withoutObjects(value: unknown, ctx: IssueSink): unknown {
  if (typeof value === "object" && value !== null) addProblem(ctx, "Expected text");
  return value;
}

export function lengthInCharacters(min: number, max = Infinity) {
  return (text: string, ctx: IssueSink): void => {
    // An emoji is one character, though it adds two to text.length.
    const enoughToJudge = text.slice(0, 2 * (max === Infinity ? min : max + 1));
    const { length } = Array.from(enoughToJudge);
    if (length < min) addProblem(ctx, `Expected at least ${min} characters`);
    if (length > max) addProblem(ctx, `Expected at most ${max} characters`);
  };
}

export function multipleOfStep(step: number) {
  return (value: number, ctx: IssueSink): void => {
    // In binary, 19.99 / 0.01 is not quite whole.
    const steps = value / step;
    const isClose =
      !Number.isInteger(step) && Math.abs(steps - Math.round(steps)) <= 2 * Number.EPSILON * Math.abs(steps);
    if (value % step !== 0 && !isClose) addProblem(ctx, `Expected a multiple of ${step}`);
  };
}

export function jsonFingerprint(value: unknown): string {
  // Equal JSON values give equal text, whatever the order of their keys.
  const parts: unknown[] = [];
  const pending = [value];
  for (const item of pending) {
    if (Array.isArray(item)) {
      parts.push([item.length]);
      for (const child of item) pending.push(child);
    } else if (isPlainRecord(item)) {
      const keys = Object.keys(item).sort();
      parts.push(keys);
      for (const key of keys) pending.push(item[key]);
    } else parts.push(item);
  }
  return JSON.stringify(parts);
}

export function equalsOneOf(options: unknown[]): Check {
  const allowed = new Set(options.map(jsonFingerprint));
  return (value, ctx) => {
    if (value !== undefined && allowed.has(jsonFingerprint(value))) return;
    addProblem(ctx, `Expected one of ${JSON.stringify(options).slice(0, 200)}`);
  };
}
