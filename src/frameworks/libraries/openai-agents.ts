import { isZodValue } from "../../facts/zod/calls.js";
import type { Program } from "../../interpret/program.js";
import { optionsOf, ownValue } from "../../interpret/values.js";
import { perObject } from "../../workspace/cache.js";
import { defineLibrary, fromOptions, optionOf, type Checks } from "./define.js";
import { isOlder, isStandardSchema, parsedBy, versionOf } from "./schema-kinds.js";

/** The first OpenAI Agents SDK that takes any Standard Schema, and not Zod alone. */
const TAKES_STANDARD_SCHEMA = "0.16.0";

/** The Realtime API has no strict mode, and any tool of a package that uses it may be sent there. */
const usesRealtime = perObject(({ project }: Program) =>
  project.pkg.files.some((path) => project.specifiers(path).some((one) => /^@openai\/agents[-/]realtime/.test(one))),
);

const checks: Checks = ({ schema }, program, options) => {
  const isOld = isOlder(versionOf(program, "@openai/agents-core", "@openai/agents"), TAKES_STANDARD_SCHEMA);
  if (isZodValue(schema) || (isStandardSchema(schema) && !isOld)) {
    const isSentStrict = (optionOf(options, "strict") ?? true) === true && !usesRealtime(program);
    return { ...parsedBy("the OpenAI Agents SDK"), isSentStrict };
  }
  if (isStandardSchema(schema)) {
    const advice = `Upgrade the OpenAI Agents SDK to ${TAKES_STANDARD_SCHEMA}, or give it Zod or JSON Schema.`;
    return { ignored: { advice } };
  }
  const hasOutputSchema = ownValue(options, "outputSchema") !== undefined;
  const errorFunction = ownValue(options, "errorFunction");
  if (optionsOf(errorFunction).includes(null) || (errorFunction === undefined && hasOutputSchema))
    return { hasOutputSchema, onThrow: "ends-run" };
  // The default `errorFunction` of recent versions says only that an error occurred.
  return errorFunction === undefined ? { onThrow: "message-hidden" } : {};
};

export const openaiAgents = defineLibrary({
  id: "openai-agents",
  packages: ["@openai/agents", "@openai/agents-core", "@openai/agents-realtime"],
  callees: { tool: fromOptions({ schema: "parameters", handler: "execute" }, checks) },
});
