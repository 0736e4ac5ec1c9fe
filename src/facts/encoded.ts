import { eventsOf } from "../interpret/events.js";
import { inputsIn } from "../interpret/provenance.js";
import type { Trace } from "../interpret/trace.js";
import { is, type Opaque, type Value } from "../interpret/values.js";
import { isSamePath } from "../schema/paths.js";
import type { ArgumentPath } from "../schema/types.js";
import { isRecorded, onlyComputes } from "./early-use.js";
import { calleeNameOf, nameOf } from "./steps.js";

const ENCODES = /^(?:encodeURIComponent|querystring\.(?:escape|stringify)|(?:url\.)?URLSearchParams)$/;
const ADDS_TO_QUERY = /^(?:url\.)?(?:URLSearchParams\(\)|URL\(\)\.searchParams)\.(?:set|append)$/;
const MAKES_TEXT = /^(?:String|encodeURI|decodeURI\w*|URL|url\.URL|path\b.*)$/;

/** Whether a step hands on an argument's own characters. JSON holds them as data, and an API's answer is not them. */
function keepsText(step: Opaque): boolean {
  const { origin } = step;
  if (origin.op !== "call") return true;
  const isMethod = is(origin.callee, "opaque") && origin.callee.tainted;
  return isMethod || MAKES_TEXT.test(calleeNameOf(step));
}

/** The arguments that are percent-encoded, and that go nowhere as they are. */
export function encodedArguments({ events, cutShort }: Trace): ArgumentPath[] {
  const isEncoder = (callee: Value): boolean => ENCODES.test(nameOf(callee)) || ADDS_TO_QUERY.test(nameOf(callee));
  const pathsIn = (args: Value[]): ArgumentPath[] =>
    args.flatMap((arg) => inputsIn(arg, keepsText)).map(({ path }) => path);
  const calls = eventsOf(events, "call");
  const encoded = calls.filter(({ callee }) => isEncoder(callee)).flatMap(({ args }) => pathsIn(args));
  if (cutShort || encoded.length === 0) return [];
  const raw = calls
    .filter(
      (call) => !isEncoder(call.callee) && !is(call.receiver, "array") && !onlyComputes(call) && !isRecorded(call),
    )
    .flatMap(({ args }) => pathsIn(args));
  return encoded.filter((path) => !raw.some((used) => isSamePath(used, path.slice(0, used.length))));
}
