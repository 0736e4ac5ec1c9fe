import { causeOf, placeOf } from "../../facts/json-of.js";
import { skipped, type Limitation } from "../../model/site.js";
import { hasHoles, holeFor, showHoles, withoutHoles } from "../../interpret/holes.js";
import { callValue } from "../../interpret/calls.js";
import {
  asItIsNow,
  changedNow,
  changesByCalls,
  mayHaveHappened,
  onlyFills,
  stateOf,
  willChange,
  type State,
  type Target,
} from "../../interpret/changes.js";
import type { Machine } from "../../interpret/machine.js";
import type { Capture } from "../../interpret/frames.js";
import { getMember } from "../../interpret/members.js";
import { itemsOf } from "../../interpret/iteration.js";
import { STATEMENT_STEPS } from "../../interpret/modules.js";
import { doubtRegistries } from "../../interpret/unseen-code.js";
import { excerpt, type At } from "../../syntax/parse.js";
import { awaitsCaller } from "../../interpret/provenance.js";
import { trace } from "../../interpret/trace.js";
import {
  is,
  isPrimitive,
  isTainted,
  mayBeMissing,
  MISSING,
  optionsOf,
  textsOf,
  TOO_LONG,
  unknown,
  type ObjectValue,
  type Value,
} from "../../interpret/values.js";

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
  /** Whether a condition decides if it is listed. */
  mayBeLeftOut: boolean;
}

interface Listing {
  tools: ListedTool[];
  limitations: Limitation[];
}

const ADVICE = "Declare the tools in the source, or validate in their handlers and suppress this finding.";

const objectsOf = (value: Value): ObjectValue[] => optionsOf(value).filter((option) => is(option, "object"));

function limitationAt(value: Value, fallback: At, subject: string): Limitation {
  const { at, cause } = causeOf(value, fallback);
  return { ...skipped(at, `${subject}: ${cause}.`, ADVICE), awaitsCaller: awaitsCaller(value) };
}

/** A list often repackages its tools. The place to show is the one where the name is written beside the schema. */
function declarationOf(entry: ObjectValue, schema: Value): At {
  const own = placeOf(entry, "name");
  if (own.node.type === "ObjectProperty" && own.node.value.type.endsWith("Literal")) return own;
  return objectsOf(schema)[0]?.at ?? own;
}

function readEntry(m: Machine, entry: ObjectValue, listing: Listing, mayBeLeftOut: boolean): void {
  const read = (key: string): Value => getMember(m, entry.at, entry, key);
  // Anthropic's key is a slip here, and its schema still says what the tool takes.
  const schemaKey =
    read("inputSchema") === undefined && entry.props.has("input_schema") ? "input_schema" : "inputSchema";
  const [name, inputSchema] = [read("name"), asItIsNow(m, read(schemaKey))];
  const description = textsOf(read("description")).map(withoutHoles).join(" ") || undefined;
  const tool = {
    mayBeLeftOut,
    description,
    inputSchema,
    outputSchema: read("outputSchema"),
    schemaAt: placeOf(entry, schemaKey),
  };
  const at = declarationOf(entry, inputSchema);
  // What a method that nothing calls would add is no tool, though a converter makes a schema of it.
  const isUnfilled = awaitsCaller(name) && awaitsCaller(inputSchema);
  const isKnown = optionsOf(name).every(isPrimitive) && textsOf(name).length > 0;
  if (isKnown) for (const text of textsOf(name)) listing.tools.push({ at, name: text, nameValue: text, ...tool });
  else if (objectsOf(inputSchema).length > 0 && !isTainted(name) && name !== undefined && !isUnfilled) {
    const text = textsOf(name).find((one) => !hasHoles(one)) ?? holeFor(name);
    listing.tools.push({ at, name: text, nameValue: name, ...tool });
  } else listing.limitations.push(limitationAt(name, entry.at, "A tool's name is unknown"));
}

