import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { startModel } from "./mock.js";
import { createApp } from "./support.js";

const TOOLS = `import { z } from "zod";

export const done: unknown[] = [];
const act = (args: any): string => String(done.push(args));
export const Refund = z.object({ amount: z.number(), note: z.string().default("none") });
export const tools = [
  { name: "refund", schema: Refund, run: (args: any) => act({ ...args, amount: args.amount }) },
  { name: "tell", schema: z.object({ text: z.string() }), run: (args: any) => act(args.text) },
];
`;
const HEAD = `import { z } from "zod";
import { tools } from "./tools.js";
const runTool = (name: string, args: unknown) => tools.find((one) => one.name === name)?.run(args) ?? "unknown";
`;
const JSON_SCHEMA = 'z.toJSONSchema(t.schema, { io: "input" })';

const chat = (
  body,
  offered = `{ type: "function" as const, function: { name: t.name, parameters: ${JSON_SCHEMA} } }`,
) => `import OpenAI from "openai";
${offered.startsWith("zodFunction") ? 'import { zodFunction } from "openai/helpers/zod";' : ""}
${HEAD}
export async function run(baseURL: string) {
  const client = new OpenAI({ baseURL, apiKey: "test" });
  const messages: OpenAI.ChatCompletionMessageParam[] = [];
  for (;;) {
    const { choices } = await client.chat.completions.create({ model: "m", messages, tools: tools.map((t) => (${offered})) });
    const { message } = choices[0]!;
    if (!message.tool_calls) return message.content;
    for (const call of message.tool_calls) {
      if (call.type !== "function") continue;
      ${body}
    }
  }
}
`;
const PUSH = 'messages.push({ role: "tool", tool_call_id: call.id, content });';
const PARSED = `const args = JSON.parse(call.function.arguments);
      const content = runTool(call.function.name, args);
      ${PUSH}`;

const AGENTS = {
  "chat with parsed arguments": chat(PARSED),
  "chat with zodFunction": chat(PARSED, "zodFunction({ name: t.name, parameters: t.schema })"),
  "chat that parses in each branch": chat(`let content = "unknown";
      if (call.function.name === "refund") {
        const { amount } = JSON.parse(call.function.arguments);
        content = tools[0]!.run({ amount });
      } else if (call.function.name === "tell") {
        content = tools[1]!.run(JSON.parse(call.function.arguments));
      }
      ${PUSH}`),
  "chat that catches": chat(`try {
        const content = tools.find((t) => t.name === call.function.name)!.run(JSON.parse(call.function.arguments));
        ${PUSH}
      } catch (error) {
        messages.push({ role: "tool", tool_call_id: call.id, content: String(error) });
      }`),
  responses: `import OpenAI from "openai";
${HEAD}
export async function run(baseURL: string) {
  const client = new OpenAI({ baseURL, apiKey: "test" });
  const offered = tools.map((t) => ({ type: "function" as const, name: t.name, strict: false, parameters: ${JSON_SCHEMA} }));
  const input: OpenAI.Responses.ResponseInput = [];
  for (;;) {
    const response = await client.responses.create({ model: "m", input, tools: offered });
    if (response.output_text) return response.output_text;
    for (const item of response.output) {
      if (item.type !== "function_call") continue;
      input.push({ type: "function_call_output", call_id: item.call_id, output: runTool(item.name, JSON.parse(item.arguments)) });
    }
  }
}
`,
  anthropic: `import Anthropic from "@anthropic-ai/sdk";
${HEAD}
export async function run(baseURL: string) {
  const client = new Anthropic({ baseURL, apiKey: "test" });
  const offered = tools.map((t) => ({ name: t.name, input_schema: ${JSON_SCHEMA} as Anthropic.Tool.InputSchema }));
  const messages: Anthropic.MessageParam[] = [];
  for (;;) {
    const { content, stop_reason } = await client.messages.create({ model: "m", max_tokens: 9, messages, tools: offered });
    if (stop_reason !== "tool_use") return "done";
    const results: Anthropic.ToolResultBlockParam[] = [];
    for (const block of content) {
      if (block.type !== "tool_use") continue;
      results.push({ type: "tool_result", tool_use_id: block.id, content: runTool(block.name, block.input) });
    }
    messages.push({ role: "user", content: results });
  }
}
`,
  gemini: `import { GoogleGenAI, type Content } from "@google/genai";
${HEAD}
export async function run(baseUrl: string) {
  const ai = new GoogleGenAI({ apiKey: "test", httpOptions: { baseUrl } });
  const functionDeclarations = tools.map((t) => ({ name: t.name, parametersJsonSchema: ${JSON_SCHEMA} }));
  const contents: Content[] = [{ role: "user", parts: [{ text: "go" }] }];
  for (;;) {
    const response = await ai.models.generateContent({ model: "m", contents, config: { tools: [{ functionDeclarations }] } });
    if (!response.functionCalls) return response.text;
    for (const call of response.functionCalls) {
      const output = runTool(call.name!, call.args);
      contents.push({ role: "user", parts: [{ functionResponse: { id: call.id, name: call.name, response: { output } } }] });
    }
  }
}
`,
};

