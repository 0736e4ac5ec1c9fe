import { eventsOf, type EventOf } from "../interpret/events.js";
import { sourcesOf, MAKES_NUMBER } from "../interpret/provenance.js";
import type { Trace } from "../interpret/trace.js";
import { validationLibraryOf } from "../interpret/validators.js";
import { is, isTainted, optionsOf, ownValue, type Input, type Opaque, type Value } from "../interpret/values.js";
import type { ArgumentPart, Encoding } from "../model/usage.js";
import { getOwn } from "../schema/json.js";
import { ANY, type ArgumentPath, type Schema } from "../schema/types.js";
import { isRecorded, makesError, onlyComputes } from "./early-use.js";
import { isEncodingClient, queryOptionsOf } from "./encoding-clients.js";
import { typeTestedBy } from "./hand-tests.js";
import { triesOf } from "./hand-tries.js";
import { withoutFollowedCalls } from "./lost-arguments.js";
import { calleeNameOf, methodOf, nameOf } from "./steps.js";
import { inputsOf, readsOf } from "./usage.js";

type Call = EventOf<"call">;

const ENCODES = /^(?:encodeURIComponent|(?:querystring|qs)\.(?:escape|stringify)|(?:url\.)?URLSearchParams)$/;
const ADDS_TO_QUERY = /^(?:url\.)?(?:URLSearchParams\(\)|URL\(\)\.searchParams)\.(?:set|append)$/;
const MAKES_TEXT = /^(?:String|encodeURI|decodeURI\w*|URL|url\.URL|path\b.*)$/;
const FILLS_IN = /^(?:replace|replaceAll|concat)$/;
const POSTS_DATA = /^axios\b.*\.(?:post|put|patch)$/;
const TAKES_ROUTE = /\.Octokit\(\)\.(?:request|paginate)\b/;
const BODY = /^(?:data|json|body)$/;
const ADDRESS = /^(?:url|baseUrl|rootUrl|headers)$/;

/** Whether a value is a text that is written around others, as by a template or by `"/a/{id}".replace("{id}", id)`. */
function isText(value: Value): boolean {
  if (!is(value, "opaque")) return false;
  const { origin } = value;
  return origin.op === "call"
    ? FILLS_IN.test(methodOf(value) ?? "") && origin.args.some(isTainted)
    : origin.op === "text";
}

/** Whether a step hands on an argument's own characters. JSON holds them as data, and an API's answer is not them. */
function keepsText(step: Opaque): boolean {
  const { origin } = step;
  if (origin.op !== "call") return true;
  const isMethod = is(origin.callee, "opaque") && origin.callee.tainted;
  return isMethod || isText(step) || MAKES_TEXT.test(calleeNameOf(step));
}

/** The arguments whose characters are in a value. */
function partsIn(value: Value): ArgumentPart[] {
  const sources = sourcesOf(value, keepsText);
  const spreads = sources.flatMap((one) => (is(one, "object") ? one.spreads : []));
  return sources.flatMap((input) => {
    if (!is(input, "input")) return [];
    const [first = [], ...others] = spreads.filter(({ source }) => source === input).map(({ shadowed }) => shadowed);
    return { path: input.path, without: [...first].filter((key) => others.every((keys) => keys.has(key))) };
  });
}

/** A text that is written around an ID may be a route or a search, which the ID can change. */
const textsIn = (value: Value): Value[] => sourcesOf(value, keepsText).filter(isText);

/** The options of a call whose names match. */
const optionsNamed = (args: Value[], name: RegExp): Value[] =>
  args
    .flatMap(optionsOf)
    .flatMap((arg) => (is(arg, "object") ? [...arg.props] : []))
    .flatMap(([key, value]) => (name.test(key) ? optionsOf(value) : []));

/** An HTTP client encodes the fields of a query, and sends those of a body as data. A text goes out as it was written. */
function treatmentByHttp({ callee, args }: Call, query: RegExp): { encoded: Value[]; raw: Value[] } {
  const body = POSTS_DATA.test(nameOf(callee)) ? args.slice(1, 2).flatMap(optionsOf) : [];
  const rest = args.flatMap(optionsOf).filter((arg) => !body.includes(arg));
  const fields = optionsNamed(rest, query);
  const taken = [...body, ...fields, ...optionsNamed(rest, BODY)];
  const others = rest.flatMap((arg) =>
    is(arg, "object") ? [...arg.props.values(), ...arg.spreads.map(({ source }) => source)].flatMap(optionsOf) : [arg],
  );
  const isSerialised = optionsNamed(rest, /^paramsSerializer$/).some((one) => is(one, "function"));
  const written = [...taken.filter(isText), ...(isSerialised ? fields : fields.flatMap(textsIn))];
  return { encoded: fields, raw: [...others.filter((one) => !taken.includes(one)), ...written] };
}

