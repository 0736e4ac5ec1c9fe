import { callsWith } from "../../facts/connection-guard.js";
import { zodMajorAt, zodMajorsOf } from "../../facts/zod/calls.js";
import { helperOf } from "../../facts/zod/checks.js";
import type { Machine } from "../../interpret/machine.js";
import { CLOSING_HELPER, type Server } from "../../model/server.js";
import type { Site } from "../../model/site.js";
import { zodNodeAt } from "../../model/tool-schema.js";
import { isFunction, isMember, unwrap } from "../../syntax/ast.js";
import { importOf } from "../../syntax/import-of.js";
import { V1 } from "../mcp-registration/sdk.js";
import { valuesOf } from "./found.js";

/** A subclass could register tools in its constructor, before the helper has its turn. */
export function rawShapesOf(m: Machine, server: Server): Server["rawShapes"] {
  const { file, node } = server.at;
  const made = node.type === "NewExpression" ? importOf({ file, node: node.callee }) : undefined;
  const isHandedOver = server.target === "parameter" && isFunction(node) && node.body.type === "BlockStatement";
  if (!isHandedOver && (made?.name !== "McpServer" || !made.module.startsWith(V1))) return undefined;
  const calls = file.text.includes(CLOSING_HELPER) ? callsWith(server) : [];
  // Unlike the guard, the helper has no effect on `server.server`.
  const direct = calls.filter(({ arguments: [given] }) => !!given && !isMember(unwrap(given)));
  const callees = direct.flatMap(({ callee }) => valuesOf(m, { file, node: callee }));
  return callees.some((callee) => helperOf(callee)?.name === CLOSING_HELPER) ? "closed" : "open";
}

/** Makes a site's raw shapes say what its servers make of them. */
export function closeShapes({ project }: Machine, { rawShapes, servers = [] }: Site): void {
  if (!rawShapes?.suitsServer || servers.length === 0 || servers.some((one) => one.rawShapes !== "closed")) return;
  for (const { schema } of rawShapes.tools) {
    // A shape that was read only in part says that it takes any key, and an empty one has no Zod.
    if (typeof schema?.json !== "object" || schema.json.additionalProperties) continue;
    // The helper has no way to close a shape of a later Zod than its own.
    if (zodMajorsOf(project.pkg, schema).includes(4) && zodMajorAt(project.pkg, "zod") !== 4) continue;
    schema.json.additionalProperties = false;
    const root = zodNodeAt(schema, []);
    if (root) root.otherKeys = "refused";
  }
}
