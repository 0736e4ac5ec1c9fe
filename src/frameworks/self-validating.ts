import { isCall, lastName } from "../syntax/ast.js";
import type { Capture, Machine } from "../interpret/machine.js";
import { is, ownValue, type ObjectValue, type Value } from "../interpret/values.js";
import type { Framework } from "./framework.js";
import { langchainChecks } from "./langchain-checks.js";
import { calleeOf, declaredBy } from "./own-handler/declared.js";
import { isPlainJsonSchema } from "./own-handler/schema-kinds.js";
import { handlerSites, type Declared } from "./own-handler/site.js";
import { helperOptionsOf, isCheckedByLibrary } from "./zod-helpers.js";

interface Library {
  callee: RegExp;
  framework: string;
  checks(m: Machine, schema: Value): Pick<Declared, "validatedBy" | "ignored">;
  schemaKey: string;
  handlerKey: string;
}

/** For a library that calls a method of the schema, and so fails on JSON Schema. */
const takesNoJsonSchema =
  (library: string): Library["checks"] =>
  (_, schema) =>
    isPlainJsonSchema(schema)
      ? { ignored: { advice: `Give ${library} a Zod schema. \`toolstrict convert\` writes one from JSON Schema.` } }
      : { validatedBy: library };

const LIBRARIES: Library[] = [
  {
    callee: /^(?:@langchain\/|langchain\b).*\.(?:tool|Dynamic(?:Structured)?Tool)$/,
    framework: "langchain",
    checks: langchainChecks,
    schemaKey: "schema",
    handlerKey: "func",
  },
  {
    callee: /^fastmcp\b.*\.addTool$/,
    framework: "fastmcp",
    checks: takesNoJsonSchema("FastMCP"),
    schemaKey: "parameters",
    handlerKey: "execute",
  },
  {
    callee: /^openai\/helpers\/zod\b.*\.zod(?:Responses)?Function$/,
    framework: "openai",
    checks: takesNoJsonSchema("the OpenAI SDK"),
    schemaKey: "parameters",
    handlerKey: "function",
  },
  {
    callee: /^@anthropic-ai\/sdk\b.*\.betaZodTool$/,
    framework: "anthropic",
    checks: takesNoJsonSchema("the Anthropic SDK"),
    schemaKey: "inputSchema",
    handlerKey: "run",
  },
];
const CLAUDE_AGENT_TOOL = /^@anthropic-ai\/claude-(?:agent-sdk|code)\b.*\.tool$/;
const WATCHED = /^(?:tool|addTool|Dynamic(?:Structured)?Tool|zod(?:Responses)?Function|betaZodTool)$/;

const isOptions = (value: Value): value is ObjectValue => is(value, "object");

function read(m: Machine, { call, at, value }: Capture): Declared[] {
  const ofHelper = helperOptionsOf(value);
  // What the provider's library does not check is a definition like any other, for the program's own loop.
  if (!call || (ofHelper && !isCheckedByLibrary(m, ofHelper))) return [];
  const { args, method } = call;
  const written = (index: number): Capture["at"] => ({
    ...at,
    node: (isCall(at.node) && at.node.arguments[index]) || at.node,
  });
  if (CLAUDE_AGENT_TOOL.test(calleeOf(call))) {
    const [name, description, schema, handler] = args;
    const tool = {
      name,
      description,
      schema,
      handler,
      at: written(0),
      schemaAt: written(2),
    };
    const isWhole = isPlainJsonSchema(schema);
    const field = is(schema, "object") && !isWhole ? [...schema.props.values()].find(isPlainJsonSchema) : undefined;
    const checks = takesNoJsonSchema("the Claude Agent SDK")(m, field ?? schema);
    return [{ ...tool, isMap: is(schema, "object") && !isWhole, framework: "claude-agent-sdk", ...checks }];
  }
  const options = args.find(isOptions);
  // A function that is handed the server and has no caller in sight is known by the file's import.
  const isFastMcp = method === "addTool" && ownValue(options, "execute") && /["']fastmcp["']/.test(at.file.text);
  const library = LIBRARIES.find(({ callee }) => callee.test(isFastMcp ? "fastmcp.addTool" : calleeOf(call)));
  if (!library || !options) return [];
  const declared = declaredBy(library.framework, options, [library.schemaKey], library.handlerKey);
  return [
    {
      ...declared,
      handler: declared.handler ?? (args[0] === options ? undefined : args[0]),
      ...library.checks(m, declared.schema),
    },
  ];
}

/** Frameworks that check a tool's arguments against its schema before they call its handler. */
export const selfValidating: Framework = {
  hint: /["'](?:@langchain\/core\/tools|langchain(?:\/tools)?|fastmcp|@anthropic-ai\/claude-(?:agent-sdk|code))["']|\b(?:zodFunction|zodResponsesFunction|betaZodTool)\b|\.addTool\(\{/,
  watches: (node) => (isCall(node) || node.type === "NewExpression") && WATCHED.test(lastName(node.callee) ?? ""),
  sites: (captures, m) =>
    handlerSites(
      m,
      captures.flatMap((capture) => read(m, capture)),
    ),
};
