import { callValue } from "../../interpret/calls.js";
import type { Machine } from "../../interpret/machine.js";
import { moduleOf } from "../../interpret/provenance.js";
import { is, type Value } from "../../interpret/values.js";
import { isCall, isFunction, isMember, lastName, unwrap, type Call } from "../../syntax/ast.js";
import { importOf } from "../../syntax/import-of.js";
import { textOf, type At } from "../../syntax/parse.js";
import { isInOtherPackage } from "../../syntax/siblings.js";
import { isWrappedServer } from "../mcp-registration/servers.js";
import { definitionOf, found, valuesOf, type Found } from "./found.js";

// Servers that another package builds. Each is known by what is done with it, since a factory's name proves nothing.

const SDK_SCOPE = "@modelcontextprotocol/";
const HANDS_OVER_SERVER = /^(?:mcp-handler|@vercel\/mcp-adapter)(?:\/|$)/;

export function isTransport({ file, node }: At): boolean {
  const imported = node.type === "NewExpression" ? importOf({ file, node: node.callee }) : undefined;
  return !!imported?.module.startsWith(SDK_SCOPE) && !!imported.name?.endsWith("ServerTransport");
}

const isOwn = (m: Machine, { file }: At): boolean => !isInOtherPackage(m.project.pkg, file.path);

/** Whether a value is taken from something that was given the code that builds a server, as a service container is. */
function isHandedBack(value: Value, isTakenFrom = false): boolean {
  if (!is(value, "opaque")) return false;
  const { origin, at } = value;
  if (origin.op === "member") return isHandedBack(origin.object, true);
  if (origin.op !== "call") return false;
  const builds = /(?:=>|\bfunction\b)[^]*\bnew (?:Mcp)?Server\(/;
  return (isTakenFrom && builds.test(textOf(at))) || isHandedBack(origin.callee, isTakenFrom);
}

function isOfDependency(value: Value): boolean {
  const module = moduleOf(value);
  if (module === undefined || module.startsWith(".") || module.startsWith(SDK_SCOPE)) return false;
  return !isWrappedServer(value) && !isHandedBack(value);
}

/** What a dependency's factory returns, where this package calls it. */
const factoryResult = (m: Machine, value: Value): Found[] =>
  is(value, "opaque") && value.origin.op === "call" && isOfDependency(value) && isOwn(m, value.at)
    ? [found(value.at, { isOfDependency: true })]
    : [];

/** The `server` of `server.connect(transport)`. */
function connectedAt(m: Machine, { file, node }: At<Call>): Found[] {
  const [given] = node.arguments;
  const callee = unwrap(node.callee);
  if (!given || !isMember(callee)) return [];
  const isAssigned = given.type === "Identifier" && file.text.includes(`${given.name} = new `);
  if (!isTransport(definitionOf({ file, node: given })) && !(isAssigned && /transport/i.test(given.name))) return [];
  const written = unwrap(callee.object);
  const isWrapped = isCall(written) && importOf({ file, node: written.callee })?.name === "guardTools";
  const receiver = { file, node: (isWrapped && written.arguments[0]) || written };
  return valuesOf(m, definitionOf(receiver)).flatMap((value) => {
    if (!is(value, "opaque") && !is(value, "object")) return [];
    if (moduleOf(value)?.startsWith(".")) return [found(receiver, { isOfMissingFile: true }, [value.at.node])];
    const isSiblings = !isOwn(m, value.at) && (is(value, "object") || moduleOf(value)?.startsWith(SDK_SCOPE));
    if (!isSiblings && !isOfDependency(value)) return [];
    const made = factoryResult(m, value);
    return made.length > 0 ? made : [found(receiver, { isOfDependency: !isSiblings }, [value.at.node])];
  });
}

/** The function in `createMcpHandler((server) => { … })`. */
function initialiser(call: At, given: At): Found {
  const at = definitionOf(given);
  const [parameter] = isFunction(at.node) ? at.node.params : [];
  if (parameter?.type === "Identifier") return found(at, { target: "parameter" }, [parameter]);
  const isNamed = !isFunction(at.node) && (given.node.type === "Identifier" || isMember(given.node));
  return isNamed ? found(given, { target: "callback" }) : found(call, { target: "none" });
}

/** The servers that a call connects or serves, unless this package constructs them. */
export function servedAt(m: Machine, at: At<Call>): Found[] {
  const { file, node } = at;
  const [first] = node.arguments;
  if (!first) return [];
  if (lastName(node.callee) === "connect") return connectedAt(m, at);
  const { module = "", name } = importOf({ file, node: node.callee }) ?? {};
  const given = { file, node: first };
  if (name === "createMcpHandler" && HANDS_OVER_SERVER.test(module)) return [initialiser(at, given)];
  if (!module.startsWith(SDK_SCOPE) || (name !== "serveStdio" && name !== "createMcpHandler")) return [];
  return valuesOf(m, given, (factory) => callValue(m, at, factory, [])).flatMap((value) => factoryResult(m, value));
}