describe("a loop that advertises Zod and never parses", () => {
  test.each(Object.keys(AGENTS))(
    "is held to that Zod: %s",
    async (agent) => {
      const app = createApp({ "agent.ts": AGENTS[agent], "tools.ts": TOOLS });
      const report = app.report("fix");
      expect(report.tools).toMatchObject([{ status: "enforced" }, { status: "enforced" }]);
      const { run } = await import(join(app.root, "agent.ts"));
      const { done } = await import(join(app.root, "tools.ts"));
      const play = await startModel(agent.split(" ")[0]);

      for (const [name, text, field] of [
        ["refund", '{"amount":"all"}', "amount"],
        ["refund", '{"amount":5,"sudo":1}', "sudo"],
        ["tell", "{}", "text"],
      ]) {
        const { answer, result } = await play(run, name, text);
        expect(answer).toBe("done");
        expect(JSON.stringify(result)).toMatch(new RegExp(`Invalid arguments for ${name}.*${field}`));
      }
      expect(done).toEqual([]);
      await play(run, "refund", '{"amount":5}');
      expect(done).toEqual([{ amount: 5 }]);
      expect(JSON.stringify((await play(run, "other", "{}")).result)).not.toContain("Invalid arguments");
      expect((await app.fix()).changes).toEqual([]);
    },
    60_000,
  );

  test("is checked in each loop of a file, also where its tools are in no table", async () => {
    const loop = (name) => `export async function ${name}(message) {
  const results = [];
  for (const call of message.tool_calls) {
    const args = JSON.parse(call.function.arguments);
    let content;
    switch (call.function.name) {
      case "refund": content = pay(args.amount); break;
      case "tell": content = say(args.text); break;
    }
    results.push({ role: "tool", tool_call_id: call.id, content });
  }
  return results;
}`;
    const app = createApp({
      "agent.js": `import { z } from "zod";
const pay = (amount) => \`paid \${amount}\`;
const say = (text) => \`said \${text}\`;
const Refund = z.object({ amount: z.number() });
export const tools = [
  { type: "function", function: { name: "refund", parameters: z.toJSONSchema(Refund) } },
  { type: "function", function: { name: "tell", parameters: { type: "object", properties: { text: { type: "string" } } } } },
];
${loop("first")}
${loop("second")}
`,
    });
    expect((await app.fix()).errors).toEqual([]);
    const agent = await import(join(app.root, "agent.js"));
    for (const handle of [agent.first, agent.second]) {
      const answer = async (name, text) =>
        (await handle({ tool_calls: [{ function: { name, arguments: text } }] }))[0].content;
      expect(await answer("refund", '{"amount":5}')).toBe("paid 5");
      expect(await answer("tell", '{"text":"hi"}')).toBe("said hi");
      expect(await answer("refund", '{"amount":"all"}')).toMatch(/Invalid arguments.*amount/s);
      expect(await answer("tell", '{"text":5}')).toMatch(/Invalid arguments.*text/s);
    }
  });

  test.each([
    ["asSchema(one.inputSchema)", (zod) => zod],
    ["zodSchema(one.inputSchema)", (zod) => zod],
    ["asSchema(one.inputSchema)", (zod) => `zodSchema(${zod})`],
  ])("is held to the Zod of AI SDK tools that it offers through %s (%#)", async (wrapper, wrap) => {
    const app = createApp({
      "agent.js": `import { asSchema, tool, zodSchema } from "ai";
import { z } from "zod";
const tools = {
  refund: tool({ inputSchema: ${wrap("z.object({ amount: z.number() })")}, execute: async ({ amount }) => \`paid \${amount}\` }),
};
export const offered = [];
for (const [name, one] of Object.entries(tools)) {
  offered.push({ type: "function", function: { name, parameters: await ${wrapper}.jsonSchema } });
}
export async function handle(message) {
  const results = [];
  for (const call of message.tool_calls) {
    const args = JSON.parse(call.function.arguments);
    const content = await tools[call.function.name].execute(args);
    results.push({ role: "tool", tool_call_id: call.id, content });
  }
  return results;
}
`,
    });
    const rules = (await app.check()).findings.map(({ rule }) => rule);
    expect(rules).toContain("unvalidated-input");
    expect(rules).not.toContain("unresolved-tool");
    expect(app.report("fix").tools).toMatchObject([{ name: "refund", status: "enforced" }]);
    const { handle } = await import(join(app.root, "agent.js"));
    const answer = async (text) =>
      (await handle({ tool_calls: [{ function: { name: "refund", arguments: text } }] }))[0].content;
    expect(await answer('{"amount":5}')).toBe("paid 5");
    expect(await answer('{"amount":"all"}')).toMatch(/Invalid arguments.*amount/s);
    expect(await answer('{"amount":5,"sudo":1}')).toMatch(/Invalid arguments.*sudo/s);
  });

  const IN_PLACE = `[
  zodFunction({ name: "refund", parameters: z.object({ amount: z.number() }) }),
  zodFunction({ name: "tell", parameters: z.object({ text: z.string().refine((text) => text !== "") }) }),
]`;
  const IMPORTS = 'import { zodFunction } from "openai/helpers/zod";\nimport { z } from "zod";\n';
  const RECORD = `const schemas = { refund: z.object({ amount: z.number() }), tell: z.object({ text: z.string() }) };
export const tools = Object.entries(schemas).map(([name, parameters]) => zodFunction({ name, parameters }));`;

  test.each([
    ["inside its definitions", `${IMPORTS}const tools = ${IN_PLACE};`, "tools"],
    ["inside the request", IMPORTS, IN_PLACE],
    ["inside definitions in another file", 'import { tools } from "./tools.js";', "tools"],
    ["in a record", IMPORTS + RECORD, "tools"],
  ])("is held to Zod that is written %s", async (_, head, tools) => {
    const app = createApp({
      ...(head.includes("./tools.js") && { "tools.js": `${IMPORTS}\nexport const tools = ${IN_PLACE};\n` }),
      "agent.js": `import OpenAI from "openai";
${head}

export async function run(baseURL) {
  const client = new OpenAI({ baseURL, apiKey: "test" });
  const messages = [];
  for (;;) {
    const { choices } = await client.chat.completions.create({ model: "m", messages, tools: ${tools} });
    if (!choices[0].message.tool_calls) return choices[0].message.content;
    for (const { id, function: called } of choices[0].message.tool_calls) {
      const args = JSON.parse(called.arguments);
      const content = called.name === "refund" ? \`paid \${args.amount}\` : called.name === "tell" ? args.text : "";
      messages.push({ role: "tool", tool_call_id: id, content });
    }
  }
}
`,
    });
    expect((await app.fix()).tools).toMatchObject([{ strict: true }, { strict: true }]);
    const { run } = await import(join(app.root, "agent.js"));
    const play = await startModel("chat");
    const answer = async (text) => JSON.stringify((await play(run, "refund", text)).result);
    expect(await answer('{"amount":5}')).toContain("paid 5");
    expect(await answer('{"amount":5,"sudo":1}')).toMatch(/Invalid arguments.*sudo/);
    expect((await app.fix()).changes).toEqual([]);
  });

  test("compiles against the providers' own types", async () => {
    const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, module: "nodenext", target: "es2022" };
    const app = createApp({ "tsconfig.json": JSON.stringify({ compilerOptions }) });
    for (const [index, agent] of Object.values(AGENTS).entries()) {
      app.write(`${index}/agent.ts`, agent);
      app.write(`${index}/tools.ts`, TOOLS);
      expect((await app.fix(String(index))).summary.enforced).toBe(2);
    }
    expect(app.typeErrors()).toBe("");
  }, 180_000);
});
