import { createRequire } from "node:module";
import { once } from "./cache.js";

// Together these take longer to load than a small server takes to check, and most runs need none of them.
const require = createRequire(import.meta.url);

export const getTsconfig = once((): typeof import("get-tsconfig") => require("get-tsconfig"));
export const ignore = once((): (() => import("ignore").Ignore) => require("ignore"));
export const jsonc = once((): typeof import("jsonc-parser") => require("jsonc-parser"));
export const magicString = once((): typeof import("magic-string").default => require("magic-string"));
export const picomatch = once((): typeof import("picomatch") => require("picomatch"));
export const semver = once((): typeof import("semver") => require("semver"));
export const yaml = once((): typeof import("yaml") => require("yaml"));
