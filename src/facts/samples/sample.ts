import type { ArgumentPath } from "../../schema/types.js";

/** A string that would do harm at a sink, tried as the value of one argument. */
export interface Sample {
  path: ArgumentPath;
  text: string;
  /** What stands around the harmful part to get it past a test of something else, such as `.md`. */
  affixes: string[];
  /** Whether it is meant for the file system, so that a library's check of a path would stop it. */
  isFilePath: boolean;
}

/** Whether a value that was computed from a sample holds some of its harmful part, and is not just its ending. */
export const isHarmfulPart = ({ affixes }: Sample, value: unknown): boolean =>
  typeof value === "string" && value !== "" && !affixes.some((affix) => affix.includes(value.replace(/\/+$/, "")));
