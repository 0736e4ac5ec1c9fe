import { createRequire } from "node:module";
import type * as Babel from "@babel/parser";

// `import` would scan the whole CommonJS bundle for its exports first, which costs more than loading it.
export const babel = createRequire(import.meta.url)("@babel/parser") as typeof Babel;
