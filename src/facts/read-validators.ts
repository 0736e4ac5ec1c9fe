import type { LibraryValidation, Site, Tool, ToolSchema } from "../model/site.js";
import { admitKeyword } from "../fix/amend/admit-keyword.js";
import type { TextEdit } from "../model/change.js";
import type { ArgumentPath } from "../schema/types.js";
import type { Machine } from "../interpret/machine.js";
import { isCall, isMember } from "../syntax/ast.js";
import { is, type Value } from "../interpret/values.js";
import { readToolSchema } from "./read-tool-schema.js";
import { keysOf, nodesAt } from "./schema-paths.js";
import { pathKey } from "./usage.js";
import { compareSchemas, weaknessesOf } from "./weaknesses.js";
import { isZodValue } from "./zod/calls.js";
import { jsonBehind } from "./zod/converted.js";
import { readingOf } from "./zod/ledger.js";

/** The edits that tell callers of a hand-written schema that an object is closed. None where that cannot be done. */
function advertiseClosed(m: Machine, advertised: ToolSchema, enforced: ToolSchema, path: ArgumentPath): TextEdit[] {
  const [only, ...others] = nodesAt(advertised.json, path);
  if (!only || others.length > 0 || only.node.additionalProperties !== undefined) return [];
  // A key that only the Zod declares stays a good one.
  if (keysOf(nodesAt(enforced.json, path)).some((key) => !keysOf([only]).includes(key))) return [];
  const typed = (advertised.literals?.(only.pointer) ?? [])
    .map(({ at }) => at)
    .filter(({ file }) => file.language === "ts");
  const admission = admitKeyword(m.project, typed, "additionalProperties", "boolean");
  const { edits } = advertised.amend(only.pointer, { additionalProperties: false });
  return edits && admission.admitted.length === typed.length ? [...edits, ...admission.edits] : [];
}

function keptInStep(m: Machine, enforced: ToolSchema, advertised: ToolSchema): ToolSchema {
  return {
    ...enforced,
    amend(pointer, keywords) {
      const amended = enforced.amend(pointer, keywords);
      const path = readingOf(enforced.json)?.nodes.get(pathKey(pointer))?.path;
      if (!amended.edits || !path || keywords.additionalProperties !== false) return amended;
      return { edits: [...amended.edits, ...advertiseClosed(m, advertised, enforced, path)] };
    },
  };
}

/** The JSON Schema in `ajv.compile(schema)`, `new Validator(schema)` or `ajv.validate(schema, …)`. */
function compiledFrom(validator: Value): Value {
  if (is(validator, "object")) return validator;
  return (
    jsonBehind(validator)?.value ??
    (is(validator, "opaque") && validator.origin.op === "call" ? validator.origin.args[0] : undefined)
  );
}

function enforcedBy(
  m: Machine,
  tool: Tool,
  { validator, library, at }: LibraryValidation,
  site: Site,
): ToolSchema | undefined {
  const { schema, name: owner } = tool;
  if (isZodValue(validator)) {
    const receiver = isCall(at.node) && isMember(at.node.callee) ? at.node.callee.object : at.node;
    const enforced = readToolSchema(m, { value: validator, at: { file: at.file, node: receiver }, owner }).schema;
    const isHandWritten = schema?.language === "json-schema" && site.advertisesStrictness;
    return enforced && isHandWritten ? keptInStep(m, enforced, schema) : enforced;
  }
  const takesJson = jsonBehind(validator) !== undefined || /^Ajv$|JSON Schema/.test(library);
  const json = takesJson ? compiledFrom(validator) : undefined;
  if (json === undefined) return undefined;
  const enforced = readToolSchema(m, { value: json, at, owner }).schema;
  const sharesProperties = enforced && schema?.locate(["properties"]).node === enforced.locate(["properties"]).node;
  return sharesProperties && compareSchemas(schema, enforced).length === 0 ? schema : enforced;
}

/** The first of a tool's checks that is as strict as what it advertises, or else the nearest to that. */
function strictestOf(m: Machine, tool: Tool, first: LibraryValidation, site: Site): LibraryValidation {
  const lapses = (one: LibraryValidation): number => (one.schema ? weaknessesOf(tool, one).length : Infinity);
  let best = first;
  for (const validation of [first, ...(first.later ?? [])]) {
    validation.schema ??= enforcedBy(m, tool, validation, site);
    if (lapses(validation) < lapses(best)) best = validation;
    if (lapses(best) === 0) break;
  }
  return best;
}

/** Says what each validator in a handler enforces, where its schema can be read. */
export function readValidators(m: Machine, sites: Site[]): void {
  for (const site of sites) {
    for (const tool of site.tools) {
      if (tool.validation.by === "library") tool.validation = strictestOf(m, tool, tool.validation, site);
    }
  }
}
