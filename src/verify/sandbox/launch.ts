import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { closeSync, openSync, readSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import { ownFile } from "../../report/own-package.js";
import { UsageError } from "../../workspace/usage-error.js";
import { SIGNALS } from "../../write/signals.js";
import type { Entry, Settings } from "../preload/protocol.cjs";
import type { NodeCommand } from "./command.js";
import { type Scratch, createScratch } from "./scratch.js";
import { startStub } from "./stub.js";

export interface Launch {
  command: NodeCommand;
  /** The folder that the command was given in. */
  project: string;
  env: Record<string, string>;
}

export interface Sandbox {
  child: ChildProcessWithoutNullStreams;
  /** The folder that differs from run to run. */
  scratch: string;
  requests: Map<string, string>;
  /** What the server has tried since the last time. */
  readJournal(): Entry[];
  /** Kills the server and removes its folders. */
  destroy(): Promise<void>;
}

const JOURNAL_DESCRIPTOR = 3;

/** Starts the server where it can do no harm. */
export async function launch({ command, project, env }: Launch): Promise<Sandbox> {
  const folders = createScratch(project);
  const stub = await startStub(folders.stub).catch((error: Error) => {
    folders.remove();
    throw new UsageError(`Cannot open a socket in the temporary folder; try a shorter TMPDIR. ${error.message}`);
  });
  const journal = openSync(folders.journal, "a+");
  const flags = containingFlags(command, folders);
  const { scratch, work, elsewhere } = folders;
  const settings: Settings = {
    project,
    scratch,
    work,
    elsewhere,
    flags,
    parent: process.pid,
    stub: folders.stub,
    journal: JOURNAL_DESCRIPTOR,
    usesTsx: command.usesTsx,
  };
  const child = spawn(command.executable, [...flags, ...command.args], {
    cwd: work,
    env: { ...baseEnvironment(command, folders), ...env, TOOLSTRICT_SANDBOX: JSON.stringify(settings) },
    stdio: ["pipe", "pipe", "pipe", journal],
  }) as ChildProcessWithoutNullStreams;
  const exited = new Promise((resolve) => child.once("exit", resolve).once("error", resolve));

  const forget = onProcessEnd(() => (child.kill("SIGKILL"), folders.remove()));
  return {
    child,
    scratch,
    requests: stub.requests,
    readJournal: journalReader(journal),
    async destroy() {
      child.kill("SIGKILL");
      await exited;
      for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
      stub.close();
      closeSync(journal);
      folders.remove();
      forget();
    },
  };
}

function containingFlags({ knownFlags, usesTsx }: NodeCommand, { scratch }: Scratch): string[] {
  return [
    knownFlags.includes("--permission") ? "--permission" : "--experimental-permission",
    "--allow-fs-read=*",
    `--allow-fs-write=${scratch}`,
    "--allow-worker",
    // Node cannot allow one program alone, so under tsx it is the preload that refuses the others.
    ...(usesTsx ? ["--allow-child-process"] : []),
    ...(knownFlags.includes("--allow-net") ? ["--allow-net"] : []),
    "--disable-warning=ExperimentalWarning",
    "--disable-warning=SecurityWarning",
    `--require=${ownFile("dist/src/verify/preload/index.cjs")}`,
  ];
}

function baseEnvironment({ usesTsx }: NodeCommand, { home, temp }: Scratch): Record<string, string> {
  return {
    HOME: home,
    TMPDIR: temp,
    PATH: "",
    ...(process.platform === "win32" && {
      USERPROFILE: home,
      APPDATA: home,
      LOCALAPPDATA: home,
      TEMP: temp,
      TMP: temp,
    }),
    // Its cache would count as files that a call wrote.
    ...(usesTsx && { TSX_DISABLE_CACHE: "1" }),
  };
}

function journalReader(descriptor: number): () => Entry[] {
  const buffer = Buffer.alloc(2 ** 16);
  const decoder = new StringDecoder();
  let position = 0;
  let text = "";
  return () => {
    for (let size; (size = readSync(descriptor, buffer, { position })) > 0; position += size) {
      text += decoder.write(buffer.subarray(0, size));
    }
    const lines = text.split("\n");
    text = lines.pop() ?? "";
    return lines.map((line) => JSON.parse(line) as Entry);
  };
}

/** Runs `cleanUp` if this process exits or is signalled. Gives the function that calls that off. */
function onProcessEnd(cleanUp: () => void): () => void {
  const forget = (): void => {
    process.off("exit", cleanUp);
    for (const signal of SIGNALS) process.off(signal, onSignal);
  };
  const onSignal = (signal: NodeJS.Signals): void => {
    // A program that handles the signal itself decides whether to end.
    if (process.listenerCount(signal) > 1) return;
    cleanUp();
    forget();
    process.kill(process.pid, signal);
  };
  process.on("exit", cleanUp);
  for (const signal of SIGNALS) process.on(signal, onSignal);
  return forget;
}
