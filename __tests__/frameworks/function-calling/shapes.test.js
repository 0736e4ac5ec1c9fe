import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createApp } from "./support.js";

const SCHEMA = `{ type: "object", properties: { city: { type: "string" } }, required: ["city"] }`;
const TOOLS = `const tools = [{ type: "function", function: { name: "weather", parameters: ${SCHEMA} } }];`;
const message = (args, name = "weather") => ({ tool_calls: [{ id: "c1", function: { name, arguments: args } }] });

async function audit(source, file = "agent.js") {
  const { tools, findings } = await createApp({ [file]: source }).check();
  return {
    tools: tools.map(({ name, framework, status }) => `${name} ${framework} ${status}`),
    rules: findings.filter(({ severity, coveredBy }) => severity !== "low" && !coveredBy).map(({ rule }) => rule),
  };
}

async function fixed(source) {
  const app = createApp({ "agent.js": source });
  const report = await app.fix();
  expect(report.tools.map(({ status }) => status)).not.toContain("unresolved");
  expect((await app.check()).exitCode).toBe(0);
  return { report, ...(await import(join(app.root, "agent.js"))) };
}

test.each([
  ["has no dispatch", `export ${TOOLS}`],
  [
    "is structured output",
    `${TOOLS}
    export async function extract(ask, save) {
      const reply = await ask({ tools, tool_choice: { type: "function", function: { name: "weather" } } });
      const [call] = reply.tool_calls;
      if (call.function.name === "weather") save(JSON.parse(call.function.arguments).city);
    }`,
  ],
  [
    "is only shown",
    `${TOOLS}
    export const Calls = ({ reply }) => reply.tool_calls.map((call) =>
      call.function.name === "weather" ? <b>{JSON.parse(call.function.arguments).city.trim()}</b> : null);`,
  ],
  [
    "is only looked back at",
    `${TOOLS}
    export function citiesIn(history, remember) {
      for (const turn of history)
        for (const call of turn.tool_calls)
          if (call.function.name === "weather") remember(JSON.parse(call.function.arguments).town);
    }`,
  ],
  [
    "is only passed on",
    `${TOOLS}
    export function relay(reply, socket) {
      for (const call of reply.tool_calls) socket.send(call.function.name, call.function.arguments);
    }`,
  ],
])("a tool that %s is unresolved, and not critical", async (_, source) => {
  expect(await audit(source)).toEqual({ tools: ["weather openai unresolved"], rules: ["unresolved-tool"] });
});

test("tools from an MCP server's list are left to that server", async () => {
  const source = `export async function ask(mcp, model) {
    const listed = await mcp.listTools();
    const tools = listed.tools.map((tool) => ({ name: tool.name, input_schema: tool.inputSchema }));
    for (const block of (await model.create({ tools })).content) {
      if (block.type === "tool_use") await mcp.callTool({ name: block.name, arguments: block.input });
    }
  }`;
  expect(await audit(source)).toEqual({ tools: [], rules: [] });
});

const ZOD = `z.object({ city: z.string() }).strict()`;
const HANDLER = `({ city }) => execSync("weather " + city)`;

