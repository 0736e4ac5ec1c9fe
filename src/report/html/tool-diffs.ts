import type { Hunk } from "../../edit/patch.js";
import type { ReportedChange, ReportedTool } from "../types.js";

export type DiffHunk = Pick<Hunk, "newStart" | "lines">;

export interface FileHunk extends DiffHunk {
  file: string;
}

/**
 * The parts of a package's diff that concern each tool: those that name it or its schema, and otherwise those that
 * lie between its declaration and the next tool's. This only guides the eye; the page also shows the whole diff.
 */
export function hunksByTool(tools: ReportedTool[], changes: ReportedChange[]): Map<ReportedTool, FileHunk[]> {
  const byTool = new Map(tools.map((tool) => [tool, [] as FileHunk[]]));
  const bySchema = new Map(tools.map((tool) => [`${squash(tool.name)}schema`, tool]));
  for (const { file, created, hunks = [] } of changes) {
    const declared = tools.filter((tool) => tool.file === file).sort((a, b) => a.line - b.line);
    for (const hunk of hunks.flatMap((whole) => (created ? paragraphs(whole) : [whole]))) {
      const owners = new Set<ReportedTool | undefined>();
      let line = hunk.newStart;
      let named: ReportedTool | undefined;
      for (const { kind, text } of hunk.lines) {
        const schema = /^\s*(?:export )?const (\w+Schema)\b/.exec(text)?.[1];
        if (kind === "context") named = undefined;
        else if (schema) named = bySchema.get(squash(schema));
        if (kind !== "context" && text.trim()) owners.add(named ?? declared.findLast((tool) => tool.line <= line));
        if (kind !== "removed") line++;
      }
      for (const owner of owners) if (owner) byTool.get(owner)?.push({ file, ...hunk });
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
