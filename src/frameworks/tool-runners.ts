import { isZodValue } from "../analysis/zod/calls.js";
import { isCall, lastName, propertyNamed } from "../source/ast.js";
import type { Capture } from "../source/interpreter/machine.js";
import { moduleOf } from "../source/provenance.js";
import { is, ownValue } from "../source/values.js";
import type { Framework } from "./framework.js";
import { calleeOf, declaredBy } from "./own-handler/declared.js";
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
      mustReturn: true,
    },
  ];
}

function made({ call }: Capture): Declared[] {
  const [options] = call?.args ?? [];
  if (!is(options, "object")) return [];
  if (/^@anthropic-ai\/sdk\b.*\.betaTool$/.test(calleeOf(call)))
    return [declaredBy("anthropic", options, ["inputSchema"], "run")];
  if (!/^@openai\/agents\b.*\.tool$/.test(calleeOf(call))) return [];
  const declared = declaredBy("openai-agents", options, ["parameters"], "execute");
  return [{ ...declared, validatedBy: isZodValue(declared.schema) ? "the OpenAI Agents SDK" : undefined }];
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
      captures.flatMap((capture) => (capture.call ? made(capture) : runnable(capture))),
    ),
};
