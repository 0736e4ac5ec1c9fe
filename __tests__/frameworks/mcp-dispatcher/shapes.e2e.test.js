import ts from "typescript";
import { describe, expect, test } from "vitest";
import { STACKS } from "../../support/project.js";
import {
  expectProtected,
  expectRefusal,
  findingsOf,
  fixed,
  HEAD,
  LIST,
  serverWith,
  statuses,
  SWITCH,
  TAIL,
  TOOLS,
} from "./support.js";

const handler = (code) => `server.setRequestHandler(CallToolRequestSchema, ${code});`;
const TABLE = `const handlers = { greet, ping: () => say("pong") };\n`;

const SHAPES = {
  "an if-chain": handler(`async (request) => {
  if (request.params.name === "ping") return say("pong");
  else if (request.params.name === "greet") return greet(request.params.arguments);
  throw new Error("unknown");
}`),
  "a table and an expression body":
    TABLE + handler(`(request) => handlers[request.params.name](request.params.arguments)`),
  "destructured parameters":
    TABLE + handler(`async ({ params: { name, arguments: args = {} } }) => handlers[name](args)`),
  "parameters that take the arguments apart": handler(`async ({ params: { name, arguments: { who, times } = {} } }) =>
  name === "ping" ? say("pong") : greet({ who, times })`),
  "a search by name": `const all = [{ id: "ping", run: () => say("pong") }, { id: "greet", run: greet }];
${handler(`async function ({ params }) {
  const tool = all.find((one) => one.id === params.name);
  if (!tool) throw new Error("unknown");
  return tool.run(params.arguments);
}`)}`,
  "a search past other entries": `const all = ["first", "ping", "third", "greet", "last"].map((name) => ({
  definition: { name },
  run: name === "greet" ? greet : () => say("pong"),
}));
${handler(`async (request) => {
  const tool = all.find((one) => request.params.name === one.definition.name);
  if (!tool) throw new Error("unknown");
  return tool.run(request.params.arguments);
}`)}`,
  "a wrapper": `${TABLE}const timed = (inner) => async (request, extra) => {
  console.error("call", request.params.name, request.params.arguments);
  return await inner(request, extra);
};
${handler(`timed(async (request) => {
  return handlers[request.params.name](request.params.arguments);
})`)}`,
  "middleware that redacts any request for a log": `${TABLE}const redact = (value) => JSON.stringify(value).replace(/secret/g, "");
const logged = (inner) => async (request) => {
  const entry = { body: redact(request) };
  console.error(entry);
  return inner(request);
};
${handler(`logged(async (request) => handlers[request.params.name](request.params.arguments))`)}`,
  "a wrapper that reshapes the answer": `const texts = { greet: (args) => greet(args).content[0].text, ping: () => "pong" };
const asText = (inner) => async (request) => say(await inner(request));
${handler(`asText(async (request) => texts[request.params.name](request.params.arguments))`)}`,
  "a bound method": `class App {
  #routes = new Map([["greet", "onGreet"], ["ping", "onPing"]]);
  onGreet(args) { return greet(args); }
  onPing() { return say("pong"); }
  handle(request) {
    return this[this.#routes.get(request.params.name)](request.params.arguments);
  }
}
const app = new App();
${handler("app.handle.bind(app)")}`,
  "a factory": `${TABLE}function makeHandler(table) {
  return async (request) => {
    try {
      return await table[request.params.name](request.params.arguments);
    } catch (error) {
      return { isError: true, ...say(error.message) };
    }
  };
}
${handler("makeHandler(handlers)")}`,
  "a handler on one line":
    TABLE + handler(`async (r) => { const a = r.params.arguments; return handlers[r.params.name](a) }`),
  "a tool that answers before the others": handler(`async (request) => {
  const simple = new Set(["ping"]);
  if (simple.has(request.params.name)) return say("pong");
  return greet(request.params.arguments);
}`),
};

describe("dispatchers", () => {
  test.each(Object.entries(SHAPES))("%s", async (_title, dispatcher) => {
    const project = await fixed(serverWith(dispatcher));
    expect(statuses(project.result)).toEqual({ greet: "enforced", ping: "enforced" });
    await expectProtected(await project.start("server.js"));
  });

  test.each(Object.keys(STACKS).filter((stack) => !stack.startsWith("SDK 2")))("a switch on %s", async (stack) => {
    const project = await fixed(serverWith(SWITCH), { dependencies: STACKS[stack] });
    const server = await project.start("server.js");
    await expectProtected(server);
    expect((await server.list()).map(({ inputSchema }) => inputSchema.additionalProperties)).toEqual([false, false]);
    expect(await server.call("ping")).toEqual({ failed: false, text: "pong" });
    expect(await server.call("other", { any: 1 })).toEqual({ failed: false, text: "unknown" });
  });

  test("a switch on SDK 2", async () => {
    const source = serverWith(SWITCH)
      .replace(
        /^import[^]*?\n\n/,
        `import { Server } from "@modelcontextprotocol/server";\nimport { StdioServerTransport } from "@modelcontextprotocol/server/stdio";\n\n`,
      )
      .replace("ListToolsRequestSchema", '"tools/list"')
      .replace("CallToolRequestSchema", '"tools/call"');
    const project = await fixed(source, { dependencies: STACKS["SDK 2, Zod 4"] });
    await expectProtected(await project.start("server.js"));
  });

  test.each(["ES5", "ES2015"])("CommonJS compiled to %s", async (target) => {
    const source = serverWith(SWITCH.replace("return greet(args)", "return await greet({ ...args })"));
    const { outputText } = ts.transpileModule(source, { compilerOptions: { module: "commonjs", target } });
    const project = await fixed({ "server.cjs": outputText });
    expect(project.read("server.cjs")).toContain('require("./server.schemas.cjs")');
    await expectProtected(await project.start("server.cjs"));
  });

  test("a registry that other files fill, in a function that the entry point calls", async () => {
    const project = await fixed({
      "registry.js": `export const registry = new (class { entries = new Map(); add(tool) { this.entries.set(tool.name, tool); } })();`,
      "plugins.js": `import { registry } from "./registry.js";
const say = (text) => ({ content: [{ type: "text", text }] });
${TOOLS}registry.add({ ...tools[0], run: greet });
registry.add({ ...tools[1], run: () => say("pong") });`,
      "serve.js": `import { registry } from "./registry.js";
${HEAD}export function serve() {
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [...registry.entries.values()].map(({ run, ...tool }) => tool) }));
  ${handler("(request) => registry.entries.get(request.params.name).run(request.params.arguments)")}
  ${TAIL}}`,
      "main.js": `import "./plugins.js";\nimport { serve } from "./serve.js";\nserve();`,
    });
    await expectProtected(await project.start("main.js"));
  });

  test("the guard comes after logging and access checks", async () => {
    const project = await fixed(
      serverWith(
        `${TABLE}${handler(`async (request) => {
  console.error("called", request.params.arguments?.who);
  if (process.env.LOCKED && request.params.name === "greet") throw new Error("locked");
  return handlers[request.params.name](request.params.arguments);
}`)}`,
      ),
    );
    await expectRefusal(await project.start("server.js", { LOCKED: "1" }), "greet", { who: 7 }, "locked");
    await expectProtected(await project.start("server.js"));
  });
});