test.each([
  ["langchain", `import { tool } from "@langchain/core/tools"; tool(${HANDLER}, { name: "weather", schema: ${ZOD} });`],
  [
    "langchain",
    `import { DynamicStructuredTool } from "@langchain/core/tools";
    new DynamicStructuredTool({ name: "weather", schema: ${SCHEMA}, func: ${HANDLER} });`,
  ],
  [
    "fastmcp",
    `import { FastMCP } from "fastmcp";
    new FastMCP({}).addTool({ name: "weather", parameters: ${ZOD}, execute: ${HANDLER} });`,
  ],
  [
    "claude-agent-sdk",
    `import { tool } from "@anthropic-ai/claude-agent-sdk"; tool("weather", "", { city: z.string() }, ${HANDLER});`,
  ],
  ["vercel-ai", `import { tool } from "ai"; const weather = tool({ inputSchema: ${ZOD}, execute: ${HANDLER} });`],
  [
    "vercel-ai",
    `import { jsonSchema, dynamicTool } from "ai";
    const weather = dynamicTool({ inputSchema: jsonSchema(${SCHEMA}, { validate: check }), execute: ${HANDLER} });`,
  ],
  [
    "openai",
    `import { zodFunction } from "openai/helpers/zod";
    client.runTools({ tools: [zodFunction({ name: "weather", parameters: ${ZOD}, function: ${HANDLER} })] });`,
  ],
  [
    "anthropic",
    `import { betaZodTool } from "@anthropic-ai/sdk/helpers/beta/zod";
    betaZodTool({ name: "weather", inputSchema: ${ZOD}, run: ${HANDLER} });`,
  ],
])("%s validates by itself, and the handler is still traced (%#)", async (framework, source) => {
  const { tools, rules } = await audit(
    `import { z } from "zod"; import { execSync } from "node:child_process";\n${source}`,
  );
  expect(tools).toEqual([`weather ${framework} enforced`]);
  expect(rules).toContain("interpolated-input");
  expect(rules).not.toContain("unvalidated-input");
});

test("a tool of runTools is enforced by a `parse` of its own", async () => {
  const { tools } = await audit(`import OpenAI from "openai"; import { z } from "zod"; import { look } from "sky";
  const parameters = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };
  const parse = (text) => z.object({ city: z.string() }).parse(JSON.parse(text));
  const weather = { name: "weather", parameters, parse, function: (args) => look(args.city) };
  new OpenAI().chat.completions.runTools({ tools: [{ type: "function", function: weather }] });`);
  expect(tools).toEqual(["weather openai enforced"]);
});

test("with no place for a result, a refusal throws before the handler, and the report says so", async () => {
  const { report, handle } = await fixed(`${TOOLS}
export function handle(reply, show) {
  for (const call of reply.tool_calls) {
    if (call.function.name === "weather") show(JSON.parse(call.function.arguments).city);
  }
}`);
  const shown = [];
  handle(message('{"city":"Oslo"}'), (city) => shown.push(city));
  expect(() => handle(message('{"city":1}'), (city) => shown.push(city))).toThrow("Invalid arguments for weather");
  expect(shown).toEqual(["Oslo"]);
  expect(report.review).toMatchObject([{ tool: "weather", message: expect.stringContaining("throws") }]);
});

test("a loop that never reads the name is guarded under any name", async () => {
  const { handle } = await fixed(`${TOOLS}
export function handle(reply) {
  return reply.tool_calls.map((call) => {
    const { city } = JSON.parse(call.function.arguments);
    return { role: "tool", tool_call_id: call.id, content: "Sun in " + city };
  });
}`);
  expect(handle(message('{"city":"Oslo"}'))[0].content).toBe("Sun in Oslo");
  expect(handle(message('{"city":1}', "other"))[0].content).toContain("Invalid arguments");
});

test("arguments that come as an object are not parsed, and a body without braces gets them", async () => {
  const { handle } = await fixed(`${TOOLS}
const handlers = { weather: ({ city }) => "Sun in " + city };
export function handle(reply, results = []) {
  for (const { function: call } of reply.tool_calls)
    results.push({ role: "tool", content: handlers[call.name](call.arguments) });
  return results;
}`);
  expect(handle(message({ city: "Oslo" }))).toEqual([{ role: "tool", content: "Sun in Oslo" }]);
  expect(handle(message({}))).toEqual([{ role: "tool", content: expect.stringContaining("city") }]);
});

test("a loop's own repair of bad JSON still works", async () => {
  const { handle } = await fixed(`${TOOLS}
function read(text) {
  try {
    return JSON.parse(text);
  } catch {
    return JSON.parse(text + "}");
  }
}
export function handle(reply, results = []) {
  for (const call of reply.tool_calls) {
    const args = read(call.function.arguments);
    if (call.function.name === "weather") results.push({ role: "tool", content: "Sun in " + args.city });
  }
  return results;
}`);
  expect(handle(message('{"city":"Oslo"'))[0].content).toBe("Sun in Oslo");
  expect(handle(message('{"city":1'))[0].content).toContain("Invalid arguments");
});

