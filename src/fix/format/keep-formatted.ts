import type { Options } from "prettier";
import type { SourceFile } from "../../syntax/parse.js";
import { styleOf } from "../text/style.js";
import { syntaxOf } from "./format.js";
import { configuredLayout, hasFormatter } from "./layout.js";
import { runPrettier } from "./prettier.js";

/** A comment that holds for one line, with its own line and the next. */
const LINE_DIRECTIVE = /^.*(?:toolstrict-ignore |@ts-expect-error|@ts-ignore).*\s*.*/gm;

/** Prettier can take a second run to settle a chain of calls whose object it has just broken over lines. */
async function formatUntilStable(text: string, options: Options): Promise<string> {
  const once = await runPrettier(text, options);
  return once === text ? text : runPrettier(once, options);
}

const directivesIn = (text: string): string => (text.match(LINE_DIRECTIVE) ?? []).join().replace(/\s|,/g, "");

/** Makes in `before` the changes that lead from its formatted text to the edited one's, if their lines are the same there. */
async function carryOver(before: string, base: string, edited: string, options: Options): Promise<string | undefined> {
  const { applyPatch, structuredPatch } = await import("diff");
  const patch = structuredPatch("", "", base, edited, "", "", { context: 1, maxEditLength: 4000 });
  const merged = patch && applyPatch(before, patch);
  // A hunk can match in the wrong place, and the code would then differ.
  return merged && (await formatUntilStable(merged, options)) === edited ? merged : undefined;
}

async function layOutEdits(before: SourceFile, after: string): Promise<string | undefined> {
  const { path, text } = before;
  const layout = await configuredLayout(path, styleOf(before));
  const options: Options = { ...layout, ...syntaxOf(path), filepath: path, endOfLine: "auto" };
  const edited = await formatUntilStable(after, options);
  if (edited === after) return after;
  const base = await formatUntilStable(text, options);
  return base === text ? edited : carryOver(text, base, edited, options);
}

/**
 * Lays out the edits to a file as the project's formatter would, so that a file which passed it still does.
 * Lines that did not pass stay as they are: the project's own formatter may want them so.
 */
export async function keepFormatted(before: SourceFile, after: string): Promise<string> {
  if (before.language === "json" || !hasFormatter(before.path)) return after;
  // With a config that does not load, or syntax that prettier lacks, the edits are right as they stand.
  const formatted = await layOutEdits(before, after).catch(() => undefined);
  return formatted !== undefined && directivesIn(formatted) === directivesIn(after) ? formatted : after;
}