describe("names", () => {
  const withNames = (prelude) =>
    `${HEAD}${prelude}\n${TOOLS.replaceAll(/name: ("\w+")/g, "name: named($1)")}${LIST}${SWITCH.replaceAll(/case ("\w+")/g, "case named($1)")}\n${TAIL}`;

  test("a prefix from the environment", async () => {
    const project = await fixed(
      withNames("const named = (base) => (process.env.PREFIX ? `${process.env.PREFIX}_${base}` : base);"),
    );
    await expectProtected(await project.start("server.js"));
    await expectProtected(await project.start("server.js", { PREFIX: "team" }), "team_");
  });

  test("a whole name from the environment", async () => {
    const source = serverWith(
      SWITCH.replace('case "greet"', "case GREET"),
      `const GREET = process.env.GREET || "greet";\n${TOOLS.replace('"greet"', "GREET")}`,
    );
    const project = await fixed(source);
    expect(statuses(project.result).greet).toBe("enforced");
    await expectRefusal(await project.start("server.js", { GREET: "hi" }), "hi", { who: 7 }, "who");
    await expectProtected(await project.start("server.js"));
  });

  test("a name that is rewritten before the dispatch", async () => {
    const project = await fixed(
      serverWith(SWITCH.replace("switch (name)", "const key = name.toLowerCase();\n  switch (key)")),
    );
    const server = await project.start("server.js");
    await expectProtected(server);
    await expectRefusal(server, "GREET", { who: 7 }, "who");
  });

  test("a guard at the connection does not stand in for one that sees the rewritten name", async () => {
    const project = await fixed(
      serverWith(SWITCH.replace("switch (name)", "const key = name.toLowerCase();\n  switch (key)")),
      { options: { enforce: "connection" } },
    );
    await expectRefusal(await project.start("server.js"), "GREET", { who: 7 }, "who");
  });

  test("a name that is rewritten where no guard can follow is reported", async () => {
    const { result } = await fixed(serverWith(SWITCH.replace("switch (name)", "switch (name.toLowerCase())")));
    expect(statuses(result).greet).toBe("unresolved");
    expect(findingsOf(result, "unresolved-tool")[0].message).toContain("name.toLowerCase()");
  });

  test("an old name that falls through to a tool is guarded, and one with its own branch is reported", async () => {
    const project = await fixed(
      serverWith(
        SWITCH.replace('case "greet":', 'case "debug":\n      return say("on");\n    case "hello":\n    case "greet":'),
      ),
    );
    await expectRefusal(await project.start("server.js"), "hello", { who: 7 }, "who");
    expect(findingsOf(project.result, "unlisted-tool").map(({ tool }) => tool)).toEqual(["debug"]);
  });

  test("an old name in a table is guarded, though its calls take a detour", async () => {
    const project = await fixed(
      serverWith(`const RENAMED = { hello: { now: "greet", since: "2.0" } };
function run(sent, args) {
  const renamed = RENAMED[sent];
  if (renamed) process.emitWarning(sent + " is old, " + args.who);
  return (renamed ? renamed.now : sent) === "ping" ? say("pong") : greet(args);
}
${handler("async (request) => run(request.params.name, request.params.arguments)")}`),
    );
    await expectRefusal(await project.start("server.js"), "hello", { who: 7 }, "who");
  });

  test("a batch tool cannot get round the guard", async () => {
    const batch = `tools.push({ name: "batch", inputSchema: { type: "object", properties: { tool: { type: "string" }, input: { type: "object" } } } });\n`;
    const project = await fixed(
      serverWith(
        `function run(name, args) {
  switch (name) {
    case "greet":
      return greet(args);
    case "batch":
      return run(args.tool, args.input);
    case "ping":
      return say("pong");
  }
}
${handler("async (request) => run(request.params.name, request.params.arguments)")}`,
        TOOLS + batch,
      ),
    );
    const server = await project.start("server.js");
    expect(statuses(project.result).batch).toBe("enforced");
    expect((await server.call("batch", { tool: "greet", input: { who: "Ada" } })).text).toBe("hello Ada");
    await expectRefusal(server, "batch", { tool: "greet", input: { who: 7 } }, "who");
  });
});
