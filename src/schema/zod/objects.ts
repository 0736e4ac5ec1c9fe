import { getOwn } from "../json.js";
import { compilePattern } from "../patterns.js";
import type { Schema, SchemaObject } from "../types.js";
import { acceptsAll, typesOf } from "./analyse.js";
import { call, type Check, type Context, type Keyword, type Unchecked, zod4Minor } from "./context.js";
import { list, literal, record, regexLiteral } from "./text.js";
import { checkUnevaluatedKeys } from "./unevaluated.js";

/** With `needsShape` the result is a ZodObject, whatever that takes. */
export function convertObject(node: SchemaObject, name: string, context: Context, needsShape = false): Unchecked {
  const { z, module } = context;
  const required = new Set(node.required);
  // Zod cannot hold this key in a shape, so it is checked like a pattern.
  const properties = Object.entries(node.properties ?? {}).filter(([key]) => key !== "__proto__");
  const declared = new Set(properties.map(([key]) => key));
  const patterns = Object.entries(node.patternProperties ?? {});
  const proto = getOwn(node.properties, "__proto__");
  if (proto !== undefined) patterns.push(["^__proto__$", proto]);

  const rest = node.additionalProperties ?? true;
  const restCode =
    typeof rest === "boolean" || acceptsAll(rest) ? undefined : context.convert(rest, { name: `${name} value` }).code;
  const checks: Check[] = [];
  const addCheck = (code: string, ...keywords: Keyword[]): void => void checks.push({ code, keywords });

  const shape = properties.map(([key, schema]) => {
    const code = convertProperty(key, schema, required.has(key), context);
    const isShadowed = needsShape && key in Object.prototype;
    return [
      key,
      isShadowed
        ? `${z}.preprocess(${module.helper("unlessInherited")}, ${code})${required.has(key) ? "" : ".optional()"}`
        : code,
    ] as const;
  });
  let code = `${z}.object(${record(shape)})`;
  let hasShape = true;
  if (patterns.length > 0) {
    code += ".passthrough()";
    const pairs = patterns.flatMap(([pattern, schema]) => {
      const regex = compilePattern(pattern);
      return regex ? list([regexLiteral(regex), context.convert(schema, { name: `${name} value` }).code]) : [];
    });
    const others = rest === false ? "false" : restCode;
    addCheck(
      call(context, "keysByPattern", list(pairs), others, others && literal([...declared])),
      "patternProperties",
      "additionalProperties",
    );
  } else if (rest === false || isNever(restCode, context)) {
    code += ".strict()";
    if (zod4Minor(context) === 4 && !needsShape && !node["x-safe-keys"]) addCheck(module.helper("refuseProtoKey"));
  } else if (shape.length === 0 && !needsShape && hasSoundRecords(context)) {
    code = `${z}.record(${z}.string(), ${restCode ?? `${z}.unknown()`})`;
    hasShape = false;
  } else code += restCode ? `.catchall(${restCode})` : ".passthrough()";

  if (properties.some(([key]) => key in Object.prototype)) {
    code = ignoreInherited(code, needsShape, context);
    hasShape = needsShape;
  }
  const undeclared = [...required].filter((key) => !declared.has(key));
  if (undeclared.length > 0) addCheck(call(context, "requiresKeys", literal(undeclared)), "required");
  return {
    code,
    hasShape,
    checks: [...checks, ...checksAcrossKeys(node, name, context), ...checkUnevaluatedKeys(node, name, context)],
  };
}

/** Zod would read `toString` and its like from the prototype, and put them in its output. */
function ignoreInherited(object: string, needsShape: boolean, context: Context): string {
  const { z, module, options } = context;
  if (needsShape && options.zod === 4) return `${object}.overwrite(${module.helper("withoutAbsentKeys")})`;
  return needsShape
    ? call(context, "withOwnKeysOnly", object)
    : `${z}.preprocess(${module.helper("ownKeysOnly")}, ${object})`;
}

/** Zod 3 takes `.catchall(z.never())` to mean that unknown keys are stripped. */
function isNever(code: string | undefined, { z }: Context): boolean {
  return code !== undefined && code.startsWith(`${z}.never()`) && !code.startsWith(`${z}.never().nullable()`);
}

/** Up to 4.1, Zod 4's `z.record` refuses an object that has a key named `constructor`. */
function hasSoundRecords(context: Context): boolean {
  return (zod4Minor(context) ?? Infinity) > 1;
}

function convertProperty(key: string, schema: Schema, isRequired: boolean, context: Context): string {
  const { code } = context.convert(schema, { name: key }, !isRequired);
  // Before 4.4, Zod lets a key be absent if its schema takes anything.
  return isRequired && !typesOf(schema, context) ? `${code}.refine((value) => value !== undefined, "Required")` : code;
}

function checksAcrossKeys(node: SchemaObject, name: string, context: Context): Check[] {
  const checks: Check[] = [];
  if (node.minProperties || node.maxProperties !== undefined) {
    const code = call(context, "keyCountBetween", node.minProperties ?? 0, node.maxProperties);
    checks.push({ code, keywords: ["minProperties", "maxProperties"] });
  }
  const names = node.propertyNames ?? true;
  if (!acceptsAll(names)) {
    const { code } = context.convert(names, { name: `${name} key`, within: ["string"] });
    checks.push({ code: call(context, "keysMatching", code), keywords: ["propertyNames"] });
  }
  for (const keyword of ["dependencies", "dependentRequired", "dependentSchemas"] as const) {
    for (const [key, needs] of Object.entries<Schema | string[]>(node[keyword] ?? {})) {
      const code = Array.isArray(needs)
        ? call(context, "requiresKeys", literal(needs), literal(key))
        : call(context, "ifKeyPresent", literal(key), context.convert(needs, { name, within: ["object"] }).code);
      checks.push({ code, keywords: [keyword] });
    }
  }
  return checks;
}
