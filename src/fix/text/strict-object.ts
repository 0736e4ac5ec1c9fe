import type { SourceFile } from "../../syntax/parse.js";
import { hasFormatter } from "../format/layout.js";

/** A formatter puts the calls of `z.object({ … }).strict()` on lines of their own, which moves every field in the diff. */
export const prefersStrictObject = (file: SourceFile): boolean => hasFormatter(file.path);

/** What goes before and after a shape to make it an object that refuses unknown keys. */
export function strictObjectAround(file: SourceFile, z: string): [string, string] {
  return prefersStrictObject(file) ? [`${z}.strictObject(`, ")"] : [`${z}.object(`, ").strict()"];
}
