import type * as t from "@babel/types";
import { FASTMCP_SESSIONS } from "../../facts/connection-guard.js";
import { GUARD_FUNCTION } from "../../generated/connection/stamp.js";
import type { TextEdit } from "../../model/change.js";
import type { Server } from "../../model/server.js";
import { isFunction, lastName } from "../../syntax/ast.js";
import { importOf } from "../../syntax/import-of.js";
import { topLevelOf } from "../../syntax/imports.js";
import { claimName, namesIn } from "../../syntax/names.js";
import { startOf, type At } from "../../syntax/parse.js";
import { hasFormatter } from "../format/layout.js";
import { replace, wrap } from "../text/edits.js";
import { addImport, specifierFor } from "../text/imports.js";
import { insertStatements } from "../text/insert-statements.js";
import { callAround, callBelow } from "./hand-over.js";

/** A formatter would indent every line of a wrapped call anew. */
const guardExpression = (at: At, guard: string): TextEdit[] =>
  (hasFormatter(at.file.path) ? callBelow(at, guard) : undefined) ?? callAround(at, guard);

function guardParameter({ file, node }: At<t.Function>, guard: string): Promise<TextEdit[]> | TextEdit[] {
  const code = `${guard}(${lastName(node.params[0] as t.Node)});`;
  const first = node.body.type === "BlockStatement" ? node.body.body[0] : node.body;
  return first ? insertStatements({ file, node: first }, code) : [replace({ file, node: node.body }, `{ ${code} }`)];
}

function guardCallback(at: At, guard: string, taken: Set<string>): TextEdit[] {
  const server = claimName(taken, "server");
  return wrap(at, `(${server}) => `, `(${guard}(${server}))`);
}

async function guardSessions(at: At, guard: string, taken: Set<string>): Promise<TextEdit[]> {
  const local = claimName(taken, FASTMCP_SESSIONS);
  const statement = { file: at.file, node: topLevelOf(at) };
  // It is published under several names.
  const source = /\b(?:from|require\() ?["']([\w@/:-]*fastmcp[\d@^.]*)["']/.exec(at.file.text)?.[1] ?? "fastmcp";
  return [
    addImport(at, [{ imported: FASTMCP_SESSIONS, local }], source),
    ...(await insertStatements(statement, `${guard}(${local});`)),
  ];
}

/** The name under which a file has `guardTools` already. */
function importedGuard({ file }: At): string | undefined {
  const { body } = file.ast.program;
  const declared = body.flatMap((node): t.Node[] => {
    if (node.type === "ImportDeclaration") return node.specifiers.map(({ local }) => local);
    const pattern = node.type === "VariableDeclaration" ? node.declarations[0]?.id : undefined;
    return pattern?.type === "ObjectPattern"
      ? pattern.properties.flatMap((one) => ("value" in one ? one.value : []))
      : [];
  });
  const isGuard = (node: t.Node): boolean => {
    const imported = lastName(node)?.startsWith(GUARD_FUNCTION) ? importOf({ file, node }) : undefined;
    return imported?.name === GUARD_FUNCTION && imported.module.includes("toolstrict-guard");
  };
  return declared.filter(isGuard).map(lastName)[0];
}

/** The edits that give the servers of one file to the `guardTools` of `module`. */
export async function guardServers(servers: [Server, ...Server[]], module: string): Promise<TextEdit[]> {
  const [{ at: first }] = servers.toSorted((a, b) => startOf(a.at.node) - startOf(b.at.node)) as [Server];
  const taken = namesIn(first.file.ast.program);
  const existing = importedGuard(first);
  const guard = existing ?? claimName(taken, GUARD_FUNCTION);
  const specifier = specifierFor(first.file, module);
  const edits = existing ? [] : [addImport(first, [{ imported: GUARD_FUNCTION, local: guard }], specifier)];
  const sessions = servers.find(({ target }) => target === "fastmcp-sessions");
  if (sessions) edits.push(...(await guardSessions(sessions.at, guard, taken)));
  for (const { at, target } of servers) {
    if (target === "expression") edits.push(...guardExpression(at, guard));
    else if (target === "callback") edits.push(...guardCallback(at, guard, taken));
    else if (target === "parameter" && isFunction(at.node))
      edits.push(...(await guardParameter({ ...at, node: at.node }, guard)));
  }
  return edits;
}
