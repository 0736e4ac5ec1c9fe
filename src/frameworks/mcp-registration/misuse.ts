import { placeOf } from "../../facts/json-of.js";
import { isZodShape, isZodValue, memberOf, stepOf, zodMajorOf } from "../../facts/zod/calls.js";
import { helperOf } from "../../facts/zod/checks.js";
import type { Remark } from "../../model/site.js";
import { moduleOf } from "../../interpret/provenance.js";
import { is, optionsOf, present, type Value } from "../../interpret/values.js";
import { mayBeAtLeast } from "../../workspace/dependency.js";
import type { Package } from "../../workspace/types.js";
import type { Registration } from "./registration.js";
import { isJsonKind, kindOf } from "./schema-kind.js";
import { isV2, sdkOf, V1 } from "./sdk.js";

const SCHEMA_LIKE = /^(?:input|input_?schema|(?:params?|parameters?|args|arguments)(?:_?schema)?|schema|shape)$/i;
const WRAPS = /^(?:transform|pipe|optional|nullable|nullish|default|prefault|catch|readonly|or|and)$/;
const WRAPS_IN_ZOD_3 = /^(?:refine|superRefine|brand)$/;
const IS_NO_OBJECT = /^(?:union|discriminatedUnion|xor|intersection|preprocess|lazy)$/;
const UNWRAPS = /^(?:unwrap|innerType|sourceType|removeDefault)$/;

/** `registerTool` reads its schema from `inputSchema` alone. */
function misnamedSchema({ capture, style, schemaIndex, kind }: Registration): Remark | undefined {
  const config = capture.call?.args[schemaIndex];
  if (style !== "config" || kind !== "none" || !is(config, "object")) return undefined;
  const isSchema = ([key, value]: [string, Value]): boolean =>
    SCHEMA_LIKE.test(key) && !["none", "unknown"].includes(kindOf(value));
  const [key] = [...config.props].find(isSchema) ?? [];
  if (key) {
    return {
      at: placeOf(config, key),
      message: `The SDK ignores \`${key}\`, so the handler never gets the tool's arguments.`,
      advice: `Rename \`${key}\` to \`inputSchema\`, and run \`toolstrict fix\` again.`,
    };
  }
  // As in `{ ...tool, inputSchema: undefined }`, where a `type` among the tool's own fields is no keyword.
  if (config.props.has("inputSchema")) return undefined;
  const isField = ([name, value]: [string, Value]): boolean => name !== "outputSchema" && isZodValue(value);
  if (kindOf(config) !== "json-schema" && ![...config.props].some(isField)) return undefined;
  return {
    at: config.at,
    message: "The schema stands where the SDK takes a config, so the handler never gets the tool's arguments.",
    advice: "Put it inside `{ inputSchema: … }`, and run `toolstrict fix` again.",
  };
}

/** The call that leaves a Zod schema without a `.shape`, such as `.transform()`. */
function wrapperOf(pkg: Package, value: Value): string | undefined {
  const step = stepOf(value);
  if (!step || UNWRAPS.test(step.name)) return undefined;
  // At a root, our own helpers come inside `advertisedAs`, which keeps the shape.
  if (step.name === "preprocess" && helperOf(step.args[0]?.value)) return undefined;
  const wraps = WRAPS.test(step.name) || (WRAPS_IN_ZOD_3.test(step.name) && zodMajorOf(pkg, value) === 3);
  if (step.receiver) return wraps ? `.${step.name}()` : wrapperOf(pkg, step.receiver.value);
  return wraps || IS_NO_OBJECT.test(step.name) ? `z.${step.name}()` : undefined;
}

function missingShape(pkg: Package, { schema, schemaAt: at }: Registration): Remark | undefined {
  const [owner, key] = memberOf(schema);
  const wrapper = key === "shape" ? wrapperOf(pkg, owner) : undefined;
  if (!wrapper) return undefined;
  return {
    at,
    message: `The result of \`${wrapper}\` has no \`.shape\`, so the handler never gets the tool's arguments.`,
    advice: "Register the plain object's shape, and parse with the whole schema in the handler.",
  };
}

function wrongLibrary(pkg: Package, { schema, schemaAt: at, capture, kind }: Registration): Remark | undefined {
  const sdk = sdkOf(capture, pkg);
  if (!sdk.version || isJsonKind(kind)) return undefined;
  const parts = optionsOf(present(schema)).flatMap((one) => (is(one, "object") ? [...one.props.values()] : [one]));
  const majors = new Set(parts.flatMap(optionsOf).map((part) => zodMajorOf(pkg, part)));
  const cannotUse = (library: string, advice: string): Remark => ({
    at,
    message: `SDK ${sdk.version} cannot use ${library}, so the tool does not work.`,
    advice,
  });
  if (isV2(sdk)) return majors.has(3) ? cannotUse("Zod 3", "Write the schema in Zod 4.2 or later.") : undefined;
  const other = parts.map((part) => moduleOf(part)?.match(/^(?:valibot|arktype)\b/)?.[0]).find(Boolean);
  if (other && kind === "validator") return cannotUse(other, "Write the schema in Zod, or move to SDK 2.");
  if (majors.has(4) && !mayBeAtLeast(pkg.root, V1, "1.23.0"))
    return cannotUse("Zod 4", "Upgrade the SDK to 1.23 or later, or import Zod from `zod/v3`.");
  const isMixed = isZodShape(schema) && !is(schema, "choice") && majors.has(3) && majors.has(4);
  return isMixed ? cannotUse("a shape that mixes Zod 3 and Zod 4", "Make all its fields with one Zod.") : undefined;
}

/** What keeps the SDK from using a schema at all, apart from its being JSON Schema. */
export const fatalMisuseOf = (pkg: Package, registration: Registration): Remark | undefined =>
  misnamedSchema(registration) ?? missingShape(pkg, registration) ?? wrongLibrary(pkg, registration);

/** From 1.23, SDK 1 checks calls with any Zod schema, and advertises only a real object. */
export function unadvertisedRootOf(pkg: Package, { schema, schemaAt: at, capture }: Registration): Remark | undefined {
  const sdk = sdkOf(capture, pkg);
  const wrapper = sdk.form === "config" && !isV2(sdk) ? wrapperOf(pkg, schema) : undefined;
  if (!wrapper) return undefined;
  return {
    at,
    message: `The SDK advertises the result of \`${wrapper}\` as having no properties, though it checks calls with it.`,
    advice: "Register a plain `z.object`, and parse with the whole schema in the handler.",
  };
}
