import { ownValue, textsOf, type ObjectValue } from "../../interpret/values.js";
import { has, hasKeys, type Provider } from "./provider.js";

const API_KEYS = /^(?:name|description|type|strict|cache_control|defer_loading|allowed_callers|(?:eager_)?input_\w+)$/;

/** Data about a tool of no known name, such as a parsed catalogue's. The API would refuse it as it is. */
const isRecord = (object: ObjectValue): boolean =>
  !textsOf(ownValue(object, "name")).some(Boolean) && [...object.props.keys()].some((key) => !API_KEYS.test(key));

/** The Messages API. */
export const anthropic: Provider = {
  id: "anthropic",
  prefilter: ["input_schema", "tool_use", "tool_use_id"],
  request: { lists: [], wrappers: [], choices: ["tool_choice"] },
  definition: {
    mayBe: (node) => hasKeys(node, "input_schema"),
    find: ({ object, entries }) =>
      entries.filter((one) => has(one, "input_schema") && !(one === object && isRecord(one))),
    schemaPaths: ["input_schema"],
  },
  call: {
    members: [],
    types: ["tool_use"],
    path: /\.(?:content\.0|delta)$/,
    argumentsKey: /^(?:input|partial_json)$/,
    isText: (_path, key) => key === "partial_json",
    // A stream has a call's name and its arguments in different events.
    pathOfName: (path, key) => (key === "partial_json" ? path.replace(/delta$/, "content_block") : undefined),
  },
  result: ({ node }) =>
    hasKeys(node, "tool_use_id")
      ? { keys: ["content", "output"], form: "text", errorMark: { is_error: true } }
      : undefined,
  zodHelpers: {
    library: "the Anthropic SDK",
    origin: /^@anthropic-ai\/sdk\b/,
    names: ["betaZodTool", "betaStandardSchemaTool"],
    keys: { schema: "inputSchema", handler: "run" },
    validatedIn: /\.toolRunner$/,
    onlySentIn: /^messages\.(?:create|stream|parse)$/,
  },
};
