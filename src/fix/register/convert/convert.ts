import type * as t from "@babel/types";
import type { TextEdit } from "../../../model/change.js";
import { replace } from "../../text/edits.js";
import type { FixSession } from "../../session.js";
import type { Schema } from "../../../schema/types.js";
import { ancestorsOf, isWithin, unwrap } from "../../../syntax/ast.js";
import { endOf, startOf, textOf, type At, type SourceFile } from "../../../syntax/parse.js";
import { is } from "../../../interpret/values.js";
import { zodTargetOf } from "../../../workspace/zod.js";
import { assignSchema, fillSlot, referenceTo, schemaNameFor, toConfigStyle } from "../call-edits.js";
import { parameterOf } from "../../../frameworks/mcp-registration/parameter.js";
import { ownHandlerOf, parseInHandler } from "./parse-in-handler.js";
import { isPlainly } from "./plain-type.js";
import type { Conversion, Replacement } from "./plan.js";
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
  const casts = conversions.flatMap(({ into, slot, zod }) => {
    if (zod) return [...castTypes(slot.at), ...converterOf(slot.at)];
    return into === "entries" ? castTypes(slot.at) : [];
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
function registerObject({ registration, sdk, slot, into, zod }: Conversion, code: string, cast: string): TextEdit[] {
  if (sdk.form !== "config") {
    return [fillSlot(slot, `${code}.shape${cast}`), ...(sdk.canAssign ? assignSchema(registration, code, sdk) : [])];
  }
  const isRight = (into === "nowhere" && !zod) || (into === "entries" && castTypes(slot.at).length === 0);
  return toConfigStyle(registration, isRight ? [] : [fillSlot(slot, code + cast)]);
}

/** Whether a handler that is left as it is has a parameter type that only a cast made acceptable. */
function needsCast({ registration: { handler, at }, entry }: Replacement, schema: Schema): boolean {
  if (!isCastToAny(entry.schema.node) || isCastToAny(at.node.arguments.at(-1) as t.Node)) return false;
  const parameter = is(handler, "function") && "params" in handler.at.node && parameterOf(handler.at as At<t.Function>);
  const type = parameter && parameter.type;
  return (
    !is(handler, "function") || (!!type && !/^TS(?:Any|Unknown)Keyword$/.test(type.type) && !isPlainly(type, schema))
  );
}

async function replaceSchema(
  conversion: Conversion,
  replacement: Replacement,
  { module, unused }: Target,
): Promise<TextEdit[]> {
  const { session } = module;
  const { into, sdk, registration } = conversion;
  const { tool, entry } = replacement;
  const schema = session.hardening(tool)?.schema ?? true;
  const { name, hasRootChecks } = await module.declare(
    schemaNameFor(tool.name),
    schema,
    entry.schema,
    commentsFor(replacement, unused),
  );

  const handler = ownHandlerOf(replacement);
  const isCast = handler && unwrap(ancestorsOf(handler).at(-1) as t.Node) === handler.node;
  const isTypedByCall = !!handler && !isCast && into === "call" && isWithin(handler, registration.at);
  const parse = handler && (await parseInHandler(handler, { name, schema, isTypedByCall }));
  noteConversion(session, replacement, hasRootChecks === true && !parse && (into === "shapes" || sdk.form === "none"));

  if (into === "call")
    return [
      ...(parse ?? []),
      ...registerObject(conversion, name, !parse && needsCast(replacement, schema) ? " as any" : ""),
    ];
  const code = into === "shapes" ? `${name}.shape` : name;
  return [...(parse ?? []), replace(entry.schema, entry.isShorthand ? `${entry.key}: ${code}` : code)];
}

/** Replaces JSON Schema with strict Zod, and registers it in the form that works. */
export async function convertCalls(conversions: Conversion[], session: FixSession): Promise<void> {
  const targets = targetsOf(conversions, session);
  const targetAt = ({ file }: At): Target => targets.get(file) as Target;
  const objectType = zodTargetOf(session.project.pkg).major === 4 ? "ZodObject" : "AnyZodObject";
  const edits: TextEdit[] = [];
  const usesZod = new Set<Target>();
  for (const conversion of conversions) {
    const { into, slot, replacements, types, registration, zod } = conversion;
    for (const one of replacements) edits.push(...(await replaceSchema(conversion, one, targetAt(one.entry.schema))));
    for (const type of types) edits.push(replace(type, `${targetAt(type).module.z}.${objectType}`));
    for (const at of [...types, ...replacements.map(({ entry }) => entry.schema)]) usesZod.add(targetAt(at));
    if (zod) edits.push(...registerObject(conversion, textOf(zod), ""));
    else if (into === "entries" || into === "nowhere") {
      edits.push(...registerObject(conversion, referenceTo(slot) ?? "", isCastToAny(slot.at.node) ? " as any" : ""));
    }
    const { typeParameters } = registration.at.node as t.CallExpression;
    if (typeParameters && into !== "shapes") {
      edits.push({ file: slot.at.file.path, start: startOf(typeParameters), end: endOf(typeParameters), text: "" });
    }
  }
  // Declarations come first, as one may go at the very offset where a call is wrapped.
  const declarations: TextEdit[] = [];
  for (const [file, target] of targets) {
    const added = usesZod.has(target) ? await target.module.edits() : [];
    declarations.push(...added, ...removeUnused(file, target.unused, added));
  }
  if (session.edit([...declarations, ...edits]) && usesZod.size > 0) session.needsZod = true;
}
