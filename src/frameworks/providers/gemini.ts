import { is, ownValue, type ObjectValue } from "../../interpret/values.js";
import { isCall, lastName } from "../../syntax/ast.js";
import { has, hasKeys, objectsOf, type Provider } from "./provider.js";

const LISTS = ["functionDeclarations", "function_declarations"];

/** Outside a list, a definition is known by its schema: `type: "OBJECT"` or `Type.OBJECT`. */
const isDefinition = (object: ObjectValue): boolean =>
  has(object, "parametersJsonSchema") ||
  objectsOf(ownValue(object, "parameters")).some((schema) => {
    const type = ownValue(schema, "type");
    return type === "OBJECT" || (is(type, "opaque") && /^@google\b/.test(type.name ?? ""));
  });

export const gemini: Provider = {
  id: "gemini",
  prefilter: [
    /\bfunction(?:_?[dD]eclarations|Calls?|Responses?)\b/,
    "parametersJsonSchema",
    "Type.OBJECT",
    "SchemaType.OBJECT",
  ],
  request: { lists: LISTS, wrappers: LISTS, choices: ["toolConfig"] },
  definition: {
    mayBe: (node) => hasKeys(node, "parameters", "parametersJsonSchema") && hasKeys(node, "name", "type"),
    find: ({ entries, listed }) => [...LISTS.flatMap(listed), ...entries.filter(isDefinition)],
    schemaPaths: ["parameters", "parametersJsonSchema"],
    openApiKey: "parameters",
  },
  call: {
    members: ["functionCall", "functionCalls"],
    types: [],
    isRead: ({ node }) => isCall(node) && lastName(node.callee) === "functionCalls",
    path: /\.(?:functionCall|functionCalls(?:\(\))?\.0)$/,
    argumentsKey: /^args$/,
  },
  result: ({ node }) =>
    hasKeys(node, "name", "id") && hasKeys(node, "response") ? { keys: ["response"], form: "object" } : undefined,
};
