import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { cached, once } from "../../workspace/cache.js";
import { toJavaScript } from "../jsdoc.js";
import { parseModule, readRuntime, sourceFile, type RuntimePiece } from "../link.js";

/** How the helpers are written for one file. */
export interface HelperDialect {
  language: "js" | "ts";
  zod: 3 | 4;
  /** Whether JavaScript needs types in comments. */
  checkJs?: boolean | undefined;
}

/** A declaration of `src/runtime/zod`, as a project gets it. */
interface Helper {
  /** Without `export`. For a type in JavaScript, a comment or nothing. */
  code: string;
  /** The other helpers that it needs. */
  uses: string[];
  isType: boolean;
  /** Whether it calls Zod, only names its types, or does neither. */
  needsZod: "value" | "type" | undefined;
}

const runtimes = new Map<number, ReadonlyMap<string, RuntimePiece>>();
const helpers = new Map<string, Helper>();

const runtimeFor = (zod: 3 | 4): ReadonlyMap<string, RuntimePiece> =>
  cached(runtimes, zod, () =>
    readRuntime("runtime/zod/index.ts", (file) => file.replace(/zod-4\.ts$/, `zod-${zod}.ts`)),
  );

/** The names of all helpers, in the order in which they are written. */
export const helperNames = (): string[] => [...runtimeFor(4).keys()];

/** A helper whose name was taken has a number after it. */
export const usualName = (name: string): string => name.replace(/\d+$/, "");

/** Parsing the helpers takes as long as checking a small server, and their text rules out most names. */
const declaredNames = once(() => {
  const folder = sourceFile("runtime/zod");
  const text = readdirSync(folder)
    .map((file) => readFileSync(join(folder, file), "utf8"))
    .join("\n");
  return new Set(Array.from(text.matchAll(/^(?:export )?(?:async )?\w+\*? ([\w$]+)/gm), ([, name]) => name));
});

export const isHelperName = (name: string): boolean =>
  declaredNames().has(usualName(name)) && runtimeFor(4).has(usualName(name));

export function helperFor(name: string, { language, zod, checkJs = false }: HelperDialect): Helper {
  return cached(helpers, [name, language, zod, checkJs].join(), () => {
    const runtime = runtimeFor(zod);
    const piece = runtime.get(name) as RuntimePiece;
    const plain = toJavaScript(piece.code, false);
    const isType = parseModule(plain).program.body.length === 0;
    const hasTypes = language === "ts" || checkJs;
    const code = language === "ts" ? piece.code : checkJs ? toJavaScript(piece.code) : isType ? "" : plain;
    const callsZod = /\bz\.\w/.test(plain.replace(/\/\*[^]*?\*\/|\/\/ .*/g, ""));
    return {
      code,
      uses: [...piece.uses].filter((used) => used !== name && runtime.has(used)),
      isType,
      needsZod: callsZod ? "value" : hasTypes && piece.uses.has("z") ? "type" : undefined,
    };
  });
}
