import { basename } from "node:path";
import { isToolStubbed } from "../../../facts/stubs.js";
import { zodBehind } from "../../../facts/zod/converted.js";
import type { Conversion, Replacement, SchemaArgument, Sdk } from "../../../model/register-call.js";
import { zodNodeAt } from "../../../model/tool-schema.js";
import type { Schema } from "../../../schema/types.js";
import { contains, isCall, unwrap } from "../../../syntax/ast.js";
import type { Machine } from "../../../interpret/machine.js";
import { excerpt, type At } from "../../../syntax/parse.js";
import { is } from "../../../interpret/values.js";
import { zodTargetOf } from "../../../workspace/zod.js";
import { isReference, registerCallOf } from "../register-call.js";
import { CALL_DIRECTLY, isAliasedTool, nameNodeOf, type Registration } from "../registration.js";
import { isJsonKind } from "../schema-kind.js";
import { isBundledServer, isMethodReplaced, sdkOf } from "../sdk.js";
import type { Registered } from "../tool.js";
import { variablesAround, variesWith } from "../../../syntax/references.js";
import { replacementOf } from "./replacement.js";
import { entryOf } from "./table-entry.js";
import { otherReaderOf, typesToChange } from "./table-uses.js";

const BY_HAND = "Give the SDK a strict Zod object by hand; `toolstrict convert` writes one.";

function isAboutObjects(schema: Schema | undefined): boolean {
  if (typeof schema !== "object") return schema === true;
  return !schema.enum && schema.const === undefined && [schema.type ?? "object"].flat().includes("object");
}

function obstacleToZod(m: Machine, { capture }: Registration, { version, form, canAssign }: Sdk): string | undefined {
  const { major, obstacle } = zodTargetOf(m.project.pkg);
  if (isBundledServer(capture.call?.receiver))
    return "This bundle has its own SDK and Zod. Fix the sources that it was built from.";
  if (isMethodReplaced(m)) return `The server's own method is replaced at run time. ${BY_HAND}`;
  if (form !== "config" && major === 4)
    return `SDK ${version ?? "1.22"} and older need Zod 3. Upgrade the SDK to 1.23 or later.`;
  return form === "config" && !canAssign && major === 3 ? "SDK 2 needs Zod 4. Upgrade zod." : obstacle;
}

function obstacleToSchema({ tool, registration: { kind, varies, isAssigned } }: Registered): string | undefined {
  if (kind === "converted" || tool.schema?.isConverted)
    return "Give the SDK the Zod object itself, not its JSON Schema.";
  if (kind === "mixed")
    return "Some fields are Zod and some are JSON Schema. Write the rest in Zod; `toolstrict convert` helps.";
  if (varies) return `The schema differs from one server to the next. ${BY_HAND}`;
  if (isAssigned || !tool.schema) return BY_HAND;
  return isAboutObjects(tool.schema.json) ? undefined : "A tool's arguments are an object. Make the schema's root one.";
}

/** Whether the schema belongs to the call, and is not handed to it by a loop or by a helper's caller. */
function isCallsOwn(argument: SchemaArgument, registered: Registered[]): boolean {
  const [{ registration, tool }] = registered as [Registered];
  if (argument.kind === "config") return false;
  const variables = variablesAround(argument.at);
  const isSame = (other: Registered): boolean =>
    JSON.stringify(other.tool.schema?.json) === JSON.stringify(tool.schema?.json);
  if (!variesWith(argument.at.node, variables)) return registered.every(isSame);
  const name = nameNodeOf(registration);
  const node = unwrap(argument.at.node);
  const isMadeHere = node.type === "ObjectExpression" || isCall(node);
  return (
    registered.length === 1 &&
    (name?.type === "StringLiteral" || (isMadeHere && !!name && !variesWith(name, variables)))
  );
}

/** The Zod object that the call converts to JSON Schema, where the SDK could be given it as it is. */
function convertedIn(argument: SchemaArgument, registered: Registered[], { form }: Sdk): At | undefined {
  const call = unwrap(argument.at.node);
  const isPlain = ({ registration, tool }: Registered): boolean => {
    const type = zodNodeAt(tool.schema, []);
    return registration.kind === "converted" && !registration.isAssigned && type?.kind === "object" && !type.wrappedAt;
  };
  const zod = registered.every(isPlain) ? zodBehind(registered[0]?.registration.schema)?.at : undefined;
  const isWritten = zod && isCall(call) && (call.arguments[0] === zod.node || contains(call.callee, zod.node));
  return isWritten && zod.file === argument.at.file && (form === "config" || isReference(zod.node)) ? zod : undefined;
}

