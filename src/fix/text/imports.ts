import { basename, dirname } from "node:path";
import type * as t from "@babel/types";
import { quoted } from "../../syntax/style.js";
import type { TextEdit } from "../../model/change.js";
import { contains, isCall, keyName, lastName, unwrap } from "../../syntax/ast.js";
import { endOf, startOf, type At, type SourceFile } from "../../syntax/parse.js";
import { vendorOf } from "../../syntax/vendored.js";
import { moduleTypeOf } from "../../workspace/discover.js";
import { insertAt, lineEnd, lineStart } from "./edits.js";
import { claimName, namesIn } from "./names.js";
import { styleOf } from "./style.js";

/** The module that a top-level statement imports or requires. */
function sourceOf(node: t.Statement): string | undefined {
  if (node.type === "ImportDeclaration") return node.source.value;
  let value = node.type === "VariableDeclaration" ? node.declarations[0]?.init : undefined;
  while (value && (value.type === "MemberExpression" || isCall(value))) {
    if (value.type === "MemberExpression") value = unwrap(value.object) as t.Expression;
    else {
      const [first] = value.arguments;
      if (lastName(value.callee) === "require") return first?.type === "StringLiteral" ? first.value : undefined;
      value = lastName(value.callee)?.startsWith("_") ? (first as t.Expression | undefined) : undefined;
    }
  }
  return undefined;
}

export function moduleSystemOf({ ast, path, language }: SourceFile): "esm" | "cjs" {
  const { body } = ast.program;
  if (body.some(({ type }) => /^(?:Import|Export)/.test(type))) return "esm";
  if (body.some(sourceOf)) return "cjs";
  return language === "ts" || moduleTypeOf(path) === "module" ? "esm" : "cjs";
}

/** The statement of the program that holds a node. */
export const topLevelOf = ({ file, node }: At): t.Statement =>
  file.ast.program.body.find((statement) => contains(statement, node)) as t.Statement;

/** The start of a statement's line, or of the comments right above it. A file's header is not among them. */
export function startWithComments({ file, node }: At): number {
  const { text } = file;
  const ownLine = (offset: number): number | undefined => {
    const start = lineStart(text, offset);
    return /^[ \t]*$/.test(text.slice(start, offset)) ? start : undefined;
  };
  const own = ownLine(startOf(node));
  if (own === undefined || node === file.ast.program.body[0]) return own ?? startOf(node);
  let start = own;
  for (const comment of (file.ast.comments ?? []).filter(({ end = 0 }) => end <= own).reverse()) {
    const above = ownLine(comment.start ?? 0);
    const isHeading = vendorOf(file, comment) !== vendorOf(file, { start: (comment.start ?? 0) - 1 });
    if (above === undefined || isHeading || !/^[ \t]*\r?\n$/.test(text.slice(comment.end, start))) break;
    start = above;
  }
  return start;
}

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
  const braces = style.bracketSpacing ? `{ ${list.join(", ")} }` : `{${list.join(", ")}}`;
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

function zodNameIn(node: t.Statement): string | undefined {
  if (sourceOf(node) !== "zod") return undefined;
  if (node.type === "ImportDeclaration") {
    const isZod = (one: t.ImportDeclaration["specifiers"][number]): boolean =>
      one.type !== "ImportSpecifier" || (keyName(one.imported, false) === "z" && one.importKind !== "type");
    return node.importKind === "type" ? undefined : node.specifiers.find(isZod)?.local.name;
  }
  const id = (node as t.VariableDeclaration).declarations[0]?.id;
  if (id?.type !== "ObjectPattern") return id && lastName(id);
  const property = id.properties.find((one) => one.type === "ObjectProperty" && keyName(one.key, one.computed) === "z");
  return property?.type === "ObjectProperty" ? lastName(property.value) : undefined;
}

/** The name by which `user` can reach Zod, with the import where the file has none. */
export function importZod(user: At): { z: string; edits: TextEdit[] } {
  const { program } = user.file.ast;
  const existing = program.body.map(zodNameIn).find(Boolean);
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

/** How `file` would import a module beside it. */
export async function specifierFor(file: SourceFile, module: string): Promise<string> {
  const path = `./${basename(module)}`;
  if (file.language !== "ts") return path;
  const extension = await typeScriptExtension(file);
  if (extension === "ts") return path;
  return extension === "none" && path.endsWith(".ts") ? path.slice(0, -3) : path.replace(/ts$/, "js");
}