test("a schema that Gemini shares with another provider gets no `additionalProperties`", async () => {
  const app = createApp({
    "agent.js": `const parameters = ${SCHEMA};
export const gemini = { functionDeclarations: [{ name: "weather", parameters }] };
export const tools = [{ name: "weather", input_schema: parameters }];
export function handle(block) {
  if (block.type === "tool_use" && block.name === "weather") {
    return { type: "tool_result", tool_use_id: block.id, content: block.input.city };
  }
}`,
  });
  expect((await app.fix()).tools).toMatchObject([{ status: "enforced" }]);
  expect(app.read("agent.js")).not.toContain("additionalProperties");
});

test("a tool is not called enforced while another spelling of its name gets round the guard", async () => {
  const app = createApp({
    "agent.js": `${TOOLS}
export function handle(reply, results) {
  for (const call of reply.tool_calls) {
    const args = JSON.parse(call.function.arguments);
    if (call.function.name.toLowerCase() === "weather") results.push({ role: "tool", content: args.city });
  }
}`,
  });
  const { tools, findings } = await app.fix();
  expect(tools).toMatchObject([{ status: "unresolved" }]);
  expect(findings.map(({ message }) => message)).toContainEqual(expect.stringContaining("`WEATHER` reaches the tool"));
});

test("a refusal keeps the loop's bookkeeping, and never runs the handler", async () => {
  const { handle, asked } = await fixed(`${TOOLS}
export const asked = [];
const handlers = { weather: ({ city }) => asked.push(city) };
export function handle(reply, messages = []) {
  let output;
  for (const { function: call } of reply.tool_calls) {
    output = handlers[call.name](call.arguments);
    messages.push(reply);
    messages.push({ role: "tool", content: output.toString() });
  }
  return messages;
}`);
  const reply = message({ city: 1 });
  expect(handle(reply)).toEqual([reply, { role: "tool", content: expect.stringContaining("Invalid arguments") }]);
  expect(asked).toEqual([]);
});

test("a call that is handled in either of two branches is guarded in both", async () => {
  const { handle } = await fixed(`${TOOLS}
export function handle(reply, isBrief, results = []) {
  for (const call of reply.tool_calls) {
    if (isBrief) {
      results.push({ role: "tool", content: "Sun in " + JSON.parse(call.function.arguments).city });
    } else {
      results.push({ role: "tool", content: "Sun all day in " + JSON.parse(call.function.arguments).city });
    }
  }
  return results;
}`);
  for (const isBrief of [true, false]) {
    expect(handle(message('{"city":"Oslo"}'), isBrief)[0].content).toContain("in Oslo");
    expect(handle(message('{"city":1}'), isBrief)[0].content).toContain("Invalid arguments");
  }
});

test("what follows a result still runs after a refusal", async () => {
  const { handle } = await fixed(`${TOOLS}
export async function handle(reply, session) {
  for (const call of reply.tool_calls) {
    const args = JSON.parse(call.function.arguments);
    session.started(args);
    session.send({ role: "tool", content: await session.run(args.city) });
    await session.resume();
  }
}`);
  const steps = [];
  const names = ["started", "send", "run", "resume"];
  await handle(message("{}"), Object.fromEntries(names.map((name) => [name, () => steps.push(name)])));
  expect(steps).toEqual(["send", "resume"]);
});

test("the first call of Gemini's older library is followed through `&&`", async () => {
  const { handle } =
    await fixed(`export const config = { functionDeclarations: [{ name: "weather", parameters: ${SCHEMA} }] };
const handlers = { weather: ({ city }) => ({ sunny: city }) };
export function handle(response) {
  const call = response.functionCalls() && response.functionCalls()[0];
  const result = handlers[call.name](call.args);
  return { functionResponse: { name: call.name, response: result } };
}`);
  const answer = (args) => handle({ functionCalls: () => [{ name: "weather", args }] }).functionResponse.response;
  expect(answer({ city: "Oslo" })).toEqual({ sunny: "Oslo" });
  expect(answer({})).toEqual({ error: expect.stringContaining("city") });
});

