import { causeOf, placeOf } from "../../analysis/json-of.js";
import type { Gap } from "../../model/site.js";
import { hasHoles, holeFor, withoutHoles } from "../../source/holes.js";
import { callValue } from "../../source/interpreter/calls.js";
import type { Capture, Machine } from "../../source/interpreter/machine.js";
import { getMember, itemsOf } from "../../source/interpreter/members.js";
import { STATEMENT_STEPS } from "../../source/interpreter/modules.js";
import type { At } from "../../source/parse.js";
import { trace } from "../../source/trace.js";
import {
  is,
  isPrimitive,
  isTainted,
  MISSING,
  optionsOf,
  TOO_LONG,
  unknown,
  type ObjectValue,
  type Value,
} from "../../source/values.js";

export interface ListedTool {
  /** It has holes where it is made at run time. */
  name: string;
  /** What the list gives as the name, and so what a caller sends. */
  nameValue: Value;
  at: At;
  description: string | undefined;
  inputSchema: Value;
  outputSchema: Value;
  schemaAt: At;
}

export interface Listing {
  tools: ListedTool[];
  gaps: Gap[];
}

const objectsOf = (value: Value): ObjectValue[] => optionsOf(value).filter((option) => is(option, "object"));
const textsOf = (value: Value): string[] => optionsOf(value).filter((option) => typeof option === "string");

function gapAt(value: Value, fallback: At, subject: string): Gap {
  const { at, cause } = causeOf(value, fallback);
  const advice = "Declare the tools in the source, or validate in their handlers and suppress this finding.";
  return { at, message: `${subject}: ${cause}.`, advice, effect: "left-alone" };
}

/** A list often repackages its tools. The place to show is the one where the name is written beside the schema. */
function declarationOf(entry: ObjectValue, schema: Value): At {
  const own = placeOf(entry, "name");
  if (own.node.type === "ObjectProperty" && own.node.value.type.endsWith("Literal")) return own;
  return objectsOf(schema)[0]?.at ?? own;
}

function readEntry(m: Machine, entry: ObjectValue, listing: Listing): void {
  const read = (key: string): Value => getMember(m, entry.at, entry, key);
  const [name, inputSchema] = [read("name"), read("inputSchema")];
  const description = textsOf(read("description")).map(withoutHoles).join(" ") || undefined;
  const tool = {
    description,
    inputSchema,
    outputSchema: read("outputSchema"),
    schemaAt: placeOf(entry, "inputSchema"),
  };
  const at = declarationOf(entry, inputSchema);
  const isKnown = optionsOf(name).every(isPrimitive) && textsOf(name).length > 0;
  if (isKnown) for (const text of textsOf(name)) listing.tools.push({ at, name: text, nameValue: text, ...tool });
  else if (objectsOf(inputSchema).length > 0 && !isTainted(name) && name !== undefined) {
    const text = textsOf(name).find((one) => !hasHoles(one)) ?? holeFor(name);
    listing.tools.push({ at, name: text, nameValue: name, ...tool });
  } else listing.gaps.push(gapAt(name, entry.at, "A tool's name is unknown"));
}

/** Every tool that a list handler may answer with. */
export function listTools(m: Machine, { at, call }: Capture): Listing {
  const listing: Listing = { tools: [], gaps: [] };
  const { cutShort } = trace(m, { at, steps: 4 * STATEMENT_STEPS }, () => {
    const answer = callValue(m, at, call?.args.at(-1), [unknown(at), unknown(at)]);
    const results = optionsOf(answer).flatMap((option) => optionsOf(is(option, "promise") ? option.value : option));
    const settle = (value: Value): Value[] => (is(value, "promise") ? optionsOf(value.value).flatMap(settle) : [value]);
    const lists = results
      .flatMap(settle)
      .filter((result) => !isPrimitive(result))
      .map((result) => (is(result, "opaque") ? result : getMember(m, at, result, "tools")));
    const entries = new Set(lists.flatMap((list) => itemsOf(m, at, list)).flatMap(optionsOf));
    for (const entry of entries) {
      if (is(entry, "object")) readEntry(m, entry, listing);
      else if (entry !== MISSING && !isPrimitive(entry)) listing.gaps.push(gapAt(entry, at, "Some tools are unknown"));
    }
    return undefined;
  });
  if (cutShort) listing.gaps.push(gapAt(unknown(at, TOO_LONG), at, "The tools are unknown"));
  return listing;
}
