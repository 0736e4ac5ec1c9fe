export type PackageManager = "npm" | "pnpm" | "yarn" | "bun";

export interface Dependency {
  /** The installed version, else the lockfile's, else the lowest that the range allows. */
  version: string;
  /** Whether the package's own manifest lists it. */
  declared: boolean;
  /** Set where only imports name it, as with `npm:zod@4`, so that a bare import of it would not resolve. */
  specifier?: string;
}

export type LeftOutKind = "test" | "generated";

/** One package.json and the files under it, or a folder of files that has none. All paths are absolute. */
export interface Package {
  name: string;
  root: string;
  manifest: string | undefined;
  /** The manifest's `type`. */
  type: "module" | "commonjs";
  manager: PackageManager;
  /** Source files that the run was asked about. Only these are reported on or edited. */
  files: string[];
  /** `.json` files that the run was asked about, less manifests, lockfiles and tsconfigs. */
  jsonFiles: string[];
  /** Tests, fixtures, mocks and generated files that lie under the given paths and are not to be looked at. */
  leftOut: Map<string, LeftOutKind>;
  /** Generated files among `files`, which product code imports. They are reported on and never edited. */
  readOnly: string[];
  /** Every source file of the package, asked about or not: any of them may register a tool. */
  allFiles(): string[];
  dependency(name: string): Dependency | undefined;
  /** The root of a package in the same workspace, so that imports resolve before anything is installed. */
  sibling(name: string): string | undefined;
}

/** The Zod that generated code will run on. */
export interface ZodTarget {
  major: 3 | 4;
  /** Why no Zod can be used here, such as a declared one that is older than 3.22. */
  obstacle?: string;
}

/** A file that could not be read, parsed or written. Any of these makes the exit code 2. */
export interface FileError {
  file: string;
  line?: number;
  message: string;
  /** The last lines that a command printed, where the error is about one. */
  output?: string[];
}

export interface FileChange {
  file: string;
  /** The text that the change was planned against, or null for a new file. */
  before: string | null;
  after: string;
}
