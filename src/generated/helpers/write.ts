import type { File } from "@babel/types";
import { closure } from "../../schema/collections.js";
import { startOf } from "../../syntax/parse.js";
import type { Splice } from "../options.js";
import type { Formatter } from "../pieces.js";
import { parseModule } from "../link.js";
import { applySplices } from "../splices.js";
import { COMMONJS_EXPORTS, type TopLevel } from "../statements.js";
import { exportsOf, importOfZod, type ModuleKind } from "../module-kind.js";
import { shapeOf } from "../shape.js";
import { helperFor, helperNames, isHelperName, usualName, type HelperDialect } from "./catalogue.js";
import { hasEditedHelper, headerEndOf, helpersIn, isHelperComment, usualShapeOf, type HelperFile } from "./read.js";

interface HelperOptions extends HelperDialect, ModuleKind {
  /** The local names that the file's own code has come to use, and that nothing declares yet. */
  missing: readonly string[];
  /** Makes it the support module, with these exports. */
  exported?: readonly string[];
  /** Where the first helper of a user's file goes. In a module of ours they go last. */
  offset?: number;
  format: Formatter;
}

const SEPARATOR = "// toolstrict-helper";

/** Where a helper starts, with the comments that were written above it. */
function startOfHelper(helper: TopLevel): number {
  const above = helper.preface.at(-1);
  return above && !helper.stamp && isHelperName(helper.name) && isHelperComment(helper, above)
    ? startOf(above)
    : helper.start;
}

/** Takes out a helper and the blank lines after it. */
export function removalOf(text: string, helper: TopLevel): Splice {
  const gap = /^\s*\n|^\s*$|^/.exec(text.slice(helper.end, helper.end + 200))?.[0] ?? "";
  return { start: startOfHelper(helper), end: helper.end + gap.length, text: "" };
}

/** The local names of the helpers that the file needs, each with whether its code is to be the runtime's. */
function neededIn(file: HelperFile, options: HelperOptions): Map<string, boolean> {
  const { statements, declared, helpers, nameOf } = file;
  const isRoot = (one: TopLevel): boolean =>
    helpers.get(one) !== "untouched" && !(options.exported && one.name === COMMONJS_EXPORTS);
  const isHelper = (name: string): boolean => helpers.has(declared.get(name) as TopLevel);
  // A helper that the user has edited may rely on the others as they are.
  const isFrozen = hasEditedHelper(file);
  const isFresh = (name: string): boolean =>
    !declared.has(name) || (helpers.get(declared.get(name) as TopLevel) === "untouched" && !isFrozen);
  const localName = (helper: string): string =>
    options.missing.find((one) => usualName(one) === helper) ?? nameOf(helper);
  const usedBy = (name: string): string[] =>
    isFresh(name)
      ? helperFor(usualName(name), options).uses.map(localName)
      : [...(declared.get(name)?.shape.uses ?? [])].filter(isHelper);
  const roots = statements.filter(isRoot).flatMap(({ shape }) => [...shape.uses].filter(isHelper));
  const needed = closure([...roots, ...options.missing, ...(options.exported ?? [])], usedBy);
  return new Map([...needed].map((name) => [name, isFresh(name)]));
}

