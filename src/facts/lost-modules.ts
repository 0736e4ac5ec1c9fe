import { existsSync } from "node:fs";
import { basename } from "node:path";
import { isCall, lastName } from "../syntax/ast.js";
import type { At, SourceFile } from "../syntax/parse.js";
import type { Project } from "../syntax/project.js";
import { walk } from "../syntax/walk.js";
import { moduleExtensionOf, withoutExtension } from "../workspace/extensions.js";
import { guardStateOf } from "./guard-state.js";

/** A generated module that a file imports its guard from, and that has none. */
export interface LostModule {
  path: string;
  /** The specifier that names it. */
  at: At;
  /** A module that is blank or gone can be written afresh. Any other may hold the user's work. */
  state: "blank" | "gone" | "conflicted" | "damaged";
  takesJson: boolean;
  takesNames: boolean;
}

const GUARD_NAME = /^parseTool(?:Input|Json)\d*$/;
const SPECIFIER = /^\.\/[^/]+\.schemas(\d*)(?:\.[cm]?[jt]s)?$/;

/** The path of a file's first, second or later generated module. */
export function modulePath(file: SourceFile, count: number): string {
  return `${withoutExtension(file.path)}.schemas${count > 1 ? count : ""}.${moduleExtensionOf(file.path)}`;
}

function stateOf(project: Project, path: string): LostModule["state"] | undefined {
  if (!project.changed.has(path) && !existsSync(path)) return "gone";
  const text = project.text(path);
  if (text.trim() === "" && !project.problem(path)) return "blank";
  const module = project.load(path);
  if (module) return guardStateOf(module) ? undefined : "damaged";
  return /^(?:<{7}|>{7})(?:\s|$)/m.test(text) ? "conflicted" : "damaged";
}

function lostModulesIn(project: Project, file: SourceFile): LostModule[] {
  if (!file.text.includes(".schemas") || !file.text.includes("parseTool")) return [];
  const lost: Pick<LostModule, "path" | "at" | "state">[] = [];
  let takesNames = false;
  walk(file.ast.program, (node) => {
    if (isCall(node) && GUARD_NAME.test(lastName(node.callee) ?? "")) takesNames ||= node.arguments.length > 2;
    const match = node.type === "StringLiteral" ? SPECIFIER.exec(node.value) : null;
    if (!match) return;
    const path = modulePath(file, Number(match[1] || 1));
    const isOwn = match[0].startsWith(`./${basename(path).replace(/\.\w+$/, "")}`);
    const state = isOwn && (project.resolve(file.path, match[0]) ?? path) === path ? stateOf(project, path) : undefined;
    if (state) lost.push({ path, at: { file, node }, state });
  });
  return lost.map((module) => ({ ...module, takesNames, takesJson: file.text.includes("parseToolJson") }));
}

/** The lost modules of the files that some calls pass through. */
export function lostModulesOf(
  project: Project,
  files: SourceFile[],
  known = new Map<SourceFile, LostModule[]>(),
): LostModule[] {
  return [...new Set(files)].flatMap(
    (file) => known.get(file) ?? known.set(file, lostModulesIn(project, file)).get(file) ?? [],
  );
}

export const canBeRewritten = ({ state }: LostModule): boolean => state === "blank" || state === "gone";
