import type { Node } from "@babel/types";
import { eventsOf, type Event, type EventOf } from "../interpret/events.js";
import { heldIn } from "../interpret/provenance.js";
import type { Trace } from "../interpret/trace.js";
import { is, isPrimitive, optionsOf, type Value } from "../interpret/values.js";
import { zodNodesOf } from "../model/tool-schema.js";
import type { ArgumentUse, TextFlow, Usage } from "../model/usage.js";
import type { ArgumentPath } from "../schema/types.js";
import { isCall, lastName } from "../syntax/ast.js";
import type { At } from "../syntax/parse.js";
import { comparisonsOf } from "./comparisons.js";
import { discriminantsOf } from "./discriminants.js";
import { untriedIn } from "./samples/reach.js";
import { encodingOf } from "./encoded.js";
import { handledTypesOf } from "./handled-types.js";
import { uncheckedFlows } from "./file-paths.js";
import { formTestedIn, harmlessnessOf } from "./hand-checks.js";
import { handRefusalsOf, type KeyTests } from "./hand-refusals.js";
import { enforcedSchemaOf } from "./hardening.js";
import { injectionsOf } from "./injections.js";
import { leniencyOf } from "./leniency.js";
import { isUsedInSight, lossOf } from "./lost-arguments.js";
import { mergesOf, targetKeysOf } from "./merges.js";
import { neededFields } from "./needed-fields.js";
import { keysOf, nodesAt } from "./schema-paths.js";
import { sinksOf } from "./sinks/index.js";
import { nameOf } from "./steps.js";
import type { TracedTool } from "./traced.js";
import { scalarUnionsOf } from "./unions.js";
import { unusedFields } from "./unused-fields.js";
import { isPutToUse } from "./used-keys.js";
import { argumentAt, escapesOf, filesOf, inputsOf, readsOf, type Use } from "./usage.js";
import { memberOf, stepOf } from "./zod/calls.js";

const CLAMPS = new Map<string, "minimum" | "maximum">([
  ["Math.min", "maximum"],
  ["Math.max", "minimum"],
]);

/** Whether `shape` is `object.shape`, or `object` is `z.object(shape)`. */
function isShapeOf(object: Value, shape: Value): boolean {
  const [owner, key] = memberOf(shape);
  const step = stepOf(object);
  return key === "shape" ? owner === object : step?.name === "object" && step.args[0]?.value === shape;
}

/** Whether a check is given the parsed arguments with nothing added to their parts, by the handler or by the schema. */
function isGivenSameParts(tool: TracedTool, check: EventOf<"validate">, events: Event[]): boolean {
  const isPlain = (value: Value): boolean => optionsOf(value).every((one) => isPrimitive(one) || is(one, "input"));
  const isSame = (one: Value): boolean => isPlain(one) || (is(one, "object") && [...one.props.values()].every(isPlain));
  const isAddedTo = (event: Event): boolean =>
    event.kind === "write" && optionsOf(event.target).some((one) => is(one, "input") && one.path.length > 0);
  const transforms = ({ node }: At): boolean => isCall(node) && lastName(node.callee) === "transform";
  const schema = enforcedSchemaOf(tool);
  return (
    optionsOf(check.given).every(isSame) &&
    !events.slice(0, events.indexOf(check)).some(isAddedTo) &&
    !(schema && zodNodesOf(schema).some(({ trail }) => trail.some(transforms)))
  );
}

function validatorUsesIn(tool: TracedTool, events: Event[], validator: Value): Node[] {
  if (!is(validator, "opaque") && !is(validator, "object")) return [];
  return events.flatMap((event): Node | Node[] => {
    const { node } = event.at;
    if (event.kind === "validate") {
      // A tool that registers a shape often parses its arguments once more, with the object of that shape.
      const isSecondParse = event.input.path.length === 0 && isShapeOf(event.validator, validator);
      return event.validator === validator || (isSecondParse && isGivenSameParts(tool, event, events)) ? node : [];
    }
    const isPassed = event.kind === "enter" && is(validator, "opaque") && isCall(node);
    return (isPassed && node.arguments[event.args.indexOf(validator)]) || [];
  });
}

