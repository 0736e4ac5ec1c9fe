import type { Hunk } from "../../write/patch.js";
import type { ReportedChange, ReportedTool } from "../types.js";

export type DiffHunk = Pick<Hunk, "newStart" | "lines">;

export interface FileHunk extends DiffHunk {
  file: string;
}

const CONTEXT = 3;

/**
 * The parts of a package's diff that concern each tool: those that declare its schema, and otherwise those that
 * lie between its declaration and the next tool's. This only guides the eye; the page also shows the whole diff.
 */
export function hunksByTool(tools: ReportedTool[], changes: ReportedChange[]): Map<ReportedTool, FileHunk[]> {
  const byTool = new Map(tools.map((tool) => [tool, [] as FileHunk[]]));
  const bySchema = new Map(tools.map((tool) => [`${squash(tool.name)}schema`, tool]));
  for (const { file, created, hunks = [] } of changes) {
    const declared = tools.filter((tool) => tool.file === file).sort((a, b) => a.line - b.line);
    for (const hunk of hunks.flatMap((whole) => (created ? paragraphs(whole) : [whole]))) {
      // One hunk may span thousands of tools, so each gets only its own stretch of it.
      const stretches = new Map<ReportedTool, { first: number; last: number }>();
      const numbers: number[] = [];
      let line = hunk.newStart;
      let named: ReportedTool | undefined;
      for (const [index, { kind, text }] of hunk.lines.entries()) {
        const schema = /^\s*(?:export )?const (\w+Schema)\b/.exec(text)?.[1];
        if (kind === "context") named = undefined;
        else if (schema) named = bySchema.get(squash(schema));
        const isChange = kind !== "context" && text.trim() !== "";
        const owner = isChange ? (named ?? declared.findLast((tool) => tool.line <= line)) : undefined;
        if (owner) stretches.set(owner, { first: stretches.get(owner)?.first ?? index, last: index });
        numbers.push(kind === "removed" ? line : line++);
      }
      for (const [tool, { first, last }] of stretches) {
        const from = Math.max(first - CONTEXT, 0);
        byTool.get(tool)?.push({ file, newStart: numbers[from]!, lines: hunk.lines.slice(from, last + 1 + CONTEXT) });
      }
    }
  }
  return byTool;
}

function squash(name: string): string {
  return name.toLowerCase().replace(/[^a-z0-9]/g, "");
}

/** A new file is one hunk. Its blank lines divide it into declarations. */
function paragraphs({ newStart, lines }: DiffHunk): DiffHunk[] {
  const parts: DiffHunk[] = [];
  for (const [index, line] of lines.entries()) {
    if (line.text.trim() === "") continue;
    if (index === 0 || lines[index - 1]!.text.trim() === "") parts.push({ newStart: newStart + index, lines: [] });
    parts.at(-1)!.lines.push(line);
  }
  return parts;
}
