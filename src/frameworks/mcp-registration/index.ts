import { isDeepStrictEqual } from "node:util";
import type { Node } from "@babel/types";
import { dataOf } from "../../analysis/json-of.js";
import type { Site } from "../../model/site.js";
import { isCall, isMember, lastName, unwrap } from "../../source/ast.js";
import type { Capture, Machine } from "../../source/interpreter/machine.js";
import { locate } from "../../source/parse.js";
import { is, isPrimitive } from "../../source/values.js";
import type { Framework } from "../framework.js";
import { readSdkCall, readWrapperCall, type Registration } from "./registration.js";
import { isJsonKind } from "./schema-kind.js";
import { sdkSites } from "./sdk-site.js";
import { isForeign, isMethodReplaced, ownerOf, type Owner } from "./sdk.js";
import { nameOf } from "./tool.js";
import { readWrapped, wrapperSite } from "./wrapper-site.js";

const isMethod = (node: Node): boolean =>
  isMember(unwrap(node)) && ["tool", "registerTool"].includes(lastName(node) ?? "");

/** Whether this is `server.tool.bind(server)`. */
function isBinding(node: Node): boolean {
  const callee = isCall(node) ? unwrap(node.callee) : undefined;
  return !!callee && isMember(callee) && lastName(callee) === "bind" && isMethod(callee.object);
}

/** Calls of a bound copy are not followed. A patch keeps one too, and its tools still pass the server's own method. */
function boundSites(m: Machine, captures: Capture[]): Site[] {
  const bindings = captures.filter(
    (capture) =>
      isBinding(capture.at.node) && is(capture.call?.receiver, "opaque") && ownerOf(capture, m.project) === "sdk",
  );
  const message = "Tools that are registered through this bound method cannot be worked out.";
  const advice = "Call the method on the server itself.";
  return (bindings.length === 0 || isMethodReplaced(m) ? [] : bindings).map(({ at }) => ({
    framework: "mcp-registration",
    at,
    tools: [],
    gaps: [{ at, message, advice, effect: "left-alone" }],
    unlisted: [],
    advertisesStrictness: true,
  }));
}

/** The registrations of each call. A function that builds the server may run many times, so a name counts once. */
function byCall(registrations: Registration[]): [Registration, ...Registration[]][] {
  const calls = new Map<Node, Map<string, Registration>>();
  for (const registration of registrations) {
    const names = calls.get(registration.at.node) ?? new Map<string, Registration>();
    calls.set(registration.at.node, names);
    const first = names.get(nameOf(registration));
    if (!first) names.set(nameOf(registration), registration);
    else if (isJsonKind(first.kind))
      first.varies ||= !isDeepStrictEqual(dataOf(first.schema), dataOf(registration.schema));
  }
  return [...calls.values()].map((names) => [...names.values()] as [Registration, ...Registration[]]);
}

/** Whether a name is among those found, perhaps behind a prefix that the wrapper adds. */
const isKnown = (name: string, known: ReadonlySet<string>): boolean =>
  known.has(name) ||
  [...known].some((other) => other.endsWith(name) && /[^A-Za-z\d]/.test(other.at(-name.length - 1) ?? ""));

/** A wrapper may hand a tool on to another, so one tool can pass several calls. */
const identityOf = (one: Registration): string =>
  JSON.stringify([nameOf(one), is(one.schema, "object") && locate(one.schema.at)]);

/** Tools with a handler of their own: the SDK's McpServer, and the user's own classes that look like it. */
export const mcpRegistration: Framework = {
  hint: /\.(?:tool|registerTool)(?:\s*[(<]|\.bind\()/,
  watches: (node) => isCall(node) && (isMethod(node.callee) || isBinding(node)),
  owns: (call) => call.method !== "bind" && isForeign(call),
  sites(all, m, earlier) {
    const captures = all.filter(({ at }) => !isBinding(at.node));
    const ownedBy = (...owners: Owner[]): Capture[] =>
      captures.filter((capture) => owners.includes(ownerOf(capture, m.project)));
    const ofSdk = ownedBy("sdk", "unknown").flatMap((capture) => readSdkCall(m, capture) ?? []);
    const sites = [...sdkSites(m, byCall(ofSdk)), ...boundSites(m, all)];

    // A wrapper that ends in the SDK's own call, or in a dispatcher, has its tools reported there.
    const known = new Set([...earlier, ...sites].flatMap(({ tools }) => tools.map(({ name }) => name)));
    const handlers = new Set(ofSdk.map(({ handler }) => handler));
    const wrapped = ownedBy("wrapper")
      .flatMap((capture) => readWrapperCall(m, capture) ?? [])
      .filter((one) => isJsonKind(one.kind) && !isPrimitive(one.handler) && !handlers.has(one.handler))
      .filter((one) => !isKnown(nameOf(one), known));
    const [first, ...others] = [...new Map(wrapped.map((one) => [identityOf(one), one])).values()].map((one) =>
      readWrapped(m, one),
    );
    return first ? [...sites, wrapperSite(m, [first, ...others])] : sites;
  },
};
