import type * as t from "@babel/types";
import type { Machine } from "../../interpret/machine.js";
import { is, type FunctionValue, type Value } from "../../interpret/values.js";
import { ancestorsOf, isCall, isFunction, isMember, lastName, propertyNamed } from "../../syntax/ast.js";
import { importOf } from "../../syntax/import-of.js";
import { textOf, type At } from "../../syntax/parse.js";
import { walk } from "../../syntax/walk.js";
import { found, valuesOf, type Found } from "./found.js";

const SDK_CLASS = /^@modelcontextprotocol\/.*\.(?:Mcp)?Server$/;
const FASTMCP_CLASS = "fastmcp.FastMCP";

/** A class and those that it extends, as far as the source shows them. */
function lineageOf(value: Value): { classes: FunctionValue[]; base: string } {
  const classes: FunctionValue[] = [];
  let current = value;
  for (; is(current, "function") && !classes.includes(current); current = current.proto) classes.push(current);
  return { classes, base: (is(current, "opaque") && current.name) || "" };
}

/** Whether classes are a bundle's copy of the SDK's server. A minifier keeps the names of methods. */
function isBundledServer(classes: FunctionValue[]): boolean {
  const prototypes = classes.map(({ props }) => props.get("prototype"));
  const has = (method: string): boolean => prototypes.some((one) => is(one, "object") && one.props.has(method));
  return has("connect") && (has("getClientCapabilities") || has("setToolRequestHandlers"));
}

/** The low-level server that a bundle's McpServer makes for itself, and that is guarded with it. */
function isInnerServer(at: At): boolean {
  const body = ancestorsOf(at).findLast((node) => node.type === "ClassBody");
  return !!body?.body.some((member) => "key" in member && lastName(member.key) === "setToolRequestHandlers");
}

/** Spares the interpreter most of a program's `new` expressions. */
function mayBeServer({ callee, arguments: [info] }: t.NewExpression, classNames: ReadonlySet<string>): boolean {
  const name = lastName(callee) ?? "";
  const hasInfo = info?.type === "ObjectExpression" && ["name", "version"].every((key) => propertyNamed(info, key));
  return hasInfo || /Server|MCP|Mcp/.test(name) || classNames.has(name);
}

/** `super.connect(transport)` passes over the instance's own `connect`, so its transport is guarded instead. */
function superConnections(classes: FunctionValue[]): Found[] {
  const origins = classes.map(({ at }) => at.node);
  return classes.flatMap(({ at }) => {
    const transports: Found[] = [];
    if (!textOf(at).includes("super.connect(")) return [];
    walk(at.node, (node) => {
      if (node.type === "ClassMethod" && lastName(node.key) === "connect") return false;
      if (!isCall(node) || !isMember(node.callee) || node.callee.object.type !== "Super") return true;
      const [given] = lastName(node.callee) === "connect" ? node.arguments : [];
      const isWrapped = given && isCall(given) && lastName(given.callee)?.startsWith("guardTools");
      const transport = isWrapped ? given.arguments[0] : given;
      if (transport) transports.push(found({ file: at.file, node: transport }, {}, origins));
      return true;
    });
    return transports;
  });
}

function ofClass(at: At, { classes, base }: ReturnType<typeof lineageOf>): Found[] {
  const origins = [at.node, ...classes.map((one) => one.at.node)];
  if (base === FASTMCP_CLASS) return [found(at, { target: "fastmcp-sessions", isOfDependency: true }, origins)];
  if (!SDK_CLASS.test(base) && !isBundledServer(classes)) return [];
  return isInnerServer(at) ? [] : [found(at, {}, origins), ...superConnections(classes)];
}

/** The server that a `new` expression makes. `classNames` are of the classes that tools were seen to be added to. */
export function constructedAt(m: Machine, at: At<t.NewExpression>, classNames: ReadonlySet<string>): Found[] {
  const callee = { file: at.file, node: at.node.callee };
  const imported = at.file.text.length < 2 ** 19 || mayBeServer(at.node, classNames) ? importOf(callee) : undefined;
  if (imported && m.project.resolve(at.file.path, imported.module) === undefined)
    return ofClass(at, { classes: [], base: `${imported.module}.${imported.name}` });
  if (!mayBeServer(at.node, classNames)) return [];
  return valuesOf(m, callee).flatMap((value) => {
    // A name that an `import()` gives inside a function which has not run.
    const isUnbound = is(value, "opaque") && value.origin.op === "global" && ancestorsOf(at).some(isFunction);
    const isSdks =
      isUnbound && /^(?:Mcp)?Server$/.test(value.name ?? "") && at.file.text.includes("@modelcontextprotocol/");
    return isSdks ? [found(at)] : ofClass(at, lineageOf(value));
  });
}