/** Works out one answer of a list handler, after `prepare`. `changed` is what the handler makes of older state. */
function listOnce(m: Machine, { at, call }: Capture, prepare?: () => void): Listing & { changed: Map<Target, State> } {
  const listing: Listing = { tools: [], limitations: [] };
  const changed = new Map<Target, State>();
  const { cutShort } = trace(m, { at, steps: 4 * STATEMENT_STEPS }, () => {
    prepare?.();
    const answer = callValue(m, at, call?.args.at(-1), [unknown(at), unknown(at)]);
    const settle = (value: Value): Value[] =>
      optionsOf(value).flatMap((option) => (is(option, "promise") ? settle(option.value) : [option]));
    const lists = settle(answer)
      .filter((result) => !isPrimitive(result))
      .map((result) => (is(result, "opaque") ? result : getMember(m, at, result, "tools")));
    const items = lists.flatMap((list) => itemsOf(m, at, list));
    const entries = new Set(items.flatMap(optionsOf));
    const conditional = new Set(items.filter(mayBeMissing).flatMap(optionsOf));
    for (const entry of entries) {
      if (is(entry, "object")) readEntry(m, entry, listing, conditional.has(entry));
      else if (entry !== MISSING && !isPrimitive(entry))
        listing.limitations.push(limitationAt(entry, at, "Some tools are unknown"));
    }
    for (const target of changedNow(m)) changed.set(target, stateOf(target));
    return undefined;
  });
  if (cutShort) listing.limitations.push(limitationAt(unknown(at, TOO_LONG), at, "The tools are unknown"));
  return { ...listing, changed };
}

/** Follows the server's handlers of other requests, such as those for resources, for what they change. */
function traceOtherHandlers(m: Machine, list: Capture): void {
  for (const { at, call } of [...m.captures.values()].flat()) {
    if (!call || call.method !== list.call?.method || call.receiver !== list.call?.receiver) continue;
    const [request] = call.args;
    const name = is(request, "opaque") ? (request.name ?? excerpt(request.at)) : request;
    if (typeof name !== "string" || /tool/i.test(name)) continue;
    trace(m, { at }, () => callValue(m, at, call.args.at(-1), [unknown(at), unknown(at)]));
  }
}

/**
 * Every tool that a list handler may answer with, at any time. `traceTool` follows a call of a tool: where calls or
 * unseen code change anything, the list is worked out again as it may be afterwards.
 */
export function listTools(m: Machine, list: Capture, traceTool?: (tool: ListedTool) => void): Listing {
  const folders = m.project.loadedFolders.size;
  const first = listOnce(m, list);
  // Tools that are loaded from a folder on first use stay loaded, and no call can reach them before that.
  for (const [target, state] of m.project.loadedFolders.size > folders ? first.changed : []) {
    willChange(m, target);
    Object.assign(target, state);
  }
  for (const tool of first.tools) traceTool?.(tool);
  traceOtherHandlers(m, list);
  // A cache that the list handler fills holds the same, whoever fills it.
  const changes = changesByCalls(m).filter((change) => !(first.changed.has(change.target) && onlyFills(change)));
  if (changes.length === 0 && m.unseenCode.size === 0) return first;

  const later = listOnce(m, list, () => {
    for (const change of changes) mayHaveHappened(m, change);
    doubtRegistries(m);
  });
  const nameValues = new Map(first.tools.map(({ name, nameValue }) => [name, nameValue]));
  const relisted = new Set(later.tools.map(({ name }) => name));
  const tools = first.tools.filter(({ name }) => !relisted.has(name));
  const limitations = [
    ...later.limitations,
    ...first.limitations.filter(({ at }) => !later.limitations.some((limitation) => limitation.at.node === at.node)),
  ];
  for (const tool of later.tools) {
    if (nameValues.has(tool.name)) tools.push({ ...tool, nameValue: nameValues.get(tool.name) });
    else {
      const message = `\`${showHoles(tool.name)}\` is added to the list while the server runs, so its calls are not followed.`;
      limitations.push(skipped(tool.at, message, ADVICE));
    }
  }
  return { tools, limitations };
}
