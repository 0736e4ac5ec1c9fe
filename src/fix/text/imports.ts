import { dirname } from "node:path";
import type * as t from "@babel/types";
import { quoted } from "../../syntax/style.js";
import type { TextEdit } from "../../model/change.js";
import { importedZodName, moduleSystemOf, sourceOf, topLevelOf } from "../../syntax/imports.js";
import { lineEnd, startWithComments } from "../../syntax/lines.js";
import { endOf, startOf, type At, type SourceFile } from "../../syntax/parse.js";
import { vendorOf } from "../../syntax/vendored.js";
import { moduleTypeOf } from "../../workspace/discover.js";
import { relativePosix } from "../../workspace/paths.js";
import { insertAt } from "./edits.js";
import { claimName, namesIn } from "../../syntax/names.js";
import { styleOf } from "./style.js";
import { braced } from "./style.js";

/** Adds an import, or a `require`, after the last one that comes before `user`. `names` is what goes in the braces. */
export function addImport(user: At, names: { imported: string; local: string }[], specifier: string): TextEdit {
  const { file } = user;
  const style = styleOf(file);
  const isEsm = moduleSystemOf(file) === "esm";
  const host = topLevelOf(user);
  const isEarlierImport = (node: t.Statement): boolean =>
    startOf(node) < startOf(host) &&
    (isEsm ? node.type === "ImportDeclaration" : !!sourceOf(node)) &&
    !vendorOf(file, node);
  const last = file.ast.program.body.findLast(isEarlierImport);

  const list = names.map(({ imported, local }) =>
    imported === local ? local : `${imported}${isEsm ? " as" : ":"} ${local}`,
  );
  const braces = braced(list.join(", "), style);
  const quote = last?.type === "ImportDeclaration" ? (file.text[startOf(last.source)] as '"' | "'") : style.quote;
  const source = quoted(specifier, { quote });
  const end = (last ? file.text[endOf(last) - 1] === ";" : style.semicolons) ? ";" : "";
  const statement = isEsm ? `import ${braces} from ${source}${end}` : `const ${braces} = require(${source})${end}`;
  if (!last) {
    const isBundle = file.ast.program.body.some((node) => vendorOf(file, node));
    const first = isBundle || !isEsm ? host : (file.ast.program.body[0] as t.Statement);
    return insertAt(file, startWithComments({ file, node: first }), statement + style.eol + style.eol);
  }
  const rest = file.text.slice(endOf(last), lineEnd(file.text, endOf(last)));
  const endsLine = /^\s*(?:\/\/.*)?$/.test(rest);
  return insertAt(
    file,
    endOf(last) + (endsLine ? rest.length : 0),
    style.eol + statement + (endsLine ? "" : style.eol),
  );
}

/** The name by which `user` can reach Zod, with the import where the file has none. */
export function importZod(user: At): { z: string; edits: TextEdit[] } {
  const { program } = user.file.ast;
  const existing = importedZodName(user.file);
  if (existing) return { z: existing, edits: [] };
  const z = claimName(namesIn(program), "z", "zod");
  return { z, edits: [addImport(user, [{ imported: "z", local: z }], "zod")] };
}

async function typeScriptExtension(file: SourceFile): Promise<"js" | "ts" | "none"> {
  const relative = file.ast.program.body
    .map(sourceOf)
    .find((source) => /^\.\.?\/(?!.*\.(?:json|css)$)/.test(source ?? ""));
  if (relative) return /\.[cm]?jsx?$/.test(relative) ? "js" : /\.[cm]?tsx?$/.test(relative) ? "ts" : "none";
  const { getTsconfig } = await import("get-tsconfig");
  let options;
  try {
    options = getTsconfig(dirname(file.path))?.config.compilerOptions;
  } catch {
    // A tsconfig that extends one which is not installed says nothing.
  }
  if (options?.allowImportingTsExtensions) return "ts";
  const isBundled = options?.moduleResolution?.toLowerCase() === "bundler" && options.noEmit;
  return moduleTypeOf(file.path) === "module" && !isBundled ? "js" : "none";
}

/** How `file` would import a module of its package. */
export async function specifierFor(file: SourceFile, module: string): Promise<string> {
  const path = relativePosix(dirname(file.path), module).replace(/^(?!\.\.\/)/, "./");
  if (file.language !== "ts") return path;
  const extension = await typeScriptExtension(file);
  if (extension === "ts") return path;
  return extension === "none" && path.endsWith(".ts") ? path.slice(0, -3) : path.replace(/ts$/, "js");
}
