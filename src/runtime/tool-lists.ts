import type { Json } from "../schema/types.js";
import type { Message } from "./messages.js";
import type { ListedSchema } from "./places.js";

/** A listed tool. Its schema is read at its first call. */
export interface ListedTool {
  inputSchema: unknown;
  schema?: ListedSchema;
}

export type ToolList = Map<string, ListedTool>;

const OWN_ID = "toolstrict-list-";
/** For the whole process, since an old SDK answers on whichever transport it was given last. */
const ownRequests: Map<unknown, { call: Message; settle: (answer: Message) => void }> = new Map();

export const isOwnId = (id: unknown): boolean => typeof id === "string" && id.startsWith(OWN_ID);
export const callBehind = (ownId: unknown): Message["id"] => ownRequests.get(ownId)?.call.id;
export const settleOwnRequest = (answer: Message): void => ownRequests.get(answer.id)?.settle(answer);

export function abandonRequestsFor(call: Message): void {
  for (const request of ownRequests.values()) if (request.call === call) request.settle({ jsonrpc: "2.0" });
}

/** Adds the tools of one answer to `list`, and says whether it was an answer with tools. */
export function learnTools(list: ToolList, answer: Message): boolean {
  const tools = answer.result?.tools;
  if (!Array.isArray(tools)) return false;
  for (const tool of tools) {
    const { name, inputSchema } = Object(tool) as { name?: unknown; inputSchema?: unknown };
    if (typeof name === "string") list.set(name, { inputSchema });
  }
  return true;
}

/** Asks the server for every page of its list, on behalf of `call`. Gives the reason where there is no list. */
export async function askForTools(
  call: Message,
  deliver: (message: Message) => void,
  timeout: number,
): Promise<ToolList | "failed" | "timed out"> {
  // `_meta` can hold the protocol version, and whatever else the server tells its callers apart by.
  const meta = Object.entries(call.params?._meta ?? {}).filter(([key]) => !/^progressToken$|\/related-task$/.test(key));
  const deadline = Date.now() + timeout;
  const list: ToolList = new Map();
  const cursors: Set<Json> = new Set();
  let params: NonNullable<Message["params"]> = meta.length > 0 ? { _meta: Object.fromEntries(meta) } : {};
  while (cursors.size < 1000) {
    const id = OWN_ID + Math.random().toString(36).slice(2);
    const answer: Message | undefined = await new Promise((resolve) => {
      const timer = setTimeout(resolve, Math.max(0, deadline - Date.now()), undefined);
      const settle = (message: Message) => {
        clearTimeout(timer);
        resolve(message);
      };
      ownRequests.set(id, { call, settle });
      deliver({ jsonrpc: "2.0", id, method: "tools/list", params });
    });
    ownRequests.delete(id);
    if (!answer) {
      deliver({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: id } });
      return "timed out";
    }
    if (!learnTools(list, answer)) return "failed";
    const cursor = answer.result?.nextCursor ?? null;
    if (cursor === null || cursors.has(cursor)) break;
    cursors.add(cursor);
    params = { ...params, cursor };
  }
  return list;
}
