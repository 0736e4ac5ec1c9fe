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

/** Which of the values that a call is given it percent-encodes, and which it takes as they are. */
function treatmentBy({ callee, args }: EventOf<"call">): { encoded: Value[]; raw: Value[] } {
  const name = nameOf(callee);
  if (FILLS_IN_URL.test(name)) {
    const params = ownValue(args[1], "params");
    return { encoded: [ownValue(params, "path"), ownValue(params, "query")], raw: [args[0]] };
  }
  return ENCODES.test(name) || ADDS_TO_QUERY.test(name) ? { encoded: args, raw: [] } : { encoded: [], raw: args };
}

/** The arguments that are percent-encoded, and that go nowhere as they are. */
export function encodedArguments({ events, cutShort }: Trace): ArgumentPath[] {
  const pathsIn = (args: Value[]): ArgumentPath[] =>
    args.flatMap((arg) => inputsIn(arg, keepsText)).map(({ path }) => path);
  const calls = eventsOf(events, "call");
  const encoded = calls.flatMap((call) => pathsIn(treatmentBy(call).encoded));
  if (cutShort || encoded.length === 0) return [];
  const raw = calls
    .filter((call) => !is(call.receiver, "array") && !onlyComputes(call) && !isRecorded(call))
    .flatMap((call) => pathsIn(treatmentBy(call).raw));
  return encoded.filter((path) => !raw.some((used) => isSamePath(used, path.slice(0, used.length))));
}
