import { dirname } from "node:path";
import type { HelperDialect } from "../../generated/helpers/catalogue.js";
import type { ModuleKind } from "../../generated/module-kind.js";
import type { Formatter } from "../../generated/pieces.js";
import type { SourceFile } from "../../syntax/parse.js";
import type { Project } from "../../syntax/project.js";
import { zodTargetOf } from "../../workspace/zod.js";
import { formatGenerated } from "../format/format.js";
import { compilerOptionsOf, moduleKindOf } from "../text/imports.js";
import { styleOf } from "../text/style.js";

/** Types in comments are a third of a JavaScript module, so only a project that checks them gets them. */
function checksJavaScript({ path, text, language }: SourceFile): boolean {
  if (language === "ts") return false;
  const isAsked = (config: string): boolean => compilerOptionsOf(dirname(path), config)?.checkJs === true;
  return (
    /^\/\/ *@ts-check\b/m.test(text) ||
    (/\bcheckCall\b/.test(text) && /^ \* @(?:param|template) .*\n[^]*\bcheckCall\b/m.test(text)) ||
    ["tsconfig.json", "jsconfig.json"].some(isAsked)
  );
}

/** How generated code at `path` is written, so that it goes with the file `like`. */
export function dialectOf(
  project: Project,
  like: SourceFile,
  path = like.path,
): HelperDialect & ModuleKind & { format: Formatter } {
  return {
    ...moduleKindOf(like),
    zod: zodTargetOf(project.pkg).major,
    checkJs: checksJavaScript(like),
    format: (code) => formatGenerated(code, path, styleOf(like)),
  };
}
