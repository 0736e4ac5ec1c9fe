import { sortedJson } from "../../schema/json.js";
import { cached } from "../../workspace/cache.js";
import { digest } from "../fingerprint.js";
import { exportsOf, type ModuleKind } from "../module-kind.js";
import { printStamp } from "../stamp.js";
import { toJavaScript } from "../jsdoc.js";
import { linkRuntime, parseModule } from "../link.js";
import { unusedParts, withoutParts, type StoredOptions } from "./parts.js";
import { CONNECTION_FORMAT, GUARD_DEPENDENCY, GUARD_FUNCTION, HEADER_START, OPTIONS_NAME, takeApart } from "./stamp.js";

export { GUARD_DEPENDENCY };

/** `checkJs` says whether JavaScript needs its types in comments. */
export type GuardKind = ModuleKind & { checkJs?: boolean | undefined };

/** Options as a user has edited them: their code, and the fingerprint of those that toolstrict last wrote. */
export interface EditedOptions {
  code: string;
  source: string | undefined;
}

const STAMP_PLACE = "// stamp";
const EMPTY_OPTIONS = new RegExp(`^(const ${OPTIONS_NAME}\\b.* = )\\{\\};$`, "m");
const SHARED_HEADING = "// From here on: which objects are closed, and which fields are IDs.";
/** An editor then still knows the server's type. */
const RETURNS_SERVER = " * @template T\n * @param {T} server\n * @returns {T}\n";

const templates = new Map<string, { text: string; output: string }>();

/** The text of the guard's module, not yet formatted. The same arguments give the same text. */
export function writeConnectionGuard(kind: GuardKind, options: StoredOptions = {}, edited?: EditedOptions): string {
  const without = unusedParts(options);
  const { text, output } = templateFor(kind, without);
  const source = edited ? edited.source : digest(sortedJson(options));
  // These two end a line in JavaScript, and JSON leaves them as they are.
  const data = JSON.stringify(options).replace(/[\u2028\u2029]/g, (end) => `\\u${end.charCodeAt(0).toString(16)}`);
  return text
    .replace(STAMP_PLACE, printStamp({ role: "connection", source, output, without }))
    .replace(EMPTY_OPTIONS, (_, start: string) => `${start}${edited?.code ?? data};`);
}

/** The fingerprint of the code that this version writes for these options. */
export const currentOutput = (kind: GuardKind, options: StoredOptions): string =>
  templateFor(kind, unusedParts(options)).output;

const templateFor = (kind: GuardKind, unused: string[]): { text: string; output: string } =>
  cached(templates, [kind.language, kind.moduleSystem, kind.checkJs, unused].join(), () => {
    const text = moduleText(kind, unused);
    return { text, output: takeApart(parseModule(text)).output };
  });

function moduleText(kind: GuardKind, unused: string[]): string {
  const hasTypes = kind.language === "ts" || kind.checkJs === true;
  const pieces = linkRuntime("runtime/guard-tools.ts", GUARD_FUNCTION, (text) => withoutParts(text, unused)).filter(
    ({ code }) => hasTypes || !/^(?:interface|type) /m.test(code),
  );
  const firstShared = pieces.find((piece) => piece.isShared);
  const rank = (name: string): number => [GUARD_FUNCTION, OPTIONS_NAME].indexOf(name);
  const body = pieces
    .toSorted((a, b) => rank(b.name) - rank(a.name))
    .map((piece) => {
      const gap = piece === firstShared ? `\n\n${SHARED_HEADING}\n\n` : piece.isAdjacent ? "\n" : "\n\n";
      if (piece.name !== GUARD_FUNCTION) return gap + piece.code;
      const code = hasTypes ? piece.code : piece.code.replace(/^ \*\/$/m, `${RETURNS_SERVER}$&`);
      return gap + (kind.moduleSystem === "esm" ? code.replace(/^function /m, "export $&") : code);
    })
    .join("");
  return [
    `${HEADER_START} (format ${CONNECTION_FORMAT}). Run \`npx toolstrict fix\` to update.`,
    `// You can edit ${OPTIONS_NAME}; run \`fix\` afterwards. Code that no longer matches the stamp is never overwritten.`,
    STAMP_PLACE,
    ...(hasTypes ? ['/// <reference lib="es2022" />'] : []),
    importOfValidator(kind) + (kind.language === "ts" ? body : toJavaScript(body, hasTypes)),
    kind.moduleSystem === "cjs" ? `\n${exportsOf(kind, [GUARD_FUNCTION])}\n` : "",
  ].join("\n");
}

function importOfValidator({ language, moduleSystem }: ModuleKind): string {
  const from = JSON.stringify(GUARD_DEPENDENCY.name);
  if (moduleSystem === "esm") return `import { validate } from ${from};`;
  if (language === "js") return `const { validate } = require(${from});`;
  return `import validator = require(${from});\n\nconst { validate } = validator;`;
}
