import type { ObjectExpression } from "@babel/types";
import { showPlace } from "../../facts/editable.js";
import { NO_LITERAL } from "../../facts/read-schema.js";
import { keysOf, nodesAt } from "../../facts/schema-paths.js";
import { joinAmendments, type Amendment } from "../../model/amendment.js";
import type { TextEdit } from "../../model/change.js";
import type { SchemaChange } from "../../model/issue.js";
import { literalsAt, zodNodeAt, type JsonSource, type Literal, type ToolSchema } from "../../model/tool-schema.js";
import { pathKey } from "../../schema/paths.js";
import type { Json } from "../../schema/types.js";
import { propertyNamed } from "../../syntax/ast.js";
import type { At } from "../../syntax/parse.js";
import { Project } from "../../syntax/project.js";
import { closeRawShape } from "../register/strict-form.js";
import { extendValue, setProperties } from "../text/object-literal.js";
import { admitKeyword } from "./admit-keyword.js";
import { amendZod } from "./zod/index.js";
import type { ZodUses } from "./zod/uses.js";

interface AmendContext {
  project: Project;
  zodUses(): ZodUses;
}

/** Gemini's `Schema` has few keywords, and its types spell `type` as an enum and lengths as strings. */
const OPEN_API_KEYWORD = /^(?:required|enum|pattern|minimum|maximum)$/;

function amendLiteral(project: Project, { objects }: JsonSource, { pointer, keywords }: SchemaChange): Amendment {
  const own = (literal: Literal | undefined): At<ObjectExpression> | undefined =>
    literal && !literal.obstacle && literal.uses.size === 1 ? (literal.at as At<ObjectExpression>) : undefined;
  const literal = objects.get(pathKey(pointer))?.literal;
  const at = own(literal);
  if (at) return { edits: setProperties(at, keywords) };

  // A fragment that other tools share is extended where this tool uses it.
  const parent = pointer.length > 0 ? own(objects.get(pathKey(pointer.slice(0, -1)))?.literal) : undefined;
  const property = parent && propertyNamed(parent.node, pointer.at(-1) as string);
  const canSpread = parent?.file.language !== "json" && !Object.values(keywords).includes(null);
  if (parent && property?.type === "ObjectProperty" && canSpread)
    return { edits: extendValue({ file: parent.file, node: property }, keywords) };
  if (!literal) return { reason: NO_LITERAL };
  return {
    reason:
      literal.obstacle ?? `the literal at ${showPlace(project, literal.at)} stands for other tools or arguments too`,
  };
}

/** The edits that tell callers that a handler's Zod closes an object. None where that cannot be done. */
function advertiseClosed(context: AmendContext, enforced: ToolSchema, { pointer, keywords }: SchemaChange): TextEdit[] {
  const [advertised, path] = [enforced.advertisedAs, zodNodeAt(enforced, pointer)?.path];
  if (!advertised || !path || keywords.additionalProperties !== false || keywords["x-extra-keys"]) return [];
  const [only, ...others] = nodesAt(advertised.json, path);
  if (!only || others.length > 0 || only.node.additionalProperties !== undefined) return [];
  // Where the list is made from the very object that is being closed, it follows by itself.
  const [shown, held] = [zodNodeAt(advertised, only.pointer), zodNodeAt(enforced, pointer)];
  if (shown && shown.own[0]?.at.node === held?.own[0]?.at.node) return [];
  // A key that only the Zod declares stays a good one.
  if (keysOf(nodesAt(enforced.json, path)).some((key) => !keysOf([only]).includes(key))) return [];
  return amend(context, advertised, { pointer: only.pointer, keywords: { additionalProperties: false } }).edits ?? [];
}

/** The edits that set some keys of a node, whatever its schema is written in. */
export function setKeys(context: AmendContext, schema: ToolSchema, change: SchemaChange): Amendment {
  const { source, copies } = schema;
  const foreign = schema.isOpenApi && Object.keys(change.keywords).find((keyword) => !OPEN_API_KEYWORD.test(keyword));
  if (foreign) return { reason: `Gemini's schemas do not take \`${foreign}\` in this form` };
  if (copies) return joinAmendments(copies.map((copy) => setKeys(context, copy, change)));
  if (schema.isJoined) return { reason: "the tool is listed with one of several schemas" };
  if (schema.builder) return { reason: `it is written with ${schema.builder.name}` };
  if (source.kind === "json") return amendLiteral(context.project, source, change);
  const amended = amendZod(context.zodUses(), source, change.pointer, change.keywords);
  return amended.edits ? { edits: [...amended.edits, ...advertiseClosed(context, schema, change)] } : amended;
}

function typeOf(value: Json): string {
  if (Array.isArray(value)) return "readonly string[]";
  return typeof value === "object" ? "unknown" : typeof value;
}

/** The edits that set keywords of a node, with those that its TypeScript type needs. */
export function amend(context: AmendContext, schema: ToolSchema, change: SchemaChange): Amendment {
  const amended = closeRawShape(schema, change.pointer, change.keywords) ?? setKeys(context, schema, change);
  if (!amended.edits) return amended;
  if (amended.edits.length === 0) return { reason: "the keywords are not written where the schema is" };
  const typed = literalsAt(schema, change.pointer).flatMap(({ at }) => (at.file.language === "ts" ? [at] : []));
  const typeEdits = Object.entries(change.keywords).map(([keyword, value]): Amendment => {
    const literals = typed.filter(({ node }) => !propertyNamed(node, keyword));
    const { admitted, edits } = admitKeyword(context.project, literals, keyword, typeOf(value));
    return admitted.length === literals.length
      ? { edits }
      : { reason: `its type has no \`${keyword}\`, and is declared outside the files of this run` };
  });
  return joinAmendments([amended, ...typeEdits]);
}
