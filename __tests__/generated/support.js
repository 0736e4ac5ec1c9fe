import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "@babel/parser";
import * as prettier from "prettier";
import { onTestFinished } from "vitest";
import { isHelperName } from "../../src/generated/helpers/catalogue.js";
import { helpersIn } from "../../src/generated/helpers/read.js";
import { updateHelpers } from "../../src/generated/helpers/write.js";
import { namesIn } from "../../src/syntax/names.js";
import { readGuard } from "../../src/generated/read.js";
import { writeSchemaModule } from "../../src/generated/write.js";
import { DEFAULT_CONFIG } from "../../src/model/settings.js";
import { harden } from "../../src/schema/harden/harden.js";

const require = createRequire(import.meta.url);

export const ZODS = [
  { name: "zod-3.22", zod: 3 },
  { name: "zod-3.25", zod: 3 },
  { name: "zod", zod: 4 },
];

export const object = (properties, rest) => ({ type: "object", properties, ...rest });
export const string = { type: "string" };
export const astOf = (text) => parse(text, { sourceType: "unambiguous", plugins: ["typescript"] });
export const stateOf = (text) => readGuard(text, astOf(text));
export const format = (code, options) => prettier.format(code, { parser: "babel-ts", printWidth: 100, ...options });

/** Writes the guard for `tools`, a map of keys to JSON Schemas. `text` is the file so far. */
export async function write(tools, { text, clients, aliases = {}, ...options } = {}) {
  const settings = {
    existing: text === undefined ? undefined : { text, ast: astOf(text) },
    entries: Object.entries(tools).map(([key, schema]) => ({
      key,
      aliases: Object.hasOwn(aliases, key) ? aliases[key] : [],
      schema: harden(schema, {}).schema,
    })),
    zod: 4,
    language: "js",
    moduleSystem: options.language === "ts" ? "esm" : "cjs",
    clients: { ...DEFAULT_CONFIG.clients, ...clients },
    format,
    ...options,
  };
  const written = await writeSchemaModule(settings);
  return { ...written, text: await withHelpers(written.text, settings) };
}

/** Gives generated code the helpers that it names, as `fix` does in a module that is the only one. */
function withHelpers(text, settings) {
  const ast = astOf(text);
  const { declared } = helpersIn(ast);
  const missing = [...namesIn(ast.program)].filter((name) => isHelperName(name) && !declared.has(name));
  return updateHelpers(text, ast, { ...settings, missing });
}

/** Runs CommonJS text with one of the Zod packages as `zod`. */
export function run(text, zodPackage = "zod") {
  const module = { exports: {} };
  new Function("module", "require", `"use strict";\n${text}`)(module, () => require(zodPackage));
  return module.exports;
}

/** A temporary project with these files, the SDKs, and one of the Zod packages as `zod`. */
export function project(files, zodPackage) {
  const folder = mkdtempSync(join(tmpdir(), "toolstrict-guard-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, "node_modules"));
  const links = { zod: zodPackage, "@modelcontextprotocol": "@modelcontextprotocol", "sdk-1.0": "sdk-1.0" };
  for (const [name, target] of Object.entries(links)) {
    const path = fileURLToPath(new URL(`../../node_modules/${target}`, import.meta.url));
    symlinkSync(path, join(folder, "node_modules", name), "junction");
  }
  for (const [name, text] of Object.entries({ "package.json": '{ "type": "module" }', ...files })) {
    writeFileSync(join(folder, name), text);
  }
  return folder;
}
