import { accessSync, constants, existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { ancestors, causeOf } from "../workspace/paths.js";
import { UsageError } from "../workspace/usage-error.js";

export interface Output {
  write(text: string, done?: (error?: Error | null) => void): unknown;
  isTTY?: boolean;
  columns?: number;
}

/** What a command may touch of its process. */
export interface Terminal {
  cwd: string;
  env: Record<string, string | undefined>;
  stdin: AsyncIterable<Uint8Array> & { isTTY?: boolean };
  stdout: Output;
  stderr: Output;
}

/** Resolves once the text is out, so that a slow reader holds us back. A reader that has left is no error. */
export function print(stream: Output, text: string): Promise<void> {
  return new Promise((done, reject) => {
    stream.write(text, (error?: NodeJS.ErrnoException | null) => {
      if (!error || error.code === "EPIPE" || error.code === "ERR_STREAM_DESTROYED") done();
      else reject(new UsageError(`Cannot write the output: ${error.message}`));
    });
  });
}

/** Results go to the file that `--output` names, or else to stdout. */
export async function writeResult({ cwd, stdout }: Terminal, output: string | undefined, text: string): Promise<void> {
  if (output === undefined) return print(stdout, text);
  const file = resolve(cwd, output);
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  } catch (error) {
    throw new UsageError(`Cannot write ${file}: ${causeOf(error)}`);
  }
}

/** Fails now rather than after a fix, whose report cannot be had again. The file itself is not touched. */
export function assertCanWrite({ cwd }: Terminal, path: string | undefined): void {
  if (path === undefined) return;
  const file = resolve(cwd, path);
  const nearest = ancestors(file).find((path) => existsSync(path)) ?? file;
  try {
    if (statSync(nearest).isDirectory() === (nearest === file)) {
      throw new Error(nearest === file ? "it is a folder" : `${nearest} is not a folder`);
    }
    accessSync(nearest, constants.W_OK);
  } catch (error) {
    throw new UsageError(`Cannot write ${file}: ${causeOf(error)}`);
  }
}

export function isInteractive(stream: Output, env: Terminal["env"]): boolean {
  return Boolean(stream.isTTY) && env.TERM !== "dumb";
}

export function usesColor(stream: Output, env: Terminal["env"]): boolean {
  return isInteractive(stream, env) && !env.NO_COLOR;
}
