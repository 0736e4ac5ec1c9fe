import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import type * as t from "@babel/types";
import { isConnectionGuard, readConnectionGuard } from "../generated/connection/read.js";
import { GUARD_FUNCTION } from "../generated/connection/stamp.js";
import { CLOSING_HELPER, type ConnectionGuard, type Server } from "../model/server.js";
import { ancestorsOf, isCall, isFunction, keyName, lastName, unwrap, type Call } from "../syntax/ast.js";
import { importOf } from "../syntax/import-of.js";
import { excerpt, type At } from "../syntax/parse.js";
import type { Project } from "../syntax/project.js";
import { withoutExtension } from "../workspace/extensions.js";

export const GUARD_MODULE_NAME = "toolstrict-guard";
export const FASTMCP_SESSIONS = "FastMCPSession";

/** The options of a call that change nothing about what is refused. */
const HARMLESS_OPTIONS = new Set(["log", "listTimeout"]);

/** A server may be handed to both of these, in either order. */
const OUR_CALLEE = new RegExp(`^(?:${GUARD_FUNCTION}|${CLOSING_HELPER})`);

/** The path of the guard's module, where an expression is the `guardTools` that it exports. */
function guardModuleOf(project: Project, callee: At): string | undefined {
  const imported = importOf(callee);
  if (imported?.name !== GUARD_FUNCTION) return undefined;
  const { path, language } = callee.file;
  const found = project.resolve(path, imported.module);
  if (!basename(imported.module).startsWith(GUARD_MODULE_NAME))
    return found && isConnectionGuard(project.text(found)) ? found : undefined;
  const stem = withoutExtension(resolve(dirname(path), imported.module));
  return found ?? `${stem}.${/\.([cm])[jt]s$/.exec(imported.module)?.[1] ?? ""}${language}`;
}

/** The calls that are statements of a block, and so are made whenever it runs. */
const callsAmong = (statements: t.Node[]): Call[] =>
  statements.flatMap((node) => (node.type === "ExpressionStatement" && isCall(node.expression) ? node.expression : []));

const isGiven = (call: Call, name: string | undefined): boolean =>
  name !== undefined && call.arguments[0] !== undefined && lastName(call.arguments[0]) === name;

/** The call at `index` that is given `name`, and the next one where the first is ours. */
function callsFrom(statements: t.Node[], index: number, name: string | undefined): Call[] {
  const [call] = callsAmong(statements.slice(index, index + 1));
  if (!call || !isGiven(call, name)) return [];
  return [call, ...(OUR_CALLEE.test(lastName(call.callee) ?? "") ? callsFrom(statements, index + 1, name) : [])];
}

/** The calls that are sure to be given the server. One under a condition is not among them. */
export function callsWith({ at, target }: Pick<Server, "at" | "target">): Call[] {
  const { file, node } = at;
  if (target === "fastmcp-sessions") {
    const isSessions = ({ arguments: [given] }: Call): boolean =>
      !!given && importOf({ file, node: given })?.name === FASTMCP_SESSIONS;
    return callsAmong(file.ast.program.body).filter(isSessions);
  }
  if (target === "parameter" && isFunction(node)) {
    const { body, params } = node;
    // `(server) => addTools(guardTools(server))`, or the first statement of a block.
    const name = params[0] && lastName(params[0]);
    if (body.type === "BlockStatement") return callsFrom(body.body, 0, name);
    return (isCall(body) ? body.arguments.filter(isCall) : []).filter((call) => isGiven(call, name));
  }
  const around = ancestorsOf(at).filter((one) => unwrap(one) === one && one.type !== "AwaitExpression");
  const [parent, declaration, ...outer] = around.reverse();
  if (parent && isCall(parent)) {
    if (!parent.arguments[0] || !isAround(parent.arguments[0], node)) return [];
    return [
      parent,
      ...(OUR_CALLEE.test(lastName(parent.callee) ?? "") ? callsWith({ at: { file, node: parent }, target }) : []),
    ];
  }
  const [statement, block] = outer[0]?.type === "ExportNamedDeclaration" ? outer : [declaration, ...outer];
  if (parent?.type !== "VariableDeclarator" || (block?.type !== "BlockStatement" && block?.type !== "Program"))
    return [];
  return callsFrom(block.body, block.body.indexOf(statement as t.Statement) + 1, lastName(parent.id));
}

function isAround(outer: t.Node, node: t.Node): boolean {
  const inner = unwrap(outer);
  return inner === node || (inner.type === "AwaitExpression" && isAround(inner.argument, node));
}

function changesVerdicts(options: t.Node): boolean {
  const literal = unwrap(options);
  const isHarmless = (property: t.ObjectExpression["properties"][number]): boolean =>
    property.type !== "SpreadElement" && HARMLESS_OPTIONS.has(keyName(property.key, property.computed) ?? "");
  return literal.type !== "ObjectExpression" || !literal.properties.every(isHarmless);
}

function readGuard(project: Project, at: At<Call>, module: string): ConnectionGuard {
  const name = basename(module);
  const failing = (state: "lost" | "doubtful", problem: string): ConnectionGuard => ({
    at,
    module,
    state,
    problem,
    options: {},
  });
  if (!project.changed.has(module) && !existsSync(module)) return failing("lost", `${name} is gone.`);
  if (project.text(module).trim() === "" && !project.problem(module)) return failing("lost", `${name} is empty.`);
  const file = project.peek(module);
  const state = file && readConnectionGuard(file.text);
  if (!state) return failing("doubtful", `${name} has no guard that can be read.`);
  if (state.isEdited && !state.isNewer)
    return failing("doubtful", `The code of ${name} was edited, so it may no longer refuse a bad call.`);
  if (!state.options) return failing("doubtful", `The options in ${name} are not plain data, so they were not read.`);
  const [, given] = at.node.arguments;
  if (given && changesVerdicts(given)) {
    const code = excerpt({ file: at.file, node: given });
    return failing("doubtful", `The guard is given \`${code}\`, which may let bad calls through.`);
  }
  const keeper = state.isNewer ? "later-release" : state.editedOptions ? "user" : undefined;
  const { options, lacksCode } = state;
  return { at, module, state: state.isObserving ? "observing" : "refusing", options, keeper, lacksCode };
}

/** The guard that a server is sure to be given, if any. */
export function guardOf(project: Project, server: Server): ConnectionGuard | undefined {
  const { file } = server.at;
  if (!file.text.includes(GUARD_FUNCTION)) return undefined;
  for (const node of callsWith(server)) {
    const module = guardModuleOf(project, { file, node: node.callee });
    if (module) return readGuard(project, { file, node }, module);
  }
  return undefined;
}
