import type { Statement } from "@babel/types";
import { babel } from "../syntax/babel.js";
import { notesOf, printStamp, wordsOf, type Role, type Stamp } from "./stamp.js";
import { shapeOf } from "./shape.js";

export type Formatter = (code: string) => Promise<string>;

/** A declaration that is about to be written. */
export interface Piece {
  name: string;
  code: string;
  stamp: Stamp;
  uses: ReadonlySet<string>;
  /** The words of each of its comments. */
  comments: string[];
}

export interface Draft {
  name: string;
  code: string;
  role: Role;
}

/** Fingerprints each draft, which is one statement. */
export function stampAll(drafts: readonly Draft[], language: "js" | "ts"): Piece[] {
  const text = drafts.map((draft) => draft.code).join("\n");
  const ast = babel.parse(text, {
    sourceType: "module",
    attachComment: false,
    plugins: language === "ts" ? ["typescript"] : [],
  });
  let offset = 0;
  let next = 0;
  return drafts.map(({ name, code, role }, index) => {
    const { output, uses } = shapeOf(ast.program.body[index] as Statement);
    offset += code.length + 1;
    const first = next;
    while ((ast.comments?.[next]?.start ?? Infinity) < offset) next++;
    const comments = ast.comments?.slice(first, next) ?? [];
    return { name, code, stamp: { role, output, notes: notesOf(comments) }, uses, comments: comments.map(wordsOf) };
  });
}

export function textOfPiece({ stamp, code }: Pick<Piece, "stamp" | "code">): string {
  // The table has no stamp: its rows are the user's to change.
  return stamp.role === "table" ? code : `${printStamp(stamp)}\n${code}`;
}

/** Formats all pieces in one go, and gives the text of each with its stamp. */
export async function formatAll(pieces: readonly Piece[], format: Formatter): Promise<Map<Piece, string>> {
  if (pieces.length === 0) return new Map();
  const separator = "// toolstrict-separator";
  const parts = (await format(pieces.map((piece) => `${separator}\n${textOfPiece(piece)}`).join("\n\n"))).split(
    new RegExp(`^[ \\t]*${separator}\\r?$`, "m"),
  );
  return new Map(pieces.map((piece, index) => [piece, parts[index + 1]?.trim() ?? textOfPiece(piece)]));
}
