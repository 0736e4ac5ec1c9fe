import type { Machine } from "../interpret/machine.js";
import { skipped, skippedSite, type Site } from "../model/site.js";
import { someOf } from "../schema/wording.js";
import { textOf } from "../syntax/parse.js";
import type { Project } from "../syntax/project.js";
import { READS_OWN_CALLS } from "./function-calling/loops.js";
import { PROVIDERS } from "./providers/index.js";
import { areAllWritten, isUnused, missedIn, SCHEMA_OF_AGENT, type Written } from "./written-names.js";

const ADVICE = "See that no tool is missing from the report. Naming the files that hold the tools narrows the search.";

const VALIDATE_THERE = "See that their arguments are validated where they are run, and suppress this finding.";

const SCHEMA_OF_SERVER = /\binput_?schema\b/i;

const READS_CALLS = new RegExp(`\\.tool_calls\\b|${READS_OWN_CALLS.source}`);

/** Code that only runs, shows or stores calls has none of these. */
const MAKES_TOOLS =
  /(?:regist|add|define|create|load|build|make|discover|generate|init|setup)\w*tool|\btool\(|tools?(?:\.(?:push|set|add)\(|\[)|tools\s*=[^=]|input_?schema["']?\s*[:,]/i;

const MOST_NAMED = 5;

/** One finding names them all, as they have one cause. */
const MOST_MISSED = 50;

const namesOf = (definitions: { name: string }[]): string[] => [
  ...new Set(definitions.map(({ name }) => `\`${name}\``)),
];

export function unservedIn(definitions: Written[], holder: "file" | "package"): Site[] {
  if (!definitions[0]) return [];
  const message = `This ${holder} defines ${someOf(namesOf(definitions), MOST_NAMED)}, and no code that serves its tools was recognised.`;
  return [skippedSite(skipped(definitions[0].at, message, VALIDATE_THERE))];
}

/** An adapter, or a way to register that nothing calls, is no loss where the text shows only tools that are reported. */
function lowerIdle(project: Project, found: Site[], missed: Written[]): void {
  const idle = found.flatMap(({ limitations }) => limitations).filter((one) => one.isIdleAdapter || one.awaitsCaller);
  const reported = [...found.flatMap(({ tools }) => tools), ...missed];
  if (idle.length > 0 && reported.length > 0 && areAllWritten(project, reported))
    for (const one of idle) one.severity = "low";
}

/** Where a search was cut short, or tools reach a model through a converter, the text shows what may be missing. */
export function missedDefinitions(
  { budget, project, modules, unseenCode }: Machine,
  candidates: string[],
  found: Site[],
): Site[] {
  const known = found.flatMap(({ tools }) => tools);
  const isCutShort = budget.isExhausted || budget.abandoned.size > 0;
  if (isCutShort && known.length === 0) {
    const reported = new Set(found.map(({ at }) => at.file.path));
    const paths = project.pkg.files.filter((path) => !reported.has(path));
    return paths.flatMap((path) => unservedIn(missedIn(project, [path], [], SCHEMA_OF_SERVER), "file"));
  }
  // A server's list is worked out whole, but an agent's tools come to its requests by many ways.
  const isAgent =
    found.some(({ limitations }) => limitations.some(({ isIdleAdapter }) => isIdleAdapter)) ||
    found.some(({ framework }) => PROVIDERS.some(({ id }) => id === framework)) ||
    (found.length === 0 && candidates.some((path) => READS_CALLS.test(project.text(path))));
  // A definition that the program does not load is more often dead code, unless it loads modules by their paths.
  const paths = (isCutShort || isAgent ? project.pkg.files : []).filter(
    (path) => modules.has(path) || (isAgent && (unseenCode.size > 0 || candidates.includes(path))),
  );
  const missed = missedIn(project, paths, known, isAgent ? SCHEMA_OF_AGENT : SCHEMA_OF_SERVER).filter(
    ({ whole }) => unseenCode.size > 0 || !isUnused(project, whole),
  );
  lowerIdle(project, found, missed);
  if (!missed[0]) return [];
  const names = someOf(namesOf(missed), MOST_MISSED);
  const message = isCutShort
    ? `The search for tools was cut short, and these are defined but were not checked: ${names}.`
    : `These are defined like tools and were not seen to be offered to a model, so they were not checked: ${names}.`;
  return [skippedSite(skipped(missed[0].at, message, VALIDATE_THERE))];
}

/** Says so where the package's budget of steps cut its analysis short. */
export function partialAnalysis({ budget, project, modules }: Machine, found: Site[]): Site[] {
  const first = [...modules.values()].find(({ file }) => project.isSelected(file.path))?.file;
  if (!first) return [];
  const start = { file: first, node: first.ast.program };
  const abandoned = [...budget.abandoned.values()];
  const own = abandoned.find(({ file }) => project.isSelected(file.path));
  const cutShort = (message: string, isSlight = false): Site[] => [
    skippedSite({ ...skipped(own ?? start, message, ADVICE), isOfSearch: true, ...(isSlight && { severity: "low" }) }),
  ];
  if (!budget.isExhausted && abandoned.length === 0) return [];
  // Code that is long is seldom a loss, where it makes no tools and none that is written down is missing.
  const tools = found.flatMap((site) => site.tools);
  const isSlight = !abandoned.some((at) => MAKES_TOOLS.test(textOf(at))) && areAllWritten(project, tools);
  if (budget.isExhausted) {
    const message = "This package takes too many steps to work out, so tools and findings may be missing.";
    return cutShort(message, isSlight && !budget.isSearchCutShort && tools.length > 0);
  }
  const others = abandoned.length > 1 ? `, and ${abandoned.length - 1} more` : "";
  const subject = own ? "this function" : "a function that this file leads to";
  const message = `The search for tools gave up ${subject}${others}, after too many steps. Any tools made there may be missing.`;
  return cutShort(message, isSlight);
}
