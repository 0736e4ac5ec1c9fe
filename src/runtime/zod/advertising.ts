// Zod 3 has no annotations, so these are needed where what it tells clients is not what it is to check.
import { z } from "zod";
import { alsoMatches } from "./composition.js";
import { withChecks, type Check } from "./issues.js";
import { ownKeysOnly } from "./prototype-keys.js";

/** Clients are told of `shown`, while `actual` decides. */
export function advertisedAs<T extends z.ZodType>(shown: z.ZodType, actual: T): z.ZodType<z.output<T>> {
  // It always fails and falls back on its input, so it changes no value.
  const idle = shown.refine(() => false).catch((failure: { input: unknown }) => failure.input);
  return withChecks(idle, alsoMatches(actual)) as unknown as z.ZodType<z.output<T>>;
}

/** Clients see the default, and an absent value stays absent. */
export function showDefault<T extends z.ZodType>(schema: T, value: unknown): T {
  return schema.default(value as never).optional() as unknown as T;
}

/** The SDK lists the properties of a real object only, so `object` stays one and hands its calls to `actual`. */
export function withParsersOf<T extends z.ZodType>(object: T, actual: z.ZodType): T {
  return Object.assign(object, {
    parse: actual.parse.bind(actual),
    parseAsync: actual.parseAsync.bind(actual),
    safeParse: actual.safeParse.bind(actual),
    safeParseAsync: actual.safeParseAsync.bind(actual),
  });
}

export function withOwnKeysOnly<T extends z.ZodType>(object: T): T {
  return withParsersOf(object, z.preprocess(ownKeysOnly, object));
}

/** After a plain `.refine()`, Zod 3 would advertise no properties. */
export function refineObject<T extends z.ZodType>(object: T, ...checks: Check[]): T {
  return withParsersOf(object, withChecks(z.preprocess(ownKeysOnly, object), ...checks));
}
