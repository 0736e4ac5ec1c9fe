interface Span {
  kind: "comment" | "string" | "template" | "regex";
  start: number;
  end: number;
}

const STRING = /"(?:[^"\\\n]|\\\r?[^])*"|'(?:[^'\\\n]|\\\r?[^])*'/y;
const COMMENT = /\/\/.*|\/\*[^]*?(?:\*\/|$)/y;
const REGEX = /\/(?:[^\\/[\n]|\\.|\[(?:[^\\\]\n]|\\.)*\])+\//y;
const TEMPLATE_TEXT = /[`}](?:[^`\\$]|\\[^]?|\$(?!\{))*(?:`|\$\{|$)/y;
const BEFORE_REGEX = /(?:^|[(,=:[!&|?{;>]|\breturn)\s*$/;

/** Finds the parts of source text that are not code, without parsing it. A template gives one span for each text part. */
export function scanLiterals(text: string): Span[] {
  const spans: Span[] = [];
  const openBraces: ("block" | "substitution")[] = [];
  const next = /["'`/{}]/g;

  const take = (kind: Span["kind"], pattern: RegExp, start: number): boolean => {
    pattern.lastIndex = start;
    if (!pattern.test(text)) return false;
    spans.push({ kind, start, end: pattern.lastIndex });
    next.lastIndex = pattern.lastIndex;
    return true;
  };

  for (let match = next.exec(text); match; match = next.exec(text)) {
    const { 0: mark, index } = match;
    if (mark === "{") {
      openBraces.push("block");
    } else if (mark === "`" || (mark === "}" && openBraces.pop() === "substitution")) {
      take("template", TEMPLATE_TEXT, index);
      if (text.endsWith("${", next.lastIndex)) openBraces.push("substitution");
    } else if (mark === "/") {
      if (take("comment", COMMENT, index)) continue;
      if (BEFORE_REGEX.test(text.slice(Math.max(0, index - 24), index))) take("regex", REGEX, index);
    } else if (mark !== "}") {
      take("string", STRING, index);
    }
  }
  return spans;
}
