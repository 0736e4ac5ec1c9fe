import { realpathSync, statSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { dirname, isAbsolute, join, resolve, sep } from "node:path";
import type * as Oxc from "oxc-resolver";
import { isTypeScriptPath } from "../workspace/extensions.js";
import { isBehindLink } from "../workspace/links.js";
import { ownerOf } from "../workspace/manifest.js";
import { relativePosix } from "../workspace/paths.js";
import type { Package } from "../workspace/types.js";
import { cached } from "../workspace/cache.js";
import { entryPathsOf } from "./package-entry.js";
import { packageNameOf } from "./specifiers.js";

const TYPESCRIPT = [".ts", ".tsx", ".mts", ".cts"];
const JAVASCRIPT = [".js", ".jsx", ".mjs", ".cjs"];
const SOURCE = /(?<!\.d)\.(?:[cm]?[jt]s|[jt]sx|json)$/i;

function isFile(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
  } catch {
    return false;
  }
}

/** The files that a path may mean, the importer's own language first, as compiled twins can sit side by side. */
function* spellingsOf(path: string, fromTypeScript: boolean): Generator<string> {
  const extensions = fromTypeScript ? [...TYPESCRIPT, ...JAVASCRIPT] : [...JAVASCRIPT, ...TYPESCRIPT];
  const twins = /\.[cm]?jsx?$/.test(path) ? [path.replace(/js(x?)$/, "ts$1"), path.replace(/js$/, "tsx")] : [];
  yield* fromTypeScript ? [...twins, path] : [path, ...twins];
  for (const extension of [...extensions, ".json"]) yield path + extension;
  for (const extension of extensions) yield join(path, `index${extension}`);
}

/** Finds the user's own file behind an import: relative, by tsconfig paths or `imports`, or in a sibling package. */
export class ImportResolver {
  #oxc: Oxc.ResolverFactory | undefined;
  readonly #onDisk = new Set<string>();
  /** By the file that imports, and for a bare specifier by its folder too. */
  readonly #known = new Map<string, string | undefined>();

  constructor(
    private readonly pkg: Package,
    private readonly planned: ReadonlyMap<string, string>,
  ) {}

  resolve(from: string, specifier: string): string | undefined {
    return cached(this.#known, `${from}\0${specifier}`, () => this.#lookUp(from, specifier));
  }

  /** Call when a file is planned, as an import may now lead to it. */
  forget(): void {
    this.#known.clear();
  }

  #lookUp(from: string, specifier: string): string | undefined {
    if (specifier.startsWith(".") || isAbsolute(specifier)) {
      const found = this.#find(resolve(dirname(from), specifier), isTypeScriptPath(from));
      return (found && this.#behindLink(found)) ?? found;
    }
    if (isBuiltin(specifier) || /^(?:zod|@modelcontextprotocol\/(?:sdk|server))(?:\/|$)/.test(specifier))
      return undefined;
    const key = `${dirname(from)}\0${specifier}`;
    return cached(this.#known, key, () => this.#inSibling(specifier) ?? this.#byConfig(from, specifier));
  }

  #find(path: string, fromTypeScript: boolean): string | undefined {
    for (const spelling of spellingsOf(path, fromTypeScript)) {
      if (!SOURCE.test(spelling)) continue;
      if (this.planned.has(spelling) || this.#onDisk.has(spelling)) return spelling;
      if (!isFile(spelling)) continue;
      this.#onDisk.add(spelling);
      return spelling;
    }
    return undefined;
  }

  /** The source of a file that a linked folder, such as one to a sibling's build, brings into the package. */
  #behindLink(path: string): string | undefined {
    if (this.planned.has(path) || !isBehindLink(this.pkg.root, path)) return undefined;
    const real = realpathSync(path);
    const root = ownerOf(dirname(real))?.root;
    if (!root || root === realpathSync(this.pkg.root) || real.includes(`${sep}node_modules${sep}`)) return undefined;
    return this.#inPackage(root, relativePosix(root, real));
  }

  #factory(): Oxc.ResolverFactory {
    const { ResolverFactory } = createRequire(import.meta.url)("oxc-resolver") as typeof Oxc;
    return (this.#oxc ??= new ResolverFactory({
      tsconfig: "auto",
      conditionNames: ["source", "node", "import", "require"],
      extensions: [...TYPESCRIPT, ...JAVASCRIPT, ".json"],
      extensionAlias: { ".js": [".ts", ".tsx", ".js"], ".mjs": [".mts", ".mjs"], ".cjs": [".cts", ".cjs"] },
    }));
  }

  #byConfig(from: string, specifier: string): string | undefined {
    const { path } = this.#factory().resolveFileSync(from, specifier);
    return path && SOURCE.test(path) && !path.includes(`${sep}node_modules${sep}`) ? path : undefined;
  }

  #inSibling(specifier: string): string | undefined {
    const name = packageNameOf(specifier);
    const root = this.pkg.sibling(name);
    return root && this.#inPackage(root, specifier.slice(name.length + 1));
  }

  #inPackage(root: string, subpath: string): string | undefined {
    for (const path of entryPathsOf(root, subpath)) {
      const found = this.#find(path, true);
      if (found) return found;
    }
    return undefined;
  }
}
