import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { JsonFileError, decodeJsonBytes, parseJson, readJsonFile } from "../config/json-file.js";
import { brief } from "../report/safe-text.js";
import { SCHEMA_KEYS } from "../schema/definition-keys.js";
import { SchemaLimitError } from "../schema/limits.js";
import { schemaToZod } from "../generated/schema-to-zod.js";
import { isJsonObject } from "../schema/json.js";
import type { Draft, Json, JsonObject } from "../schema/types.js";
import { UsageError } from "../workspace/usage-error.js";
import { print, writeResult, type Terminal } from "./streams.js";

export interface ConvertFlags {
  zod: "3" | "4";
  language?: "js" | "ts";
  draft?: Draft;
  harden: boolean;
  output?: string;
}

/** Where a tool definition, or a list of them, keeps its schemas. */
const WRAPPER_KEYS = [...SCHEMA_KEYS, "function", "tools"];

export async function convertCommand(
  file: string | undefined,
  flags: ConvertFlags,
  terminal: Terminal,
): Promise<number> {
  const { output, draft, harden } = flags;
  const isPiped = file === undefined || file === "-";
  const name = isPiped ? "standard input" : file;
  const input = isPiped ? await readStdin(terminal, name) : readJsonFile(resolve(terminal.cwd, file), name);
  const language = flags.language ?? (/\.m?js$/.test(output ?? "") ? "js" : "ts");
  const zod = flags.zod === "3" ? 3 : 4;

  const schema = asSchema(input, name);
  const { code, problems } = await schemaToZod(schema, { zod, language, draft, harden }).catch((error: unknown) => {
    throw error instanceof SchemaLimitError ? new JsonFileError(name, error.message) : error;
  });
  await writeResult(terminal, output, code);
  for (const { kind, pointer, keyword, reason } of problems) {
    const verdict = kind === "slow-pattern" ? "is slow" : "is not enforced";
    const warning = `${name}: ${keyword} at #/${pointer.join("/")} ${verdict}: ${reason}`;
    await print(terminal.stderr, `warning: ${brief(warning)}\n`);
  }
  return 0;
}

async function readStdin({ stdin }: Terminal, name: string): Promise<Json> {
  if (stdin.isTTY) throw new UsageError("Name a JSON Schema file, or pipe one in: toolstrict convert schema.json");
  return parseJson(decodeJsonBytes(await buffer(stdin), name), name);
}

/** A whole tool definition is a valid schema too, one that accepts anything, which is never what was meant. */
function asSchema(input: Json, name: string): JsonObject | boolean {
  if (typeof input === "boolean") return input;
  if (!isJsonObject(input)) throw new JsonFileError(name, "is not a JSON Schema, which is an object or a boolean");
  const wrapper = WRAPPER_KEYS.find((key) => typeof input[key] === "object");
  if (wrapper && !input.properties && !input.$ref) {
    throw new JsonFileError(
      name,
      `holds a tool definition, not a JSON Schema; pass just a schema from under "${wrapper}"`,
    );
  }
  return input;
}
