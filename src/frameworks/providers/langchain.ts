import type { ObjectValue } from "../../interpret/values.js";
import { isCall, lastName, parentOf } from "../../syntax/ast.js";
import { has, type Provider } from "./provider.js";

function isCallOptions({ at }: ObjectValue): boolean {
  const { node } = parentOf(at);
  return isCall(node) && /^(?:withConfig|bind)$/.test(lastName(node.callee) ?? "");
}

/** A LangChain model's `bindTools` or `withConfig({ tools })`, which only offers tools. A `ToolMessage` has the keys of OpenAI's result. */
export const langchain: Provider = {
  id: "langchain",
  prefilter: ["bindTools", /\.(?:withConfig|bind)\(\s*\{[^()]{0,200}\btools\b/],
  request: { lists: [], methods: ["bindTools"], wrappers: [], choices: [] },
  takesDefinitionsOf: "openai",
  definition: {
    mayBe: () => false,
    // An instance of a class is a tool that checks its own arguments.
    find: ({ object, listed }) =>
      listed(has(object, "tools") && isCallOptions(object) ? "tools" : "bindTools").filter(
        (one) => has(one, "schema") && !one.proto,
      ),
    schemaPaths: ["schema"],
  },
  call: { members: ["tool_calls"], types: [], path: /\.tool_calls\.0$/, argumentsKey: /^args$/ },
};
