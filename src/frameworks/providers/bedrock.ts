import type * as t from "@babel/types";
import { ownValue } from "../../interpret/values.js";
import { lastName, parentOf, propertyNamed, unwrap } from "../../syntax/ast.js";
import type { At } from "../../syntax/parse.js";
import { hasKeys, objectsOf, type Provider } from "./provider.js";

const DELTA = /contentBlockDelta\.delta\.toolUse$/;

/** Programs' own types have `toolUseId` and `content` too, with text or Anthropic's blocks for content. */
function isResult(literal: At<t.ObjectExpression>): boolean {
  const content = propertyNamed(literal.node, "content");
  if (content?.type !== "ObjectProperty" || !hasKeys(literal.node, "toolUseId")) return false;
  const [list, parent] = [unwrap(content.value), parentOf(literal).node];
  if (parent.type === "ObjectProperty" && lastName(parent.key) === "toolResult") return true;
  const [block] = list.type === "ArrayExpression" ? list.elements : [];
  return block?.type === "ObjectExpression" && !hasKeys(block, "type");
}

/** Amazon Bedrock's Converse and ConverseStream. */
export const bedrock: Provider = {
  id: "bedrock",
  prefilter: ["toolSpec", "toolUse", "toolUseId"],
  request: { lists: [], wrappers: ["toolSpec"], choices: ["toolChoice"] },
  definition: {
    mayBe: (node) => hasKeys(node, "toolSpec"),
    find: ({ entries }) => entries.flatMap((entry) => objectsOf(ownValue(entry, "toolSpec"))),
    schemaPaths: ["inputSchema.json"],
  },
  call: {
    members: ["toolUse"],
    types: [],
    path: /\.toolUse$/,
    argumentsKey: /^input$/,
    // A stream has a call's name and its arguments in different events.
    isText: (path) => DELTA.test(path),
    pathOfName: (path) => path.replace(DELTA, "contentBlockStart.start.toolUse"),
  },
  result: (literal) =>
    isResult(literal) ? { keys: ["content"], form: "blocks", errorMark: { status: "error" } } : undefined,
};
