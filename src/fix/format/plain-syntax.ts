/** The little of JavaScript that most generated schemas need. A chain without calls is a name or a literal. */
export type Plain =
  | { kind: "chain"; head: string; calls: PlainCall[] }
  | { kind: "array"; items: Plain[] }
  | { kind: "object"; entries: [keyAndColon: string, value: Plain][] };

export interface PlainCall {
  /** With its dot. Empty for the call of `new Map`. */
  method: string;
  args: Plain[];
}

const HEAD = /new Map(?:<\w+, \w+\.\w+>)?|[A-Za-z]\w*|"[ !#-&(-[\]-~]*"|-?(?:0|[1-9]\d*)(?:\.\d*[1-9])?/y;
const METHOD = /(?:\.[A-Za-z]\w*)?\(/y;
const KEY = /[A-Za-z_$][\w$]*: /y;
const COMMA = /,[ \n]/y;

/** Reads an expression as the emitter spaces it. Undefined for anything else, such as a function or an escape. */
export function parsePlain(code: string): Plain | undefined {
  let offset = 0;

  function take(token: RegExp): string | undefined {
    token.lastIndex = offset;
    return token.test(code) ? code.slice(offset, (offset = token.lastIndex)) : undefined;
  }

  function skip(text: string): boolean {
    const isNext = code.startsWith(text, offset);
    if (isNext) offset += text.length;
    return isNext;
  }

  function listUpTo<T>(end: string, read: () => T | undefined): T[] | undefined {
    const items: T[] = [];
    while (!skip(end)) {
      const item = items.length === 0 || take(COMMA) ? read() : undefined;
      if (item === undefined) return undefined;
      items.push(item);
    }
    return items;
  }

  function entry(): [string, Plain] | undefined {
    const key = take(KEY);
    const value = key === undefined ? undefined : expression();
    return value && [key as string, value];
  }

  function expression(): Plain | undefined {
    if (skip("{}")) return { kind: "object", entries: [] };
    if (skip("{ ")) {
      const entries = listUpTo(" }", entry);
      return entries && { kind: "object", entries };
    }
    if (skip("[")) {
      const items = listUpTo("]", expression);
      return items && { kind: "array", items };
    }
    const head = take(HEAD);
    if (head === undefined) return undefined;
    const calls: PlainCall[] = [];
    for (let opening = take(METHOD); opening; opening = take(METHOD)) {
      const args = listUpTo(")", expression);
      if (!args || (opening === "(") !== head.startsWith("new ")) return undefined;
      calls.push({ method: opening.slice(0, -1), args });
    }
    return { kind: "chain", head, calls };
  }

  const plain = expression();
  return offset === code.length ? plain : undefined;
}