test("a key that the loop adds itself is not held against the call", async () => {
  const { handle } = await fixed(`export const tools = [{ name: "weather", input_schema: ${SCHEMA} }];
export function handle(content, run, results = []) {
  for (const block of content) {
    if (block.type !== "tool_use") continue;
    block.input.owner = "me";
    results.push({ type: "tool_result", tool_use_id: block.id, content: run(block.name, block.input) });
  }
  return results;
}`);
  const answer = (input) => handle([{ type: "tool_use", name: "weather", input }], (_, args) => args.owner)[0];
  expect(answer({ city: "Oslo" }).content).toBe("me");
  expect(answer({ city: "Oslo", owner: "you" }).is_error).toBe(true);
});

const loop = (body) => `${TOOLS}
export async function run(ask, messages, { lookUp, addBreadcrumb }) {
  const reply = await ask({ tools, messages });
  for (const call of reply.tool_calls) {
    const args = JSON.parse(call.function.arguments);
    if (call.function.name === "weather") {
      ${body}
      messages.push({ role: "tool", tool_call_id: call.id, content });
    }
  }
}`;

test("arguments that a loop only notes down are no critical finding", async () => {
  expect((await audit(loop('addBreadcrumb("call", args); const content = "sunny";'))).rules).toEqual([]);
});

test("a helper that words a call for display is no second handler", async () => {
  const source = `import { z } from "zod";
${loop("const content = await lookUp(z.strictObject({ city: z.string() }).parse(args).city);")}
const shorten = (text) => text.slice(0, 20);
export function labelOf(reply) {
  const [call] = reply.tool_calls;
  if (call.function.name === "weather") return shorten(JSON.parse(call.function.arguments).city);
}`;
  expect(await audit(source)).toEqual({ tools: ["weather openai enforced"], rules: [] });
});

const PROVIDERS = `
const adapters = {
  async openai(send) {
    const reply = await send("openai");
    return reply.tool_calls.map((call) => ({ id: call.id, name: call.function.name, input: JSON.parse(call.function.arguments) }));
  },
  async anthropic(send) {
    const reply = await send("anthropic");
    return reply.content.filter((block) => block.type === "tool_use").map((block) => ({ id: block.id, name: block.name, input: block.input }));
  },
};`;

test("the calls of several providers get one guard, where their ways have joined", async () => {
  const { run, report } = await fixed(`${TOOLS}${PROVIDERS}
    export async function run(provider, send, look) {
      const results = [];
      for (const call of await adapters[provider](send)) {
        if (call.name === "weather") {
          results.push({ role: "tool", tool_call_id: call.id, content: look(call.input.city) });
        }
      }
      return results;
    }`);
  expect(report.review).toEqual([]);
  const replies = (input) => ({
    openai: message(JSON.stringify(input)),
    anthropic: { content: [{ type: "tool_use", id: "c1", name: "weather", input }] },
  });
  for (const provider of ["openai", "anthropic"]) {
    const play = (input) => run(provider, async () => replies(input)[provider], String);
    expect(await play({ city: "Oslo" })).toMatchObject([{ content: "Oslo" }]);
    expect(await play({ city: 7 })).toMatchObject([{ content: expect.stringContaining("Invalid arguments") }]);
  }
});

