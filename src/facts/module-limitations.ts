import { basename } from "node:path";
import { editFinder, type Edit } from "../generated/edits.js";
import { dissect } from "../generated/read.js";
import { workOut } from "../interpret/program.js";
import { skipped, type Limitation } from "../model/site.js";
import { subjectOf } from "../schema/paths.js";
import { ANY, type ArgumentPath, type Schema } from "../schema/types.js";
import { eventsOf } from "../interpret/events.js";
import { evaluate } from "../interpret/expressions.js";
import type { Machine } from "../interpret/machine.js";
import { execute } from "../interpret/statements.js";
import type { SourceFile } from "../syntax/parse.js";
import type { Value } from "../interpret/values.js";
import { supportOf } from "./support-module.js";
import { guardStateOf } from "./guard-state.js";
import { canBeRewritten, lostModulesOf, type LostModule } from "./lost-modules.js";
import { readToolSchema } from "./read-tool-schema.js";
import { keysOf, nodesAt, type SchemaNode } from "./schema-paths.js";
import type { TracedSite, TracedTool } from "./traced.js";
import { filesOf } from "./usage.js";
import { compareSchemas } from "./weaknesses.js";
import { isZodValue } from "./zod/calls.js";

/** A schema that holds itself has no end. */
const DEEPEST_OBJECT = 6;
const REGENERATE = "delete it and run `toolstrict fix`";
const LACKS_HELPERS = {
  message: "The support module that the guard imports is gone, or lacks one of its helpers.",
  advice: `Restore it from version control, or ${REGENERATE}.`,
};

function limitationOfLost({ at, path, state }: LostModule): Limitation {
  const cause = state === "conflicted" ? "holds the markers of a merge conflict" : "has no guard that can be read";
  const advice =
    state === "conflicted"
      ? "Take either side, and run `toolstrict fix`: it writes the schemas that are then missing."
      : `Restore it from version control, or ${REGENERATE}.`;
  return { ...skipped(at, `${basename(path)} ${cause}.`, advice), isBeyondGuard: true };
}

/** An object that is no longer closed. The guard passes on the caller's own, so keys that Zod drops get through. */
function openedObject(advertised: Schema, edited: Schema, path: ArgumentPath = []): ArgumentPath | undefined {
  const [shown, held] = [nodesAt(advertised, path), nodesAt(edited, path)];
  if (shown.length === 0 || held.length === 0 || path.length > DEEPEST_OBJECT) return undefined;
  const isClosed = (nodes: SchemaNode[]): boolean => nodes.some(({ node }) => node.additionalProperties === false);
  if (isClosed(shown) && !isClosed(held)) return path;
  return [...keysOf(shown), ANY].map((key) => openedObject(advertised, edited, [...path, key])).find(Boolean);
}

/** The value of a row of the table. The interpreter passes over generated schemas, so they are worked out here. */
function zodOfRow(m: Machine, { trace }: TracedTool, file: SourceFile, key: string): Value {
  const guard = eventsOf(trace?.events ?? [], "guard").find((event) => event.guard.at.file === file)?.guard;
  const row = dissect(file.text, file.ast).rows.findLast((one) => one.key === key);
  if (!guard || !row) return undefined;
  const scope = guard.scope.block();
  return workOut(m, () => {
    if (row.schema?.declaration.type === "VariableDeclaration") execute(m, scope, row.schema.declaration);
    return evaluate(m, scope, row.value);
  });
}

/** Why a schema that was edited is no longer known to hold calls to what the tool advertises. */
function doubtOf(m: Machine, tool: TracedTool, file: SourceFile, key: string, { node }: Edit): string | undefined {
  const value = zodOfRow(m, tool, file, key);
  const edited = isZodValue(value)
    ? readToolSchema(m, { value, at: { file, node }, owner: tool.name }).schema
    : undefined;
  if (!edited) return "could not be read";
  if (!tool.schema) return undefined;
  const [shortfall] = compareSchemas(tool.schema, edited);
  if (shortfall) return `is not seen to check ${subjectOf(shortfall.path, "the input")} ${shortfall.promise}`;
  const open = openedObject(tool.schema.json, edited.json);
  return open && `lets unknown keys into ${subjectOf(open, "the input")}`;
}

function limitationOfEdit(m: Machine, tool: TracedTool, file: SourceFile, key: string, edit: Edit): Limitation[] {
  const limitation = (message: string, advice: string): Limitation[] => [
    { at: { file, node: edit.node }, message, advice, effect: "bypass", isBeyondGuard: true },
  ];
  const undo = "Undo the change, or suppress this finding if bad calls are still refused.";
  if (edit.kind === "table")
    return limitation(`This may replace or remove the tool's schema in \`${edit.name}\`.`, undo);
  if (edit.kind !== "schema")
    return limitation(`\`${edit.name}\` was edited, so it may no longer refuse a bad call.`, undo);
  const doubt = doubtOf(m, tool, file, key, edit);
  const advice = `Make the change in the JSON Schema or the config. To have the Zod written afresh, ${REGENERATE}.`;
  return doubt ? limitation(`The tool's generated Zod was edited, and ${doubt}.`, advice) : [];
}

/** Notes on each tool where its generated module is lost, or was edited so that it may no longer enforce. */
export function noteModuleLimitations(m: Machine, sites: TracedSite[]): void {
  const lost = new Map<SourceFile, LostModule[]>();
  const finders = new Map<SourceFile, (key: string) => Edit[]>();
  for (const tool of sites.flatMap(({ tools }) => tools)) {
    const { validation } = tool;
    if (validation.by === "nothing") {
      const modules = lostModulesOf(m.project, tool.trace ? filesOf(tool.trace) : [], lost);
      tool.limitations.push(...modules.filter((module) => !canBeRewritten(module)).map(limitationOfLost));
    }
    if (validation.by !== "guard" || guardStateOf(validation.at.file)?.isNewer) continue;
    const {
      key,
      at: { file },
    } = validation;
    const { module, isLacking } = supportOf(m.project, file);
    if (isLacking) tool.limitations.push({ at: validation.at, ...LACKS_HELPERS, effect: "bypass" });
    const editsOf =
      finders.get(file) ?? editFinder(dissect(file.text, file.ast), module && dissect(module.text, module.ast));
    finders.set(file, editsOf);
    const fileOf = ({ isInSupport }: Edit): SourceFile => (isInSupport && module) || file;
    tool.limitations.push(...editsOf(key).flatMap((edit) => limitationOfEdit(m, tool, fileOf(edit), key, edit)));
  }
}
