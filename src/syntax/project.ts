import { getHeapStatistics } from "node:v8";
import { isJsonPath } from "../workspace/extensions.js";
import { isInside } from "../workspace/paths.js";
import { readSource } from "../workspace/read.js";
import type { FileError, Package } from "../workspace/types.js";
import { ParseError, parseSource, type SourceFile } from "./parse.js";
import { ImportResolver } from "./resolve.js";
import { parseShared } from "./shared-files.js";
import { hasDependents, isInOtherPackage } from "./siblings.js";
import { isRegistrySpecifier, specifiersIn, withSpecifiedVersions } from "./specifiers.js";

/** The files that the prefilter has ruled out, each with its imports, which is all that is needed of most. */
export type RuledOut = ReadonlyMap<string, string[]>;

/** How a package's files are taken up. */
export interface Loading {
  ruledOut?: RuledOut;
  /** Called before a file is first parsed, as running out of memory cannot be caught. It may throw to end the analysis. */
  beforeParse?(path: string, characters: number): void;
  /** Files that have used up the memory once, and are not parsed again. */
  tooLarge?: string[];
}

const TOO_LARGE = "needs more memory than Node has (NODE_OPTIONS=--max-old-space-size=<MB> gives it more)";

/** Texts that fail the prefilter are kept up to this many characters, in case their imports are wanted. */
const CACHED_CHARACTERS = Math.min(64 * 2 ** 20, getHeapStatistics().heap_size_limit / 16);

/** A package's files, read and parsed on demand, with planned changes laid over what is on disk. */
export class Project {
  readonly pkg: Package;
  readonly errors = new Map<string, FileError>();
  /** The files among `errors` that are sound, but too large or too deeply nested. */
  readonly pastLimits = new Set<string>();
  /** Planned texts by path. */
  readonly changed = new Map<string, string>();
  /** The folders from which the program loads every module, so that one of ours would be taken for a tool. */
  readonly loadedFolders = new Set<string>();
  readonly #texts = new Map<string, ReturnType<typeof readSource>>();
  readonly #parsed = new Map<string, SourceFile | undefined>();
  readonly #announced = new Set<string>();
  readonly #specifiers = new Map<string, string[]>();
  /** Imports such as `npm:zod@4` in the files that have been parsed. */
  readonly #registrySpecifiers = new Set<string>();
  readonly #resolver: ImportResolver;
  #selected: Set<string> | undefined;
  #cached = 0;

  constructor(
    pkg: Package,
    private readonly loading: Loading = {},
  ) {
    this.pkg = withSpecifiedVersions(pkg, this.#registrySpecifiers);
    this.#resolver = new ImportResolver(pkg, this.changed);
  }

  #read(path: string): ReturnType<typeof readSource> {
    let source = this.#texts.get(path);
    if (!source) {
      source = readSource(path);
      this.#cached += source.text.length;
      if (this.#cached < CACHED_CHARACTERS) this.#texts.set(path, source);
    }
    return source;
  }

  text(path: string): string {
    return this.changed.get(path) ?? this.#read(path).text;
  }

  /** Whether it is known, with no read, that the file has nothing to do with tools. */
  isRuledOut(path: string): boolean {
    return !!this.loading.ruledOut?.has(path) && !this.changed.has(path);
  }

  /** What the file imports, found by text so that it need not be parsed. */
  specifiers(path: string): string[] {
    let specifiers =
      this.#specifiers.get(path) ?? (this.changed.has(path) ? undefined : this.loading.ruledOut?.get(path));
    if (!specifiers) this.#specifiers.set(path, (specifiers = specifiersIn(this.text(path))));
    return specifiers;
  }

  /** The text on disk, as it was when it was first parsed. */
  original(path: string): string {
    return this.#read(path).text;
  }

  /** Why the file cannot be used as text, if it cannot. */
  problem(path: string): ReturnType<typeof readSource>["problem"] {
    if (this.loading.tooLarge?.includes(path)) return { kind: "too-large", message: TOO_LARGE };
    return this.changed.has(path) ? undefined : this.#read(path).problem;
  }

  /** The parsed file, or undefined after noting in `errors` why not. */
  load(path: string): SourceFile | undefined {
    if (!this.#parsed.has(path)) this.#parsed.set(path, this.#parse(path));
    return this.#parsed.get(path);
  }

  /** The files that have been parsed so far. */
  loaded(): SourceFile[] {
    return [...this.#parsed.values()].filter((file) => file !== undefined);
  }

  /** The same for a file that may have nothing to do with tools, so that its faults are no concern of ours. */
  peek(path: string): SourceFile | undefined {
    const wasKnown = this.#parsed.has(path);
    const file = this.load(path);
    if (!file && !wasKnown) {
      this.errors.delete(path);
      this.#parsed.delete(path);
    }
    return file;
  }

  #parse(path: string): SourceFile | undefined {
    if (!this.changed.has(path)) this.#texts.set(path, this.#read(path));
    const problem = this.problem(path);
    if (!problem && !this.#announced.has(path)) {
      this.#announced.add(path);
      this.loading.beforeParse?.(path, this.text(path).length);
    }
    // A list of definitions that a Windows shell saved can be audited, though not edited.
    if (problem && !(problem.kind === "utf-16" && isJsonPath(path))) {
      if (problem.kind === "too-large") this.pastLimits.add(path);
      this.errors.set(path, { file: path, message: problem.message });
      return undefined;
    }
    for (const specifier of this.specifiers(path).filter(isRegistrySpecifier)) this.#registrySpecifiers.add(specifier);
    try {
      return (this.#isShared(path) ? parseShared : parseSource)(path, this.text(path));
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      if (error.line === undefined) this.pastLimits.add(path);
      this.errors.set(path, { file: path, line: error.line, message: `does not parse: ${error.message}` });
      return undefined;
    }
  }

  /** Whether other packages of the run may parse the same text. */
  #isShared(path: string): boolean {
    if (!isInside(this.pkg.root, path) || isInOtherPackage(this.pkg, path)) return true;
    return !this.changed.has(path) && hasDependents(this.pkg);
  }

  change(path: string, text: string): void {
    if (this.changed.get(path) === text) return;
    this.#texts.set(path, this.#read(path));
    if (!this.changed.has(path)) this.#resolver.forget();
    this.changed.set(path, text);
    this.#parsed.delete(path);
    this.#specifiers.delete(path);
    this.errors.delete(path);
  }

  /** Whether the run was asked about this file, and may edit it. */
  isSelected(path: string): boolean {
    this.#selected ??= new Set([
      ...this.pkg.files.filter((file) => !this.pkg.readOnly.includes(file)),
      ...this.pkg.jsonFiles,
    ]);
    return this.#selected.has(path) || this.changed.has(path);
  }

  /** The source file that an import means, or undefined for a third party's package or a missing file. */
  resolve(from: string, specifier: string): string | undefined {
    return this.#resolver.resolve(from, specifier);
  }
}
