export type { FileChange } from "../workspace/types.js";

/** Replaces `start` to `end` (UTF-16 offsets into the file's text, BOM included) with `text`. */
export interface TextEdit {
  file: string;
  start: number;
  end: number;
  text: string;
  /** Set for a comment that a file needs once: of all edits with this text, only the first in the file is made. */
  isOncePerFile?: boolean;
}