/** The code of each of these helpers as it is to stand in the file. */
async function codeOf(
  names: string[],
  all: string[],
  z: string | undefined,
  options: HelperOptions,
): Promise<string[]> {
  if (names.length === 0) return [];
  const locals = new Map(all.map((name) => [usualName(name), name]));
  const isExported = (name: string): boolean => options.moduleSystem === "esm" && !!options.exported?.includes(name);
  const codes = names.map((name) =>
    helperFor(usualName(name), options)
      .code.replace(/(?<![\w$.])\w+/g, (word) => locals.get(word) ?? word)
      .replace(/(?<![\w`])z\.(?=\w)/g, () => (z ? `${z}.` : 'import("zod").'))
      .replace(/^(?=function |const |type )/m, isExported(name) ? "export " : ""),
  );
  const formatted = await options.format(codes.map((code) => `${SEPARATOR}\n${code}`).join("\n\n"));
  return formatted
    .split(SEPARATOR)
    .slice(1)
    .map((code) => code.trim());
}

/** Adds the helpers that a file lacks, renews those of an older version, and takes out those that nothing uses. */
export async function updateHelpers(text: string, ast: File, options: HelperOptions): Promise<string> {
  const file = helpersIn(ast);
  const { statements, declared, helpers } = file;
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const needed = neededIn(file, options);
  const order = helperNames();
  const rank = (name: string): number => order.indexOf(usualName(name));
  const helperOf = (name: string) => helperFor(usualName(name), options);
  const splices: Splice[] = [];

  const isCurrent = (name: string): boolean => {
    const old = declared.get(name);
    const { code, isType } = helperOf(name);
    if (isType && options.language === "js")
      return !code || new RegExp(String.raw`@typedef[^/]*\} ${name}\b`).test(text);
    return !!old && !old.stamp && usualShapeOf(old, file.z) === shapeOf(parseModule(code).program.body[0]!).output;
  };
  const due = [...needed].flatMap(([name, isFresh]) => (isFresh && !isCurrent(name) ? [name] : []));
  due.sort((a, b) => rank(a) - rank(b));

  const needs = new Set([...needed.keys()].map((name) => helperOf(name).needsZod));
  const zodUse = needs.has("value") ? "value" : needs.has("type") && options.language === "ts" ? "type" : undefined;
  const z = file.z ?? (zodUse && "z");
  const codes = await codeOf(due, [...needed.keys()], z, options);

  const kept = [...helpers.keys()].filter((one) => needed.has(one.name));
  const exportList = declared.get(COMMONJS_EXPORTS);
  const end =
    kept.at(-1)?.end ??
    (file.isModule
      ? (statements.findLast((one) => one !== exportList && !helpers.has(one))?.end ?? headerEndOf(ast) ?? 0)
      : undefined);
  // New constants stand in a row.
  const isNewConstant = (index: number): boolean =>
    /^(?:export )?const /m.test(codes[index] ?? "") && !declared.has(due[index] ?? "");
  const gapAfter = (index: number): string => eol.repeat(isNewConstant(index) && isNewConstant(index + 1) ? 1 : 2);
  for (const [index, name] of due.entries()) {
    const [code, old] = [codes[index] as string, declared.get(name)];
    const next = kept.find((one) => rank(one.name) > rank(name));
    const before = next ? startOfHelper(next) : end === undefined ? options.offset : undefined;
    if (old) splices.push({ start: startOfHelper(old), end: old.end, text: code });
    else if (before !== undefined) splices.push({ start: before, end: before, text: code + gapAfter(index) });
    else splices.push({ start: end ?? 0, end: end ?? 0, text: gapAfter(index - 1) + code });
  }
  for (const [helper, standing] of helpers) {
    const { name, node, declaration } = helper;
    if (!needed.has(name)) splices.push(removalOf(text, helper));
    else if (options.exported && options.moduleSystem === "esm" && !due.includes(name)) {
      const isExported = options.exported.includes(name);
      if (isExported || standing === "untouched")
        splices.push({ start: startOf(node), end: startOf(declaration), text: isExported ? "export " : "" });
    }
  }
  const [imports = [], exports = []] = options.exported ? await frameOf(text, ast, zodUse, options) : [];
  const updated = applySplices(text, [...imports, ...splices, ...exports]);
  return file.isModule ? updated.trimEnd() + eol : updated;
}

/** The support module's import of Zod and, in CommonJS, its list of exports. */
async function frameOf(
  text: string,
  ast: File,
  zodUse: "value" | "type" | undefined,
  options: HelperOptions,
): Promise<Splice[][]> {
  const { statements, declared, helpers } = helpersIn(ast);
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const put = async (old: TopLevel | undefined, offset: number, gap: string, code: string): Promise<Splice[]> => {
    const formatted = code && (await options.format(code)).trim();
    if (!old) return code ? [{ start: offset, end: offset, text: gap + formatted }] : [];
    if (!code) return [{ start: old.start - eol.length, end: old.end, text: "" }];
    const isSame = shapeOf(parseModule(code).program.body[0]!).output === old.shape.output;
    return isSame ? [] : [{ start: old.start, end: old.end, text: formatted }];
  };
  const oldImport = declared.get("z");
  const isUsers = (one: TopLevel): boolean => one !== oldImport && helpers.get(one) !== "untouched";
  const isZodKept =
    oldImport && zodUse !== "value" && statements.some((one) => isUsers(one) && one.shape.uses.has("z"));
  const header = headerEndOf(ast) ?? 0;
  const imports = isZodKept ? [] : await put(oldImport, header, eol, zodUse ? importOfZod(options, zodUse) : "");
  if (options.moduleSystem === "esm") return [imports];
  const list = declared.get(COMMONJS_EXPORTS);
  const own = [...(list?.shape.uses ?? [])].filter(
    (name) => declared.has(name) && !helpers.has(declared.get(name) as TopLevel),
  );
  const code = exportsOf(options, [...(options.exported ?? []), ...own]);
  return [imports, await put(list, text.trimEnd().length, eol + eol, code)];
}
