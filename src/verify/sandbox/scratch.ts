import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { ancestors } from "../../workspace/paths.js";

/** Good calls name this file, so that a tool which reads one has something to read. */
export const SAMPLE_FILE = "sample.txt";

export type Scratch = ReturnType<typeof createScratch>;

/** The folders of one run of a server. It can write to `scratch` alone. */
export function createScratch(project: string) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "toolstrict-")));
  // `--import tsx` is looked for from the working directory upwards. The links stay above what can be written to.
  let level = root;
  for (const folder of ancestors(project).toReversed()) {
    if (!existsSync(join(folder, "node_modules"))) continue;
    mkdirSync((level = join(level, "in")));
    symlinkSync(join(folder, "node_modules"), join(level, "node_modules"), "junction");
  }
  const scratch = join(level, "scratch");
  const folder = (name: string): string => (mkdirSync(join(scratch, name), { recursive: true }), join(scratch, name));
  writeFileSync(join(folder("work"), SAMPLE_FILE), "sample\n");
  return {
    scratch,
    work: folder("work"),
    home: folder("home"),
    temp: folder("tmp"),
    elsewhere: folder("elsewhere"),
    journal: join(root, "journal"),
    stub: process.platform === "win32" ? join("\\\\.\\pipe", basename(root)) : join(root, "stub"),
    remove: (): void => rmSync(root, { recursive: true, force: true, maxRetries: 3 }),
  };
}
