import { logOnce } from "./log.js";
import { callerOf, type Message, type Sender, type Transport } from "./messages.js";
import type { GuardOptions } from "./options.js";
import {
  abandonRequestsFor,
  askForTools,
  callBehind,
  isOwnId,
  learnTools,
  settleOwnRequest,
  type ToolList,
} from "./tool-lists.js";
import { judgeCall, refusalFor } from "./verdict.js";

interface Caller {
  tools: ToolList;
  pausedUntil: number;
}

const MOST_CALLERS = 100;
/** After a list has timed out, a caller's calls do not wait for another for this many milliseconds. */
const PAUSE = 30000;
const guardedHandlers: WeakSet<object> = new WeakSet();

/** Steps between a transport and the server that has just set its `onmessage`. */
export function intercept(transport: Transport, options: GuardOptions): void {
  if (!transport.onmessage || guardedHandlers.has(transport.onmessage)) return;
  const deliver = transport.onmessage.bind(transport);
  const send = transport.send.bind(transport);
  const onclose = transport.onclose?.bind(transport);

  const callers: Map<string, Caller> = new Map();
  /** The client's own requests for the list, by ID, and where their answers are to be kept. */
  const listRequests: Map<unknown, ToolList> = new Map();
  /** Messages that wait for a list, or behind a call that does. */
  const waiting: Message[] = [];
  let queue = Promise.resolve();
  let isClosed = false;

  function stateOf(sender: Sender | undefined) {
    const key = callerOf(sender);
    const known = callers.get(key);
    if (!known && callers.size >= MOST_CALLERS) callers.clear();
    const caller: Caller = known ?? { tools: new Map(), pausedUntil: 0 };
    callers.set(key, caller);
    return caller;
  }

  /** Hands a message on, unless it is a call that the list so far does not allow. Says whether it did. */
  function pass(message: Message, sender: Sender | undefined): boolean {
    const name = message.params?.name;
    let passed = message;
    if (message.method === "tools/call" && message.id !== undefined && typeof name === "string") {
      const tool = stateOf(sender).tools.get(name);
      const verdict = judgeCall(message, name, tool, options);
      if (!tool || verdict.problems.length > 0) return false;
      passed = verdict.call;
    }
    if (message.method === "tools/list") listRequests.set(message.id, stateOf(sender).tools);
    if (message.method === "notifications/cancelled") listRequests.delete(message.params?.requestId);
    deliver(passed, sender);
    return true;
  }

  /** Decides on a call by the list as it is now. */
  async function decide(call: Message, sender: Sender | undefined): Promise<void> {
    const caller = stateOf(sender);
    if (Date.now() >= caller.pausedUntil) {
      const list = await askForTools(call, (request) => deliver(request, sender), options.listTimeout ?? 10000);
      // Closing aborts the request for the list, which must not get a call through unchecked.
      if (isClosed) return;
      if (list === "timed out") caller.pausedUntil = Date.now() + PAUSE;
      if (typeof list === "string") logOnce(options, { toolstrict: "list-unavailable", reason: list });
      else caller.tools = list;
    }
    const name = call.params?.name as string;
    const tool = caller.tools.get(name);
    const verdict = judgeCall(call, name, tool, options);
    const refusal = refusalFor(verdict, name, tool, options);
    const cancels = ({ method, params }: Message) =>
      method === "notifications/cancelled" && params?.requestId === call.id;
    if (!refusal) deliver(verdict.call, sender);
    else if (!waiting.some(cancels)) send(refusal).catch((error: unknown) => transport.onerror?.(error));
  }

  transport.onmessage = (message, sender) => {
    // An answer never waits: the list handler itself may have asked the client something.
    if (message.method === undefined) return deliver(message, sender);
    const isFirst = waiting.length === 0;
    if (isFirst && pass(message, sender)) return;
    waiting.push(message);
    // Each step of a promise chain keeps its own caller's AsyncLocalStorage, which a loop over a list would not.
    queue = queue
      .then(() => (isClosed || (!isFirst && pass(message, sender)) ? undefined : decide(message, sender)))
      .catch((error: unknown) => transport.onerror?.(error))
      .finally(() => waiting.shift());
  };
  guardedHandlers.add(transport.onmessage);

  transport.send = (message, ...rest) => {
    if (message.method === undefined) {
      if (isOwnId(message.id)) return Promise.resolve(settleOwnRequest(message));
      const list = listRequests.get(message.id);
      if (list) learnTools(list, message);
      listRequests.delete(message.id);
    }
    if (message.method === "notifications/tools/list_changed") callers.clear();
    const related = rest[0]?.relatedRequestId;
    if (!isOwnId(related)) return send(message, ...rest);
    // What the list handler says on the side is dropped. What it asks travels with the call.
    return message.id === undefined
      ? Promise.resolve()
      : send(message, { ...rest[0], relatedRequestId: callBehind(related) });
  };

  transport.onclose = () => {
    isClosed = true;
    for (const call of waiting) abandonRequestsFor(call);
    onclose?.();
  };
}
