import type * as t from "@babel/types";
import type { TextEdit } from "../../model/change.js";
import type { Conversion, RegisterCall, Replacement } from "../../model/register-call.js";
import { objectParameterOf } from "../../syntax/parameter.js";
import { isPlainly } from "../guard/plain-type.js";
import { writeGuard } from "../guard/write-guard.js";
import { replace } from "../text/edits.js";
import type { FixSession } from "../session.js";
import type { Schema } from "../../schema/types.js";
import { unwrap } from "../../syntax/ast.js";
import { startOf, textOf, type At, type SourceFile } from "../../syntax/parse.js";
import { zodTargetOf } from "../../workspace/zod.js";
import { assignSchema, replaceSchema, schemaNameFor, toConfigStyle } from "./call-edits.js";
import { handlerSlotOf } from "./handler-slot.js";
import { commentsFor, noteConversion } from "./remarks.js";
import { SchemaModule } from "./schema-module.js";
import { removeUnused, unusedWithout, type Unused } from "./unused.js";

interface Target {
  module: SchemaModule;
  unused: Unused[];
}

const isCastToAny = (node: t.Node): boolean =>
  node.type === "TSAsExpression" && node.typeAnnotation.type === "TSAnyKeyword";

/** The types in the casts that made a JSON Schema compile. A cast to `any` may have other work to do, and stays. */
function castTypes({ file, node }: At): At[] {
  if (node.type !== "TSAsExpression" || isCastToAny(node)) return [];
  return [{ file, node: node.typeAnnotation }, ...castTypes({ file, node: node.expression })];
}

/** The `zodToJsonSchema` of `zodToJsonSchema(X)`, whose import may have no other use. */
function converterOf({ file, node }: At): At[] {
  const { callee } = unwrap(node) as t.CallExpression;
  return callee.type === "Identifier" ? [{ file, node: callee }] : [];
}

/** Each file that gets Zod, with what becomes unused in it. */
function targetsOf(conversions: Conversion[], session: FixSession): Map<SourceFile, Target> {
  const needsZod = conversions.flatMap(({ replacements, types }) => [
    ...replacements.map(({ entry }) => entry.schema),
    ...types,
  ]);
  const casts = conversions.flatMap(({ into, call, zod }) => {
    if (zod) return [...castTypes(call.schema.at), ...converterOf(call.schema.at)];
    return into === "entries" ? castTypes(call.schema.at) : [];
  });
  const targets = new Map<SourceFile, Target>();
  for (const file of new Set([...needsZod, ...casts].map((at) => at.file))) {
    const inFile = (places: At[]): At[] =>
      places.filter((at) => at.file === file).sort((a, b) => startOf(a.node) - startOf(b.node));
    const removed = inFile([...needsZod, ...casts]);
    const unused = unusedWithout(
      file,
      removed.map(({ node }) => node),
    );
    const freed = unused.filter(({ part }) => part.type === "VariableDeclarator").map(({ name }) => name);
    targets.set(file, { unused, module: new SchemaModule(session, (inFile(needsZod)[0] ?? removed[0]) as At, freed) });
  }
  return targets;
}

/** Gives the call a ZodObject in the way that its SDK takes one. */
function registerObject({ call, into, zod }: Conversion, code: string, cast: string): TextEdit[] {
  const { sdk } = call;
  if (sdk.form !== "config") {
    return [replaceSchema(call.schema, `${code}.shape${cast}`), ...(sdk.canAssign ? assignSchema(call, code) : [])];
  }
  const isRight = (into === "nowhere" && !zod) || (into === "entries" && castTypes(call.schema.at).length === 0);
  return toConfigStyle(call, isRight ? [] : [replaceSchema(call.schema, code + cast)]);
}

/** Whether a handler that is left as it is has a parameter type that only a cast made acceptable. */
function needsCast({ at }: RegisterCall, { handler, entry }: Replacement, schema: Schema): boolean {
  if (!isCastToAny(entry.schema.node) || isCastToAny(at.node.arguments.at(-1) as t.Node)) return false;
  const type = handler && objectParameterOf(handler)?.type;
  return !handler || (!!type && !/^TS(?:Any|Unknown)Keyword$/.test(type.type) && !isPlainly(type, schema));
}

async function convertSchema(
  conversion: Conversion,
  replacement: Replacement,
  { module, unused }: Target,
): Promise<TextEdit[]> {
  const { session } = module;
  const { into, call } = conversion;
  const { tool, entry } = replacement;
  const schema = session.hardening(tool)?.schema ?? true;
  const { name, hasRootChecks } = await module.declare(
    schemaNameFor(tool.name),
    schema,
    entry.schema,
    commentsFor(replacement, unused),
  );

  const slot = handlerSlotOf(conversion, replacement, name, schema);
  const parse = slot ? await writeGuard(slot, session.project) : [];
  const isParsed = parse.length > 0;
  noteConversion(
    session,
    replacement,
    hasRootChecks === true && !isParsed && (into === "shapes" || call.sdk.form === "none"),
  );
  if (call.sdk.form === "none" && (typeof schema !== "object" || schema.additionalProperties !== false))
    session.note(tool, "The SDK is given the shape alone, and drops the keys that it lacks.");

  if (into === "call")
    return [
      ...parse,
      ...registerObject(conversion, name, !isParsed && needsCast(call, replacement, schema) ? " as any" : ""),
    ];
  const code = into === "shapes" ? `${name}.shape` : name;
  return [...parse, replace(entry.schema, entry.isShorthand ? `${entry.key}: ${code}` : code)];
}

/** Replaces JSON Schema with strict Zod, and registers it in the form that works. */
export async function convertCalls(conversions: Conversion[], session: FixSession): Promise<void> {
  const targets = targetsOf(conversions, session);
  const targetAt = ({ file }: At): Target => targets.get(file) as Target;
  const objectType = zodTargetOf(session.project.pkg).major === 4 ? "ZodObject" : "AnyZodObject";
  const edits: TextEdit[] = [];
  const usesZod = new Set<Target>();
  for (const conversion of conversions) {
    const { into, call, replacements, types, zod } = conversion;
    for (const one of replacements) edits.push(...(await convertSchema(conversion, one, targetAt(one.entry.schema))));
    for (const type of types) edits.push(replace(type, `${targetAt(type).module.z}.${objectType}`));
    for (const at of [...types, ...replacements.map(({ entry }) => entry.schema)]) usesZod.add(targetAt(at));
    if (zod) edits.push(...registerObject(conversion, textOf(zod), ""));
    else if (into === "entries" || into === "nowhere") {
      edits.push(
        ...registerObject(conversion, call.schema.reference ?? "", isCastToAny(call.schema.at.node) ? " as any" : ""),
      );
    }
    const { typeParameters } = call.at.node as t.CallExpression;
    if (typeParameters && into !== "shapes") edits.push(replace({ ...call.at, node: typeParameters }, ""));
  }
  // Declarations come first, as one may go at the very offset where a call is wrapped.
  const declarations: TextEdit[] = [];
  for (const [file, target] of targets) {
    const added = usesZod.has(target) ? await target.module.edits() : [];
    declarations.push(...added, ...removeUnused(file, target.unused, added));
  }
  if (session.edit([...declarations, ...edits]) && usesZod.size > 0) session.needsZod = true;
}
