import { indentAt } from "../../syntax/style.js";
import type { TextEdit } from "../../model/change.js";
import { insertAt, wrap } from "../text/edits.js";
import { lineStart, startsLine, startWithComments } from "../../syntax/lines.js";
import { claimName, namesIn } from "../../syntax/names.js";
import { styleOf } from "../text/style.js";
import { ancestorsOf, isFunction, unwrap } from "../../syntax/ast.js";
import type { Machine } from "../../interpret/machine.js";
import { endOf, startOf, textOf, type At, type SourceFile } from "../../syntax/parse.js";
import { APP_FUNCTION } from "../../frameworks/mcp-registration/aliases.js";
import {
  assignSchema,
  fillSlot,
  gapBefore,
  lineStartsIn,
  referenceTo,
  schemaNameFor,
  slotOf,
  statementOf,
  toConfigStyle,
  type Slot,
} from "./call-edits.js";
import { CALL_DIRECTLY, isAliasedTool, type Registration } from "../../frameworks/mcp-registration/registration.js";
import { isMethodReplaced, sdkOf, type Sdk } from "../../frameworks/mcp-registration/sdk.js";
import { nameOf } from "../../frameworks/mcp-registration/tool.js";
import { zodOfShapes } from "./zod-name.js";

/** The edits that make a call refuse unknown keys, or what to do instead. */
export type Closing = { edits: TextEdit[]; obstacle?: undefined } | { edits?: undefined; obstacle: string };

const BY_HAND = "Register it with `inputSchema: z.object(shape).strict()` by hand";

/** Names that are in use in a file, or promised to one of its schemas. */
const takenNames = new WeakMap<SourceFile, Set<string>>();

/** Whether the handler's type is tied to the shape's in a way that a ZodObject would not satisfy. */
function isTypedByShape(registrations: [Registration, ...Registration[]], slot: Slot): boolean {
  const [{ at }] = registrations;
  if (at.file.language !== "ts") return false;
  const isGeneric = [...ancestorsOf(at), at.node].some((node) => "typeParameters" in node && node.typeParameters);
  return isGeneric || registrations.length > 1 || unwrap(slot.at.node) !== slot.at.node;
}

/** A node's text, with its later lines moved left to stand under `indent`. */
function outdented(at: At, indent: string): string {
  const { text } = at.file;
  const own = indentAt(text, startOf(at.node));
  const starts = [startOf(at.node), ...lineStartsIn(at.file, [at.node])];
  const lines = starts.map((start, index) => text.slice(start, starts[index + 1] ?? endOf(at.node)));
  return lines
    .map((line, index) => (index > 0 && line.startsWith(own) ? indent + line.slice(own.length) : line))
    .join("");
}

/** Moves a shape that is written in the call to a constant above it, as the assignment needs it twice. */
function hoist(registration: Registration, slot: Slot, z: string, sdk: Sdk): TextEdit[] | undefined {
  const { at } = registration;
  const { file } = at;
  const statement = statementOf(at);
  // Above a loop or an arrow without braces, the shape would lose sight of their variables.
  const between = ancestorsOf(at).slice(ancestorsOf(statement).length);
  if (between.some((node) => isFunction(node) || /^(?:For|Class)/.test(node.type))) return undefined;
  const taken = takenNames.get(file) ?? namesIn(file.ast.program);
  takenNames.set(file, taken);
  const name = claimName(taken, schemaNameFor(nameOf(registration)));
  const { eol, semicolons } = styleOf(file);
  const indent = indentAt(file.text, startOf(statement.node));
  const declaration = `const ${name} = ${z}.object(${outdented(slot.at, indent)}).strict()`;
  const start = startWithComments(statement);
  const text = startsLine(statement)
    ? `${start === lineStart(file.text, start) ? indent : ""}${declaration}${semicolons ? ";" : ""}${eol}${eol}`
    : `${declaration}; `;
  return [
    insertAt(file, start, gapBefore(file, start) + text),
    fillSlot(slot, `${name}.shape`),
    ...assignSchema(registration, name, sdk),
  ];
}

/**
 * Turns a call that registers raw shapes into the form that refuses unknown keys on the project's SDK.
 * It closes every tool of the call. Where the SDK takes a ZodObject, the text inside the shape is left to other edits.
 */
export function strictForm(m: Machine, registrations: [Registration, ...Registration[]]): Closing {
  const [registration] = registrations;
  const sdk = sdkOf(registration.capture, m.project.pkg);
  const { version, form, canAssign } = sdk;
  if (form === "none") {
    return { obstacle: `SDK ${version} drops unknown keys whatever it is given. Upgrade it to 1.23 or later.` };
  }
  if (isMethodReplaced(m)) return { obstacle: `${BY_HAND}: the server's own method is replaced at run time.` };
  if (isAliasedTool(registration)) return { obstacle: CALL_DIRECTLY };
  if (registrations.some(({ kind }) => kind !== "shape")) {
    return { obstacle: `${BY_HAND}: the same call also registers tools that have no raw shape.` };
  }
  const slot = slotOf(registration);
  const zod = slot && zodOfShapes(registrations, slot.at, m.project.pkg);
  if (!slot) return { obstacle: `${BY_HAND}: the call does not spell out its arguments.` };
  if (!zod) return { obstacle: `${BY_HAND}: the Zod that the shape is made with cannot be named here.` };

  const [open, close] = [`${zod.z}.object(`, ").strict()"];
  const reference = referenceTo(slot);
  const keepsTypes = !isTypedByShape(registrations, slot);
  if (form === "config" && keepsTypes) {
    const wrapped = slot.kind === "value" ? wrap(slot.at, open, close) : [fillSlot(slot, open + reference + close)];
    return { edits: [...zod.edits, ...toConfigStyle(registration, wrapped)] };
  }
  const isCompatible = keepsTypes || !registration.at.file.text.includes("ZodRawShapeCompat");
  // Early versions of `registerAppTool` do not give the tool back.
  const givesTool = registration.capture.call?.method !== APP_FUNCTION;
  if (!canAssign || !isCompatible || !givesTool)
    return { obstacle: `${BY_HAND}: the handler's type depends on the shape's.` };
  // A config's type lets `inputSchema` be absent, and a cast is part of what makes a shape compile.
  const again = slot.kind !== "config" ? textOf(slot.at) : keepsTypes ? reference : `{ ...${reference} }`;
  const edits = reference
    ? assignSchema(registration, open + again + close, sdk)
    : hoist(registration, slot, zod.z, sdk);
  return edits
    ? { edits: [...zod.edits, ...edits] }
    : { obstacle: "Move the shape to a constant, then run `toolstrict fix`." };
}
