import type * as t from "@babel/types";
import { GUARD_STAMP, HEADER_START } from "../generated/stamp.js";
import { Memo } from "../model/memo.js";

interface Runtime {
  /** Its text, with the helpers' bodies blanked. */
  outline: string;
  /** Where each of those bodies opens in it. */
  offsets: number[];
}

const runtimes = new Memo<Runtime>(20);

/** The body of each function that a module keeps to itself, by its offset. */
function helperBodies({ program }: t.File): Map<number, t.BlockStatement> {
  const helpers = program.body.filter((node) => node.type === "FunctionDeclaration");
  return new Map(helpers.map(({ body }) => [body.start ?? 0, body]));
}

function runtimeOf(text: string, from: number, ast: t.File): Runtime {
  const runtime: Runtime = { outline: "", offsets: [] };
  let done = from;
  for (const [start, body] of helperBodies(ast)) {
    const end = (body.end ?? 0) - 1;
    const inside = text.slice(start + 1, end);
    const hasComment = ast.comments?.some((comment) => start < (comment.start ?? 0) && (comment.start ?? 0) < end);
    if (start < from || hasComment || body.directives.length > 0) continue;
    runtime.outline += text.slice(done, start + 1) + inside.replace(/./g, " ");
    runtime.offsets.push(start - from);
    done = end;
  }
  runtime.outline += text.slice(done);
  return runtime;
}

/**
 * Gives the tree that `parse` would. The generated modules of a monorepo end in the very same helpers, which are hardly
 * ever looked into. So once those have parsed, their bodies are parsed again only when they are read.
 */
export function parseWithKnownHelpers(text: string, syntax: string, parse: (code: string) => t.File): t.File {
  const from = text.startsWith(HEADER_START) ? text.indexOf(GUARD_STAMP) : -1;
  if (from < 0) return parse(text);
  const key = syntax + text.slice(from);
  const runtime = runtimes.get(key);
  if (!runtime) {
    const ast = parse(text);
    runtimes.set(key, runtimeOf(text, from, ast));
    return ast;
  }

  const ast = parse(text.slice(0, from) + runtime.outline);
  const blanked = helperBodies(ast);
  const starts = runtime.offsets.map((offset) => from + offset);
  if (!starts.every((start) => blanked.has(start))) return parse(text);
  let whole: Map<number, t.BlockStatement> | undefined;
  for (const start of starts) {
    const get = (): t.Statement[] | undefined => (whole ??= helperBodies(parse(text))).get(start)?.body;
    Object.defineProperty(blanked.get(start), "body", { get });
  }
  return ast;
}