/** `fetch` passes over the options that it does not know, such as those of a generated client. */
const sentPartsOf = (init: Value): Value[] =>
  is(init, "object")
    ? [...optionsNamed([init], /^(?:body|headers|method)$/), ...init.spreads.map(({ source }) => source)]
    : [init];

/** Only a method of a text or a list is sure to send nothing. Any other may be the next link in a client's chain. */
function sendsNothing(call: Call): boolean {
  const { receiver, method = "" } = call;
  // A mail or a login is written out, and then sent as base64.
  if (nameOf(call.callee) === "Buffer.from") return false;
  const isLink = is(receiver, "opaque") && receiver.tainted && !(method in String.prototype || method in []);
  return (
    is(receiver, "array") || makesError(call) || !!validationLibraryOf(call.callee) || (!isLink && onlyComputes(call))
  );
}

/** Which of the values that a call is given it encodes or makes a number of, and which it takes as they are. */
function treatmentBy(call: Call): { encoded: Value[]; raw: Value[] } {
  const { callee, args } = call;
  const name = nameOf(callee);
  if (name === "qs.stringify" && ownValue(args[1], "encode") === false) return { encoded: [], raw: args };
  if (ENCODES.test(name) || ADDS_TO_QUERY.test(name)) return { encoded: args, raw: [] };
  // Code that goes through all the arguments converts only those that look like a number.
  const isOneValue = (arg: Value): boolean => !is(arg, "object") && partsIn(arg)[0]?.path[0] !== ANY;
  if (MAKES_NUMBER.test(name)) return { encoded: args.flatMap(optionsOf).filter(isOneValue), raw: [] };
  if (/^(?:fetch|Request)$/.test(name))
    return { encoded: [], raw: [args[0], ...optionsOf(args[1]).flatMap(sentPartsOf)] };
  const route = TAKES_ROUTE.test(name) ? optionsOf(args[0]).filter((one) => !is(one, "object")) : [];
  if (isEncodingClient(name))
    return { encoded: args, raw: [...route, ...optionsNamed(args, ADDRESS), ...args.flatMap(textsIn)] };
  const query = queryOptionsOf(name);
  return query ? treatmentByHttp(call, query) : { encoded: [], raw: sendsNothing(call) ? [] : args };
}

function encodingIn({ events, cutShort }: Trace): Encoding {
  const calls = cutShort ? [] : eventsOf(withoutFollowedCalls(events), "call");
  // A client that is made on first use is, on the other path, the unknown one that an earlier call has left.
  const named = new Set(calls.flatMap(({ callee, at }) => (nameOf(callee) ? at.node : [])));
  const treated = calls
    .filter(({ callee, at }) => nameOf(callee) || !named.has(at.node))
    .map((call) => ({ call, ...treatmentBy(call) }));
  const encoded = treated.flatMap(({ encoded: values }) => values.flatMap(partsIn));
  if (encoded.length === 0) return { encoded, raw: [] };
  const sent = treated.flatMap(({ call, raw }) => (raw.length === 0 || isRecorded(call) ? [] : raw));
  const stored = eventsOf(events, "write").flatMap(({ target, value }) => (is(target, "opaque") ? [value] : []));
  // All the arguments are stored for a history, and one of them to go into a request, as under `url.pathname`.
  return { encoded, raw: [...sent.flatMap(partsIn), ...stored.flatMap(partsIn).filter(({ path }) => path.length > 0)] };
}

/** A client's serialiser has a branch for each type, so it is followed again with the types that are declared. */
export function encodingOf(trace: Trace, schema: Schema): Encoding {
  const encoding = encodingIn(trace);
  if (encoding.raw.length === 0 || typeof schema !== "object") return encoding;
  const isInDoubt = ({ path }: Input): boolean =>
    path.length === 1 && isAlwaysEncoded({ ...encoding, raw: [] }, path) && !isAlwaysEncoded(encoding, path);
  if (!trace.events.flatMap((event) => inputsOf(typeTestedBy(event))).some(isInDoubt)) return encoding;
  // That run sends only the declared keys, so it would miss what becomes of any other.
  const keys = readsOf(trace).map(({ input }) => input.path[0] ?? ANY);
  const isDeclared = (key: string): boolean => key === ANY || !!getOwn(schema.properties, key);
  const typed = keys.every(isDeclared) && triesOf(trace, schema).speltOut();
  return typed ? encodingIn(typed) : encoding;
}

/** Whether an argument is encoded, or made a number, and goes nowhere as it is. */
export function isAlwaysEncoded({ encoded, raw }: Encoding, id: ArgumentPath): boolean {
  const holdsId = ({ path, without }: ArgumentPart): boolean =>
    path.every((key, index) => index >= id.length || key === ANY || key === id[index]) &&
    !without.includes(id[path.length] ?? "");
  return encoded.some(holdsId) && !raw.some(holdsId);
}
