import type { Node } from "@babel/types";
import { isCall, isMember, lastName, unwrap } from "../../source/ast.js";
import type { Framework } from "../framework.js";
import { readSdkCall, type Registration } from "./registration.js";
import { sdkSite } from "./sdk-site.js";
import { isForeign, ownerOf } from "./sdk.js";
import { nameOf } from "./tool.js";

/** The registrations of each call. A function that builds the server may run many times, so a name counts once. */
function byCall(registrations: Registration[]): [Registration, ...Registration[]][] {
  const calls = new Map<Node, Map<string, Registration>>();
  for (const registration of registrations) {
    const names = calls.get(registration.at.node) ?? new Map<string, Registration>();
    calls.set(registration.at.node, names);
    if (!names.has(nameOf(registration))) names.set(nameOf(registration), registration);
  }
  return [...calls.values()].map((names) => [...names.values()] as [Registration, ...Registration[]]);
}

/** Tools with a handler of their own: the SDK's McpServer, and the user's own classes that look like it. */
export const mcpRegistration: Framework = {
  hint: /\.(?:tool|registerTool)\s*[(<]/,
  watches: (node) =>
    isCall(node) && isMember(unwrap(node.callee)) && ["tool", "registerTool"].includes(lastName(node.callee) ?? ""),
  owns: isForeign,
  sites(captures, m) {
    const ofSdk = captures.flatMap((capture) => {
      const owner = ownerOf(capture, m.project.pkg);
      return ((owner === "sdk" || owner === "unknown") && readSdkCall(m, capture)) || [];
    });
    return byCall(ofSdk).map((registrations) => sdkSite(m, registrations));
  },
};