function planEntries(
  m: Machine,
  argument: SchemaArgument,
  registered: Registered[],
): Pick<Conversion, "into" | "replacements" | "types"> | string {
  const broken = registered.filter(({ registration }) => isJsonKind(registration.kind));
  const replacements: Replacement[] = [];
  for (const one of broken) {
    const entry = argument.reference === undefined ? undefined : entryOf(m, one.registration);
    const isOwn = entry && !replacements.some((other) => other.entry.schema.node === entry.schema.node);
    if (!isOwn) return `The place that gives \`${one.tool.name}\` its schema was not found. ${BY_HAND}`;
    replacements.push(replacementOf(one, entry));
  }
  const entries = replacements.map(({ entry }) => entry);
  const reader = otherReaderOf(m, argument, entries);
  if (reader) return `\`${excerpt(reader)}\` in ${basename(reader.file.path)} may need the JSON Schema too. ${BY_HAND}`;
  if (broken.length < registered.length) return { into: "shapes", replacements, types: [] };
  const types = typesToChange(m, argument, entries);
  return types ? { into: "entries", replacements, types } : `The table's type asks for JSON Schema. ${BY_HAND}`;
}

const ACROSS_KEYS = /^(?:\w+Properties|propertyNames|dependen\w+|(?:all|any|one)Of|not|if|\$ref)$/;

/** Whether the schema says more of the arguments as a whole than a raw shape can. */
const exceedsShape = ({ tool: { schema } }: Registered): boolean =>
  Object.entries(schema?.json ?? {}).some(([keyword, value]) => value !== false && ACROSS_KEYS.test(keyword));

/** Plans the fix of a call whose schema the SDK cannot use, or says why there can be none. */
export function planConversion(m: Machine, registered: [Registered, ...Registered[]]): Conversion | string {
  const [{ registration }] = registered;
  const sdk = sdkOf(registration.capture, m.project.pkg);
  // A stub has no `registerTool` and gives back no tool, so the call gets the shape alone, and the guard closes that.
  const keepsCall = registration.style === "positional" && sdk.form !== "none" && isToolStubbed(m.project);
  const usable: Sdk = keepsCall ? { ...sdk, form: "none", canAssign: false } : sdk;
  const call = registerCallOf(registration, usable);
  if (!call) return `The call does not spell out its arguments. ${BY_HAND}`;
  if (isAliasedTool(registration)) return CALL_DIRECTLY;
  const argument = call.schema;
  const tools = registered.map(({ tool }) => tool);
  const broken = registered.filter(({ tool }) => tool.validation.by === "ignored-schema");
  if (keepsCall && broken.some(exceedsShape))
    return "Tests stub `server.tool`, and the raw shape that it takes cannot say all that this schema does. Move the call and its stub to `registerTool`.";
  if (broken.some((one) => one.registration.kind === "validator")) {
    const isPlain = registered.every((one) => one.registration.kind === "validator") && !isMethodReplaced(m);
    const isObject = /^zod\b.*\.(?:object|strictObject)\(\)(?:\.(?:strict|describe|extend|passthrough)\(\))*$/;
    const hasShape = registered.every(({ registration: { schema } }) =>
      isObject.test(is(schema, "opaque") ? (schema.name ?? "") : ""),
    );
    const works = usable.form === "config" || (hasShape && argument.reference !== undefined);
    return isPlain && works
      ? { call, tools, into: "nowhere", replacements: [], types: [] }
      : "This call takes a Zod object's `.shape`. From SDK 1.23, `registerTool` takes the object itself.";
  }
  const zod = obstacleToZod(m, registration, sdk) ? undefined : convertedIn(argument, registered, usable);
  if (zod && m.project.isSelected(zod.file.path))
    return { call, tools, into: "nowhere", zod, replacements: [], types: [] };
  const obstacle = obstacleToZod(m, registration, sdk) ?? broken.map(obstacleToSchema).find(Boolean);
  if (obstacle) return obstacle;

  const entry = { holder: registration.at.node, schema: argument.at, key: undefined, isShorthand: false };
  const plan = isCallsOwn(argument, registered)
    ? { into: "call" as const, replacements: [replacementOf(registered[0], entry)], types: [] }
    : planEntries(m, argument, registered);
  if (typeof plan === "string") return plan;
  const places = [argument.at, ...plan.types, ...plan.replacements.map((one) => one.entry.schema)];
  const fixed = places.find(({ file }) => file.language === "json" || !m.project.isSelected(file.path));
  return fixed
    ? `The schemas are in ${basename(fixed.file.path)}, which this run cannot give Zod. ${BY_HAND}`
    : { call, tools, ...plan };
}
