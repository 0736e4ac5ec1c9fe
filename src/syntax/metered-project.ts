import type { Package } from "../workspace/types.js";
import type { SourceFile } from "./parse.js";
import { Project, type RuledOut } from "./project.js";

/** How a package's files are taken up. */
export interface Loading {
  ruledOut?: RuledOut;
  /** Called before a file is first parsed. It may throw to end the analysis. */
  beforeParse?(path: string, characters: number): void;
  /** Files that have used up the memory once, and are not parsed again. */
  tooLarge?: string[];
}

/** A project that tells how much it is about to parse, as running out of memory cannot be caught. */
export class MeteredProject extends Project {
  readonly #announced = new Set<string>();

  constructor(
    pkg: Package,
    private readonly loading: Loading,
  ) {
    super(pkg, loading.ruledOut);
  }

  override load(path: string): SourceFile | undefined {
    if (!this.#announced.has(path)) {
      this.#announced.add(path);
      if (!this.problem(path)) this.loading.beforeParse?.(path, this.text(path).length);
    }
    return super.load(path);
  }

  override problem(path: string): ReturnType<Project["problem"]> {
    if (!this.loading.tooLarge?.includes(path)) return super.problem(path);
    const message = "needs more memory than Node has (NODE_OPTIONS=--max-old-space-size=<MB> gives it more)";
    return { kind: "too-large", message };
  }
}
