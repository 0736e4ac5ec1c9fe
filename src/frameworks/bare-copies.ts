import type { Site, Tool } from "../model/site.js";
import type { TracedSite } from "../facts/traced.js";
import type { SourceFile } from "../syntax/parse.js";
import { perObject } from "../workspace/cache.js";

/** Whether a site only hands the AI SDK tools that are named in another file, with nothing to run or check them. */
export const isBareCopy = ({ framework, tools }: TracedSite): boolean =>
  framework === "vercel-ai" &&
  tools.length > 0 &&
  tools.every(
    ({ name, at, trace, validation }) => !trace && validation.by === "nothing" && !wordsIn(at.file).has(name),
  );

const wordsIn = perObject(({ text }: SourceFile) => new Set(text.split(/[^\w-]+/)));

/** Leaves out the copies of tools that are reported as unchecked. Beside a checked tool, a copy's calls may take another way. */
export function withoutBareCopies(sites: TracedSite[]): Site[] {
  const copies = new Set(sites.filter(isBareCopy));
  const originals = sites.flatMap((site) => (copies.has(site) ? [] : site.tools));
  const unchecked = new Set(originals.filter(({ validation }) => validation.by === "nothing").map(({ name }) => name));
  // A registry's `registerTool` that gives no place for a guard says less than the loop that runs its tools.
  const unplaced = new Set(
    sites.flatMap(({ framework, enforcement }) =>
      framework === "tool-wrapper" && enforcement.kind === "guard" ? (enforcement.unplaced?.tools ?? []) : [],
    ),
  );
  const isStuck = (tool: Tool): boolean => tool.limitations.length > 0 || unplaced.has(tool);
  const isInLoop = (tool: Tool): boolean =>
    isStuck(tool) && originals.some((other) => other.name === tool.name && !isStuck(other) && other.trace);
  return sites.filter((site) =>
    copies.has(site)
      ? !site.tools.every(({ name }) => unchecked.has(name))
      : site.framework !== "tool-wrapper" || !site.tools.every(isInLoop),
  );
}
