import { closure } from "../schema/collections.js";
import { startOf } from "../syntax/parse.js";
import { formatAll, type Formatter, type Piece } from "./pieces.js";
import type { Splice } from "./options.js";
import type { GuardFile } from "./read.js";
import { mergeSplices } from "./splices.js";
import { notesOf, printStamp, wordsOf, type Stamp } from "./stamp.js";
import { COMMONJS_EXPORTS, type TopLevel } from "./statements.js";

interface Update {
  /** All that the rewritten tools need, in an order that runs. Some of it is in the file already. */
  schemas: Piece[];
  table: Piece | undefined;
  runtime: Piece[];
  /** New stamps, by name, for schemas whose code may stay. */
  stamps: Map<string, Stamp>;
}

/** The edits that bring an update into a file: what is new goes before its first use, and what is unused goes. */
export async function layOut(
  text: string,
  file: GuardFile,
  table: TopLevel,
  update: Update,
  format: Formatter,
): Promise<Splice[]> {
  const { declared, statements } = file;
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const changed = update.schemas.filter((piece) => declared.get(piece.name)?.stamp?.output !== piece.stamp.output);
  const written = new Map(
    [...changed, ...(update.table ? [update.table] : []), ...update.runtime].map((piece) => [piece.name, piece]),
  );
  const usesOf = (name: string): Iterable<string> => written.get(name)?.uses ?? declared.get(name)?.shape.uses ?? [];

  const isRoot = (each: TopLevel): boolean =>
    each === table || each.stamp?.role === "guard" || each.name === COMMONJS_EXPORTS || each.isUsers;
  const roots = statements.filter(isRoot).flatMap((each) => (each.name ? each.names : [...each.shape.uses]));
  const live = closure(
    [...roots, ...update.runtime.filter((piece) => piece.stamp.role === "guard").map((piece) => piece.name)],
    usesOf,
  );
  const formatted = await formatAll(
    [...written.values()].filter((piece) => live.has(piece.name)),
    format,
  );

  /** The comments that the user put into a generated declaration. */
  function commentsIn(old: TopLevel | undefined): string[] {
    if (!old || old === table || notesOf(old.comments) === old.stamp?.notes) return [];
    const generated = written.get(old.name)?.comments ?? [];
    return old.comments
      .filter((comment) => !generated.includes(wordsOf(comment)))
      .map((comment) => text.slice(startOf(comment), comment.end));
  }

  function textFor(name: string): string {
    const old = declared.get(name);
    const piece = written.get(name);
    if (piece) {
      const code = (formatted.get(piece) ?? "").replace(/\r?\n/g, eol);
      return [...commentsIn(old), code].join(eol);
    }
    const stamp = update.stamps.get(name);
    const current = text.slice(old?.start, old?.end);
    return stamp && old?.stamp && printStamp(stamp) !== printStamp(old.stamp)
      ? current.replace(/^.*/, () => printStamp(stamp))
      : current;
  }

  const rank = new Map(update.schemas.map((piece, index) => [piece.name, index]));
  const placed = new Set<string>();
  /** What `name` needs at load time and is not yet above it, in an order that runs. */
  function missingAbove(name: string): string[] {
    const limit = (user: string): number => rank.get(user) ?? Infinity;
    const isPending = (used: string): boolean =>
      !placed.has(used) && (written.has(used) || declared.get(used)?.stamp !== undefined);
    const needs = (user: string): string[] =>
      [...usesOf(user)].filter(
        (used) => isPending(used) && used !== table.name && (rank.get(used) ?? -1) < limit(user),
      );
    const missing = [...closure([name], needs)].slice(1);
    return missing.toSorted(
      (a, b) =>
        (rank.get(a) ?? -1) - (rank.get(b) ?? -1) || (declared.get(a)?.start ?? 0) - (declared.get(b)?.start ?? 0),
    );
  }

  const splices: Splice[] = [];
  for (const old of statements) {
    const { name, start, end } = old;
    if (placed.has(name) && old.stamp) splices.push(removal(text, old, ""));
    else if (!isRoot(old) && !live.has(name)) splices.push(removal(text, old, commentsIn(old).join(eol)));
    else if (old.stamp || old === table) {
      const above = rank.has(name) || (old === table && written.size > 0) ? missingAbove(name) : [];
      for (const each of [...above, name]) placed.add(each);
      const after = textFor(name);
      if (after !== text.slice(start, end)) splices.push({ start, end, text: after });
      if (above.length === 0) continue;
      const head = startOfComments(text, old);
      splices.push({ start: head, end: head, text: above.map((each) => textFor(each) + eol + eol).join("") });
    }
  }

  const added = update.runtime.filter((piece) => !declared.has(piece.name) && live.has(piece.name));
  const last =
    statements.findLast(
      (each) => (each.stamp || each === table) && each.name !== COMMONJS_EXPORTS && live.has(each.name),
    ) ?? table;
  const tail = last.end + (/^[ \t]*\/\/.*/.exec(text.slice(last.end, last.end + 1000))?.[0].length ?? 0);
  if (added.length > 0)
    splices.push({ start: tail, end: tail, text: added.map((piece) => eol + eol + textFor(piece.name)).join("") });
  return mergeSplices(splices);
}

/** Removes a statement with the blank lines after it, unless there is something to leave in its place. */
function removal(text: string, { start, end }: TopLevel, remains: string): Splice {
  const blank = /\s*/y;
  blank.lastIndex = end;
  const gap = blank.exec(text)?.[0] ?? "";
  if (remains) return { start, end, text: gap.includes("\n") ? remains : `${remains}\n` };
  return { start, end: end + gap.length, text: "" };
}

/** Where the comment lines right above a statement start, so that nothing comes between them and it. */
function startOfComments(text: string, statement: TopLevel): number {
  let start = statement.start;
  for (const comment of statement.preface.toReversed()) {
    const isOwnLine = /(?:^|\n)[ \t]*$/.test(text.slice(Math.max(0, startOf(comment) - 80), startOf(comment)));
    if (!isOwnLine || !/^[ \t]*\r?\n[ \t]*$/.test(text.slice(comment.end, start))) break;
    start = startOf(comment);
  }
  return start;
}
