// An extension counts in any case: on Windows and macOS, `node server.js` runs `Server.JS`.

const SCRIPT = /\.([cm]?[jt]s)x?$/i;

export const isJsonPath = (path: string): boolean => /\.json$/i.test(path);
export const isScriptPath = (path: string): boolean => SCRIPT.test(path);
export const isTypeScriptPath = (path: string): boolean => /\.[cm]?tsx?$/i.test(path);
export const isJavaScriptPath = (path: string): boolean => /\.[cm]?jsx?$/i.test(path);

export const withoutExtension = (path: string): string => path.replace(SCRIPT, "");

/** The extension for a new module that this file is to import: `mjs` for `a.mjs`, and `ts` for `a.tsx` or `A.TS`. */
export const moduleExtensionOf = (path: string): string => SCRIPT.exec(path)?.[1]?.toLowerCase() ?? "js";
