import type * as t from "@babel/types";
import { parentOf, referencesTo } from "../../analysis/zod/references.js";
import { isCall, isMember, keyName, lastName, unwrap } from "../../source/ast.js";
import type { Invocation } from "../../source/interpreter/machine.js";
import type { At, SourceFile } from "../../source/parse.js";
import { is, type Value } from "../../source/values.js";
import { walk } from "../../source/walk.js";

export const METHODS = ["tool", "registerTool", "registerToolTask"];
/** The function of `@modelcontextprotocol/ext-apps`, which takes the server and then what `registerTool` takes. */
export const APP_FUNCTION = "registerAppTool";

const MAY_ALIAS =
  /\.(?:tool|registerTool(?:Task)?)(?:\.(?:bind|call|apply)\(|[ \t]*[;\r\n])|\b(?:tool|registerTool(?:Task)?)\b[^;(){}]{0,80}\} ?=|registerAppTool as/;

/** The other names that a file gives to the methods. */
export interface Aliases {
  /** The calls of those names. */
  calls: Set<t.Node>;
  /** The objects whose method is taken and goes where its calls are not seen, each with that method's name. */
  lost: Map<t.Node, string>;
}

export const isMethod = (node: t.Node): boolean => isMember(unwrap(node)) && METHODS.includes(lastName(node) ?? "");

/** The `server.tool` of `server.tool.bind(server)`, and likewise for `call` and `apply`. */
function borrowedBy(node: t.Node): t.Node | undefined {
  const callee = isCall(node) ? unwrap(node.callee) : undefined;
  const isBorrowing = callee && isMember(callee) && /^(?:bind|call|apply)$/.test(lastName(callee) ?? "");
  return isBorrowing && isMethod(callee.object) ? callee.object : undefined;
}

/** Notes the calls of a variable, and tells whether it has no other use. */
function isOnlyCalled(id: At, calls: Set<t.Node>): boolean {
  if (id.node.type !== "Identifier") return false;
  const uses = referencesTo(id, id.node.name).map((at) => ({ at, parent: parentOf(at).node }));
  const direct = uses.filter(({ at, parent }) => isCall(parent) && parent.callee === at.node);
  for (const { parent } of direct) calls.add(parent);
  return direct.length > 0 && direct.length === uses.length;
}

function findAliases(file: SourceFile): Aliases {
  const { calls, lost }: Aliases = { calls: new Set(), lost: new Map() };
  const followed = new Set<t.Node>();
  const lose = (method: t.Node): void =>
    void lost.set((unwrap(method) as t.MemberExpression).object, lastName(method) as string);
  walk(file.ast.program, (node) => {
    if (node.type === "ImportSpecifier" && keyName(node.imported, false) === APP_FUNCTION)
      isOnlyCalled({ file, node: node.local }, calls);
    const borrowed = borrowedBy(node);
    if (borrowed && !followed.has(node)) lose(borrowed);
    if (node.type !== "VariableDeclarator" || !node.init) return;

    const init = unwrap(node.init);
    const isExported = (): boolean => parentOf(parentOf({ file, node })).node.type.startsWith("Export");
    const isSeen = (id: t.Node): boolean => isOnlyCalled({ file, node: id }, calls) && !isExported();
    if (isMethod(init) && !isSeen(node.id)) lose(init);
    if (isCall(init) && borrowedBy(init) && lastName(init.callee) === "bind" && isSeen(node.id)) followed.add(init);
    for (const property of node.id.type === "ObjectPattern" ? node.id.properties : []) {
      const key = property.type === "ObjectProperty" && keyName(property.key, property.computed);
      if (key && METHODS.includes(key) && !isSeen(property.value)) lost.set(init, key);
    }
  });
  return { calls, lost };
}

const known = new WeakMap<SourceFile, Aliases>();

export function aliasesIn(file: SourceFile): Aliases {
  if (!known.has(file))
    known.set(file, MAY_ALIAS.test(file.text) ? findAliases(file) : { calls: new Set(), lost: new Map() });
  return known.get(file) as Aliases;
}

function unbound(callee: Value): Value {
  const maker = is(callee, "opaque") && callee.origin.op === "call" ? callee.origin.callee : undefined;
  const isBind = is(maker, "opaque") && maker.origin.op === "member" && maker.origin.key === "bind";
  return isBind && maker.origin.op === "member" ? maker.origin.object : callee;
}

/** A call of an alias as if it were written on the server. Undefined where the alias stands for the user's own code. */
export function directly(call: Invocation): Invocation | undefined {
  const callee = unbound(call.callee);
  if (!is(callee, "opaque") || callee.origin.op !== "member") return undefined;
  const { object: receiver, key } = callee.origin;
  const method = [...METHODS, APP_FUNCTION].find((name) => name === key);
  return method ? { ...call, callee, receiver, method } : undefined;
}
