import { placeOf } from "../facts/json-of.js";
import { readJsonSchema } from "../facts/read-schema.js";
import { emptySite, type Limitation, type Site, type Tool } from "../model/site.js";
import { sourceOf, type ToolSchema } from "../model/tool-schema.js";
import { isJsonObject } from "../schema/json.js";
import type { Pointer } from "../schema/types.js";
import type { Machine } from "../interpret/machine.js";
import { loadModule } from "../interpret/modules.js";
import type { Project } from "../syntax/project.js";
import { is, ownValue, type Value } from "../interpret/values.js";
import { jsonc } from "../workspace/libraries.js";

type Provider = "mcp" | "openai" | "anthropic" | "gemini";

/** A definition, by the keys that lead to it from the file's root. */
interface Definition {
  path: string[];
  schemaKey: string;
  provider: Provider;
}

const SCHEMA_KEYS: Record<string, Provider> = {
  inputSchema: "mcp",
  input_schema: "anthropic",
  parametersJsonSchema: "gemini",
  parameters_json_schema: "gemini",
  parameters: "openai",
};
const CONTAINER = /^(?:result|tools|functions?|function_?declarations)$/i;
const DEEPEST = 8;

/** OpenAPI and its like have `parameters` too, but what follows there is not a keyword of JSON Schema. */
const PREFILTER =
  /"(?:input_?[sS]chema|parameters_?[jJ]son_?[sS]chema)"\s*:|"parameters"\s*:\s*\{\s*(?:\/|"(?:type|properties|required|additionalProperties|description|title|\$\w+)")/;

function definitionAt(data: Record<string, unknown>, path: string[]): Definition | undefined {
  const keys = Object.keys(SCHEMA_KEYS);
  // A schema that is no object is a tool's fault to report, where its key can mean nothing else.
  const schemaKey =
    keys.find((key) => isJsonObject(data[key])) ?? keys.find((key) => key !== "parameters" && data[key]);
  if (typeof data.name !== "string" || schemaKey === undefined) return undefined;
  const { type, properties } = data[schemaKey] as Record<string, unknown>;
  if (schemaKey === "parameters") {
    const isListed = path.some((key) => CONTAINER.test(key)) || data.type === "function";
    const isIntroduced = isListed || typeof data.description === "string";
    const isSchema =
      typeof type === "string"
        ? isIntroduced || isJsonObject(properties) || type.toLowerCase() === "object"
        : isJsonObject(properties) && (isIntroduced || Boolean(type));
    if (!isSchema) return undefined;
  }
  const isGemini = type === "OBJECT" || path.some((key) => /declarations$/i.test(key));
  return { path, schemaKey, provider: isGemini ? "gemini" : (SCHEMA_KEYS[schemaKey] as Provider) };
}

function definitionsIn(data: unknown, path: string[] = []): Definition[] {
  if (typeof data !== "object" || data === null || path.length > DEEPEST) return [];
  const definition = isJsonObject(data) && definitionAt(data, path);
  if (definition) return [definition];
  return Object.entries(data).flatMap(([key, part]) =>
    !isJsonObject(data) || CONTAINER.test(key) || (isJsonObject(part) && part.name === key)
      ? definitionsIn(part, [...path, key])
      : [],
  );
}

/** Gives what can be made out of the text, so that a broken list of tools is told from a broken fixture. */
function readLoosely(text: string): unknown {
  const json = text.replace(/^\uFEFF/, "");
  try {
    return JSON.parse(json);
  } catch {
    const { parse } = jsonc();
    try {
      // Something may stand before the value, such as a Markdown fence or a line of a log.
      const options = { allowTrailingComma: true };
      return parse(json, [], options) ?? parse(json.slice(json.search(/[[{]/)), [], options);
    } catch (error) {
      if (error instanceof RangeError) return undefined;
      throw error;
    }
  }
}

export const hasDefinitions = (data: unknown): boolean => definitionsIn(data).length > 0;

/** The prefilter for JSON files. */
export function holdsDefinitions(project: Project, path: string): boolean {
  const text = project.text(path);
  return PREFILTER.test(text) && hasDefinitions(readLoosely(text));
}

/** With no handler to look at, a definition is only as good as its types, so a wrong one is more than a blemish. */
function withTypeLimitations(schema: ToolSchema): ToolSchema {
  const limitationAt = (pointer: Pointer, message: string): Limitation => ({
    at: sourceOf(schema, [...pointer, "type"]),
    message,
    advice: "Correct the schema.",
    effect: "part-open",
  });
  const wrong = schema.problems.filter(({ kind, keyword }) => kind === "malformed" && keyword === "type");
  const limitations = wrong.map(({ pointer, reason }) => limitationAt(pointer, `\`type\` is not enforced: ${reason}`));
  const rootType = typeof schema.json === "object" ? schema.json.type : undefined;
  if (rootType !== undefined && ![rootType].flat().includes("object")) {
    limitations.push(
      limitationAt([], `A tool's arguments are an object, and this schema's \`type\` is ${JSON.stringify(rootType)}.`),
    );
  }
  const problems = schema.problems.filter((problem) => !wrong.includes(problem));
  return { ...schema, problems, limitations: [...schema.limitations, ...limitations] };
}

function toolOf(m: Machine, root: Value, { path, schemaKey }: Definition): Tool | undefined {
  const object = path.reduce(
    (value, key) => (is(value, "array") ? value.items[Number(key)] : ownValue(value, key)),
    root,
  );
  const [name, description] = [ownValue(object, "name"), ownValue(object, "description")];
  if (!is(object, "object") || typeof name !== "string") return undefined;
  const source = { value: ownValue(object, schemaKey), at: placeOf(object, schemaKey), owner: name };
  const { schema, limitation } = readJsonSchema(m, source);
  return {
    name,
    at: placeOf(object, "name"),
    description: typeof description === "string" ? description : undefined,
    schema: schema && withTypeLimitations(schema),
    validation: { by: "unknown" },
    limitations: limitation ? [limitation] : [],
  };
}

function sitesIn(m: Machine, path: string): Site[] {
  const module = loadModule(m, path);
  if (!module) return [];
  const root = module.exports.get("default")?.();
  const at = { file: module.file, node: module.file.ast.program };
  const sites = new Map<string, Site>();
  for (const definition of definitionsIn(readLoosely(module.file.text))) {
    const { provider, schemaKey } = definition;
    const site: Site = sites.get(provider + schemaKey) ?? {
      ...emptySite(`${provider}-json`, at),
      advertisesStrictness: provider !== "gemini" || schemaKey !== "parameters",
    };
    sites.set(provider + schemaKey, site);
    const tool = toolOf(m, root, definition);
    if (tool) site.tools.push(tool);
    else if (site.limitations.length === 0) {
      const advice = "Save it as plain JSON, with nothing around it, and split it if it is very large.";
      site.limitations.push({
        at,
        message: "Some definitions in this file could not be read.",
        advice,
        effect: "skipped",
      });
    }
  }
  return [...sites.values()];
}

/** Tool definitions that are saved as JSON, less the files whose tools some code was found to serve. */
export function jsonDefinitions(m: Machine, paths: string[], served: Site[]): Site[] {
  const tools = served.flatMap((site) => site.tools);
  const used = new Set(
    tools.flatMap(({ at, schema }) => [at.file.path, schema && sourceOf(schema, ["properties"]).file.path]),
  );
  return paths.filter((path) => !used.has(path)).flatMap((path) => sitesIn(m, path));
}
