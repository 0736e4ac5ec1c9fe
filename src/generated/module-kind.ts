export interface ModuleKind {
  language: "js" | "ts";
  /** In TypeScript, "cjs" is `import x = require()` and `export =`, which only `verbatimModuleSyntax` calls for. */
  moduleSystem: "esm" | "cjs";
}

export function importOfZod({ language, moduleSystem }: ModuleKind, use: "value" | "type" = "value"): string {
  if (use === "type") return 'import type { z } from "zod";';
  if (moduleSystem === "esm") return 'import { z } from "zod";';
  return language === "ts" ? 'import z = require("zod");' : 'const { z } = require("zod");';
}

/** The last statement of a CommonJS module. */
export const exportsOf = ({ language }: ModuleKind, names: readonly string[]): string =>
  `${language === "ts" ? "export" : "module.exports"} = { ${names.join(", ")} };`;
