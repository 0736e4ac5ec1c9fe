import { startOf, type At } from "./parse.js";
import { vendorOf } from "./vendored.js";

export const lineStart = (text: string, offset: number): number =>
  offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;

/** Where the line that holds `offset` ends, before its line break. */
export function lineEnd(text: string, offset: number): number {
  const next = text.indexOf("\n", offset);
  return next < 0 ? text.length : text[next - 1] === "\r" ? next - 1 : next;
}

export const startsLine = ({ file, node }: At): boolean =>
  /^\s*$/.test(file.text.slice(lineStart(file.text, startOf(node)), startOf(node)));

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
