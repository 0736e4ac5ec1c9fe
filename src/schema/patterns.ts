/** Escapes and classes of other regex dialects, which JavaScript would silently read as plain letters. */
const FOREIGN_SYNTAX = /^\\[aeghijlmopqyzACE-RTUVXYZ]$/;
const compiled = new Map<string, RegExp | undefined>();

/** The regular expression that a `pattern` means, or undefined where JavaScript cannot run it as it was meant. */
export function compilePattern(pattern: string): RegExp | undefined {
  if (!compiled.has(pattern)) compiled.set(pattern, tryRegExp(pattern, "u") ?? compileLoosely(pattern));
  return compiled.get(pattern);
}

/** Real patterns hold needless escapes, such as `\-`, that the `u` flag forbids. */
function compileLoosely(pattern: string): RegExp | undefined {
  const withoutNeedlessEscapes = pattern.replace(/\\[\s\S]/g, (sequence) =>
    /[ !"#%&',\-:;<=>@_`~]/.test(sequence) ? `\\x${sequence.charCodeAt(1).toString(16)}` : sequence,
  );
  if (/\\[pP]\{|\\u\{|[^ -~]/.test(pattern)) {
    const repaired = tryRegExp(withoutNeedlessEscapes, "u");
    if (repaired) return repaired;
  }
  const escapes = pattern.match(/\\[\s\S]/g) ?? [];
  const isForeign = /\[:[a-z]+:\]/.test(pattern) || escapes.some((sequence) => FOREIGN_SYNTAX.test(sequence));
  return isForeign ? undefined : tryRegExp(pattern, "");
}

export function tryRegExp(source: string, flags: string): RegExp | undefined {
  try {
    return new RegExp(source, flags);
  } catch {
    return undefined;
  }
}
