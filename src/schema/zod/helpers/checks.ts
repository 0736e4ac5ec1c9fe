import { CONSTRUCTOR_KEY, PROTO_KEY, PROTOTYPE_KEY } from "../../policy/prototype-keys.js";

/**
 * The source of the helpers for keywords that Zod lacks. Text between « and » is for TypeScript only. Like the keyword
 * that it stands for, a check lets a value of any other type pass.
 */

export const CHECK = "(value«: unknown», ctx«: z.RefinementCtx»)«: void»";

export const CHECK_HELPERS = {
  isPlainRecord: `function isPlainRecord(value«: unknown»)«: value is Record<string, unknown>» {
    return typeof value === "object" && value !== null && !Array.isArray(value);
  }`,

  hasOwnKey: `function hasOwnKey(value«: unknown», key«: string»)«: boolean» {
    return isPlainRecord(value) && Object.prototype.hasOwnProperty.call(value, key) && value[key] !== undefined;
  }`,

  addProblem: `function addProblem(ctx«: z.RefinementCtx», message«: string», path«: (string | number)[]» = [])«: void» {
    ctx.addIssue({ code: "custom", message, path });
  }`,

  checkAgainst: `function checkAgainst(schema«: z.ZodType», value«: unknown», ctx«: z.RefinementCtx», path«: (string | number)[]» = [])«: boolean» {
    const result = schema.safeParse(value);
    if (result.success) return true;
    for (const issue of result.error.issues.slice(0, 10)) {
      addProblem(ctx, issue.message.slice(0, 300), [...path, ...«(»issue.path« as (string | number)[])»]);
    }
    return false;
  }`,

  withChecks: `function withChecks«<T extends z.ZodType>»(schema«: T», ...checks«: ((value: unknown, ctx: z.RefinementCtx) => void)[]») {
    // The checks see the caller's own value, before Zod has copied it and dropped a __proto__ key.
    return z.preprocess((value, ctx) => {
      for (const check of checks) check(value, ctx);
      return value;
    }, schema);
  }`,

  refuseUnsafeKeys: `function refuseUnsafeKeys${CHECK} {
    // A loop, not recursion: the value may be nested very deeply.
    const pending«: [unknown, string[]][]» = [[value, []]];
    for (let next = pending.pop(); next; next = pending.pop()) {
      const [item, path] = next;
      if (typeof item !== "object" || item === null) continue;
      for (const [key, child] of Object.entries(item)) {
        if (key === "${PROTO_KEY}") return addProblem(ctx, "The key ${PROTO_KEY} is not allowed", path);
        if (key === "${CONSTRUCTOR_KEY}" && hasOwnKey(child, "${PROTOTYPE_KEY}")) {
          return addProblem(ctx, "The key ${CONSTRUCTOR_KEY}.${PROTOTYPE_KEY} is not allowed", path);
        }
        if (typeof child === "object") pending.push([child, item === value ? [key.slice(0, 100)] : path]);
      }
    }
  }`,

  refuseProtoKey: `function refuseProtoKey${CHECK} {
    // On Zod 4.4, .strict() lets this key through.
    if (hasOwnKey(value, "__proto__")) addProblem(ctx, "The key __proto__ is not allowed");
  }`,

  ownKeysOnly: `function ownKeysOnly(value«: unknown»)«: unknown» {
    // Zod would take an inherited member, such as toString, for the property of that name.
    return isPlainRecord(value) ? Object.assign(Object.create(null), value) : value;
  }`,

  unlessInherited: `function unlessInherited(value«: unknown»)«: unknown» {
    // Zod reads an inherited member, such as toString, where the property of that name is absent.
    return typeof value === "function" ? undefined : value;
  }`,

  withoutAbsentKeys: `function withoutAbsentKeys«<T extends object>»(value«: T»)«: T» {
    return Object.fromEntries(Object.entries(value).filter(([, item]) => item !== undefined))« as T»;
  }`,

  digitsToNumber: String.raw`function digitsToNumber«<T>»(value«: T»)«: Exclude<T, string> | number» {
    return typeof value === "string" && /^-?\d+$/.test(value) ? Number(value) : «(»value« as Exclude<T, string>)»;
  }`,

  lengthInCharacters: `function lengthInCharacters(min«: number», max = Infinity) {
    return (text«: string», ctx«: z.RefinementCtx»)«: void» => {
      // An emoji is one character, though it adds two to text.length.
      const enoughToJudge = text.slice(0, 2 * (max === Infinity ? min : max + 1));
      const { length } = Array.from(enoughToJudge);
      if (length < min) addProblem(ctx, \`Expected at least \${min} characters\`);
      if (length > max) addProblem(ctx, \`Expected at most \${max} characters\`);
    };
  }`,

  multipleOfStep: `function multipleOfStep(step«: number») {
    return (value«: number», ctx«: z.RefinementCtx»)«: void» => {
      // In binary, 19.99 / 0.01 is not quite whole.
      const steps = value / step;
      const isClose = !Number.isInteger(step) && Math.abs(steps - Math.round(steps)) <= 2 * Number.EPSILON * Math.abs(steps);
      if (value % step !== 0 && !isClose) addProblem(ctx, \`Expected a multiple of \${step}\`);
    };
  }`,

  jsonFingerprint: `function jsonFingerprint(value«: unknown»)«: string» {
    // Equal JSON values give equal text, whatever the order of their keys.
    const parts«: unknown[]» = [];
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
  }`,

  equalsOneOf: `function equalsOneOf(options«: unknown[]») {
    const allowed = new Set(options.map(jsonFingerprint));
    return ${CHECK} => {
      if (value !== undefined && allowed.has(jsonFingerprint(value))) return;
      addProblem(ctx, \`Expected one of \${JSON.stringify(options).slice(0, 200)}\`);
    };
  }`,

  noDuplicates: `function noDuplicates${CHECK} {
    if (Array.isArray(value) && new Set(value.map(jsonFingerprint)).size < value.length) {
      addProblem(ctx, "Expected no duplicate items");
    }
  }`,

  itemsByPosition: `function itemsByPosition(first«: z.ZodType[]», rest«?: z.ZodType») {
    return ${CHECK} => {
      if (!Array.isArray(value)) return;
      for (const [index, item] of value.entries()) {
        const schema = first[index] ?? rest;
        if (!schema || !checkAgainst(schema, item, ctx, [index])) return;
      }
    };
  }`,

  containsItems: `function containsItems(schema«: z.ZodType», min«: number», max = Infinity) {
    return ${CHECK} => {
      if (!Array.isArray(value)) return;
      const count = value.filter((item) => schema.safeParse(item).success).length;
      if (count < min) addProblem(ctx, \`Expected at least \${min} of the items to match "contains"\`);
      if (count > max) addProblem(ctx, \`Expected at most \${max} of the items to match "contains"\`);
    };
  }`,

  requiresKeys: `function requiresKeys(keys«: string[]», trigger«?: string») {
    return ${CHECK} => {
      if (!isPlainRecord(value) || (trigger !== undefined && !hasOwnKey(value, trigger))) return;
      for (const key of keys) {
        if (!hasOwnKey(value, key)) addProblem(ctx, trigger === undefined ? "Required" : \`Required with \${trigger}\`, [key]);
      }
    };
  }`,

  keyCountBetween: `function keyCountBetween(min«: number», max = Infinity) {
    return ${CHECK} => {
      if (!isPlainRecord(value)) return;
      const count = Object.keys(value).length;
      if (count < min) addProblem(ctx, \`Expected at least \${min} of its keys\`);
      if (count > max) addProblem(ctx, \`Expected at most \${max} of its keys\`);
    };
  }`,

  keysMatching: `function keysMatching(schema«: z.ZodType») {
    return ${CHECK} => {
      if (isPlainRecord(value)) Object.keys(value).every((key) => checkAgainst(schema, key, ctx, [key.slice(0, 100)]));
    };
  }`,

  checkOtherKey: `function checkOtherKey(schema«: z.ZodType | boolean», key«: string», value«: unknown», ctx«: z.RefinementCtx»)«: boolean» {
    const path = [key.slice(0, 100)];
    if (schema === false) addProblem(ctx, "Unrecognized key", path);
    return typeof schema === "boolean" ? schema : checkAgainst(schema, value, ctx, path);
  }`,

  keysByPattern: `function keysByPattern(patterns«: [RegExp, z.ZodType][]», others«: z.ZodType | boolean» = true, declared«: string[]» = []) {
    return ${CHECK} => {
      if (!isPlainRecord(value)) return;
      for (const [key, item] of Object.entries(value)) {
        const schemas«: (z.ZodType | boolean)[]» = patterns.filter(([pattern]) => pattern.test(key)).map(([, schema]) => schema);
        if (schemas.length === 0 && !declared.includes(key)) schemas.push(others);
        if (!schemas.every((schema) => checkOtherKey(schema, key, item, ctx))) return;
      }
    };
  }`,

  unevaluatedKeys: `function unevaluatedKeys(schema«: z.ZodType | false», claims«: { when?: z.ZodType[]; keys?: string[]; patterns?: RegExp[] }[]») {
    return ${CHECK} => {
      if (!isPlainRecord(value)) return;
      const held = claims.filter(({ when = [] }) => when.every((test) => test.safeParse(value).success));
      for (const [key, item] of Object.entries(value)) {
        if (held.some(({ keys = [], patterns = [] }) => keys.includes(key) || patterns.some((pattern) => pattern.test(key)))) continue;
        if (!checkOtherKey(schema, key, item, ctx)) return;
      }
    };
  }`,

  unevaluatedItems: `function unevaluatedItems(schema«: z.ZodType», claims«: { when?: z.ZodType[]; first?: number; matching?: z.ZodType }[]») {
    return ${CHECK} => {
      if (!Array.isArray(value)) return;
      const held = claims.filter(({ when = [] }) => when.every((test) => test.safeParse(value).success));
      for (const [index, item] of value.entries()) {
        if (held.some(({ first = 0, matching }) => index < first || matching?.safeParse(item).success)) continue;
        if (!checkAgainst(schema, item, ctx, [index])) return;
      }
    };
  }`,
};
