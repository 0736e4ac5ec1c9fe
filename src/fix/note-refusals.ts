import { calleeExcerpt } from "../facts/editable.js";
import { nodesAt, typesOf } from "../facts/schema-paths.js";
import type { Usage } from "../model/usage.js";
import { pathKey, showPath } from "../schema/paths.js";
import type { Tool } from "../model/site.js";
import type { Schema } from "../schema/types.js";
import type { FixSession } from "./session.js";

function clampedFields(schema: Schema, { clamped }: Usage): string[] {
  const fields = clamped.filter(({ path, bound }) =>
    nodesAt(schema, path).some(({ node }) => node[bound] !== undefined),
  );
  return [...new Set(fields.map(({ path }) => `\`${showPath(path)}\``))];
}

/** Lists what is refused from now on and might have worked before, for the maintainer to confirm. */
export function noteRefusals(tool: Tool, session: FixSession): void {
  const { usage, schema, validation } = tool;
  if (!usage || !schema || validation.by !== "nothing") return;
  const closed = new Set(session.hardening(tool)?.closed.map(({ path }) => pathKey(path)));
  // A tool's own Zod is closed by a later fix, which has a note of its own.
  const escapes = schema.language === "zod" ? [] : usage.escapes;
  const escape = escapes.find(({ path }) => closed.has(pathKey(path)));
  if (escape) {
    const { path } = escape;
    const subject = path.length > 0 ? `\`${showPath(path)}\` goes` : "The arguments go";
    session.note(tool, `${subject} on to \`${calleeExcerpt(escape.at)}\`. Keys that the schema lacks are now refused.`);
  } else if (usage.isCutShort) {
    session.note(tool, "The handler is too long to follow to its end. Keys that the schema lacks are now refused.");
  }
  const clamped = clampedFields(schema.json, usage);
  if (clamped.length > 0)
    session.note(tool, `The handler clamps ${clamped.join(", ")}. A value out of bounds is now refused.`);
  const hardened = session.hardening(tool)?.schema ?? true;
  const others = usage.handledTypes.flatMap(({ path, type }) => {
    const types = typesOf(nodesAt(hardened, path));
    const isKept =
      types.length === 0 ||
      types.includes(type) ||
      (type === "string" && session.settings.config.clients.coerce && !types.includes("array"));
    return isKept ? [] : `\`${showPath(path)}\` as ${type}`;
  });
  if (others.length > 0)
    session.note(
      tool,
      `The handler also takes ${[...new Set(others)].join(", ")}. If that is meant, declare it: it no longer gets through.`,
    );
}
