import { join } from "node:path";
import { MockLanguageModelV3 } from "ai/test";
import { describe, expect, test } from "vitest";
import { startModel } from "./mock.js";
import { addAgent, AGENTS, createApp } from "./support.js";

const GOOD = '{"noteId":"n-1","view":"html"}';
const BAD = [
  ['{"noteId":"../secrets","view":"html"}', "noteId"],
  ['{"noteId":"n-1","view":"pdf"}', "view"],
  ['{"noteId":"n-1","view":"html","admin":true}', "admin"],
];

/** Lays out an agent twice, fixes one copy, and loads both. */
async function beforeAndAfter(agent) {
  const app = createApp({});
  for (const folder of ["before", "after"]) addAgent(app, agent, folder);
  const report = await app.fix("after");
  const load = async (folder) => ({
    ...(await import(join(app.root, folder, "agent.ts"))),
    ...(await import(join(app.root, folder, "notes.ts"))),
  });
  return { app, report, before: await load("before"), after: await load("after") };
}

async function playVercel(run, toolName, input) {
  const usage = { inputTokens: {}, outputTokens: {} };
  const turn = (unified, part) => ({ content: [part], finishReason: { unified }, usage, warnings: [] });
  const turns = [
    turn("tool-calls", { type: "tool-call", toolCallId: "c1", toolName, input }),
    turn("stop", { type: "text", text: "done" }),
  ];
  const model = new MockLanguageModelV3({ doGenerate: async () => turns.shift() });
  const answer = await run(model);
  return { answer, result: model.doGenerateCalls[1].prompt.at(-1).content[0].output };
}

const playerFor = (agent) => (agent.startsWith("vercel") ? playVercel : startModel(agent.split("-")[0]));

describe.each(AGENTS)("%s", (agent) => {
  test("runs a good call as before, and answers a bad one without running it", async () => {
    const { app, report, before, after } = await beforeAndAfter(agent);
    const play = await playerFor(agent);
    expect(report.tools.map(({ status }) => status)).toEqual(report.tools.map(() => "enforced"));
    expect(report.review).toEqual([]);

    for (const { name } of report.tools) {
      const text = name === "open_note" ? GOOD : "{}";
      const { result } = await play(before.run, name, text);
      expect(await play(after.run, name, text)).toMatchObject({ answer: "done", result });
    }
    for (const [text, field] of BAD) {
      await play(before.run, "open_note", text);
      const { answer, result } = await play(after.run, "open_note", text);
      expect(answer).toBe("done");
      expect(JSON.stringify(result)).toMatch(new RegExp(`Invalid arguments for open_note.*${field}`));
    }
    if (/^(?:chat|responses|vercel)/.test(agent)) {
      const { answer, result } = await play(after.run, "open_note", '{"noteId": ');
      expect(answer).toBe("done");
      expect(JSON.stringify(result)).toMatch(/not valid JSON|JSON parsing failed/);
    }
    expect(before.opened).toHaveLength(1 + BAD.length);
    expect(after.opened).toEqual(["n-1"]);

    expect((await app.fix("after")).changes).toEqual([]);
    expect((await app.check("after")).exitCode).toBe(0);
  }, 30_000);
});

test("Anthropic is told that a refusal is an error", async () => {
  const { after } = await beforeAndAfter("anthropic-loop");
  const { result, offer } = await (await startModel("anthropic"))(after.run, "open_note", "{}");
  expect(result).toMatchObject({ type: "tool_result", is_error: true });
  expect(offer.tools[0].input_schema.additionalProperties).toBe(false);
});

test.each([
  ["bedrock-loop", { status: "error", content: [{ text: expect.stringContaining("noteId") }] }],
  ["interactions-loop", { is_error: true, result: expect.stringContaining("noteId") }],
])("%s marks a refusal as an error, in its API's shape", async (agent, refusal) => {
  const { after } = await beforeAndAfter(agent);
  expect((await (await playerFor(agent))(after.run, "open_note", "{}")).result).toMatchObject(refusal);
});

test("Gemini's `parameters` gets no `additionalProperties`, and its own keywords are enforced", async () => {
  const { app, after } = await beforeAndAfter("gemini-chat");
  const play = await startModel("gemini");
  expect(app.read("after/agent.ts").match(/.*additionalProperties/g)).toEqual([
    expect.stringContaining("parametersJsonSchema"),
  ]);
  expect((await play(after.run, "open_note", '{"noteId":"a","view":null}')).result.response).toHaveProperty("output");
  const long = JSON.stringify({ noteId: "a".repeat(41) });
  expect((await play(after.run, "open_note", long)).result.response.error).toContain("noteId");
});

test("every fixed agent compiles against the SDKs' own types", async () => {
  const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, module: "nodenext", target: "es2022" };
  const app = createApp({ "tsconfig.json": JSON.stringify({ compilerOptions }) });
  for (const agent of AGENTS) addAgent(app, agent, agent);
  for (const agent of AGENTS) expect((await app.fix(agent)).changes).not.toEqual([]);
  expect(app.typeErrors()).toBe("");
}, 120_000);

test("a tool that is added later fails `check` until `fix` has added it to the same guard", async () => {
  const app = createApp({});
  addAgent(app, "chat-table", "src");
  await app.fix();
  const added = `{ type: "function", function: { name: "echo", parameters: { type: "object", properties: { text: { type: "string" } } } } }`;
  app.write("src/definitions.ts", app.read("src/definitions.ts").replace("= [", `= [${added},`));
  const agent = app.read("src/agent.ts").replace("count_notes:", "echo: ({ text }) => text, count_notes:");
  app.write("src/agent.ts", agent);
  expect((await app.check()).findings).toContainEqual(
    expect.objectContaining({ rule: "unvalidated-input", tool: "echo" }),
  );

  expect((await app.fix()).exitCode).toBe(0);
  expect(app.read("src/agent.ts")).toBe(agent);
  const { run } = await import(join(app.root, "src/agent.ts"));
  expect((await (await startModel("chat"))(run, "echo", '{"text":1}')).result.content).toContain("Invalid arguments");
}, 30_000);
