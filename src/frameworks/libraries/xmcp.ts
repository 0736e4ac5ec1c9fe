import { parse } from "node:path";
import { isZodShape, isZodValue } from "../../facts/zod/calls.js";
import type { Program } from "../../interpret/program.js";
import { is, ownValue } from "../../interpret/values.js";
import { ancestorsOf } from "../../syntax/ast.js";
import type { At, SourceFile } from "../../syntax/parse.js";
import { isTestFile } from "../../syntax/importers.js";
import { specifierOf, type Framework, type Library } from "../framework.js";
import type { Declared } from "../own-handler/site.js";
import { noteToolsFolder } from "./define.js";
import { parsedBy } from "./schema-kinds.js";
import { sitesOfTools } from "./sites.js";

export const XMCP: Library = {
  id: "xmcp",
  packages: ["xmcp"],
  types: ["ToolMetadata", "ToolExtraArguments"],
  isMcp: true,
};

/** Prompts and resources are files with the same exports, in other folders. */
const TOOLS_FOLDER = /^.*?[\\/]tools[\\/]/;
const IMPORTS_XMCP = /["']xmcp["']/;
const NO_SHAPE = { advice: "xmcp takes only a plain object of Zod fields. Export the `.shape`." };
const SHAPE = {
  ...parsedBy("xmcp"),
  isMap: true,
  closingAdvice: "xmcp drops them, and has no way to refuse them. Suppress this finding.",
};

const isExported = (at: At): boolean => ancestorsOf(at).some(({ type }) => type === "ExportNamedDeclaration");

function read(program: Program, file: SourceFile): Declared[] {
  const [metadata, schema, handler] = ["metadata", "schema", "default"].map((name) => program.exported(file, name));
  if (handler === undefined) return [];
  noteToolsFolder(program, file);
  const at: At = is(metadata, "object")
    ? metadata.at
    : is(handler, "function")
      ? handler.at
      : { file, node: file.ast.program };
  const name = ownValue(metadata, "name") ?? parse(file.path).name;
  const schemaAt = schema && typeof schema === "object" && "at" in schema ? schema.at : at;
  const description = ownValue(metadata, "description");
  const checks = isZodValue(schema) && !isZodShape(schema) ? { ignored: NO_SHAPE } : SHAPE;
  return [{ framework: "xmcp", at, name, description, schema, schemaAt, handler, ...checks }];
}

/** Each tool is a file that exports its handler as the default, and may export `metadata` and a Zod shape as `schema`. */
export const xmcp: Framework = {
  prefilter: [specifierOf(XMCP.packages)],
  watches: (node, file) =>
    node.type === "ObjectExpression" && IMPORTS_XMCP.test(file.text) && isExported({ file, node }),
  sites: sitesOfTools((_, program) => {
    const { project } = program;
    const folderOf = (path: string): string | undefined => TOOLS_FOLDER.exec(path.slice(project.pkg.root.length))?.[0];
    const known = program.files().filter(({ text }) => IMPORTS_XMCP.test(text));
    const folders = new Set(known.flatMap(({ path }) => folderOf(path) ?? []));
    const typed = known.filter(({ text }) => /\bToolMetadata\b/.test(text)).map(({ path }) => path);
    const paths =
      known.length === 0
        ? []
        : project.pkg.files.filter((path) => typed.includes(path) || folders.has(folderOf(path) ?? ""));
    return paths.flatMap((path) => {
      const file = isTestFile(project, path) ? undefined : project.load(path);
      return file ? read(program, file) : [];
    });
  }),
};
