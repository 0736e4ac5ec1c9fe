import { isUtf8 } from "node:buffer";
import { closeSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { causeOf } from "./paths.js";

export const MAX_FILE_BYTES = 32 * 2 ** 20;
/** How much of an oversized file is still read, to tell whether it concerns tools. */
const MAX_SEARCHED_BYTES = 4 * MAX_FILE_BYTES;

interface ReadProblem {
  /** With `utf-16` the text is exact, so it can be audited, though never written back. */
  kind: "unreadable" | "too-large" | "utf-16" | "not-utf-8";
  message: string;
}

interface SourceText {
  /** Keeps its BOM. Where there is a problem it is a best effort, good for prefiltering. */
  text: string;
  problem?: ReadProblem;
}

export function readSource(file: string): SourceText {
  try {
    const bytes = readBytes(file);
    const source = decode(bytes);
    if (bytes.length <= MAX_FILE_BYTES) return source;
    const message = `is larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MB`;
    return { text: source.text, problem: { kind: "too-large", message } };
  } catch (error) {
    return { text: "", problem: { kind: "unreadable", message: `cannot be read: ${causeOf(error)}` } };
  }
}

function readBytes(file: string): Buffer {
  const descriptor = openSync(file, "r");
  try {
    if (fstatSync(descriptor).size <= MAX_SEARCHED_BYTES) return readFileSync(descriptor);
    const head = Buffer.allocUnsafe(MAX_SEARCHED_BYTES);
    return head.subarray(0, readSync(descriptor, head));
  } finally {
    closeSync(descriptor);
  }
}

/** Decodes as a browser does: UTF-8, unless a BOM says UTF-16. Only valid UTF-8 can be written back as it was. */
export function decode(bytes: Uint8Array): SourceText {
  const bom = getBOMEncoding(bytes);
  const text = (bom ? "\uFEFF" : "") + legacyHookDecode(bytes);
  if (isUtf8(bytes)) return { text };
  return bom?.startsWith("utf-16")
    ? { text, problem: { kind: "utf-16", message: "is UTF-16; save it as UTF-8" } }
    : { text, problem: { kind: "not-utf-8", message: "is not valid UTF-8; save it as UTF-8" } };
}
