import { eventsOf, type EventOf } from "../interpret/events.js";
import { inputsIn } from "../interpret/provenance.js";
import type { Trace } from "../interpret/trace.js";
import { is, ownValue, type Opaque, type Value } from "../interpret/values.js";
import { isSamePath } from "../schema/paths.js";
import type { ArgumentPath } from "../schema/types.js";
import { isRecorded, onlyComputes } from "./early-use.js";
import { calleeNameOf, nameOf } from "./steps.js";

const ENCODES = /^(?:encodeURIComponent|querystring\.(?:escape|stringify)|(?:url\.)?URLSearchParams)$/;
const ADDS_TO_QUERY = /^(?:url\.)?(?:URLSearchParams\(\)|URL\(\)\.searchParams)\.(?:set|append)$/;
const FILLS_IN_URL = /^openapi-fetch\(\)\.[A-Z]+$/;
const MAKES_TEXT = /^(?:String|encodeURI|decodeURI\w*|URL|url\.URL|path\b.*)$/;

/** Whether a step hands on an argument's own characters. JSON holds them as data, and an API's answer is not them. */
function keepsText(step: Opaque): boolean {
  const { origin } = step;
  if (origin.op !== "call") return true;
  const isMethod = is(origin.callee, "opaque") && origin.callee.tainted;
  return isMethod || MAKES_TEXT.test(calleeNameOf(step));
}

/** What a call percent-encodes of the values that it is given. Undefined where it is no encoder. */
function encodedBy({ callee, args }: EventOf<"call">): Value[] | undefined {
  const name = nameOf(callee);
  if (FILLS_IN_URL.test(name)) return ["path", "query"].map((key) => ownValue(ownValue(args[1], "params"), key));
  return ENCODES.test(name) || ADDS_TO_QUERY.test(name) ? args : undefined;
}

/** The arguments that are percent-encoded, and that go nowhere as they are. */
export function encodedArguments({ events, cutShort }: Trace): ArgumentPath[] {
  const pathsIn = (args: Value[]): ArgumentPath[] =>
    args.flatMap((arg) => inputsIn(arg, keepsText)).map(({ path }) => path);
  const calls = eventsOf(events, "call");
  const encoded = calls.flatMap((call) => pathsIn(encodedBy(call) ?? []));
  if (cutShort || encoded.length === 0) return [];
  const raw = calls
    .filter((call) => !is(call.receiver, "array") && !onlyComputes(call) && !isRecorded(call))
    .flatMap((call) =>
      pathsIn(FILLS_IN_URL.test(nameOf(call.callee)) ? [call.args[0]] : encodedBy(call) ? [] : call.args),
    );
  return encoded.filter((path) => !raw.some((used) => isSamePath(used, path.slice(0, used.length))));
}
