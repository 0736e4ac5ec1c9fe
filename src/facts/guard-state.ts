import { isConnectionGuard } from "../generated/connection/read.js";
import { GUARD_FUNCTION } from "../generated/connection/stamp.js";
import { isGuardFunction, readGuard, type GuardState } from "../generated/read.js";
import type { Validation } from "../model/site.js";
import type { At, SourceFile } from "../syntax/parse.js";
import { perObject } from "../workspace/cache.js";

/** What toolstrict has generated in a file, if anything. */
export const guardStateOf = perObject((file: SourceFile): GuardState | undefined => readGuard(file.text, file.ast));

/** The name of the generated guard that a function is. */
export function guardNameOf({ file, node }: At): string | undefined {
  if (node.type !== "FunctionDeclaration") return undefined;
  if (node.id?.name === GUARD_FUNCTION) return isConnectionGuard(file.text) ? GUARD_FUNCTION : undefined;
  const state = guardStateOf(file);
  const isGuard = state?.functions.some(({ start }) => start === node.start);
  return isGuard || (state?.isNewer && isGuardFunction(node, file.text)) ? node.id?.name : undefined;
}

export function stampOf(guard: At, key: string): Omit<Extract<Validation, { by: "guard" }>, "by"> | undefined {
  const state = guardStateOf(guard.file);
  // What a later release wrote is taken on trust, and never touched.
  const stamp = state?.isNewer ? { source: undefined, isEdited: () => true, without: [] } : state?.tools.get(key);
  return stamp && { at: guard, key, source: stamp.source, isEdited: stamp.isEdited(), without: stamp.without };
}
