import { detectStyle, type Style } from "../../syntax/style.js";
import type { SourceFile } from "../../syntax/parse.js";
import { perObject } from "../../workspace/cache.js";

export const styleOf = perObject((file: SourceFile): Style => detectStyle(file.text));

export const braced = (inside: string, { bracketSpacing }: Pick<Style, "bracketSpacing">): string =>
  bracketSpacing ? `{ ${inside} }` : `{${inside}}`;
