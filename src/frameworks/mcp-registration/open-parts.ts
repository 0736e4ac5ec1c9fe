import { memberOf } from "../../facts/zod/calls.js";
import type { Limitation } from "../../model/site.js";
import { statementOf } from "../../syntax/ast.js";
import { startWithComments } from "../../syntax/lines.js";
import { startOf } from "../../syntax/parse.js";
import { is } from "../../interpret/values.js";
import type { Registration } from "./registration.js";

/** Starts the comment that `fix` leaves above a Zod schema, for each check of the JSON Schema that it lacks. */
export const OPEN_PART = "// TODO: not enforced, unlike in the JSON Schema. ";

/** Once the JSON Schema is gone, those comments are all that tells of the parts that were left open. */
export function openPartsOf({ schema, kind }: Registration): Limitation[] {
  const zod = kind === "shape" ? memberOf(schema)[0] : schema;
  if (!is(zod, "opaque") || !zod.at.file.text.includes(OPEN_PART)) return [];
  const at = statementOf(zod.at);
  const above = at.file.text.slice(startWithComments(at), startOf(at.node)).split("\n");
  return above
    .map((line) => line.trim())
    .filter((line) => line.startsWith(OPEN_PART))
    .map((line) => ({
      at,
      message: `The Zod lacks a check of the JSON Schema that it replaced. ${line.slice(OPEN_PART.length)}`,
      advice: "Add the check to the Zod, and delete the TODO comment above it.",
      effect: "part-open",
    }));
}
