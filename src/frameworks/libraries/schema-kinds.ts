import { isZodValue } from "../../facts/zod/calls.js";
import type { Program } from "../../interpret/program.js";
import { moduleOf } from "../../interpret/provenance.js";
import { is, ownValue, type Value } from "../../interpret/values.js";
import { semver } from "../../workspace/libraries.js";
import type { DeclaredTool } from "./define.js";

/** The libraries, other than Zod, whose schemas have a `~standard.validate`, with their adapters. */
const STANDARD_LIBRARY =
  /^(?:npm:)?(?:valibot|@valibot\/[\w-]+|@ai-sdk\/valibot|arktype|yup|joi|effect|sury)(?:[/@]|$)/;
/** These give JSON Schema, which checks nothing by itself. */
export const CONVERTS_TO_JSON =
  /^zod-to-json-schema\b[^(]*\(\)$|\.(?:toJsonSchema|toJSONSchema|JSONSchema\.make)\(\)$|^(?:@sinclair\/)?typebox\b.*\.Object\(\)$/;

export const isStandardSchema = (value: Value): boolean =>
  ownValue(value, "~standard") !== undefined ||
  (is(value, "opaque") && STANDARD_LIBRARY.test(moduleOf(value) ?? "") && !CONVERTS_TO_JSON.test(value.name ?? ""));

/** Whether a value is JSON Schema and nothing more, written out or made by a converter. */
export function isPlainJsonSchema(value: Value): boolean {
  if (is(value, "opaque")) return CONVERTS_TO_JSON.test(value.name ?? "");
  if (!is(value, "object") || value.proto || isZodValue(value) || isStandardSchema(value)) return false;
  return typeof ownValue(value, "type") === "string" || is(ownValue(value, "properties"), "object");
}

export const parsedBy = (library: string): Partial<DeclaredTool> => ({ validatedBy: library, replacesArguments: true });

/** For a library that hands the handler what the schema's own method gives, and so fails on JSON Schema. */
export const takesNoJsonSchema =
  (library: string) =>
  ({ schema }: Pick<DeclaredTool, "schema">): Partial<DeclaredTool> =>
    isPlainJsonSchema(schema)
      ? { ignored: { advice: `Give ${library} a Zod schema. \`toolstrict convert\` writes one from JSON Schema.` } }
      : parsedBy(library);

/** The version of the first of these packages that the project has. Undefined where nothing tells. */
export function versionOf({ project }: Program, ...names: string[]): string | undefined {
  const versions = names.map((name) => project.pkg.dependency(name)?.version);
  return versions.find((version) => version !== undefined && version !== "0.0.0");
}

/** A version that is not known is taken to be the newest, which is what an install gives. */
export const isOlder = (version: string | undefined, than: string): boolean =>
  version !== undefined && semver().lt(semver().coerce(version) ?? than, than);
