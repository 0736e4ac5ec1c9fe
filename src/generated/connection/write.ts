import type { GuardOptions } from "../../runtime/options.js";
import { sortedJson } from "../../schema/json.js";
import { digest } from "../fingerprint.js";
import { exportsOf, type ModuleKind } from "../module-kind.js";
import { printStamp } from "../stamp.js";
import { toJavaScript } from "../jsdoc.js";
import { linkRuntime, parseModule } from "../link.js";
import { CONNECTION_FORMAT, GUARD_DEPENDENCY, GUARD_FUNCTION, HEADER_START, OPTIONS_NAME, takeApart } from "./stamp.js";

export { GUARD_DEPENDENCY };

/** The guard's options, less those that are not plain data. */
export type StoredOptions = Omit<GuardOptions, "log">;

export type { ModuleKind };

const STAMP_PLACE = "// stamp";
const EMPTY_OPTIONS = new RegExp(`^(const ${OPTIONS_NAME}\\b.* = )\\{\\};$`, "m");
const SHARED_HEADING = "// From here on: which objects are closed, and which fields are IDs.";

const templates = new Map<string, { text: string; output: string }>();

/** The text of the guard's module, not yet formatted. The same arguments give the same text. */
export function writeConnectionGuard(kind: ModuleKind, options: StoredOptions = {}): string {
  const { text, output } = templateFor(kind);
  const stamp = printStamp({ role: "connection", source: digest(sortedJson(options)), output });
  // These two end a line in JavaScript, and JSON leaves them as they are.
  const data = JSON.stringify(options).replace(/[\u2028\u2029]/g, (end) => `\\u${end.charCodeAt(0).toString(16)}`);
  return text.replace(STAMP_PLACE, stamp).replace(EMPTY_OPTIONS, (_, start: string) => `${start}${data};`);
}

/** The fingerprint of the code that this version writes. */
export const currentOutput = (kind: ModuleKind): string => templateFor(kind).output;

function templateFor(kind: ModuleKind): { text: string; output: string } {
  const key = `${kind.language} ${kind.moduleSystem}`;
  let template = templates.get(key);
  if (!template) {
    const text = moduleText(kind);
    templates.set(key, (template = { text, output: takeApart(parseModule(text)).output }));
  }
  return template;
}

function moduleText(kind: ModuleKind): string {
  const pieces = linkRuntime("runtime/guard-tools.ts", GUARD_FUNCTION);
  const firstShared = pieces.find((piece) => piece.isShared);
  const rank = (name: string): number => [GUARD_FUNCTION, OPTIONS_NAME].indexOf(name);
  const body = pieces
    .toSorted((a, b) => rank(b.name) - rank(a.name))
    .map((piece) => {
      const gap = piece === firstShared ? `\n\n${SHARED_HEADING}\n\n` : piece.isAdjacent ? "\n" : "\n\n";
      const isExported = piece.name === GUARD_FUNCTION && kind.moduleSystem === "esm";
      return gap + (isExported ? piece.code.replace(/^function /m, "export $&") : piece.code);
    })
    .join("");
  const exported = `${exportsOf(kind, [GUARD_FUNCTION])}\n`;
  return [
    `${HEADER_START} (format ${CONNECTION_FORMAT}). Run \`npx toolstrict fix\` to update.`,
    `// You can edit ${OPTIONS_NAME}. Code that no longer matches the stamp is never overwritten.`,
    STAMP_PLACE,
    '/// <reference lib="es2022" />',
    importOfValidator(kind) + (kind.language === "ts" ? body : toJavaScript(body)),
    kind.moduleSystem === "cjs" ? `\n${exported}` : "",
  ].join("\n");
}

function importOfValidator({ language, moduleSystem }: ModuleKind): string {
  const from = JSON.stringify(GUARD_DEPENDENCY.name);
  if (moduleSystem === "esm") return `import { validate } from ${from};`;
  if (language === "js") return `const { validate } = require(${from});`;
  return `import validator = require(${from});\n\nconst { validate } = validator;`;
}
