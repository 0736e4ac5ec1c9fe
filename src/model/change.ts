/** Replaces `start` to `end` (UTF-16 offsets into the file's text, BOM included) with `text`. */
export interface TextEdit {
  file: string;
  start: number;
  end: number;
  text: string;
}

export interface FileChange {
  file: string;
  /** The text that the change was planned against, or null for a new file. */
  before: string | null;
  after: string;
}
