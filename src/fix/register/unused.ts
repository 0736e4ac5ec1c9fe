import type * as t from "@babel/types";
import type { TextEdit } from "../../model/change.js";
import { lineEnd, lineStart, startsLine, startWithComments } from "../../syntax/lines.js";
import { ancestorsOf, boundNames, contains, isCall, isFunction, lastName, unwrap } from "../../syntax/ast.js";
import { endOf, startOf, type SourceFile } from "../../syntax/parse.js";
import { walk } from "../../syntax/walk.js";
import { identifiersIn, mentionsOf } from "../../syntax/names.js";
import { isShadowed } from "../../syntax/scope.js";
import { splice } from "../text/edits.js";

/** A name's declaration: `part` is its specifier, property or declarator, or else the whole statement. */
export interface Unused {
  name: string;
  statement: t.Statement;
  part: t.Node;
  siblings: t.Node[];
}

const HARMLESS_CALL = /^(?:require|freeze|keys|values|entries|fromEntries|map|filter|join|concat|_*import\w+)$/;

function hasEffects(root: t.Node): boolean {
  let found = false;
  walk(root, (node) => {
    found ||= isCall(node)
      ? !HARMLESS_CALL.test(lastName(node.callee) ?? "")
      : /^(?:Await|New|Assignment|Update|Yield)Expression$/.test(node.type);
    return !isFunction(node);
  });
  return found;
}

function declarationIn(statement: t.Statement, name: string, isSchema: boolean): Unused | undefined {
  const among = (siblings: t.Node[], part: t.Node | undefined): Unused | undefined =>
    part && { name, statement, part, siblings };
  switch (statement.type) {
    case "ImportDeclaration":
      return among(
        statement.specifiers,
        statement.specifiers.find(({ local }) => local.name === name),
      );
    case "FunctionDeclaration":
    case "TSEnumDeclaration":
    case "TSInterfaceDeclaration":
    case "TSTypeAliasDeclaration":
      return statement.id?.name === name ? among([statement], statement) : undefined;
    case "VariableDeclaration": {
      const declarator = statement.declarations.find(({ id }) => boundNames(id).includes(name));
      // The call that made the schema has been worked out in full, and goes as it would if it were written in place.
      if (!declarator || (!isSchema && hasEffects(declarator))) return undefined;
      const { id } = declarator;
      if (id.type === "Identifier") return among(statement.declarations, declarator);
      const isPlain =
        id.type === "ObjectPattern" &&
        id.properties.every((one) => one.type === "ObjectProperty" && one.value.type === "Identifier");
      return isPlain && statement.declarations.length === 1
        ? among(
            id.properties,
            id.properties.find((one) => boundNames(one).includes(name)),
          )
        : undefined;
    }
    default:
      return undefined;
  }
}

/** The declarations that nothing uses once these nodes are gone. What is exported stays. */
export function unusedWithout(file: SourceFile, removed: t.Node[]): Unused[] {
  const gone = new Set<t.Node>(removed.flatMap(identifiersIn));
  const unused = new Map<t.Node, Unused>();
  const pending = [...removed];
  for (const root of pending) {
    const blocks = ancestorsOf({ file, node: root }).filter(
      (node) => node.type === "BlockStatement" || node.type === "Program",
    );
    for (const identifier of identifiersIn(root)) {
      const { name } = identifier;
      const isSchema = removed.includes(root) && unwrap(root) === identifier;
      const declares = (statement: t.Statement): Unused | undefined => declarationIn(statement, name, isSchema);
      const block = blocks.findLast(({ body }) => body.some(declares));
      const found = block?.body.map(declares).find(Boolean);
      if (!block || !found || unused.has(found.part) || isShadowed({ file, node: identifier }, block)) continue;
      const isLive = (node: t.Identifier): boolean =>
        !gone.has(node) && !contains(found.part, node) && !isShadowed({ file, node }, block);
      if (mentionsOf(name, block).some(isLive)) continue;
      unused.set(found.part, found);
      const whole = found.siblings.every((one) => unused.has(one)) ? found.statement : found.part;
      for (const mention of identifiersIn(whole)) gone.add(mention);
      pending.push(whole);
    }
  }
  return [...unused.values()];
}

type Range = Pick<TextEdit, "start" | "end">;

/** Takes items out of a list with commas, of which at least one stays. */
function itemRanges({ statement, siblings }: Unused, isGone: (node: t.Node) => boolean): Range[] {
  const isNamed = (node: t.Node | undefined): boolean => node?.type === "ImportSpecifier";
  return siblings.flatMap((item, index) => {
    const [previous, next] = [siblings[index - 1], siblings[index + 1]];
    if (!isGone(item)) return [];
    if (statement.type === "ImportDeclaration" && !isNamed(item) && isNamed(next)) return [];
    const isLast = siblings.slice(index + 1).every(isGone);
    if (!isLast) return [{ start: startOf(item), end: startOf(next as t.Node) }];
    // Between a default import and the first named one stands a brace.
    const isAfterBrace = isNamed(item) && !isNamed(previous);
    return [{ start: isAfterBrace ? startOf(item) : endOf(previous as t.Node), end: endOf(item) }];
  });
}

function statementRange(file: SourceFile, node: t.Statement): Range {
  const { text } = file;
  const end = lineEnd(text, endOf(node));
  if (!startsLine({ file, node }) || !/^\s*(?:\/\/.*)?$/.test(text.slice(endOf(node), end))) {
    return { start: startOf(node), end: endOf(node) };
  }
  const start = lineStart(text, startOf(node));
  // A new import goes at the end of the last one's line, so an import takes the line break before it instead.
  const isImport = node.type === "ImportDeclaration" || /\brequire\(/.test(text.slice(start, end));
  if (isImport && start > 0) return { start: lineEnd(text, lineStart(text, start - 1)), end };
  const next = text.indexOf("\n", end) + 1 || end;
  return { start: isImport ? startOf(node) : startWithComments({ file, node }), end: next };
}

/** The edits that delete declarations, around any `inserts` that fall inside them. */
export function removeUnused(file: SourceFile, unused: Unused[], inserts: TextEdit[]): TextEdit[] {
  const { text } = file;
  const parts = new Set(unused.map(({ part }) => part));
  const isGone = (node: t.Node): boolean => parts.has(node);
  const ranges = [...new Map(unused.map((one) => [one.statement, one])).values()]
    .flatMap((one) => (one.siblings.every(isGone) ? statementRange(file, one.statement) : itemRanges(one, isGone)))
    .sort((a, b) => a.start - b.start);
  const merged: Range[] = [];
  for (const range of ranges) {
    const last = merged.at(-1);
    if (last && range.start <= last.end) last.end = Math.max(last.end, range.end);
    else merged.push(range);
  }
  return merged.flatMap(({ start, end }) => {
    const followsGap = start === 0 || /(?:\n\r?|\{\r?)\n$/.test(text.slice(Math.max(0, start - 3), start));
    const blank = followsGap ? (/^\r?\n/.exec(text.slice(end, end + 2))?.[0].length ?? 0) : 0;
    const cuts = inserts.map((edit) => edit.start).filter((offset) => start < offset && offset < end + blank);
    const bounds = [start, ...new Set(cuts.sort((a, b) => a - b)), end + blank];
    return bounds.slice(1).map((to, index) => splice(file, bounds[index] as number, to));
  });
}