test.each([
  ["a switch on constants", "switch (name) { case NAMES.weather: RUN; }"],
  ["a set", 'if (new Set(["weather"]).has(name)) RUN;'],
  ["a table", "({ weather: () => RUN })[name]?.();"],
  ["a part of the name", 'if (name.startsWith("wea")) RUN;'],
  ["another spelling", 'if (`on_${name}` === "on_weather") RUN;'],
  ["a pattern", "if (/^wea/.test(name)) RUN;"],
  ["a pattern made of the name", 'if (new RegExp(name).test("weather")) RUN;'],
  ["a computed key", "if ({ [name]: true }.weather) RUN;"],
])("a loop that picks a tool by %s is followed for it", async (_, dispatch) => {
  const { tools } = await audit(`${TOOLS} const NAMES = { weather: "weather" };
    export function run(reply, look) {
      for (const call of reply.tool_calls) {
        const { name } = call.function;
        ${dispatch.replace("RUN", "{ look(JSON.parse(call.function.arguments).city); }").replace("};", "}")}
      }
    }`);
  expect(tools).toEqual(["weather openai unenforced"]);
});

test("a tool whose way to the converter is not followed counts if it is served, and is named if it is not", async () => {
  const own = (name) => `{ name: "${name}", description: "A tool", parameters: ${SCHEMA} }`;
  const { tools, findings } = await createApp({
    "agent.js": `const convert = ({ name, parameters }) => ({ type: "function", function: { name, parameters } });
    export const selfTest = (ask) => ask({ tools: [convert(${own("echo")})] });
    selfTest(globalThis.ask);
    export const spare = ${own("retired")};
    const list = [${own("weather")}, ${own("traffic")}];
    export const count = list.length;
    export function run(reply, look) {
      for (const { function: call } of reply.tool_calls) {
        if (call.name === "weather" || call.name === "echo") look(JSON.parse(call.arguments).city);
      }
    }`,
  }).check();
  expect(tools.map(({ name, status }) => `${name} ${status}`)).toEqual(["echo unenforced", "weather unenforced"]);
  expect(findings.filter(({ rule }) => rule === "unresolved-tool")).toMatchObject([
    { message: expect.stringMatching(/were not checked: `traffic`\.$/) },
  ]);
});

test("code that only converts calls for another provider leaves the steps to the loop that runs them", async () => {
  const names = Array.from({ length: 40 }, (_, index) => `tool${index}`);
  const converters = Array.from(
    { length: 8 },
    (_, index) => `export function convert${index}(reply) {
      let width = 0;
      for (const word of WORDS) for (const other of WORDS) width += word.length + other.length;
      return reply.tool_calls.map((call) => ({ width, label: call.function.name, text: call.function.arguments }));
    }`,
  );
  const { tools } = await audit(`const WORDS = ${JSON.stringify(names.concat(names))};
    const tools = ${JSON.stringify(names)}.map((name) => ({ type: "function", function: { name, parameters: ${SCHEMA} } }));
    ${converters.join("\n")}
    export async function run(ask, act) {
      const reply = await ask({ tools });
      for (const word of WORDS) for (const other of ["a", "b", "c"]) act(word + other);
      for (const call of reply.tool_calls) {
        const args = JSON.parse(call.function.arguments);
        ${names.map((name) => `if (call.function.name === "${name}") await act("${name}", args.city);`).join("\n")}
      }
    }`);
  expect(tools.toSorted()).toEqual(names.map((name) => `${name} openai unenforced`).toSorted());
});

test("a handler that is imported by the tool's name is followed", async () => {
  const { findings } = await createApp({
    "tools/weather.js": "export default ({ city, unit }) => fetch(city + unit);",
    "agent.js": `${TOOLS}
    export async function run(reply) {
      for (const { function: call } of reply.tool_calls) {
        const { default: handler } = await import(\`./tools/\${call.name}.js\`);
        await handler(JSON.parse(call.arguments));
      }
    }`,
  }).check();
  expect(findings).toContainEqual(expect.objectContaining({ rule: "undeclared-parameter", field: "unit" }));
});

