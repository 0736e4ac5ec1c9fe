import type { Machine } from "../interpret/machine.js";
import { skipped, skippedSite, type Site } from "../model/site.js";
import { someOf } from "../schema/wording.js";
import { matchesOwn } from "../syntax/vendored.js";
import { definitionsIn } from "./stray-definitions.js";

const ADVICE = "See that no tool is missing from the report. Naming the files that hold the tools narrows the search.";

const MOST_NAMED = 5;

/** Where a search that was cut short found no tool, the definitions in the text show what it has missed. */
export function missedDefinitions({ budget, project }: Machine, found: Site[]): Site[] {
  const isPartial = budget.isExhausted || budget.abandoned.size > 0;
  if (!isPartial || found.some(({ tools }) => tools.length > 0)) return [];
  const reported = new Set(found.map(({ at }) => at.file.path));
  return project.pkg.files.flatMap((path) => {
    const mayDefine =
      !reported.has(path) && !project.isRuledOut(path) && matchesOwn(project.text(path), /input_?schema\b/i);
    const file = mayDefine ? project.peek(path) : undefined;
    const definitions = file ? definitionsIn(file, ["inputSchema", "input_schema"]) : [];
    if (!definitions[0]) return [];
    const names = [...new Set(definitions.map(({ name }) => `\`${name}\``))];
    const message = `This file defines ${someOf(names, MOST_NAMED)}, and no code that serves its tools was found.`;
    const advice = "See that their arguments are validated where they are run, and suppress this finding.";
    return [skippedSite(skipped(definitions[0].at, message, advice))];
  });
}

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
