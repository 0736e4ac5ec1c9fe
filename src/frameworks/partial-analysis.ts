import type { Machine } from "../interpret/machine.js";
import { skipped, skippedSite, type Site } from "../model/site.js";

const ADVICE = "See that no tool is missing from the report. Naming the files that hold the tools narrows the search.";

/** Says so where the package's budget of steps cut its analysis short. */
export function partialAnalysis({ budget, project, modules }: Machine): Site[] {
  const first = [...modules.values()].find(({ file }) => project.isSelected(file.path))?.file;
  if (!first) return [];
  const start = { file: first, node: first.ast.program };
  const abandoned = [...budget.abandoned.values()];
  const own = abandoned.find(({ file }) => project.isSelected(file.path));
  const cutShort = (message: string): Site[] => [
    skippedSite({ ...skipped(own ?? start, message, ADVICE), isOfSearch: true }),
  ];
  if (budget.isExhausted) {
    const message = "This package takes too many steps to work out, so tools and findings may be missing.";
    return cutShort(message);
  }
  if (abandoned.length === 0) return [];
  const others = abandoned.length > 1 ? `, and ${abandoned.length - 1} more` : "";
  const subject = own ? "this function" : "a function that this file leads to";
  const message = `The search for tools gave up ${subject}${others}, after too many steps. Any tools made there may be missing.`;
  return cutShort(message);
}