describe("providers whose calls do not go alike", () => {
  const ANSWER = (input) => `results.push({ role: "tool", tool_call_id: call.id, content: look(${input}.city) });`;
  const agent = (adapters, body) => `${TOOLS}${adapters}
    export async function run(provider, send, look) {
      const results = [];
      for (const call of await adapters[provider](send)) {
        ${body}
      }
      return results;
    }`;
  const play = (run, provider, input) => {
    const reply = {
      ...message(JSON.stringify(input)),
      content: [{ type: "tool_use", id: "c1", name: "weather", input }],
    };
    return run(provider, async () => reply, String).then(([{ content }]) => content, String);
  };

  test.each([
    [
      "one takes a shorter way",
      PROVIDERS.replace("id: call.id,", "isNative: false, $&").replace("id: block.id,", "isNative: true, $&"),
      `if (call.isNative && call.name === "weather") { ${ANSWER("call.input")} continue; }
      if (call.name === "weather") { ${ANSWER("call.input")} }`,
    ],
    [
      "one gives text",
      PROVIDERS.replace("JSON.parse(call.function.arguments)", "call.function.arguments"),
      `const args = typeof call.input === "string" ? JSON.parse(call.input) : call.input;
      if (call.name === "weather") { ${ANSWER("args")} }`,
    ],
  ])("are each guarded where %s", async (_, adapters, body) => {
    const { run } = await fixed(agent(adapters, body));
    for (const provider of ["openai", "anthropic"]) {
      expect(await play(run, provider, { city: "Oslo" })).toBe("Oslo");
      expect(await play(run, provider, { city: 7 })).toContain("Invalid arguments");
    }
  });

  test("get no guard that would refuse what one adapter adds", async () => {
    const adapters = PROVIDERS.replace("input: block.input", 'input: { ...block.input, via: "block" }');
    const app = createApp({ "agent.js": agent(adapters, `if (call.name === "weather") { ${ANSWER("call.input")} }`) });
    expect((await app.fix()).tools).toMatchObject([{ status: "unenforced" }]);
    const { run } = await import(join(app.root, "agent.js"));
    expect(await play(run, "anthropic", { city: "Oslo" })).toBe("Oslo");
  });
});

const OWN_LOOP = (use) => `import { z } from "zod";
  ${TOOLS}
  const handlers = new Map([["weather", (args) => args.city]]);
  export async function run(client) {
    const results = [];
    for (const call of (await client.complete({ tools })).toolCalls) {
      const handler = handlers.get(call.name);
      if (!handler) continue;
      results.push({ role: "tool", tool_call_id: call.id, content: handler(${use}) });
    }
    return results;
  }`;

test("a loop over calls in the program's own form is guarded", async () => {
  const { run } = await fixed(OWN_LOOP("call.arguments"));
  const play = (args) => run({ complete: () => ({ toolCalls: [{ name: "weather", arguments: args }] }) });
  expect(await play({ city: "Oslo" })).toMatchObject([{ content: "Oslo" }]);
  expect(await play({ city: 1 })).toMatchObject([{ content: expect.stringContaining("Invalid arguments") }]);
});

test("Zod's `parse` of such a call's arguments is a check, and not the parsing of text", async () => {
  const { tools } = await audit(OWN_LOOP("z.object({ city: z.string() }).strict().parse(call.arguments)"));
  expect(tools).toEqual(["weather openai enforced"]);
});

test("a loop that takes arguments as text or as an object still takes both", async () => {
  const { run } = await fixed(
    OWN_LOOP('typeof call.arguments === "string" ? JSON.parse(call.arguments) : call.arguments'),
  );
  for (const form of [JSON.stringify, Object]) {
    const play = (args) => run({ complete: () => ({ toolCalls: [{ name: "weather", arguments: form(args) }] }) });
    expect(await play({ city: "Oslo" })).toMatchObject([{ content: "Oslo" }]);
    expect(await play({ city: 1 })).toMatchObject([{ content: expect.stringContaining("city") }]);
  }
});

test("a router that is handed its tools is followed with those that it was given", async () => {
  const { tools } = await audit(`import { execSync } from "node:child_process";
    ${TOOLS}
    function executeTool(name, args, handlers) {
      const handler = handlers.get(name);
      if (handler) return handler(args);
    }
    const all = new Map([["weather", (args) => execSync("forecast " + args.city)]]);
    globalThis.queue.on("job", (job) => executeTool(job.kind, job.data, all));`);
  expect(tools).toEqual(["weather openai unenforced"]);
});

