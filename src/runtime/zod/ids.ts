/** A `..` segment leads out of a folder or a URL's path, with either slash and percent-encoded too. */
export const DOT_SEGMENT = /(^|[/\\,]|%2f|%5c)(\.|%2e){2}($|[/\\,?#]|%2f|%5c)/i;
/** Letters of most scripts, digits, and the marks that real IDs hold, as in `group/project` or `I7:21;3:9`. */
export const ID_TEXT = /^[\w.:;/@+=~,%*{}|!$\u00c0-\u1fff\u3041-\ud7ff-]+$/i;
/** What an ID holds, and the spaces and brackets of lists, labels and mail headers. */
export const BROAD_ID_TEXT = /^[\w.:;/@+=~,%*{}|!$ #&^<>()[\]\u00c0-\u1fff\u3041-\ud7ff-]+$/i;
/** Any text without control characters or line separators. */
export const PRINTABLE_TEXT = /^[ -~\u00a0-\u2027\u202a-\uffff]+$/;
export const NUMERIC_ID_TEXT = /^-?\d+$/;
/** 32 hexadecimal digits, with or without dashes and braces. */
export const UUID_TEXT = /^\{?[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}\}?$/i;
/** One of these names as a whole key, or as a step of a path such as `a.__proto__` or `a["constructor"]`. */
export const PROTOTYPE_STEP = /(^|[.['"])(__proto__|constructor|prototype)($|[.[\]'"])/;

export const ID_MESSAGE = "must be an ID: no spaces, quotes, ../ or ?#&<>()";
export const STRICT_ID_MESSAGE = "must be an ID: no spaces, quotes, ../ or ;?#&<>()";
export const BROAD_ID_MESSAGE = "must be an ID: no quotes, line breaks, ../ or ?";
export const STRICT_BROAD_ID_MESSAGE = "must be an ID: no quotes, line breaks, ../ or ;?";
export const ID_OR_NAME_MESSAGE = "must not hold control characters or a .. segment";
export const NUMERIC_ID_MESSAGE = "must be a numeric ID, in digits only";
export const UUID_MESSAGE = "must be a UUID, with or without dashes";
export const FILE_PATH_MESSAGE = "must be a path with no .. or control characters";
export const SAFE_KEY_MESSAGE = "must not name __proto__, constructor or prototype";

export function isId(text: string, maxLength = 1024): boolean {
  return text.length <= maxLength && ID_TEXT.test(text) && !DOT_SEGMENT.test(text);
}

/** For an ID that reaches SQL or a shell, where `;` starts another command. */
export function isStrictId(text: string, maxLength = 1024): boolean {
  return isId(text, maxLength) && !text.includes(";");
}

export function isBroadId(text: string, maxLength = 8192): boolean {
  return text.length <= maxLength && BROAD_ID_TEXT.test(text) && !DOT_SEGMENT.test(text);
}

/** For a list or a label that reaches SQL or a shell, where `;` starts another command. */
export function isStrictBroadId(text: string, maxLength = 8192): boolean {
  return isBroadId(text, maxLength) && !text.includes(";");
}

export function isIdOrName(text: string, maxLength = 8192): boolean {
  return text.length <= maxLength && PRINTABLE_TEXT.test(text) && !DOT_SEGMENT.test(text);
}

export function isNumericId(text: string, maxLength = 64): boolean {
  return text.length <= maxLength && NUMERIC_ID_TEXT.test(text);
}

export function isUuid(text: string, maxLength = 38): boolean {
  return text.length <= maxLength && UUID_TEXT.test(text);
}

/** An absolute path or a link still passes, so resolve the path against its root as well. */
export function isFilePath(text: string, maxLength = 4096): boolean {
  return text === "" || (text.length <= maxLength && PRINTABLE_TEXT.test(text) && !DOT_SEGMENT.test(text));
}

/** For a string that picks the object to write to. */
export function isSafeKey(text: string): boolean {
  return !PROTOTYPE_STEP.test(text);
}

/** Some clients send "" for a field that they leave out. */
export function orEmpty(test: (text: string) => boolean): (text: string) => boolean {
  return (text) => text === "" || test(text);
}
