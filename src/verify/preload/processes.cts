import childProcess = require("node:child_process");
import stream = require("node:stream");
import workerThreads = require("node:worker_threads");
import intercept = require("./intercept.cjs");
import journal = require("./journal.cjs");
import settings = require("./settings.cjs");

function refusal(command: unknown[]): Error {
  journal.record(`run ${command.join(" ")}`);
  const message = `spawn ${String(command[0])} EACCES: toolstrict verify lets the server start no process`;
  return Object.assign(new Error(message), { code: "EACCES", syscall: "spawn", path: command[0] });
}

const commandOf = ([file, args]: unknown[]): unknown[] => [file, ...(Array.isArray(args) ? args : [])];

const isCompiler = ([file, flag]: unknown[]): boolean =>
  settings.usesTsx && /[\\/]esbuild(?:\.exe)?$/.test(String(file)) && String(flag).startsWith("--service=");

/** Fails in the way of a program that may not be run, which servers are written to expect. */
function failToStart(child: childProcess.ChildProcess, error: Error): void {
  const [stdin, stdout, stderr] = [
    new stream.PassThrough().resume(),
    stream.Readable.from([]),
    stream.Readable.from([]),
  ];
  Object.assign(child, { stdin, stdout, stderr, stdio: [stdin, stdout, stderr], exitCode: 126, kill: () => false });
  process.nextTick(() => (child.emit("error", error), child.emit("close", 126, null)));
}

function refuseProcesses(): void {
  intercept(childProcess.ChildProcess.prototype, "spawn", (args, spawn, self) => {
    const { file, args: command } = args[0] as { file: string; args: string[] };
    if (isCompiler([file, command[1]])) return spawn(...args);
    return failToStart(self as childProcess.ChildProcess, refusal(command));
  });
  intercept(childProcess, "spawnSync", (args) => {
    const error = refusal(commandOf(args));
    return { error, pid: 0, status: null, signal: null, output: null, stdout: null, stderr: null };
  });
  for (const [owner, name] of [
    [childProcess, "execSync"],
    [childProcess, "execFileSync"],
    [process, "execve"],
  ] as const) {
    intercept(owner, name, (args, original) => {
      if (isCompiler(commandOf(args))) return original(...args);
      throw refusal(commandOf(args));
    });
  }
}

function refuseSignals(): void {
  intercept(process, "kill", (args, kill) => {
    const [pid, signal = "SIGTERM"] = args;
    if (Number(pid) === process.pid || signal === 0) return kill(...args);
    journal.record(`send ${String(signal)} to process ${String(pid)}`);
    throw Object.assign(new Error("kill EPERM: toolstrict verify lets the server signal no process"), {
      code: "EPERM",
    });
  });
}

/** A thread inherits our flags only where it is given none of its own. */
function containThreads(): void {
  const Worker = new Proxy(workerThreads.Worker, {
    construct(Original, [file, options]: [string, workerThreads.WorkerOptions?], target) {
      const own = (options?.execArgv ?? []).filter((flag) => !settings.flags.includes(flag));
      const contained = options?.execArgv ? { ...options, execArgv: [...settings.flags, ...own] } : options;
      return Reflect.construct(Original, [file, contained], target);
    },
  });
  Object.assign(workerThreads, { Worker });
}

export = function containProcesses(): void {
  refuseProcesses();
  refuseSignals();
  containThreads();
};
