import { CHECK } from "./checks.js";

/** The source of the helpers that combine schemas, written like those in checks.ts. */
export const COMPOSITION_HELPERS = {
  alsoMatches: `function alsoMatches(schema«: z.ZodType») {
    return ${CHECK} => void checkAgainst(schema, value, ctx);
  }`,

  neverMatches: `function neverMatches(schema«: z.ZodType», message = "This value is not allowed") {
    return ${CHECK} => {
      if (schema.safeParse(value).success) addProblem(ctx, message);
    };
  }`,

  ifMatches: `function ifMatches(test«: z.ZodType», then«: z.ZodType», otherwise«?: z.ZodType») {
    return ${CHECK} => {
      const schema = test.safeParse(value).success ? then : otherwise;
      if (schema) checkAgainst(schema, value, ctx);
    };
  }`,

  ifOfType: `function ifOfType(type«: string», schema«: z.ZodType») {
    return ${CHECK} => {
      if (value !== null && (Array.isArray(value) ? "array" : typeof value) === type) checkAgainst(schema, value, ctx);
    };
  }`,

  ifKeyPresent: `function ifKeyPresent(key«: string», schema«: z.ZodType») {
    return ${CHECK} => {
      if (hasOwnKey(value, key)) checkAgainst(schema, value, ctx);
    };
  }`,

  parseAlternatives: `function parseAlternatives(options«: readonly z.ZodType[]», value«: unknown», ctx«: z.RefinementCtx»)«: unknown[]» {
    const matches«: unknown[]» = [];
    const reasons«: string[]» = [];
    for (const option of options) {
      const result = option.safeParse(value);
      if (result.success) matches.push(result.data);
      else reasons.push(...result.error.issues.slice(0, 2).map(({ path, message }) => [...path, message].join(": ").slice(0, 120)));
    }
    if (matches.length === 0) addProblem(ctx, \`Matches none of the alternatives (\${reasons.slice(0, 8).join("; ")})\`);
    return matches;
  }`,

  matchesAnyOf: `function matchesAnyOf(options«: z.ZodType[]») {
    return ${CHECK} => void parseAlternatives(options, value, ctx);
  }`,

  parseExactlyOne: `function parseExactlyOne(options«: z.ZodType[]», value«: unknown», ctx«: z.RefinementCtx», hint«?: string»)«: unknown» {
    const matches = parseAlternatives(options, value, ctx);
    if (matches.length > 1) addProblem(ctx, \`Matches more than one of the alternatives\${hint ? \` (see \${hint})\` : ""}\`);
    return matches[0];
  }`,

  matchesOneOf: `function matchesOneOf(options«: z.ZodType[]», hint«?: string») {
    return ${CHECK} => void parseExactlyOne(options, value, ctx, hint);
  }`,

  exclusiveUnion: `function exclusiveUnion«<T extends z.ZodType[]>»(options«: [...T]», hint«?: string») {
    const schema = z.unknown().transform((value, ctx) => parseExactlyOne(options, value, ctx, hint));
    return schema« as unknown as z.ZodType<z.output<T[number]>>»;
  }`,

  atLeastOneOfKeys: `function atLeastOneOfKeys(...groups«: string[][]») {
    return ${CHECK} => {
      if (!isPlainRecord(value) || groups.some((keys) => keys.every((key) => hasOwnKey(value, key)))) return;
      addProblem(ctx, \`Expected at least one of: \${groups.map((keys) => keys.join(" and ")).join(", ")}\`);
    };
  }`,

  exactlyOneOfKeys: `function exactlyOneOfKeys(...groups«: string[][]») {
    return ${CHECK} => {
      if (!isPlainRecord(value) || groups.filter((keys) => keys.every((key) => hasOwnKey(value, key))).length === 1) return;
      addProblem(ctx, \`Expected exactly one of: \${groups.map((keys) => keys.join(" and ")).join(", ")}\`);
    };
  }`,

  recursiveSchema: `function recursiveSchema«<T>»(get«: () => unknown»)«: z.ZodType<T>» {
    return z.lazy(get« as () => z.ZodType<T>»);
  }`,

  advertisedAs: `function advertisedAs«<T extends z.ZodType>»(shown«: z.ZodType», actual«: T»)«: T» {
    // Zod 3 has no annotations, so clients are told of one schema while values go through the other.
    class Advertised extends «(»shown.constructor« as new (definition: unknown) => object)» {
      _parse(input«: z.ParseInput») {
        return actual._parse(input);
      }
    }
    return new Advertised(shown._def)« as unknown as T»;
  }`,

  showDefault: `function showDefault«<T extends z.ZodType>»(schema«: T», value«: unknown»)«: T» {
    // Clients see the default, and an absent value stays absent.
    return advertisedAs(schema.default(value« as never»), schema);
  }`,

  withOwnKeysOnly: `function withOwnKeysOnly«<T extends z.ZodType>»(object«: T»)«: T» {
    return advertisedAs(object, z.preprocess(ownKeysOnly, object))« as unknown as T»;
  }`,

  refineObject: `function refineObject«<T extends z.ZodType>»(object«: T», ...checks«: ((value: unknown, ctx: z.RefinementCtx) => void)[]»)«: T» {
    // After a plain .refine(), Zod 3 would advertise no properties.
    return advertisedAs(object, withChecks(object, ...checks))« as unknown as T»;
  }`,
};
