import type { Usage } from "../model/usage.js";
import type { Schema } from "../schema/types.js";
import type { Trace } from "../interpret/trace.js";
import { declaredPaths } from "./accepted-text.js";
import { isExamined } from "./own-checks.js";
import { sinksOf } from "./sinks.js";
import { surviving } from "./text-flow.js";
import { pathKey } from "../schema/paths.js";
import { argumentAt } from "./usage.js";

/** With several endings, since a schema may ask for one. */
export const TRAVERSALS = ["", ".md", ".json", ".txt", ".png", ".pdf", ".csv"].map((ending) => `../../a${ending}`);

export function filePathsOf(schema: Schema, trace: Trace): Usage["filePaths"] {
  const found = new Map<string, Usage["filePaths"][number]>();
  const samples = TRAVERSALS.slice(0, 1);
  for (const { call, holes } of sinksOf(trace).filter(({ kind }) => kind === "path")) {
    for (const hole of holes) {
      const paths = declaredPaths(schema, hole.path).filter((path) => path.length > 0 && !found.has(pathKey(path)));
      if (paths.length === 0 || surviving(hole, samples).length === 0) continue;
      if (isExamined(trace, call, hole.input, samples)) continue;
      for (const path of paths) found.set(pathKey(path), { ...argumentAt(call.at, hole.input), textPath: path });
    }
  }
  return [...found.values()];
}
