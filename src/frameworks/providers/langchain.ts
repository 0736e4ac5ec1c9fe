import { has, type Provider } from "./provider.js";

/** A LangChain model's `bindTools`, which only offers tools. A `ToolMessage` has the keys of OpenAI's result. */
export const langchain: Provider = {
  id: "langchain",
  prefilter: ["bindTools"],
  request: { lists: [], methods: ["bindTools"], wrappers: [], choices: [] },
  takesDefinitionsOf: "openai",
  definition: {
    mayBe: () => false,
    // An instance of a class is a tool that checks its own arguments.
    find: ({ listed }) => listed("bindTools").filter((one) => has(one, "schema") && !one.proto),
    schemaPaths: ["schema"],
  },
  call: { members: ["tool_calls"], types: [], path: /\.tool_calls\.0$/, argumentsKey: /^args$/ },
};