function parsedWholesOf({ events, result }: Trace): ArgumentPath[] {
  const listed = eventsOf(events, "enumerate").flatMap(({ input, logging }) => (logging ? [] : [input]));
  const handedOn = eventsOf(events, "call").flatMap(({ args, logging }) => (logging ? [] : args));
  const stored = eventsOf(events, "write").map(({ value }) => value);
  const parts = new Set([result, ...listed, ...handedOn, ...stored].flatMap(heldIn));
  return [...parts].flatMap((part) => (is(part, "input") && part.validated ? [part.path] : []));
}

/** All that rules and fixes need to know of a handler. */
export function summariseUsage(tool: TracedTool, trace: Trace, keyTests: KeyTests): Usage {
  const { events } = trace;
  const { validation } = tool;
  const validator = validation.by === "library" ? validation.validator : undefined;
  const schema = enforcedSchemaOf(tool)?.json ?? true;
  const keys = keysOf(nodesAt(schema, []));
  const calls = eventsOf(events, "call");
  const leniency = leniencyOf(schema, trace, tool.parsedElsewhere, tool.schema?.json);
  const refusedByHand = handRefusalsOf(tool, trace, keyTests, leniency.aliases);
  const mayBeText = ({ textPath: [key = ""] }: Pick<TextFlow, "textPath">): boolean =>
    !refusedByHand.closedToText?.includes(key);
  const plain = ({ input, event }: Use): ArgumentUse => argumentAt(event.at, input);
  return {
    functions: [...new Set(eventsOf(events, "enter").map(({ callee }) => callee.at))],
    files: filesOf(trace),
    isCutShort: trace.cutShort !== undefined,
    isCutAheadOfUse: trace.cutShort !== undefined && !isUsedInSight(trace, keys),
    guard: eventsOf(events, "guard")[0]?.guard.at,
    checks: eventsOf(events, "validate").map((check) => ({
      ...argumentAt(check.at, check.input),
      isCounted: check.validator === validator,
    })),
    validatorUses: validatorUsesIn(tool, events, validator),
    harmless: validation.by === "nothing" ? harmlessnessOf(tool) : undefined,
    isOnlyTested: validation.by === "nothing" && readsOf(trace).length > 0 && !isPutToUse(trace),
    refusedByHand,
    lostAt: validation.by === "nothing" ? lossOf(trace, keys) : undefined,
    reads: readsOf(trace).map(plain),
    readers: new Set(eventsOf(events, "read").map(({ at }) => at.node)),
    computedReads: eventsOf(events, "read").flatMap(({ at, input: { parent }, isComputed, logging }) =>
      isComputed && parent && !logging ? argumentAt(at, parent) : [],
    ),
    escapes: escapesOf(trace).map(plain),
    parsedWholes: validation.by === "library" && validation.checks ? parsedWholesOf(trace) : [],
    needed: neededFields(trace),
    unused: unusedFields(tool.schema?.json ?? true, trace),
    leniency,
    formTested: formTestedIn(trace),
    parsedAsJson: calls
      .flatMap(({ callee, args }) => (nameOf(callee) === "JSON.parse" ? inputsOf(args[0]) : []))
      .map(({ path }) => path),
    clamped: calls.flatMap(({ callee, args }) => {
      const bound = CLAMPS.get(nameOf(callee));
      return bound ? args.flatMap(inputsOf).map(({ path }) => ({ path, bound })) : [];
    }),
    handledTypes: validation.by === "nothing" ? handledTypesOf(trace) : [],
    comparisons: comparisonsOf(trace),
    discriminants: discriminantsOf(trace, validation.by === "nothing" ? undefined : schema),
    unions: scalarUnionsOf(schema, trace),
    sinks: sinksOf(trace).flatMap(({ kind, insertions }) => insertions.map(({ path }) => ({ kind, path }))),
    filePaths: uncheckedFlows("path", schema, trace).filter(mayBeText),
    urlPaths: uncheckedFlows("url", schema, trace).filter(mayBeText),
    hosts: uncheckedFlows("host", schema, trace),
    encoding: encodingOf(trace, schema),
    injections: injectionsOf(schema, trace).filter(mayBeText),
    // It must follow the four above, whose tries it tells of.
    untried: untriedIn(trace),
    merges: mergesOf(trace),
    targetKeys: targetKeysOf(trace),
  };
}
