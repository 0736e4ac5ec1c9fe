import { isUtf8 } from "node:buffer";
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { causeOf } from "./paths.js";

export const MAX_FILE_BYTES = 32 * 2 ** 20;
/** How much of an oversized file is still read, to tell whether it concerns tools. */
const MAX_SEARCHED_BYTES = 4 * MAX_FILE_BYTES;

export interface ReadProblem {
  /** With `utf-16` the text is exact, so it can be audited, though never written back. */
  kind: "unreadable" | "too-large" | "utf-16" | "not-utf-8";
  message: string;
}

export interface SourceText {
  /** Keeps its BOM. Where there is a problem it is a best effort, good for prefiltering. */
  text: string;
  problem?: ReadProblem;
}

// Most files fit in here, which spares them a stat and an allocation.
const scratch = Buffer.allocUnsafeSlow(256 * 1024);

export function readSource(file: string): SourceText {
  try {
    return decode(readBytes(file));
  } catch (error) {
    return { text: "", problem: { kind: "unreadable", message: `cannot be read: ${causeOf(error)}` } };
  }
}

function readBytes(file: string): Buffer {
  const descriptor = openSync(file, "r");
  try {
    const head = fill(descriptor, scratch, 0);
    if (head.length < scratch.length) return head;
    const whole = Buffer.allocUnsafe(Math.min(fstatSync(descriptor).size, MAX_SEARCHED_BYTES));
    return fill(descriptor, whole, head.copy(whole));
  } finally {
    closeSync(descriptor);
  }
}

function fill(descriptor: number, buffer: Buffer, start: number): Buffer {
  let length = start;
  while (length < buffer.length) {
    const count = readSync(descriptor, buffer, length, buffer.length - length, null);
    if (count === 0) break;
    length += count;
  }
  return buffer.subarray(0, length);
}

function decode(bytes: Buffer): SourceText {
  const wide = decodeUtf16(bytes);
  if (bytes.length > MAX_FILE_BYTES) {
    const message = `is larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MB`;
    return { text: wide ?? bytes.toString("latin1"), problem: { kind: "too-large", message } };
  }
  if (wide !== undefined) return { text: wide, problem: { kind: "utf-16", message: "is UTF-16; save it as UTF-8" } };

  const text = bytes.toString("utf8");
  if (!text.includes("\uFFFD") || isUtf8(bytes)) return { text };
  return { text, problem: { kind: "not-utf-8", message: "is not valid UTF-8; save it as UTF-8" } };
}

/** Knows UTF-16 by its BOM, or by the zero bytes of two ASCII characters at its start. */
function decodeUtf16(bytes: Buffer): string | undefined {
  if ((bytes[0] === 0xff && bytes[1] === 0xfe) || (bytes[1] === 0 && bytes[3] === 0)) return bytes.toString("utf16le");
  if ((bytes[0] === 0xfe && bytes[1] === 0xff) || (bytes[0] === 0 && bytes[2] === 0)) {
    return bytes
      .subarray(0, bytes.length & ~1)
      .swap16()
      .toString("utf16le");
  }
  return undefined;
}