test("a registry that wraps every handler alike leaves its tools to the loop", async () => {
  const { tools } = await audit(`class Registry {
      all = new Map();
      registerTool(tool) {
        this.all.set(tool.name, tool);
      }
    }
    const wrap = (name, run) => ({ name, inputSchema: ${SCHEMA}, handler: (args) => run(args) });
    const registry = new Registry();
    for (const name of ["weather", "traffic"]) registry.registerTool(wrap(name, (args) => args.city));
    export function run(ask) {
      const tools = [...registry.all.values()].map(({ name, inputSchema }) => ({ name, input_schema: inputSchema }));
      for (const block of ask({ tools }).content) {
        const tool = block.type === "tool_use" && registry.all.get(block.name);
        if (tool) return { tool_use_id: block.id, content: tool.handler(block.input) };
      }
    }`);
  expect(tools.toSorted()).toEqual(["traffic anthropic unenforced", "weather anthropic unenforced"]);
});

test("a tool that LangChain is told by name to call is taken for structured output", async () => {
  const { findings } = await createApp({
    "agent.js": `export const bind = (model) => model.bindTools([{ name: "weather", schema: ${SCHEMA} }], { tool_choice: "weather" });`,
  }).check();
  expect(findings.map(({ message }) => message)).toContainEqual(expect.stringContaining("structured output"));
});

test.each(['[call.name].includes("weather")', 'call.name.localeCompare("weather") === 0'])(
  "a handler that is picked by %s is followed",
  async (condition) => {
    const { tools } = await audit(`${TOOLS}
      export async function run(reply, look) {
        for (const { function: call } of reply.tool_calls) if (${condition}) await look(JSON.parse(call.arguments).city);
      }`);
    expect(tools).toEqual(["weather openai unenforced"]);
  },
);

test("a loop on one line, whose last statement has no semicolon, is guarded", async () => {
  const { run } = await fixed(`${TOOLS}
    export function run(reply, results) {
      for (const call of reply.tool_calls) { const args = JSON.parse(call.function.arguments); let out; if (call.function.name === "weather") { out = args.city } results.push({ role: "tool", tool_call_id: call.id, content: out }) }
      return results;
    }`);
  expect(run(message('{"city":"Oslo"}'), [])).toMatchObject([{ content: "Oslo" }]);
  expect(run(message('{"city":1}'), [])).toMatchObject([{ content: expect.stringContaining("Invalid arguments") }]);
});

test("a summary of past calls in the program's own form is not their handler", async () => {
  const { tools } = await audit(`${TOOLS}
    export const ask = (client) => client.complete({ tools });
    function shorten(city) {
      return city.trim().slice(0, 9);
    }
    function label(call) {
      if (call.name !== "weather") return call.name;
      return "weather: " + shorten(call.args.city);
    }
    export function summarise(turn) {
      const labels = [];
      for (const call of turn.toolCalls) labels.push(label(call));
      return labels;
    }`);
  expect(tools).toEqual(["weather openai unresolved"]);
});

test("a streamed call whose name is put together in a list is followed into a table", async () => {
  const { tools } = await audit(`${TOOLS}
    const handlers = { weather: ({ city }) => fetch("/weather", { body: city }) };
    const piecesOf = (event) =>
      event.choices[0].delta.tool_calls?.map((one) => ({ at: one.index, name: one.function?.name, text: one.function?.arguments }));
    export async function turn(ask) {
      const calls = [];
      for (const event of await ask({ tools })) {
        for (const piece of piecesOf(event) ?? []) {
          if (!calls[piece.at]) calls[piece.at] = { function: { name: "", arguments: "" } };
          if (piece.name) calls[piece.at].function.name += piece.name;
          if (piece.text) calls[piece.at].function.arguments += piece.text;
        }
      }
      for (const call of calls) {
        const handler = handlers[call.function.name];
        if (handler) await handler(JSON.parse(call.function.arguments));
      }
    }`);
  expect(tools).toEqual(["weather openai unenforced"]);
});
