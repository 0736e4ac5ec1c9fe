import { JsonFileError, parseJson, readJsonText } from "../../config/json-file.js";
import { isJsonObject } from "../../schema/json.js";
import type { Json } from "../../schema/types.js";
import type { ToolCall } from "../types.js";

export interface RecordedCall extends ToolCall {
  line: number;
}

const FORM = 'such as {"name": "get_note", "arguments": {"id": "7"}}';

/** Each line is a call, or a message of a protocol log. Of those, all but `tools/call` are passed over. */
export function readRecordedCalls(file: string, name: string): RecordedCall[] {
  const calls = readJsonText(file, name)
    .split(/\r\n?|\n/)
    .flatMap((text, index): RecordedCall[] => {
      if (text.trim() === "") return [];
      const line = index + 1;
      const value = parseLine(text, name, line);
      const isMessage = isJsonObject(value) && ("jsonrpc" in value || "method" in value);
      if (isMessage && value.method !== "tools/call") return [];
      const call = isMessage ? value.params : value;
      const { name: tool, arguments: args = {} } = isJsonObject(call) ? call : {};
      if (typeof tool !== "string" || !isJsonObject(args))
        throw new JsonFileError(name, `is not a call, ${FORM}`, line);
      return [{ name: tool, arguments: args, line }];
    });
  if (calls.length === 0) throw new JsonFileError(name, `holds no call. Put one on each line, ${FORM}`);
  return calls;
}

function parseLine(text: string, name: string, line: number): Json {
  try {
    return parseJson(text, name);
  } catch (error) {
    throw error instanceof JsonFileError
      ? new JsonFileError(name, `${error.reason} (one call to a line)`, line)
      : error;
  }
}
