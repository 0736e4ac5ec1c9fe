import { is, optionsOf, ownValue, type Value } from "../../interpret/values.js";
import { nameOf } from "../steps.js";
import { spell, UNKNOWN_PART, type Insertion } from "../text-flow.js";
import type { Call, Sink } from "./sink.js";

/** Functions that take a whole URL. An instance of a client may have a base URL of its own. */
const FETCHES =
  /^(?:fetch|(?:node|cross|isomorphic)-fetch|undici\.(?:fetch|request)|ofetch\.\$?o?fetch|https?\.(?:get|request)|(?:axios|got|ky|superagent)(?:\.(?:get|post|put|patch|delete|head|request))?)$/;
const INSTANCE =
  /^(?:axios|got|ky|ofetch)\b[\w.]*\.(?:create|extend)\(\)(?:\.(?:get|post|put|patch|delete|head|request))?$/;
const VERB = /^(?:get|post|put|patch|delete|head|request|fetch|api)$/;
const STORE = /cache|redis|store|map\b|lodash/i;
const SCHEME = /^[a-z]+:\/\//i;
const WHOLE_HOST = /^https?:\/\/[\w.-]+(?:\.(?:com|org|net|io|dev|ai)|:\d+)$/;

const urlsIn = (value: Value): Value[] =>
  optionsOf(value).map((one) => (is(one, "object") ? (ownValue(one, "url") ?? ownValue(one, "path")) : one));

function partOf({ before }: Insertion, takesWholeUrl: boolean): "url" | "host" | undefined {
  if (/[?#&]/.test(before)) return undefined;
  if (before === "") return takesWholeUrl ? "host" : undefined;
  if (before.replace(SCHEME, "").includes("/") || WHOLE_HOST.test(before)) return "url";
  return SCHEME.test(before) && before.replace(SCHEME, "") === "" ? "host" : undefined;
}

/** A client that is out of sight is known by its verb, and by a text that is written as a URL or its path. */
function mayBeRequest({ callee, receiver, method = "" }: Call, text: string): boolean {
  const isStore = is(receiver, "map") || is(receiver, "set") || STORE.test(nameOf(callee));
  const isUrl = /^(?:\/|https?:\/\/)/.test(text) || text.startsWith(`${UNKNOWN_PART}/`);
  return is(callee, "opaque") && VERB.test(method) && !isStore && isUrl && !/\s/.test(text);
}

/** The path and the host of an HTTP request. */
export function requestSinks(call: Call): Sink[] {
  const { callee, method = "", args } = call;
  const takesWholeUrl = FETCHES.test(nameOf(callee));
  const isClient = takesWholeUrl || INSTANCE.test(nameOf(callee));
  if (!isClient && !VERB.test(method)) return [];
  const insertions = urlsIn(args[0]).flatMap((url) => {
    const spelt = spell(url);
    return isClient || mayBeRequest(call, spelt.text) ? spelt.insertions : [];
  });
  return (["url", "host"] as const).map((kind) => ({
    kind,
    call,
    insertions: insertions.filter(
      (insertion) => insertion.path.length > 0 && partOf(insertion, takesWholeUrl) === kind,
    ),
  }));
}
