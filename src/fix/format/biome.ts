import type { Options } from "prettier";
import { jsonc } from "../../workspace/libraries.js";
import { valueAt } from "../../workspace/manifest.js";
import { readOptional } from "../../workspace/paths.js";

/**
 * The prettier options that lay code out as this Biome config does, or undefined where it turns formatting off.
 * `inherited` is the layout of the config above it.
 */
export function biomeLayout(path: string, inherited: Options | undefined): Options | undefined {
  const config: unknown = jsonc().parse(readOptional(path) ?? "");
  const setting = (name: string): unknown =>
    valueAt(config, "javascript", "formatter", name) ?? valueAt(config, "formatter", name);
  if (setting("enabled") === false) return undefined;
  const option = (key: keyof Options, name: string, convert: (value: unknown) => unknown): Options =>
    setting(name) === undefined ? {} : { [key]: convert(setting(name)) };
  const isExtension = valueAt(config, "extends") !== undefined;
  // What a shared config says is not known, and Biome's defaults would be a guess.
  if (isExtension && !inherited) return undefined;
  return {
    ...(isExtension ? inherited : { useTabs: true }),
    ...option("useTabs", "indentStyle", (style) => style === "tab"),
    ...option("tabWidth", "indentWidth", Number),
    ...option("printWidth", "lineWidth", Number),
    ...option("singleQuote", "quoteStyle", (style) => style === "single"),
    ...option("semi", "semicolons", (style) => style === "always"),
    ...option("trailingComma", "trailingCommas", String),
    ...option("arrowParens", "arrowParentheses", (style) => (style === "always" ? style : "avoid")),
    ...option("bracketSpacing", "bracketSpacing", Boolean),
  };
}
