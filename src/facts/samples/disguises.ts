import { eventsOf, type Event } from "../../interpret/events.js";
import { sourcesOf } from "../../interpret/provenance.js";
import { is, textsOf, type Value } from "../../interpret/values.js";
import { comesFrom } from "../own-checks.js";
import { nameOf } from "../steps.js";
import { UNKNOWN } from "./builtins.js";
import { Evaluator } from "./evaluator.js";
import { takesWholeUrl } from "./questions.js";
import type { Sample } from "./sample.js";

const MOST_AFFIXES = 3;
const EXTENSION = /^\.\w+$/;
const SEEKS = /^(?:split|includes|indexOf|lastIndexOf)$/;
const SEPARATOR = /^[/@:.]$/;
const TO_THE_TOP = "../".repeat(8);

/** The start and the ending that a pattern such as `/^https?:\/\//` or `/\.(png|jpg)$/` asks for. */
function affixesOfPattern(pattern: Value): { start?: string; ending?: string } {
  const source = is(pattern, "regexp") ? pattern.source : "";
  const start = /^\^((?:\w\??|[:@-]|\\[/.])+)/.exec(source)?.[1];
  const ending = /\\\.(?:\((?:\?:)?)?((?:\w\??)+)[\w?|)]*\$$/.exec(source)?.[1];
  return { start: start?.replace(/[\\?]/g, ""), ending: ending && `.${ending.replaceAll("?", "")}` };
}

/** As in `extname(file).length > 0`, which any extension passes. */
const asksForExtension = (event: Event, evaluator: Evaluator): boolean =>
  event.kind === "operate" &&
  event.operands.some(
    (one) => evaluator.result(one) === 0 && sourcesOf(one).some((step) => nameOf(step).endsWith(".extname()")),
  );

/** The starts and endings that a handler tests an argument for. */
function affixesIn(events: Event[], evaluator: Evaluator): { starts: string[]; endings: string[] } {
  const isOwn = (value: Value): boolean => evaluator.result(value) !== UNKNOWN;
  const starts: (string | undefined)[] = [];
  const endings: (string | undefined)[] = [];
  let asksIfAbsolute = false;
  for (const { callee, method, receiver, args } of eventsOf(events, "call")) {
    const [first] = args;
    if (!isOwn(receiver) && !isOwn(first)) continue;
    if (takesWholeUrl({ callee, args })) starts.push("https://a.example/");
    asksIfAbsolute ||= method === "isAbsolute";
    // These read as far as the number goes.
    if (method === "parseInt" || method === "parseFloat") starts.push("1");
    if (method === "startsWith" || method === "indexOf" || method === "includes") {
      if (isOwn(receiver) && !comesFrom(first, evaluator.sample)) starts.push(evaluator.guess(first));
    } else if (method === "endsWith") endings.push(...textsOf(first));
    const { start, ending } = affixesOfPattern(method === "match" ? first : receiver);
    starts.push(start);
    endings.push(ending);
  }
  const candidates = events.flatMap((event) => {
    if (event.kind === "compare") return isOwn(event.subject) ? [event.other] : [];
    if (event.kind !== "lookup" || !isOwn(event.key)) return [];
    const { table } = event;
    if (is(table, "object")) return [...table.props.keys()];
    return is(table, "array") ? table.items : is(table, "set") ? [...table.entries.keys()] : [];
  });
  endings.push(candidates.flatMap(textsOf).find((text) => EXTENSION.test(text)));
  if (!endings.some(Boolean) && events.some((event) => asksForExtension(event, evaluator))) endings.push(".txt");
  const few = (texts: (string | undefined)[]): string[] =>
    [...new Set(texts)].flatMap((text) => (text && /\w/.test(text) ? text : [])).slice(0, MOST_AFFIXES);
  // A handler that wants an absolute path, and tests no more of its start, takes one in any folder.
  if (asksIfAbsolute && !starts.some(Boolean)) starts.push("/a/");
  return { starts: few(starts), endings: few(endings) };
}

/** What a handler looks for between two parts, as in `owner/repo` or an address, and the sample lacks. */
function separatorsIn(events: Event[], evaluator: Evaluator): string[] {
  const { text } = evaluator.sample;
  const sought = eventsOf(events, "call")
    .filter(({ method = "", receiver }) => SEEKS.test(method) && evaluator.result(receiver) === text)
    .flatMap(({ args }) => textsOf(args[0]));
  return [...new Set(sought)].filter((one) => SEPARATOR.test(one) && !text.includes(one));
}

/** A sample, and the forms of it that would pass the handler's tests of how an argument starts, ends or is divided. */
export function disguisesOf(sample: Sample, events: Event[]): Sample[] {
  const evaluator = new Evaluator(sample);
  const { starts, endings } = affixesIn(events, evaluator);
  const { text, isFilePath } = sample;
  const heads = starts.flatMap((start) => {
    if (!isFilePath) return [start + text];
    // `/srv/docs-x` starts with `/srv/docs`. The file lies deep, to pass a ban on folders near the root.
    const sibling = start.startsWith("/") ? TO_THE_TOP + start.slice(1) : `../${start.split("/").at(-1)}`;
    if (start.endsWith("/")) return [start + text];
    return [`${start}/${text}`, ...[sibling, ...(start.startsWith("/") ? [start] : [])].map((one) => `${one}-x/a/b/c`)];
  });
  const pairs = isFilePath ? [] : separatorsIn(events, evaluator).map((one) => text + one + text);
  return [text, ...heads, ...pairs].flatMap((head) =>
    ["", ...endings].map((ending) => ({ ...sample, text: head + ending, affixes: [...starts, ...endings] })),
  );
}
