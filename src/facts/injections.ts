import { moduleOf } from "../interpret/provenance.js";
import { is, isPrimitive, optionsOf, type Input, type Value } from "../interpret/values.js";
import type { Injection, Query } from "../model/usage.js";
import { lastKeyOf } from "../schema/paths.js";
import type { ArgumentPath, Schema } from "../schema/types.js";
import type { Trace } from "../interpret/trace.js";
import { isCall } from "../syntax/ast.js";
import { isExamined } from "./own-checks.js";
import { nodesAt, typesOf } from "./schema-paths.js";
import { sinksOf, type Sink } from "./sinks.js";
import { openQuote, surviving, type Hole } from "./text-flow.js";
import { argumentAt, inputsOf } from "./usage.js";

const WHOLE_STATEMENT = /(?:^|_)(?:sql|query|statement|command|cmd|script|code)s?$/;
/** Names that promise a piece of syntax, which no escaping could keep as it is meant. */
const FRAGMENT =
  /(?:^|_)(?:where|having|clause|condition|filter|expression|definition|body|using|check|when|default|return_type|args|arguments|flags|options)s?$/;

const wordsOf = (path: ArgumentPath): string =>
  lastKeyOf(path)
    .replace(/(?<=[a-z])[A-Z]/g, "_$&")
    .toLowerCase();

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

function queryOf(
  { at, callee, method, args: [text] }: Sink["call"],
  injected: Input,
  schema: Schema,
): Query | undefined {
  const driver = /^(pg|mysql2)(?:\/promise)?$/.exec(moduleOf(callee) ?? "")?.[1] as Query["driver"] | undefined;
  const template = isCall(at.node) ? at.node.arguments[0] : undefined;
  const parts = is(text, "opaque") && text.origin.op === "text" ? text.origin.parts : [];
  if (!driver || (method !== "query" && method !== "execute")) return undefined;
  if (template?.type !== "TemplateLiteral" || parts.length !== 2 * template.expressions.length + 1) return undefined;

  // A number that is written into SQL has a type of its own. As a parameter it takes its neighbour's, so it stays.
  const isText = (input: Input): boolean =>
    input === injected ||
    typesOf(nodesAt(schema, input.path))
      .filter((type) => type !== "null")
      .join() === "string";
  const isWholeText = (value: Value): boolean =>
    inputsOf(value).length > 0 && optionsOf(value).every((one) => (is(one, "input") ? isText(one) : isPrimitive(one)));
  const where = (test: (value: Value) => boolean): number[] =>
    [...template.expressions.keys()].filter((index) => test(parts[2 * index + 1]));
  return { at, driver, texts: where(isWholeText), injected: where((value) => inputsOf(value).includes(injected)) };
}

export function injectionsOf(schema: Schema, trace: Trace): Injection[] {
  const raw = new Set(sinksOf(trace).flatMap((sink) => (sink.kind !== "path" && isRaw(sink) ? [sink.kind] : [])));
  return sinksOf(trace)
    .filter(({ kind }) => kind !== "path" && !raw.has(kind))
    .flatMap((sink) =>
      sink.holes.flatMap((hole) => {
        if (FRAGMENT.test(wordsOf(hole.path)) && !quoteAround(sink, hole)) return [];
        const samples = surviving(hole, samplesFor(sink, hole));
        const signs = [...samples, "a;b", "a'b"];
        if (samples.length === 0 || isExamined(trace, sink.call, hole.input, signs)) return [];
        const query = queryOf(sink.call, hole.input, schema);
        return { ...argumentAt(sink.call.at, hole.input), kind: sink.kind, textPath: hole.path, samples, query };
      }),
    );
}
