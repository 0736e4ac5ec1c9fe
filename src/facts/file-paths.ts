import { eventsOf } from "../interpret/events.js";
import { hasHoles } from "../interpret/holes.js";
import { is, type Value } from "../interpret/values.js";
import type { Trace } from "../interpret/trace.js";
import type { TextFlow } from "../model/usage.js";
import { lastKeyOf, pathKey } from "../schema/paths.js";
import type { ArgumentPath, Schema } from "../schema/types.js";
import type { At } from "../syntax/parse.js";
import { acceptsText, declaredPaths } from "./accepted-text.js";
import { comesFrom } from "./own-checks.js";
import { doubtOf, reaches, type Arrival } from "./samples/reach.js";
import { isOnWayTo } from "./samples/slice.js";
import { nodesAt } from "./schema-paths.js";
import { sinksOf, type Sink } from "./sinks/index.js";
import type { Insertion } from "./text-flow.js";
import { argumentAt } from "./usage.js";

/** With several endings, since a schema may ask for one. */
export const TRAVERSALS = ["", ".md", ".json", ".txt", ".png", ".pdf", ".csv"].map((ending) => `../../a${ending}`);

/** Two are deep enough to leave a folder from below it. The last climbs once `../` has been removed from it. */
const CLIMBS = [`${"../".repeat(5)}a`, `a/${"../".repeat(6)}a`, "....//a"];
const climbs = (text: string): boolean => /(?:^|\/)\.\.\//.test(text);

const HARMFUL = {
  path: { samples: CLIMBS, isHarmful: climbs },
  url: { samples: CLIMBS, isHarmful: climbs },
  // Only ever read as text, to see whether the handler would refuse an address of its own machine.
  host: {
    samples: ["http://127.0.0.1/", "https://127.0.0.1/"],
    isHarmful: (text: string) => text.includes("127.0.0.1"),
  },
};

const TESTS_TEXT = /^(?:startsWith|includes|indexOf|test|match)$/;

const namesClimb = (value: Value): boolean =>
  is(value, "regexp") ? value.source.includes("\\.\\.") : typeof value === "string" && value.includes("..");

const MEDIA_TYPE = /^(?:image|audio|video|text|application)\/$/;

/** As opposed to a drive letter, a `~`, a scheme or a media type. */
const mayBeFolder = (value: Value): boolean =>
  typeof value !== "string" || hasHoles(value) || (/^\/\w|\w\//.test(value) && !MEDIA_TYPE.test(value));

/** Where the handler last asked if an argument climbs, or starts with a folder. */
function testBefore(trace: Trace, { call }: Sink, { input }: Insertion): At | undefined {
  return eventsOf(trace.events, "call").findLast((test) => {
    const { method = "", receiver } = test;
    const [first] = test.args;
    const [subject, sought] = method === "test" ? [first, receiver] : [receiver, first];
    const isOfFolder = namesClimb(sought) || (method === "startsWith" && mayBeFolder(sought));
    return TESTS_TEXT.test(method) && isOfFolder && comesFrom(subject, input) && isOnWayTo(trace, test, call);
  })?.at;
}

/** Code that goes through all the arguments picks the paths among them by name, and does so only in what can hold one. */
function mayBePath(schema: Schema, insertion: Insertion, path: ArgumentPath): boolean {
  const isPicked = path.some((key, index) => key !== insertion.path[index]);
  return !isPicked || (/path|file|dir|folder/i.test(lastKeyOf(path)) && nodesAt(schema, path).length > 0);
}

/** A host, and segments that only name an API or its version. */
const API_ROOT = /^(?:\w+:\/\/)?[^/]*(?:\/(?:api|rest|v?\d[\w.]*))*\/?$/;

const ABSOLUTE = "/etc/a";

/** Whether an absolute path gets past tests that stop one which climbs. */
function replacesRoot(trace: Trace, sink: Sink, insertion: Insertion): boolean {
  const arrival =
    insertion.mayReplaceRoot && reaches(trace, sink, insertion, ABSOLUTE, (arrived) => arrived === ABSOLUTE);
  return !!arrival && !arrival.doubt;
}

/** The declared arguments that can lead a file's path or a request elsewhere, each at its first such call. */
export function uncheckedFlows(kind: keyof typeof HARMFUL, schema: Schema, trace: Trace): TextFlow[] {
  const { samples, isHarmful } = HARMFUL[kind];
  const found = new Map<string, TextFlow>();
  for (const sink of sinksOf(trace).filter((one) => one.kind === kind)) {
    for (const insertion of sink.insertions) {
      const paths = declaredPaths(schema, insertion.path).filter(
        (path) =>
          path.length > 0 &&
          (kind !== "path" || mayBePath(schema, insertion, path)) &&
          found.get(pathKey(path))?.isAbsoluteOnly !== false,
      );
      const tried = insertion.steps.length > 0 || kind === "host" ? samples : samples.slice(0, 2);
      const arrivals: Arrival[] = [];
      for (const text of paths.length > 0 ? tried : []) {
        const arrival = reaches(trace, sink, insertion, text, isHarmful);
        if (arrival && arrivals.push(arrival) && (!arrival.doubt || kind !== "path")) break;
      }
      const isAbsoluteOnly = arrivals.length === 0;
      if (isAbsoluteOnly && !(kind === "path" && paths.length > 0 && replacesRoot(trace, sink, insertion))) continue;
      const flow = {
        ...argumentAt(sink.call.at, insertion.input),
        expression: insertion.expression,
        weakCheck: testBefore(trace, sink, insertion),
        doubt: doubtOf(arrivals),
        isAbsoluteOnly,
        isWholePath: kind === "url" && API_ROOT.test(insertion.before),
      };
      for (const path of paths) found.set(pathKey(path), { ...flow, textPath: path });
    }
  }
  // Beside an argument that is reported, a field of it that no schema declares is one of what the handler made from it.
  const isReported = (path: ArgumentPath): boolean => found.has(pathKey(path)) && acceptsText(schema, path, samples);
  const isRepeat = ({ textPath }: TextFlow): boolean =>
    lastKeyOf(textPath) === textPath.at(-1) &&
    nodesAt(schema, textPath).length === 0 &&
    textPath.some((_, index) => isReported(textPath.slice(0, index)));
  return [...found.values()].filter((flow) => !isRepeat(flow));
}
