import { existsSync } from "node:fs";
import { GUARD_DEPENDENCY } from "../generated/connection/stamp.js";
import type { Audit, FileError, Finding, ReviewNote } from "../model/audit.js";
import type { FileChange } from "../model/change.js";
import type { FixSettings } from "../model/settings.js";
import { mapForJest } from "../fix/jest-mapping.js";
import { FixSession } from "../fix/session.js";
import { type Loading, Project } from "../syntax/project.js";
import type { Package } from "../workspace/types.js";
import { planDependency } from "../workspace/add-dependency.js";
import { planPublishedFile, planZodDependency, zodTargetOf } from "../workspace/zod.js";
import { analyse, prefilter, type Analysis } from "./analyse.js";
import { applyPass } from "./apply-pass.js";
import { keyOfServer, type Choice } from "./connection/choose.js";
import { listGrowthOf } from "./list-growth.js";
import { planPass } from "./pass.js";

/** What fixing one package would do. Nothing has been written. */
export interface PackagePlan {
  before: Audit;
  /** The audit of the changed text. */
  after: Audit;
  /** The findings of `before` that the changes close. */
  fixed: Finding[];
  /** These go together or not at all. */
  changes: FileChange[];
  review: ReviewNote[];
  /** About how many bytes the changes add to the tool list that clients get. */
  listGrowth?: number;
  /** The command that installs what the changes add to the manifest. */
  install?: string;
}

/** One fix can open the way for another, but never for long. */
const MOST_PASSES = 12;

function fixedFindings(before: Audit, after: Audit): Finding[] {
  // A finding that stays at a lower severity, as `unchecked-path` does, is not fixed.
  const keyOf = ({ rule, tool, field }: Finding): string => JSON.stringify([rule, tool, field]);
  const remaining = new Set(after.findings.map(keyOf));
  return before.findings.filter((finding) => (finding.fixable || finding.unsafeFix) && !remaining.has(keyOf(finding)));
}

function planManifest(project: Project, sessions: FixSession[]): string | undefined {
  const { pkg } = project;
  const read = (file: string): string => project.text(file);
  const commands = new Set<string>();
  const take = ({ changes, install }: ReturnType<typeof planDependency>): void => {
    for (const { file, after } of changes) project.change(file, after);
    if (install) commands.add(install);
  };
  if (sessions.some(({ needsZod }) => needsZod)) take(planZodDependency(pkg, read));
  if (sessions.some(({ needsValidator }) => needsValidator)) take(planDependency(pkg, read, GUARD_DEPENDENCY));
  for (const [module, importer] of sessions.flatMap((session) => [...session.newModules])) {
    if (pkg.manifest) project.change(pkg.manifest, planPublishedFile(pkg, read(pkg.manifest), importer, module));
  }
  return [...commands].join(" && ") || undefined;
}

function changesOf(project: Project, sessions: FixSession[]): FileChange[] {
  const isNew = (file: string): boolean => sessions.some(({ newModules }) => newModules.has(file)) || !existsSync(file);
  return [...project.changed]
    .map(([file, after]) => ({ file, before: isNew(file) ? null : project.original(file), after }))
    .filter(({ before, after }) => before !== after);
}

function abandoned(before: Audit, errors: FileError[]): PackagePlan {
  return { before, after: { ...before, errors: [...before.errors, ...errors] }, fixed: [], changes: [], review: [] };
}

/** The servers that are to be guarded at their connection, by what outlasts an edit. */
function guardedIn({ choices }: Analysis): Map<string, Choice> {
  const servers = [...choices.keys()];
  const guarded = [...choices].filter(([, { enforce }]) => enforce === "connection");
  return new Map(guarded.map(([server, choice]) => [keyOfServer(server, servers), choice]));
}

/**
 * Fixes a package in memory, pass by pass, until a fresh analysis finds nothing more to do.
 * `given` holds texts that stand in for what is on disk. `settled` is what an earlier try found out about the servers.
 */
export async function planPackage(
  pkg: Package,
  settings: FixSettings,
  options: Loading & { given?: ReadonlyMap<string, string> } = {},
  settled: ReadonlyMap<string, Choice> = new Map(),
): Promise<PackagePlan> {
  const { given = new Map(), ...loading } = options;
  const project = new Project(pkg, loading);
  for (const [file, text] of given) if (text !== project.text(file)) project.change(file, text);
  const list = prefilter(project);
  let analysis = analyse(project, list, settings, settled);
  const guarded = new Map([...settled, ...guardedIn(analysis)]);
  const { audit: before, sites: firstSites } = analysis;
  const sessions: FixSession[] = [];
  const owed = new Set<string>();

  for (;;) {
    const session = new FixSession(project, settings, analysis.sites);
    await planPass(analysis, session, owed);
    const changed = await applyPass(session);
    if (changed.length === 0) break;
    if (sessions.length === MOST_PASSES) {
      const message = `was still changing after ${MOST_PASSES} rounds of fixes, so the package was left as it is. This is a fault in toolstrict; \`--only\` or \`--skip\` may get round it.`;
      return abandoned(
        before,
        changed.map((file) => ({ file, message })),
      );
    }
    const broken = changed.find((file) => !project.load(file));
    if (broken) {
      const cause = project.errors.get(broken)?.message;
      return abandoned(before, [
        { file: broken, message: `the fixed text ${cause}, so the package was left as it is` },
      ]);
    }
    sessions.push(session);
    analysis = analyse(project, list, settings, guarded);
    // Some limits of the source show only once it is edited. The guard then makes those edits needless.
    const late = [...guardedIn(analysis)].filter(([key]) => !guarded.has(key));
    if (late.length > 0) return planPackage(pkg, settings, options, new Map([...guarded, ...late]));
  }

  for (const [module, importer] of sessions.flatMap(({ newModules }) => [...newModules]))
    mapForJest(project, module, importer);
  const install = settings.inline ? undefined : planManifest(project, sessions);
  const notes = sessions.flatMap((session) => session.notes).map((note) => [note.tool + note.message, note] as const);
  // A note points at its tool as the fixed code has it.
  const places = new Map(
    analysis.audit.tools.map(({ name, file, line, column, via }) => [
      name + (via?.file ?? file),
      { file, line, column },
    ]),
  );
  const review = [...new Map(notes).values()].map((note): ReviewNote => ({
    ...note,
    ...places.get(note.tool + note.file),
  }));
  const after = analysis.audit;
  const listGrowth = sessions.length > 0 ? listGrowthOf(firstSites, analysis.sites, zodTargetOf(project.pkg).major) : 0;
  return {
    before,
    after,
    fixed: fixedFindings(before, after),
    changes: changesOf(project, sessions),
    review,
    listGrowth,
    install,
  };
}
