import type { Node } from "@babel/types";
import type { Amendment } from "../../model/amendment.js";
import type { TextEdit } from "../../model/change.js";
import type { StrictForm } from "../../model/register-call.js";
import type { ToolSchema } from "../../model/tool-schema.js";
import type { JsonObject, Pointer } from "../../schema/types.js";
import { parentOf, statementOf } from "../../syntax/ast.js";
import { lineStart, startsLine, startWithComments } from "../../syntax/lines.js";
import { claimName, namesIn } from "../../syntax/names.js";
import { startOf, textOf, type At, type SourceFile } from "../../syntax/parse.js";
import { indentAt, quoted } from "../../syntax/style.js";
import { perObject } from "../../workspace/cache.js";
import { insertAt, replace, wrap } from "../text/edits.js";
import { addImport } from "../text/imports.js";
import { strictObjectAround } from "../text/strict-object.js";
import { styleOf } from "../text/style.js";
import { assignSchema, gapBefore, outdented, replaceSchema, schemaNameFor, toConfigStyle } from "./call-edits.js";

/** Names that are in use in a file, or promised to one of its schemas. */
const takenIn = perObject((file: SourceFile) => namesIn(file.ast.program));

const claimedIn = perObject((_block: Node) => new Set<string>());

/** Each loop or branch can have a `toolSchema` of its own. */
function neutralName(statement: At): string {
  const claimed = claimedIn(parentOf(statement).node);
  const name = claimName(new Set([...takenIn(statement.file), ...claimed]), "toolSchema");
  claimed.add(name);
  return name;
}

/** Moves a shape that is written in the call to a constant above it, as the assignment needs it twice. */
function hoist({ call, zod, object }: StrictForm, toolName: string | undefined): TextEdit[] {
  const { file } = call.at;
  const statement = statementOf(call.at);
  const name = toolName === undefined ? neutralName(statement) : claimName(takenIn(file), schemaNameFor(toolName));
  const { eol, semicolons } = styleOf(file);
  const indent = indentAt(file.text, startOf(statement.node));
  const declaration = `const ${name} = ${object ?? strictObjectAround(file, zod.name).join(outdented(call.schema.at, indent))}`;
  const start = startWithComments(statement);
  const text = startsLine(statement)
    ? `${start === lineStart(file.text, start) ? indent : ""}${declaration}${semicolons ? ";" : ""}${eol}${eol}`
    : `${declaration}; `;
  return [
    insertAt(file, start, gapBefore(file, start) + text),
    replaceSchema(call.schema, `${name}.shape`),
    ...assignSchema(call, name),
  ];
}

/** What goes before the strict object so that some tools keep what they have: `t.name === "b" ? t.shape : `. */
function conditionOf({ call, zod, change, name, mayBeAbsent }: StrictForm, except: string[]): string {
  const { reference } = call.schema;
  const ifPresent = mayBeAbsent ? `${reference} && ` : "";
  if (except.length === 0) return ifPresent;
  const names = except.map((one) => quoted(one, styleOf(call.at.file)));
  const test = names.length === 1 ? `${name} === ${names[0]}` : `[${names.join(", ")}].includes(${name})`;
  return `${test} ? ${change.how === "assign" ? `${ifPresent}${zod.name}.object(${change.shape})` : reference} : ${ifPresent}`;
}

/** Where the SDK takes a ZodObject, the text inside the shape is left to other edits. */
function changeCall(form: StrictForm, except: string[]): TextEdit[] {
  const { call, zod, change } = form;
  if (change.how === "hoist") return hoist(form, change.toolName);
  const condition = conditionOf(form, except);
  const object = form.object && condition + form.object;
  const [factory, close] = strictObjectAround(call.at.file, zod.name);
  const open = condition + factory;
  if (change.how === "assign") return assignSchema(call, object ?? open + change.shape + close);
  const { schema } = call;
  if (object) return toConfigStyle(call, [replaceSchema(schema, object)]);
  return toConfigStyle(
    call,
    schema.kind === "value" ? wrap(schema.at, open, close) : [replaceSchema(schema, open + schema.reference + close)],
  );
}

/** Every tool of a call must ask for the very same edits, and a hoisted shape claims its name once. */
const editsOf = perObject((form: StrictForm, except: string[]): TextEdit[] => {
  const { name: local, import: needed, typeImport } = form.zod;
  const usesZod = !form.object || (form.change.how === "assign" && except.length > 0);
  return [
    ...(needed && usesZod ? [addImport(needed.before, [{ imported: "z", local }], needed.from)] : []),
    ...(typeImport && usesZod ? [replace(typeImport, textOf(typeImport).replace(/\btype\s*/, ""))] : []),
    ...changeCall(form, except),
  ];
});

/** Closes the root of a raw shape by changing its call. Undefined for any other amendment. */
export function closeRawShape({ rawShape }: ToolSchema, pointer: Pointer, keywords: JsonObject): Amendment | undefined {
  if (!rawShape || pointer.length > 0 || keywords.additionalProperties !== false) return undefined;
  const form = rawShape.strictForm;
  const { "x-except-tools": leftOpen = [], ...others } = keywords;
  if (!form || Object.keys(others).length > 1) return { reason: "a raw shape has no place for `.strict()`" };
  const except = [...new Set([...form.otherTools, ...(leftOpen as string[])])];
  const canTellApart = form.name && form.call.schema.reference && !except.some((name) => /\$\{|\|/.test(name));
  return except.length > 0 && !canTellApart
    ? { reason: `the same call registers \`${except[0]}\`, which has to stay as it is and cannot be told apart there` }
    : { edits: editsOf(form, except) };
}
