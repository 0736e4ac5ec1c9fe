import type { Comment, File } from "@babel/types";
import { closure } from "../../schema/collections.js";
import { freeName } from "../../schema/wording.js";
import { importedZodName } from "../../syntax/imports.js";
import { namesIn } from "../../syntax/names.js";
import type { SourceFile } from "../../syntax/parse.js";
import { cached, perObject } from "../../workspace/cache.js";
import { digest } from "../fingerprint.js";
import { parseModule } from "../link.js";
import { RELEASED_COMMENTS, RELEASED_SHAPES } from "../released.js";
import { shapeOf } from "../shape.js";
import { formatOf, notesOf, wordsOf } from "../stamp.js";
import { byName, topLevelsOf, type TopLevel } from "../statements.js";
import { helperFor, isHelperName, usualName, type HelperDialect } from "./catalogue.js";
import { importedHelpers } from "./imports.js";

/** `annotated` code is as it was written, with a comment of the user's in it. Only `untouched` code is ever rewritten. */
export type Standing = "untouched" | "annotated" | "edited";

/** The helpers that a file declares. They have no stamps: each is known by its name and its shape. */
export interface HelperFile {
  statements: TopLevel[];
  declared: Map<string, TopLevel>;
  helpers: Map<TopLevel, Standing>;
  /** Whether toolstrict wrote the whole file. */
  isModule: boolean;
  /** The local name of Zod. */
  z: string | undefined;
  /** The name that a helper has in the file, or is to get. */
  nameOf(helper: string): string;
}

const DIALECTS: HelperDialect[] = ([4, 3] as const).flatMap((zod) => [
  { language: "ts", zod },
  { language: "js", zod },
  { language: "js", zod, checkJs: true },
]);

interface Version {
  shape: string | undefined;
  comments: string[];
}

const versions = new Map<string, Version>();

const digestOf = (comment: Comment): string => digest(wordsOf(comment).replaceAll('import("zod").', "z."));

function versionOf(code: string): Version {
  const { program, comments } = parseModule(code);
  return { shape: program.body[0] && shapeOf(program.body[0]).output, comments: (comments ?? []).map(digestOf) };
}

/** Whether a helper fits in some language and on some Zod. Each takes long to work out, so the first to fit is the last. */
const hasVersion = ({ name }: TopLevel, fits: (version: Version) => boolean): boolean =>
  DIALECTS.some((dialect) => {
    const { code } = helperFor(usualName(name), dialect);
    return fits(cached(versions, code, () => versionOf(code)));
  });

/** A helper's shape as it would be with the usual names, and without `export`. */
export function usualShapeOf(helper: TopLevel, z: string | undefined): string {
  const rename = (name: string): string => (name === z ? "z" : usualName(name));
  const isUsual = helper.node === helper.declaration && [...helper.shape.uses].every((name) => rename(name) === name);
  return (isUsual ? helper.shape : shapeOf(helper.declaration, rename)).output;
}

export function isHelperComment(helper: TopLevel, comment: Comment): boolean {
  const key = digestOf(comment);
  return RELEASED_COMMENTS.has(key) || hasVersion(helper, ({ comments }) => comments.includes(key));
}

function standingOf(helper: TopLevel, z: string | undefined): Standing {
  const { stamp, comments } = helper;
  if (stamp) return helper.isUsers ? "edited" : notesOf(comments) === stamp.notes ? "untouched" : "annotated";
  const shape = usualShapeOf(helper, z);
  if (!RELEASED_SHAPES.has(shape) && !hasVersion(helper, (version) => version.shape === shape)) return "edited";
  return comments.every((comment) => isHelperComment(helper, comment)) ? "untouched" : "annotated";
}

/** Where the two lines of a module's header end. Only comments, such as a licence, may stand above them. */
export function headerEndOf({ comments, program }: File): number | undefined {
  const codeStart = (program.interpreter ?? program.directives[0] ?? program.body[0])?.start ?? Infinity;
  const above = (comments ?? []).filter(({ start = 0 }) => start < codeStart);
  const index = above.findIndex(({ value }) => formatOf(`//${value}`) !== undefined);
  return index < 0 ? undefined : (above[index + 1] ?? above[index])?.end;
}

function read(ast: File): HelperFile {
  const statements = topLevelsOf(ast);
  const declared = byName(statements);
  const z = importedZodName({ ast }) ?? (declared.get("z")?.isImport ? "z" : undefined);
  const isModule = headerEndOf(ast) !== undefined;
  const imported = importedHelpers(ast);

  const named = statements.filter(
    (one) => one.names.length === 1 && isHelperName(one.name) && !one.isImport && !imported?.names.has(one.name),
  );
  const standings = new Map(named.map((one) => [one, standingOf(one, z)]));
  // In a user's file, what has such a name and another shape is theirs, unless code of ours relies on it.
  // Anyone might have written `isPlainRecord` just as we do.
  const isSurelyOurs = (one: TopLevel): boolean =>
    one.stamp !== undefined ||
    (standings.has(one) &&
      standings.get(one) !== "edited" &&
      one.node === one.declaration &&
      one.name !== "isPlainRecord");
  const usedBy = (one: TopLevel): TopLevel[] => named.filter(({ name }) => one.shape.uses.has(name));
  const ours = isModule ? new Set(named) : closure(statements.filter(isSurelyOurs), usedBy);
  const helpers = new Map([...standings].filter(([one]) => ours.has(one)));

  const nameOf = (helper: string): string =>
    freeName(helper, (name) => {
      const isOurs = imported?.names.get(name) === helper || helpers.has(declared.get(name) as TopLevel);
      return !isOurs && !isModule && namesIn(ast.program).has(name);
    });
  return { statements, declared, helpers, isModule, z, nameOf };
}

export const helpersIn = perObject(read);

/** The `nameOf` of a file, which takes no look at its tree where its text lacks the name. */
export const helperNamerOf = perObject(({ text, ast }: SourceFile) => {
  const names = new Map<string, string>();
  return (helper: string): string =>
    cached(names, helper, () => (text.includes(helper) ? helpersIn(ast).nameOf(helper) : helper));
});

export const hasEditedHelper = ({ helpers }: HelperFile): boolean => [...helpers.values()].includes("edited");
