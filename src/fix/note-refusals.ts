import { keysOf, nodesAt } from "../facts/schema-paths.js";
import { escapesOf, inputsOf, pathKey, showPath } from "../facts/usage.js";
import type { Tool } from "../model/site.js";
import type { Schema } from "../schema/types.js";
import { isCall } from "../syntax/ast.js";
import { eventsOf } from "../interpret/events.js";
import { excerpt, type At } from "../syntax/parse.js";
import type { Trace } from "../interpret/trace.js";
import { is } from "../interpret/values.js";
import type { FixSession } from "./session.js";

const MOST_KEYS_SHOWN = 6;

const calleeOf = ({ file, node }: At): string =>
  excerpt({ file, node: isCall(node) || node.type === "NewExpression" ? node.callee : node });

function clampedFields(schema: Schema, { events }: Trace): string[] {
  const fields = eventsOf(events, "call").flatMap(({ callee, args }) => {
    const bound =
      is(callee, "opaque") && ({ "Math.min": "maximum", "Math.max": "minimum" } as const)[callee.name as "Math.min"];
    const inputs = bound ? args.flatMap(inputsOf) : [];
    return inputs.filter(({ path }) => nodesAt(schema, path).some(({ node }) => bound && node[bound] !== undefined));
  });
  return [...new Set(fields.map(({ path }) => `\`${showPath(path)}\``))];
}

/** Lists what is refused from now on and might have worked before, for the maintainer to confirm. */
export function noteRefusals(tool: Tool, session: FixSession): void {
  const { trace, schema, validation } = tool;
  if (!trace || !schema || validation.by !== "nothing") return;
  const closed = new Set(session.hardening(tool)?.closed.map(({ path }) => pathKey(path)));
  // A tool's own Zod is closed by a later fix, which has a note of its own.
  const escapes = schema.language === "zod" ? [] : escapesOf(trace);
  const escape = escapes.find(({ input }) => closed.has(pathKey(input.path)));
  if (escape) {
    const { path } = escape.input;
    const keys = keysOf(nodesAt(schema.json, path));
    const allowed = keys.length > MOST_KEYS_SHOWN ? `its ${keys.length} declared ones` : keys.join(", ");
    const subject = path.length > 0 ? `\`${showPath(path)}\` goes` : "The arguments go";
    const refused = keys.length > 0 ? `Keys other than ${allowed} are` : "Any key is";
    session.note(tool, `${subject} on to \`${calleeOf(escape.event.at)}\`. ${refused} now refused.`);
  } else if (trace.cutShort) {
    session.note(tool, "The handler is too long to follow to its end. Keys that the schema lacks are now refused.");
  }
  const clamped = clampedFields(schema.json, trace);
  if (clamped.length > 0)
    session.note(tool, `The handler clamps ${clamped.join(", ")}. A value out of bounds is now refused.`);
}
