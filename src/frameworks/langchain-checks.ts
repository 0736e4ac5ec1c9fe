import { isZodValue } from "../facts/zod/calls.js";
import type { Machine } from "../interpret/machine.js";
import type { Value } from "../interpret/values.js";
import { isOlder, isStandardSchema, versionOf } from "./own-handler/schema-kinds.js";
import type { Declared } from "./own-handler/site.js";

/** The first @langchain/core that checks JSON Schema. Earlier ones let any object through in its place. */
const CHECKS_JSON_SCHEMA = "0.3.44";

/** What LangChain does with a schema. Whatever is not Zod, it takes for JSON Schema. */
export function langchainChecks(m: Machine, schema: Value): Pick<Declared, "validatedBy" | "ignored"> {
  if (schema === undefined || isZodValue(schema)) return { validatedBy: "LangChain" };
  if (isStandardSchema(schema))
    return { ignored: { advice: "LangChain takes Zod or JSON Schema. Give it one of those." } };
  // Where the core is not in sight, `langchain` stands in: before 1.0 it may go with an old one.
  const version = versionOf(m, "@langchain/core", "langchain");
  return isOlder(version, CHECKS_JSON_SCHEMA) ? {} : { validatedBy: "LangChain" };
}
