import type { ToolCall } from "../types.js";
import { isLost } from "../verdict.js";
import type { ListedTool } from "./connection.js";
import { type Exchange, type ServerSettings, Session } from "./session.js";

/** Makes calls one after another, and starts the server again when it has hung or died. */
export class Caller {
  private session: Session | undefined;

  constructor(private readonly settings: ServerSettings) {}

  async listTools(): Promise<ListedTool[]> {
    return (await this.running()).tools;
  }

  /** With `confirms`, a call that may have been charged with the server's background work is made again. */
  async call(call: ToolCall, confirms = false): Promise<Exchange> {
    const { exchange, isDoubtful } = await (await this.running()).call(call);
    if (isLost(exchange.outcome)) await this.stop();
    return confirms && isDoubtful && exchange.outcome.ending === "error" ? this.call(call) : exchange;
  }

  /** The next call meets a new server, in a new scratch folder. */
  async stop(): Promise<void> {
    const { session } = this;
    this.session = undefined;
    await session?.end();
  }

  private async running(): Promise<Session> {
    if (this.session?.hasEnded) await this.stop();
    return (this.session ??= await Session.start(this.settings));
  }
}
