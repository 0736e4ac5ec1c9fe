import { intercept } from "./connection.js";
import type { Transport } from "./messages.js";
import type { GuardOptions } from "./options.js";

/** What the guard looks for in a server, a server's class or a transport. */
interface Guardable extends Partial<Transport> {
  connect?: (...args: unknown[]) => unknown;
  /** The low-level server inside an McpServer. */
  server?: Guardable;
  transport?: Guardable;
  prototype?: Guardable;
}

/** The options of this project's servers. */
const OPTIONS: GuardOptions = {};

/**
 * Checks each `tools/call` against the schema that the server lists for the tool, and returns `server` itself.
 * It also takes a server's class, for all its instances, or a transport that has not been started.
 */
export function guardTools<T>(server: T, options: GuardOptions = {}): T {
  const given = Object(server) as Guardable;
  const target = (typeof server === "function" && given.prototype) || given;
  const validates = "registerTool" in target || "tool" in target;
  const all = { ...OPTIONS, ...options };
  all.tools = [{ name: "*", validates }, ...(all.tools ?? [])];

  if (server instanceof Promise)
    void server.then(
      (made: unknown) => guardTools(made, options),
      () => undefined,
    );
  guardTransport(target, all);
  // An McpServer can be connected through its inner server too. The getters of a class need an instance.
  for (const each of target === given ? [target, target.server] : [target]) {
    const connect = each?.connect;
    if (!each || !isReal(connect)) continue;
    each.connect = function (...args) {
      guardTransport(args[0] as Guardable | undefined, all);
      return connect?.apply(this, args);
    };
    if (target === given && isReal(each.transport?.send)) intercept(each.transport as Transport, all);
  }
  return server;
}

/** Every SDK sets `onmessage` and then calls `start`, which is the moment to step in. */
function guardTransport(candidate: Guardable | undefined, options: GuardOptions): void {
  if (!isReal(candidate?.start) || !isReal(candidate?.send)) return;
  const transport = candidate as Transport;
  const start = transport.start.bind(transport);
  transport.start = () => {
    intercept(transport, options);
    return start();
  };
}

/** Whether `method` is a function and no test's mock, which would lose its record of calls if it were wrapped. */
function isReal(method: unknown): boolean {
  const { mock, calls, isSinonProxy } = (method ?? {}) as Record<string, unknown>;
  return typeof method === "function" && !mock && !calls && !isSinonProxy;
}
