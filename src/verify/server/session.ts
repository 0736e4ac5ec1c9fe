import { createHash } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { isJsonObject } from "../../schema/json.js";
import type { Attempt } from "../preload/protocol.cjs";
import { type Launch, type Sandbox, launch } from "../sandbox/launch.js";
import type { Secrets } from "../secrets.js";
import { steadyText } from "../steady-text.js";
import type { CallOutcome, ToolCall } from "../types.js";
import { type Answer, Connection, type ListedTool, isTimeout } from "./connection.js";
import { startError } from "./start-error.js";

export interface ServerSettings extends Launch {
  secrets: Secrets;
  timeoutMs: number;
  errorPattern?: RegExp;
  warn(message: string): void;
}

/** A call that was made. Its `outcome` is whole once the session has ended, as effects may follow the answer. */
export interface Exchange {
  call: ToolCall;
  outcome: CallOutcome;
}

interface Pending extends Exchange {
  firstMessage: number;
  answeredAt: number;
  attempts: Attempt[];
}

/** How long after its answer a call is still held to what it set going. */
const LATE_MS = 250;
const START_TIMEOUTS = 3;
const LONGEST_TEXT = 20_000;

/** One process of the server, from its start to its end. */
export class Session {
  tools: ListedTool[] = [];
  private readonly connection: Connection;
  private readonly exchanges: Pending[] = [];

  private constructor(
    private readonly sandbox: Sandbox,
    private readonly settings: ServerSettings,
  ) {
    this.connection = new Connection(sandbox);
  }

  static async start(settings: ServerSettings): Promise<Session> {
    const session = new Session(await launch(settings), settings);
    await session.greet();
    return session;
  }

  private async greet(): Promise<void> {
    const timeout = this.settings.timeoutMs * START_TIMEOUTS;
    let step = "initialize";
    try {
      await this.connection.open(timeout);
      step = "tools/list";
      this.tools = await this.connection.listTools(timeout);
      this.takeAttempts();
    } catch (error) {
      const { end, stderr, strayLine = "" } = this.connection.transport;
      const effects = this.describe(this.takeAttempts());
      await this.sandbox.destroy();
      const { hide } = this.settings.secrets;
      let what = `answered ${step} with an error: ${hide((error as Error).message)}`;
      if (isTimeout(error)) what = `did not answer ${step} in ${timeout / 1000} s`;
      if (end) what = `${end} before it answered ${step}`;
      throw startError(what, { stderr: hide(stderr), stdout: hide(strayLine), effects: effects.map(hide) });
    }
  }

  get hasEnded(): boolean {
    return this.connection.transport.end !== undefined;
  }

  /** `isDoubtful` says that it was charged with an effect only for being under way, which a timer's may be too. */
  async call(call: ToolCall): Promise<{ exchange: Exchange; isDoubtful: boolean }> {
    const { transport } = this.connection;
    const { timeoutMs, errorPattern } = this.settings;
    const execution = this.tools.find(({ name }) => name === call.name)?.execution;
    const asTask = isJsonObject(execution) && execution.taskSupport === "required";
    const firstMessage = transport.sent + 1;
    transport.stderr = "";
    const answer: Answer = await this.connection.call(call, asTask, timeoutMs);
    if (answer.ending === "result" && errorPattern?.test(answer.text)) answer.ending = "error";

    const outcome = { ...answer, effects: [] };
    const exchange: Pending = { call, outcome, firstMessage, answeredAt: Date.now(), attempts: [] };
    this.exchanges.push(exchange);
    const unowned = this.takeAttempts();
    exchange.attempts.push(...unowned);
    return { exchange, isDoubtful: unowned.length > 0 };
  }

  /** Hands each attempt to the call that led to it, and gives those of which that is not known. */
  private takeAttempts(): Attempt[] {
    const unowned: Attempt[] = [];
    for (const entry of this.sandbox.readJournal()) {
      if ("environment" in entry) this.settings.secrets.add(this.withoutOurs(entry.environment));
      else if (entry.message === undefined || this.exchanges.length === 0) unowned.push(entry);
      else {
        const owner = this.exchanges.findLast(({ firstMessage }) => firstMessage <= entry.message!);
        if (owner && entry.time <= owner.answeredAt + LATE_MS) owner.attempts.push(entry);
      }
    }
    return unowned;
  }

  private withoutOurs(environment: Record<string, string | undefined>): Record<string, string | undefined> {
    return Object.fromEntries(
      Object.entries(environment).filter(([, value]) => !value?.includes(this.sandbox.scratch)),
    );
  }

  private describe(attempts: Attempt[]): string[] {
    return attempts.map(({ effect, connection = "" }) => this.sandbox.requests.get(connection) ?? effect);
  }

  async end(): Promise<void> {
    if (this.exchanges.length > 0 && !this.hasEnded) await pause(LATE_MS);
    this.takeAttempts();
    await this.sandbox.destroy();
    for (const { call, outcome, attempts } of this.exchanges) {
      const clean = (text: string): string => this.clean(text, JSON.stringify(call.arguments));
      outcome.text = clean(outcome.text);
      outcome.effects = [...new Set(this.describe(attempts).map(clean))].toSorted();
    }
    const { strayLine } = this.connection.transport;
    if (strayLine === undefined) return;
    const line = this.clean(strayLine, "").slice(0, 200);
    this.settings.warn(`The server logs to stdout, which breaks some clients. Use console.error for: ${line}`);
  }

  /** Takes out the environment, and what depends on the machine or the moment. */
  private clean(text: string, argumentsText: string): string {
    const { project, secrets } = this.settings;
    let placed = text.replaceAll(this.sandbox.scratch, "<scratch>");
    if (project.length > 1)
      placed = placed.replaceAll(pathToFileURL(project).href, "<project>").replaceAll(project, "<project>");
    const steady = steadyText(secrets.hide(placed), argumentsText);
    if (steady.length <= LONGEST_TEXT) return steady;
    return `${steady.slice(0, LONGEST_TEXT)}… ${createHash("sha256").update(steady).digest("hex")}`;
  }
}
