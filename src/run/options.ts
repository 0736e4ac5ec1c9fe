import type { EnforceMode } from "../model/settings.js";
import type { FailOn } from "../report/types.js";

export interface Progress {
  /** How many packages are finished. */
  done: number;
  total: number;
  /** The name of the package that comes next. */
  current: string;
}

export interface RunOptions {
  /** What paths, in options and in the report, are relative to. The default is the process's working directory. */
  cwd?: string;
  /** Files and folders. The default is `["."]`. */
  paths?: string[];
  /** Only packages whose name or folder matches one of these. */
  filter?: string[];
  /** Files to leave out. */
  exclude?: string[];
  /** Also looks at tests, fixtures, mocks and generated files that were not named in `paths`. */
  includeTests?: boolean;
  /** Only packages that changed since this git ref, and those that depend on them. */
  since?: string;
  /** Only these rules, by id or code. */
  only?: string[];
  skip?: string[];
  /** A config file to use in place of those that would be found. */
  config?: string;
  /** Where an MCP server's calls are checked, in place of the config's `enforce`. */
  enforce?: EnforceMode;
  /** A file of accepted findings, which are neither reported nor fixed. */
  baseline?: string;
  /** The lowest severity that makes `exitCode` 1. The default is "medium". */
  failOn?: FailOn;
  /** Adds a source excerpt to each finding or, with "first", to those that the short text report shows one for. */
  excerpts?: boolean | "first";
  /** How many threads the run may use. The default depends on the cores and the packages. */
  threads?: number;
  onProgress?(progress: Progress): void;
}

export interface CheckOptions extends RunOptions {
  /** Records the current findings in the baseline file. */
  updateBaseline?: boolean;
}

export interface FixOptions extends RunOptions {
  /** Writes nothing, and gives the changes as `patch`. */
  dryRun?: boolean;
  /** Also applies fixes that may refuse a call that the schema allows today. */
  unsafe?: boolean;
  /** Adds the connection guard and nothing else. It logs each call that it would refuse, and refuses none. */
  observe?: boolean;
  /** Also writes to files that have uncommitted changes. */
  force?: boolean;
  /** Runs each package's own `tsc` before and after, and takes back a change that adds errors. */
  typecheck?: boolean;
  /** Shell commands that run in each package before and after. A change that makes one fail is taken back. */
  checkWith?: string[];
  /** The seconds that each run of such a command may take. The default is 600. */
  checkTimeout?: number;
  /** Adds its diff to each change. */
  hunks?: boolean;
  /** Takes a dry run's patch one package at a time, in place of `patch`. */
  onPatch?(patch: string): void | Promise<void>;
}
