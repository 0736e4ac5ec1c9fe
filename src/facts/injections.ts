import { ANY, type ArgumentPath } from "../schema/types.js";
import type { Trace } from "../interpret/trace.js";
import { isExamined } from "./own-checks.js";
import { sinksOf, type Sink } from "./sinks.js";
import { openQuote, surviving, type Hole } from "./text-flow.js";

/** An argument in a query or a command, with strings that would break out of its place there. */
export interface Injection {
  sink: Sink;
  hole: Hole;
  samples: string[];
}

const WHOLE_STATEMENT = /(?:^|_)(?:sql|query|statement|command|cmd|script|code)s?$/;
/** Names that promise a piece of syntax, which no escaping could keep as it is meant. */
const FRAGMENT =
  /(?:^|_)(?:where|having|clause|condition|filter|expression|definition|body|using|check|when|default|return_type|args|arguments|flags|options)s?$/;

const wordsOf = (path: ArgumentPath): string =>
  (path.findLast((key) => key !== ANY) ?? "").replace(/(?<=[a-z])[A-Z]/g, "_$&").toLowerCase();

const quoteAround = ({ kind }: Sink, { before }: Hole): string | undefined =>
  openQuote(kind === "sql" ? before.replace(/--.*\n/g, "") : before, kind === "sql" ? "'\"`[" : "'\"");

function samplesFor(sink: Sink, hole: Hole): string[] {
  const quote = quoteAround(sink, hole);
  if (sink.kind === "sql") return [quote ? `a${quote === "[" ? "]" : quote} OR 1=1` : "1 OR 1=1"];
  return quote === "'" ? ["a'|id"] : quote ? ["$(id)"] : ["a|id", "$(id)"];
}

/** Whether the caller is meant to write the statement, so that no other argument can give more power. */
function isRaw(sink: Sink): boolean {
  return sink.holes.some((hole) => {
    const words = wordsOf(hole.path);
    if (sink.kind === "sql")
      return (
        hole.before.trim() === "" ||
        (WHOLE_STATEMENT.test(words) && !quoteAround(sink, hole) && !/[=<>]\s*$/.test(hole.before))
      );
    return (
      /(?:^|_)(?:command|cmd|script)s?$/.test(words) ||
      (hole.before.trim() === "" && sink.holes.length === 1 && sink.call.args[0] === hole.input)
    );
  });
}

export function injectionsOf(trace: Trace): Injection[] {
  const raw = new Set(sinksOf(trace).flatMap((sink) => (sink.kind !== "path" && isRaw(sink) ? [sink.kind] : [])));
  return sinksOf(trace)
    .filter(({ kind }) => kind !== "path" && !raw.has(kind))
    .flatMap((sink) =>
      sink.holes.flatMap((hole) => {
        if (FRAGMENT.test(wordsOf(hole.path)) && !quoteAround(sink, hole)) return [];
        const samples = surviving(hole, samplesFor(sink, hole));
        const signs = [...samples, "a;b", "a'b"];
        return samples.length === 0 || isExamined(trace, sink.call, hole.input, signs) ? [] : [{ sink, hole, samples }];
      }),
    );
}
