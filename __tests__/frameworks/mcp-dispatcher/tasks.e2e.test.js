import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { CreateTaskResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished, test } from "vitest";
import { fixed, statuses } from "./support.js";

const JSON_SCHEMA = '{ type: "object", properties: { who: { type: "string" } }, required: ["who"] }';
const HEAD = `import { InMemoryTaskStore } from "@modelcontextprotocol/sdk/experimental/tasks/stores/in-memory.js";
export const store = new InMemoryTaskStore();
const options = { capabilities: { tools: {}, tasks: { requests: { tools: { call: {} } } } }, taskStore: store };
const say = (text) => ({ content: [{ type: "text", text }] });
`;

const dispatcher = (
  handler,
  schema = JSON_SCHEMA,
) => `import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
${HEAD}const Greet = z.object({ who: z.string() }).strict();
export const server = new Server({ name: "t", version: "1" }, options);
const begin = (extra) => extra.taskStore.createTask({});
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [{ name: "greet", inputSchema: ${schema} }] }));
server.setRequestHandler(CallToolRequestSchema, ${handler});
`;

const TASK_FIRST = `async (request, extra) => {
  const task = request.params.task && (await begin(extra));
  const result = say("hello " + request.params.arguments.who);
  if (!task) return result;
  await extra.taskStore.storeTaskResult(task.taskId, "completed", result);
  return { task };
}`;

async function connect(project) {
  const { server, store } = await import(join(project.root, "server.js"));
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: "test", version: "1" });
  await Promise.all([server.connect(far), client.connect(near)]);
  onTestFinished(() => client.close());
  const start = (args) =>
    client.request(
      { method: "tools/call", params: { name: "greet", arguments: args, task: {} } },
      CreateTaskResultSchema,
    );
  return { client, start, tasks: () => store.getAllTasks() };
}

test.each([
  ["makes the task before it reads an argument", dispatcher(TASK_FIRST)],
  ["advertises Zod", dispatcher(TASK_FIRST, "z.toJSONSchema(Greet)")],
  [
    "turns every error into a result",
    dispatcher(`async ({ params }, extra) => {
  try {
    const result = say("hello " + params.arguments.who);
    return params.task ? { task: await begin(extra) } : result;
  } catch (error) {
    return { isError: true, ...say(error.message) };
  }
}`),
  ],
])("a dispatcher that %s refuses a call for a task in words, and makes none", async (_title, source) => {
  const project = await fixed(source);
  expect(statuses(project.result)).toEqual({ greet: "enforced" });
  const { client, start, tasks } = await connect(project);
  await expect(start({ who: 7 })).rejects.toMatchObject({
    code: -32602,
    message: expect.stringMatching(/Invalid arguments for greet:\n- who/),
  });
  expect(tasks()).toEqual([]);
  expect((await client.callTool({ name: "greet", arguments: { who: 7 } })).isError).toBe(true);
  expect((await client.callTool({ name: "greet", arguments: { who: "Ada" } })).content[0].text).toBe("hello Ada");
  const { task } = await start({ who: "Ada" });
  expect(tasks()).toMatchObject([{ taskId: task.taskId }]);
});

test("a tool of `registerToolTask` makes no task for a bad call", async () => {
  const project = await fixed(`import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
${HEAD}export const server = new McpServer({ name: "t", version: "1" }, options);
server.experimental.tasks.registerToolTask("greet", { inputSchema: ${JSON_SCHEMA} }, {
  async createTask(args, extra) {
    const task = await extra.taskStore.createTask({});
    await extra.taskStore.storeTaskResult(task.taskId, "completed", say("hello " + args.who));
    return { task };
  },
  getTask: (_, extra) => extra.taskStore.getTask(extra.taskId),
  getTaskResult: (_, extra) => extra.taskStore.getTaskResult(extra.taskId),
});
`);
  const { start, tasks } = await connect(project);
  await expect(start({ who: 7 })).rejects.toMatchObject({ code: -32602 });
  expect(tasks()).toEqual([]);
  await start({ who: "Ada" });
  expect(tasks()).toHaveLength(1);
});

test("the refusal of a call for a task passes the type checker", async () => {
  const typed = (schema) =>
    dispatcher(TASK_FIRST, schema)
      .replace("(text)", "(text: string)")
      .replace("begin = (extra)", "begin = (extra: any)")
      .replace("arguments.who", "arguments?.who")
      .replace("taskStore.storeTaskResult", "taskStore?.storeTaskResult");
  const project = await fixed({ "json.ts": typed(JSON_SCHEMA), "zod.ts": typed("z.toJSONSchema(Greet)") });
  for (const file of ["json.ts", "zod.ts"]) expect(project.read(file)).toContain("-32602");
  const flags = "--noEmit --strict --noUncheckedIndexedAccess --skipLibCheck --module nodenext".split(" ");
  expect(project.typeErrors(...flags, "json.ts", "zod.ts")).toBe("");
});
