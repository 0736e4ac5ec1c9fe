import type { Step } from "../../model/explanation.js";
import { isListedInFull, type Server } from "../../model/server.js";
import type { Site, Tool } from "../../model/site.js";
import { step } from "./step.js";

function describe({ guard }: Server, tool: Tool): string {
  if (!guard) return "This server may serve the tool too, and has no guard.";
  if (guard.problem) return `The guard at the connection does not count. ${guard.problem}`;
  if (guard.state === "observing") return "The guard at the connection does not count: it only observes.";
  if (tool.hasOtherNames)
    return "The guard at the connection does not count: the tool also has a name that is not listed, or another tool calls it.";
  if (!isListedInFull(tool)) return "The guard at the connection does not count: the list lacks the tool's schema.";
  return "The guard at the connection checks each call against the listed schema, and refuses a bad one.";
}

/** What the guard of each server does for a tool, where any has one. */
export const connectionSteps = (tool: Tool, { servers = [] }: Site): Step[] =>
  servers.some(({ guard }) => guard)
    ? servers.map((server) => step(server.guard?.at ?? server.at, describe(server, tool)))
    : [];
