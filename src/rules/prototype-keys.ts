import { showPath } from "../facts/usage.js";
import { openPartsOf } from "../facts/zod/open-parts.js";
import type { ToolSchema } from "../model/site.js";
import { byHand } from "./amendment.js";
import type { Issue } from "./rule.js";

/** The part of `open-object` that is about what a tool's own Zod leaves open on purpose. */
export function prototypeKeyIssues(schema: ToolSchema): Issue[] {
  return openPartsOf(schema).map(({ pointer, path }) => {
    const { edits, reason } = schema.amend(pointer, { "x-safe-keys": true });
    return {
      at: schema.locate(pointer),
      field: showPath(path),
      severity: "low",
      message: `\`${showPath(path)}\` takes any key, and does not refuse \`__proto__\` or \`constructor.prototype\`.`,
      ...(edits ? { fix: { edits } } : { advice: byHand("Refuse them", reason) }),
    };
  });
}
