import { isZodValue } from "../facts/zod/calls.js";
import { isCall, lastName, propertyNamed } from "../syntax/ast.js";
import type { Capture, Machine } from "../interpret/machine.js";
import { moduleOf } from "../interpret/provenance.js";
import { is, optionsOf, ownValue, type ObjectValue } from "../interpret/values.js";
import type { Framework } from "./framework.js";
import { calleeOf, declaredBy } from "./own-handler/declared.js";
import { isOlder, isStandardSchema, versionOf } from "./own-handler/schema-kinds.js";
import { handlerSites, type Declared } from "./own-handler/site.js";

/** A function of OpenAI's `runTools`. Without `parse` it is given the text, and `JSON.parse` checks no shape. */
function runnable({ value }: Capture): Declared[] {
  if (!is(value, "object")) return [];
  const declared = declaredBy("openai", value, ["parameters"], "function");
  const { handler, name } = declared;
  if (is(handler, "object") || handler === undefined || isZodValue(declared.schema)) return [];
  const parse = ownValue(value, "parse");
  const written = is(handler, "function") && "id" in handler.at.node ? handler.at.node.id?.name : undefined;
  const property = value.at.node.type === "ObjectExpression" ? propertyNamed(value.at.node, "function") : undefined;
  const isLibrary = is(parse, "opaque") && parse.name !== "JSON.parse";
  return [
    {
      ...declared,
      name: name ?? written ?? (property?.type === "ObjectProperty" ? lastName(property.value) : undefined),
      validatedBy: isLibrary && /^zod\b/.test(moduleOf(parse) ?? "") ? "Zod" : undefined,
      parse,
      isText: parse === undefined,
      onThrow: "ends-run",
    },
  ];
}

/** The first OpenAI Agents SDK that takes any Standard Schema, and not Zod alone. */
const TAKES_STANDARD_SCHEMA = "0.16.0";

/** A tool of the OpenAI Agents SDK. */
function agentTool(m: Machine, options: ObjectValue): Declared {
  const declared = declaredBy("openai-agents", options, ["parameters"], "execute");
  const isOld = isOlder(versionOf(m, "@openai/agents-core", "@openai/agents"), TAKES_STANDARD_SCHEMA);
  if (isZodValue(declared.schema) || (isStandardSchema(declared.schema) && !isOld))
    return { ...declared, validatedBy: "the OpenAI Agents SDK" };
  if (isStandardSchema(declared.schema)) {
    const advice = `Upgrade the OpenAI Agents SDK to ${TAKES_STANDARD_SCHEMA}, or give it Zod or JSON Schema.`;
    return { ...declared, ignored: { advice } };
  }
  const hasOutputSchema = ownValue(options, "outputSchema") !== undefined;
  const errorFunction = ownValue(options, "errorFunction");
  if (optionsOf(errorFunction).includes(null) || (errorFunction === undefined && hasOutputSchema))
    return { ...declared, hasOutputSchema, onThrow: "ends-run" };
  // The default `errorFunction` of recent versions says only that an error occurred.
  return errorFunction === undefined ? { ...declared, onThrow: "message-hidden" } : declared;
}

function made(m: Machine, { call }: Capture): Declared[] {
  const [options] = call?.args ?? [];
  if (!is(options, "object")) return [];
  if (/^@anthropic-ai\/sdk\b.*\.betaTool$/.test(calleeOf(call)))
    return [declaredBy("anthropic", options, ["inputSchema"], "run")];
  return /^@openai\/agents\b.*\.tool$/.test(calleeOf(call)) ? [agentTool(m, options)] : [];
}

/** Libraries that run the loop themselves, and hand a handler whatever the model sent for a JSON Schema. */
export const toolRunners: Framework = {
  hint: /\b(?:runTools|Runnable\w*Function\w*|betaTool)\b|["']@openai\/agents/,
  watches: (node, file) =>
    file.language !== "json" &&
    (isCall(node)
      ? /^(?:tool|betaTool)$/.test(lastName(node.callee) ?? "")
      : node.type === "ObjectExpression" && ["function", "parameters"].every((key) => propertyNamed(node, key))),
  sites: (captures, m) =>
    handlerSites(
      m,
      captures.flatMap((capture) => (capture.call ? made(m, capture) : runnable(capture))),
    ),
};
