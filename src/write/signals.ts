export const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

let holds = 0;

/** Runs synchronous `work` to its end. A signal that arrives meanwhile takes effect afterwards. */
export function uninterrupted<T>(work: () => T): T {
  // While a signal has a listener, Node delivers it through the event loop, which `work` does not yield to.
  if (holds++ === 0) for (const signal of SIGNALS) process.prependListener(signal, passOn);
  try {
    return work();
  } finally {
    // Only the second turn is sure to follow a poll for signals. Letting go sooner would swallow one.
    setImmediate(() => setImmediate(release));
  }
}

/** Runs `work`, which is told of a signal and can tidy up. The signal then takes its course. */
export async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const abort = (signal: NodeJS.Signals): void => controller.abort(signal);
  for (const signal of SIGNALS) process.prependListener(signal, abort);
  try {
    return await work(controller.signal);
  } finally {
    for (const signal of SIGNALS) process.off(signal, abort);
    const signal = controller.signal.reason as NodeJS.Signals | undefined;
    // A program that uses the API and listens for the signal has had it already.
    if (signal && process.listeners(signal).every((listener) => listener === passOn)) passOn(signal);
  }
}

function release(): void {
  if (--holds === 0) for (const signal of SIGNALS) process.off(signal, passOn);
}

function passOn(signal: NodeJS.Signals): void {
  if (process.listenerCount(signal) > 1) return;
  process.off(signal, passOn);
  process.kill(process.pid, signal);
}
