import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { JsonFileError, parseJson, readJsonFile } from "../config/json-file.js";
import { isJsonObject, sortedJson } from "../schema/json.js";
import type { Json } from "../schema/types.js";
import { causeOf } from "../workspace/paths.js";
import { UsageError } from "../workspace/usage-error.js";
import { replaceFile } from "../write/staging.js";
import { type Secrets, mapStrings } from "./secrets.js";
import type { ListedTool } from "./server/connection.js";
import type { CallOutcome, ToolCall } from "./types.js";

const FORMAT = "toolstrict-verify";
const VERSION = 1;

export interface SavedCall extends ToolCall {
  /** What it did in two runs of the server, or one entry where they agreed. */
  runs: CallOutcome[];
}

export interface SavedRun {
  protected: number;
  tools: ListedTool[];
  calls: SavedCall[];
}

const isList = (value: Json | undefined, isItem: (item: Json) => boolean): boolean =>
  Array.isArray(value) && value.every(isItem);
const isText = (value: Json | undefined): boolean => typeof value === "string";
const isTool = (tool: Json): boolean => isJsonObject(tool) && isText(tool.name);
const isOutcome = (run: Json): boolean =>
  isJsonObject(run) && isText(run.ending) && isText(run.text) && isList(run.effects, isText);
const isCall = (call: Json): boolean =>
  isJsonObject(call) &&
  isTool(call) &&
  isJsonObject(call.arguments) &&
  isList(call.runs, isOutcome) &&
  String(call.runs) !== "";

export function readSavedRun(file: string, name: string): SavedRun {
  const data = readJsonFile(file, name);
  if (!isJsonObject(data) || data.format !== FORMAT) throw new JsonFileError(name, "was not written by verify --save");
  if (data.version !== VERSION) {
    throw new JsonFileError(
      name,
      `has format version ${JSON.stringify(data.version)}, and this toolstrict reads ${VERSION}`,
    );
  }
  const tools = typeof data.list === "string" ? parseJson(data.list, `the list in ${name}`) : undefined;
  if (typeof data.protected !== "number" || !isList(tools, isTool) || !isList(data.calls, isCall)) {
    throw new JsonFileError(name, "is damaged. Save it again from the code as it was before the change");
  }
  return { protected: data.protected, tools, calls: data.calls } as unknown as SavedRun;
}

export function writeSavedRun(file: string, name: string, run: SavedRun, secrets: Secrets): void {
  const { tools, ...rest } = mapText(run, secrets.hide);
  // The list is kept as text. As objects, `fix` would take it for tool definitions of the project and tighten it.
  const data = { format: FORMAT, version: VERSION, ...rest, list: JSON.stringify(tools) };
  try {
    mkdirSync(dirname(file), { recursive: true });
    replaceFile(file, `${JSON.stringify(data, null, 2)}\n`);
  } catch (error) {
    throw new UsageError(`Cannot write ${name}: ${causeOf(error)}`);
  }
}

export function withSecrets(run: SavedRun, secrets: Secrets, name: string): SavedRun {
  return mapText(run, (text) => secrets.reveal(text, name));
}

/** Outcomes are left alone: they never hold a value of the environment, and are compared without. */
function mapText(run: SavedRun, change: (text: string) => string): SavedRun {
  const calls = run.calls.map(({ name, arguments: args, runs }) => ({
    name: change(name),
    arguments: mapStrings(args, change),
    runs: [...new Map(runs.map((outcome) => [sortedJson(outcome), outcome])).values()],
  }));
  return { protected: run.protected, tools: mapStrings(run.tools, change), calls };
}
