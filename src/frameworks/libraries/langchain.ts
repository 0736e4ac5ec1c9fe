import { isZodValue } from "../../facts/zod/calls.js";
import type { Program } from "../../interpret/program.js";
import { defineLibrary, fromOptions, type DeclaredTool } from "./define.js";
import { isOlder, isStandardSchema, parsedBy, versionOf } from "./schema-kinds.js";

export const PACKAGES = ["langchain", "@langchain/core/tools"];

/** The first @langchain/core that checks JSON Schema. Earlier ones let any object through in its place. */
const CHECKS_JSON_SCHEMA = "0.3.44";

/** What LangChain does with a schema. Whatever is not Zod, it takes for JSON Schema. */
export function langchainChecks({ schema }: Pick<DeclaredTool, "schema">, program: Program): Partial<DeclaredTool> {
  if (schema === undefined || isZodValue(schema)) return parsedBy("LangChain");
  if (isStandardSchema(schema))
    return { ignored: { advice: "LangChain takes Zod or JSON Schema. Give it one of those." } };
  // Where the core is not in sight, `langchain` stands in: before 1.0 it may go with an old one.
  const version = versionOf(program, "@langchain/core", "langchain");
  return isOlder(version, CHECKS_JSON_SCHEMA) ? {} : { validatedBy: "LangChain" };
}

const read = fromOptions({ schema: "schema", handler: "func" }, langchainChecks);

export const langchain = defineLibrary({
  id: "langchain",
  packages: PACKAGES,
  origin: /^(?:@langchain\/|langchain\b)/,
  tools: ["StructuredTool"],
  callees: { tool: read, DynamicTool: read, DynamicStructuredTool: read },
  spansPackages: true,
});
