import { checkArguments, policyFor } from "./check.js";
import { readListedSchema } from "./listed-schema.js";
import { logOnce, writeLog } from "./log.js";
import { refusalOf, type Message } from "./messages.js";
import type { GuardOptions } from "./options.js";
import { clip, logEntries, refusalText, type Problem } from "./problems.js";
import type { ListedTool } from "./tool-lists.js";

export interface Verdict {
  /** The call as the server is to get it. */
  call: Message;
  problems: Problem[];
}

/** What SDK 1 lists both for a tool without arguments and for a schema that is no plain object, such as a union. */
const BLANK_SCHEMA = /^\{"type":"object"(?:,"properties":\{\})?\}$/;

/** A call passes two guards where a subclass wraps its transport, and is logged by the first. */
const observed: WeakSet<Message> = new WeakSet();

/** Checks a call against its tool. A call passes where the tool is not listed or its schema cannot be used. */
export function judgeCall(call: Message, name: string, tool: ListedTool | undefined, options: GuardOptions): Verdict {
  if (!tool) return { call, problems: [] };
  try {
    if (!tool.schema) {
      const isHidden = options.hasValidator?.(name) && BLANK_SCHEMA.test(JSON.stringify(tool.inputSchema));
      if (isHidden) logOnce(options, { toolstrict: "schema-not-listed", tool: clip(name, 100) });
      const listed = isHidden ? { additionalProperties: true } : tool.inputSchema;
      tool.schema = readListedSchema(listed, policyFor(name, options));
      const keywords = [...new Set(tool.schema.skipped)];
      if (keywords.length > 0) logOnce(options, { toolstrict: "keywords-skipped", tool: clip(name, 100), keywords });
    }
    const { args, problems } = checkArguments(call.params?.arguments, tool.schema);
    const isChanged = problems.length === 0 && args !== call.params?.arguments;
    return { call: isChanged ? { ...call, params: { ...call.params, arguments: args } } : call, problems };
  } catch {
    logOnce(options, { toolstrict: "schema-unusable", tool: clip(name, 100) });
    return { call, problems: [] };
  }
}

/** The answer that refuses a call, or undefined where the call goes on to the server. */
export function refusalFor(
  { call, problems }: Verdict,
  name: string,
  tool: ListedTool | undefined,
  options: GuardOptions,
): Message | undefined {
  if (problems.length === 0) return undefined;
  if (!options.observe) return refusalOf(call, refusalText(name, problems));
  if (observed.has(call)) return undefined;
  observed.add(call);
  const entries = logEntries(problems, tool?.schema?.names ?? new Set());
  writeLog(options, { toolstrict: "would-refuse", tool: clip(name, 100), problems: entries });
  return undefined;
}
