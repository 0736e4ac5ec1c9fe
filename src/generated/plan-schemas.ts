import { closure } from "../schema/collections.js";
import type { Declaration } from "../schema/types.js";
import { emitZod } from "../schema/zod/emit.js";
import { isHelperName, usualName } from "./helpers/catalogue.js";
import type { GuardOptions } from "./options.js";
import { stampAll, type Piece } from "./pieces.js";
import type { ToolPlan } from "./plan-tools.js";
import type { GuardFile } from "./read.js";
import { releasedPattern } from "./released.js";
import type { TopLevel } from "./statements.js";

/**
 * The declarations of the tools to write, and of all that they use, in an order that runs.
 * Blocks the tools whose new code would leave out a fragment that the user has edited.
 */
export function planSchemas(
  file: GuardFile,
  tools: readonly ToolPlan[],
  staying: readonly TopLevel[],
  options: GuardOptions,
  reserved: ReadonlySet<string>,
): Piece[] {
  const taken = new Set(reserved);
  const emitted = tools.filter(
    (tool) => tool.action === "write" || (tool.old && tool.old.stamp?.source === tool.source),
  );
  const roots = new Set(emitted.map((tool) => tool.name));
  for (const statement of file.statements) {
    if (statement.stamp?.role === "schema" && !roots.has(statement.name)) taken.add(statement.name);
  }

  for (;;) {
    const written = tools.filter((tool) => tool.action === "write");
    if (written.length === 0) return [];
    const pieces = stampAll(neededBy(written, emit(emitted, options, taken, file)), options.language);
    const wanted = new Map(pieces.map((piece) => [piece.name, piece]));

    const rewritten = new Set(written.map((tool) => tool.old));
    const usedBy = (statement: TopLevel): TopLevel[] =>
      [...statement.shape.uses]
        .flatMap((name) => file.declared.get(name) ?? [])
        .filter((used) => used !== file.table && !rewritten.has(used));
    const unwritten = tools.flatMap((tool) => (tool.action === "write" ? [] : (tool.old ?? [])));
    const inUse = closure([...staying, ...unwritten], usedBy);

    // What a schema that stays refers to keeps its meaning, so the new version gets another name.
    const clashes = pieces.filter((piece) => {
      const old = file.declared.get(piece.name);
      return old && !rewritten.has(old) && inUse.has(old) && old.stamp?.output !== piece.stamp.output;
    });
    const fresh = clashes.filter((piece) => !taken.has(piece.name));
    for (const piece of fresh) taken.add(piece.name);
    if (fresh.length > 0) continue;

    const losers = written.filter(({ name, old }) => {
      const uses = closure([name], (each) => wanted.get(each)?.uses ?? []);
      // A pattern of format 1 has no place in the new code either.
      const isUsersFragment = (used: TopLevel): boolean =>
        file.isChanged(used) &&
        !isHelperName(used.name) &&
        (used.stamp?.role !== "helper" || !!releasedPattern(usualName(used.name)));
      const direct = (statement: TopLevel): TopLevel[] =>
        statement === old || !statement.isUsers ? usedBy(statement) : [];
      return old && [...closure([old], direct)].some((used) => isUsersFragment(used) && !uses.has(used.name));
    });
    for (const tool of losers) tool.action = "blocked";
    if (losers.length === 0) return pieces;
  }
}

function emit(
  tools: readonly ToolPlan[],
  options: GuardOptions,
  taken: ReadonlySet<string>,
  { helperName }: GuardFile,
): Declaration[] {
  const { zod, zodVersion, language, checkJs, inline } = options;
  const roots = tools.map(({ name, entry }) => ({ name, schema: entry.schema }));
  return emitZod(roots, {
    zod,
    zodVersion,
    language,
    checkJs,
    helperName,
    formats: true,
    advertised: false,
    z: inline?.z ?? "z",
    taken,
  });
}

function neededBy(
  tools: readonly ToolPlan[],
  declarations: Declaration[],
): (Declaration & { role: Declaration["kind"] })[] {
  const uses = new Map(declarations.map((declaration) => [declaration.name, declaration.uses]));
  const needed = closure(
    tools.map((tool) => tool.name),
    (name) => uses.get(name) ?? [],
  );
  return declarations.filter(({ name }) => needed.has(name)).map((each) => ({ ...each, role: each.kind }));
}
