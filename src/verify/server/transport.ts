import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { createInterface } from "node:readline";
import { deserializeMessage, serializeMessage } from "@modelcontextprotocol/sdk/shared/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";

const KEPT_CHARACTERS = 4000;

/** The SDK's stdio transport starts the process itself, and drops what the server says beside the protocol. */
export class ChildTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  /** How many messages have gone to the server. */
  sent = 0;
  /** The latest of what it wrote to stderr. */
  stderr = "";
  /** The first line on stdout that was no message. */
  strayLine: string | undefined;
  /** Such as "exited with code 1". */
  end: string | undefined;

  constructor(private readonly child: ChildProcessWithoutNullStreams) {}

  async start(): Promise<void> {
    const { child } = this;
    child.stdin.on("error", () => {});
    child.stderr.setEncoding("utf8").on("data", (text) => (this.stderr = (this.stderr + text).slice(-KEPT_CHARACTERS)));
    createInterface({ input: child.stdout, crlfDelay: Infinity }).on("line", (line) => this.receive(line));
    child.on("error", (error) => this.finish(`could not be run (${error.message})`));
    child.on("close", (code, signal) => this.finish(signal ? `was ended by ${signal}` : `exited with code ${code}`));
  }

  private receive(line: string): void {
    // Text without a line break runs into the next message.
    const start = Math.max(line.search(/\{"(?:jsonrpc|result|error|method|id)":/), 0);
    const message = parse(line) ?? parse(line.slice(start));
    const stray = message ? line.slice(0, line.startsWith("{") ? 0 : start) : line;
    if (stray.trim() !== "") this.strayLine ??= stray;
    if (message) this.onmessage?.(message);
  }

  private finish(end: string): void {
    this.end ??= end;
    this.onclose?.();
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.sent++;
    this.child.stdin.write(serializeMessage(message));
  }

  /** The sandbox ends the process. */
  async close(): Promise<void> {}
}

function parse(line: string): JSONRPCMessage | undefined {
  try {
    return deserializeMessage(line);
  } catch {
    return undefined;
  }
}
