import { literalOf, type Provider } from "./provider.js";

/** Gemini's Interactions API. Its tools and calls look like those of OpenAI's Responses, but `arguments` is no text. */
export const geminiInteractions: Provider = {
  id: "gemini",
  prefilter: ["function_result"],
  request: { lists: [], wrappers: [], choices: [] },
  takesDefinitionsOf: "openai",
  call: { members: [], types: ["function_call"], path: /\.(?:steps|outputs)\.0$/, argumentsKey: /^arguments$/ },
  result: ({ node }) =>
    literalOf(node, "type") === "function_result"
      ? { keys: ["result"], form: "text", errorMark: { is_error: true } }
      : undefined,
};
