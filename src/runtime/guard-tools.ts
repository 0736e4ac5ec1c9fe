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
  _registeredTools?: Record<string, { inputSchema?: unknown } | undefined>;
}

/** The options of this project's servers. */
const OPTIONS: GuardOptions = {};

/**
 * Checks each `tools/call` against the schema that the server lists for the tool, and returns `server` itself.
 * It also takes a server's class, for all its instances, or a transport that has not been started.
 */
export function guardTools<T>(server: T, options: GuardOptions = {}): T {
  if (server instanceof Promise) server.then((made: unknown) => guardTools(made, options)).catch(() => undefined);
  const given = Object(server) as Guardable;
  const isClass = typeof server === "function";
  // An McpServer can be connected through its inner server too.
  const targets = isClass ? [given.prototype ?? {}] : [given, Object(given.server) as Guardable];
  const validates = targets.some((target) => "registerTool" in target || "tool" in target);
  // The one private field that is read. Without it, a tool that is listed with no properties takes no keys.
  const hasValidator = (tool: string) => given._registeredTools?.[tool]?.inputSchema !== undefined;
  const all = { hasValidator, ...OPTIONS, ...options };
  all.tools = [{ name: "*", validates }, ...(all.tools ?? [])];

  guardTransport(given, all);
  for (const target of targets) {
    const { connect } = target;
    if (!connect || !isReal(connect)) continue;
    target.connect = function (...args) {
      guardTransport(Object(args[0]) as Guardable, all);
      return connect.apply(this, args);
    };
    if (!isClass && isReal(target.transport?.send)) intercept(target.transport as Transport, all);
  }
  return server;
}

/** Every SDK sets `onmessage` and then calls `start`, which is the moment to step in. */
function guardTransport(candidate: Guardable, options: GuardOptions): void {
  if (!isReal(candidate.start) || !isReal(candidate.send)) return;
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
