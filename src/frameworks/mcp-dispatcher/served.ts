import { essenceOf, joinVariants } from "../../facts/join-variants.js";
import { readToolSchema } from "../../facts/read-tool-schema.js";
import { joinCopies, readJsonSchema } from "../../facts/read-schema.js";
import type { TracedTool } from "../../facts/traced.js";
import { validationOf } from "../../facts/validation.js";
import { skipped, type Limitation } from "../../model/site.js";
import { eventsOf } from "../../interpret/events.js";
import { showHoles } from "../../interpret/holes.js";
import type { Machine } from "../../interpret/machine.js";
import { sourceOf, type ToolSchema } from "../../model/tool-schema.js";
import { excerpt } from "../../syntax/parse.js";
import { is } from "../../interpret/values.js";
import type { CallTrace, Dispatcher } from "./calls.js";
import type { ListedTool } from "./listing.js";

/** A listed tool and the way that its calls take. */
export interface Served {
  tool: TracedTool;
  listed: ListedTool;
  dispatcher: Dispatcher;
  call: CallTrace;
}

function schemaOf(
  m: Machine,
  copies: ListedTool[],
  name: string,
  isOnSeveralServers: boolean,
): { schema?: ToolSchema; limitations: Limitation[] } {
  const readings = copies.map(({ inputSchema, outputSchema, schemaAt: at }) => {
    // A literal that also describes a result must not be made strict.
    if (is(outputSchema, "object")) readJsonSchema(m, { value: outputSchema, at, owner: `${name} output` });
    return readToolSchema(m, { value: inputSchema ?? m.object(at), at, owner: name });
  });
  const [first, ...others] = readings.map(({ schema }) => schema).filter((schema) => schema !== undefined);
  const limitations = readings.map(({ limitation }) => limitation).filter((limitation) => limitation !== undefined);
  if (!first || limitations.length > 0) return { limitations };
  const rival = others.find((other) => essenceOf(other.json) !== essenceOf(first.json));
  if (!rival) return { schema: joinCopies([first, ...others]), limitations };
  const joined = joinVariants([first, ...others]);
  if (joined && isOnSeveralServers) {
    const message =
      "Servers that share one call handler list this name with different schemas, and a guard there allows what any of them does.";
    const advice = "Give each server a call handler of its own, or each tool a name of its own.";
    limitations.push({ at: sourceOf(rival), message, advice, effect: "bypass" });
  }
  if (joined) return { schema: joined, limitations };
  const message = "This name is listed more than once, with different schemas.";
  return { limitations: [skipped(sourceOf(rival), message, "Give each tool a name of its own.")] };
}

/** A handler in a file that could not be read may accept anything, so nothing can be shown safe. */
function unreadHandler({ events }: CallTrace): Limitation[] {
  const isUnread = (step: Parameters<typeof is>[0]): boolean =>
    is(step, "opaque") && step.origin.op === "unknown" && (step.origin.reason ?? "").endsWith("could not be read");
  const call = eventsOf(events, "call").find(({ callee, receiver }) => [callee, receiver].some(isUnread));
  if (!call) return [];
  const message = `The arguments go to \`${excerpt(call.at)}\`, whose file could not be read.`;
  return [skipped(call.at, message, "Mend that file first.")];
}

export function serve(
  m: Machine,
  dispatcher: Dispatcher,
  copies: [ListedTool, ...ListedTool[]],
  call: CallTrace,
  isOnSeveralServers: boolean,
): Served {
  const [listed] = copies;
  const name = showHoles(listed.name);
  const { schema, limitations } = schemaOf(m, copies, name, isOnSeveralServers);
  limitations.push(...unreadHandler(call));
  const { at, description } = listed;
  const tool = { name, at, description, schema, trace: call, validation: validationOf(call), limitations };
  return { tool, listed, dispatcher, call };
}
