import { describe, expect, test } from "vitest";
import { check } from "../../../src/index.js";
import { createProject, STACKS } from "../../support/project.js";
import {
  expectProtected,
  expectRefusal,
  findingsOf,
  fixed,
  IN_SOURCE,
  HEAD,
  LIST,
  serverWith,
  statuses,
  TAIL,
  TOOLS,
} from "./support.js";

const handler = (code) => `server.setRequestHandler(CallToolRequestSchema, ${code});`;
const TABLE = `const handlers = { greet, ping: () => say("pong") };\n`;
const INNER = "async (request) => handlers[request.params.name](request.params.arguments)";

test("a key that a wrapper adds is not held against the caller, who cannot send it", async () => {
  const ways = {
    assigned: 'request.params.arguments.user = "me";',
    merged: 'Object.assign(request.params.arguments, { user: "me" });',
    replaced: 'request.params.arguments = { ...request.params.arguments, user: "me" };',
    sometimes: 'const { params } = request;\n  if (process.pid) params.arguments["user"] = "me";',
  };
  const serverOf = (way) =>
    serverWith(
      `${TABLE}const signedIn = (next) => (request) => {\n  ${way}\n  return next(request);\n};\n${handler(`signedIn(${INNER})`)}`,
    );
  const project = await fixed(
    Object.fromEntries(Object.entries(ways).map(([name, way]) => [`${name}.js`, serverOf(way)])),
  );
  expect(project.result.exitCode).toBe(0);
  for (const name of Object.keys(ways)) {
    const server = await project.start(`${name}.js`);
    await expectProtected(server);
    await expectRefusal(server, "greet", { who: "Ada", user: "root" }, "user");
  }
});

test("SDK 2 gives a handler the params alone where it is set with schemas", async () => {
  const serverOf = (code) => `import { Server } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
${HEAD.slice(HEAD.indexOf("const server"))}${TOOLS}${TABLE}const params = z.object({ name: z.string(), arguments: z.any().optional() });
server.setRequestHandler("tools/list", () => ({ tools }));
server.setRequestHandler("tools/call", { params }, ${code});
${TAIL}`;
  const files = {
    "named.js": serverOf("async (call) => handlers[call.name](call.arguments)"),
    "apart.js": serverOf(
      'async ({ name, arguments: { who, times } }) => (name === "ping" ? say("pong") : greet({ who, times }))',
    ),
  };
  const project = await fixed(files, { dependencies: STACKS["SDK 2, Zod 4"] });
  for (const file of Object.keys(files)) await expectProtected(await project.start(file));
});

describe("a name that is not listed", () => {
  const body = (code, before = "") =>
    serverWith(
      `${before}\n${handler(`async (request) => {\n  const { name, arguments: args } = request.params;\n  ${code}\n}`)}`,
    );
  const API = `class Base { run(args) { return greet(args); } }
class Api extends Base { greet(args) { return this.run(args); } ping() { return say("pong"); } close() {} }`;
  const unlisted = (report) =>
    findingsOf(report, "unlisted-tool")
      .map(({ file, tool, severity }) => `${file} ${tool} ${severity}`)
      .sort();

  test("is reported where it reaches a handler, before and after the fix", async () => {
    const open = {
      "else.js": [body('if (name === "ping") return say("pong");\n  else return greet(args);'), null],
      "default.js": [
        body('switch (name) { case "ping": return say("pong"); case "greet": default: return greet(args); }'),
        null,
      ],
      "fallback.js": [body("return (handlers[name] ?? ((all) => greet({ who: all.who })))(args);", TABLE), null],
      "ignored.js": [body("return greet(args);"), null],
      "prefix.js": [
        body(
          'if (name.startsWith("gr")) return greet(args);\n  if (name === "ping") return say("pong");\n  throw new Error("unknown");',
        ),
        null,
      ],
      "method.js": [body("return api[name](args);", `${API}\nconst api = new Api();`), "run"],
      "affix.js": [
        body(
          "return on[`on_${name}`](args);",
          'const on = { on_greet: greet, on_ping: () => say("pong"), on_run: (all) => say("hello " + all.who) };',
        ),
        "run",
      ],
      "table.js": [
        body("return handlers[name](args);", `${TABLE}handlers.run = (all) => say("hello " + all.who);`),
        "run",
      ],
    };
    const files = Object.fromEntries(Object.entries(open).map(([file, [text]]) => [file, text]));
    const expected = Object.entries(open)
      .map(([file, [, tool]]) => `${file} ${tool} medium`)
      .sort();
    expect(unlisted(await check({ cwd: createProject(files).root }))).toEqual(expected);
    const project = await fixed(files);
    expect([project.result.exitCode, unlisted(project.result)]).toEqual([1, expected]);
    expect((await (await project.start("else.js")).call("other", { who: 7 })).text).toBe("hello 7");
    expect((await (await project.start("method.js")).call("run", { who: 7 })).text).toBe("hello 7");
  });

  test("is not reported where it is turned away", async () => {
    const known = 'if (name === "ping") return say("pong");\n  if (name === "greet") return greet(args);';
    const { result } = await fixed({
      "thrown.js": body(`${known}\n  throw new Error("no " + name + " for " + args.who);`),
      "answered.js": body(`${known}\n  return say("no " + name + JSON.stringify(args));`),
      "prelude.js": body(`globalThis.who = args.who;\n  ${known}\n  return say("unknown");`),
      "helper.js": body(
        "demand(name);\n  return api[name](args);",
        `${API}\nconst api = new Api();\nfunction demand(name) { if (name !== "greet" && name !== "ping") throw new Error("unknown"); }`,
      ),
      "missing.js": body("return handlers[name](args);", TABLE),
      "checked.js": body(
        'if (!tools.some((tool) => tool.name === name)) throw new Error("unknown");\n  return api[name](args);',
        `${API}\nconst api = new Api();`,
      ),
    });
    expect(unlisted(result)).toEqual([]);
  });
});

describe("two servers with a tool of one name", () => {
  const head = HEAD.replace(
    /const server = .*/,
    "const create = () => new Server({ name: 't', version: '1' }, { capabilities: { tools: {} } });",
  );
  const listOf = (modes) =>
    `[{ name: "get", inputSchema: { type: "object", properties: { mode: { enum: ${modes} } } } }]`;
  const tail = "(process.env.ADMIN ? admin : open).connect(new StdioServerTransport());";

  test("each have a guard of their own where each has a handler", async () => {
    const serverOf = (name, modes) => `const ${name} = create();
${name}.setRequestHandler(ListToolsRequestSchema, () => ({ tools: ${listOf(modes)} }));
${name}.setRequestHandler(CallToolRequestSchema, (request) => say(request.params.arguments.mode));\n`;
    const project = await fixed(
      head + serverOf("open", '["read"]') + serverOf("admin", '["drop"]') + serverOf("third", '["x"]') + tail,
    );
    expect(project.result.tools.map(({ status }) => status)).toEqual(["enforced", "enforced", "enforced"]);
    const [open, admin] = [await project.start("server.js"), await project.start("server.js", { ADMIN: "1" })];
    expect([await open.call("get", { mode: "read" }), await admin.call("get", { mode: "drop" })]).toMatchObject([
      { text: "read" },
      { text: "drop" },
    ]);
    await expectRefusal(open, "get", { mode: "drop" }, "mode");
    await expectRefusal(admin, "get", { mode: "read" }, "mode");
  });

  test.each([
    ['["read", "drop"]', "unresolved"],
    ['["read"]', "enforced"],
  ])("from one factory, the second with %s, are %s and keep their good calls", async (modes, status) => {
    const project = await fixed(
      `${head}function make(modes) {
  const server = create();
  const tools = ${listOf("modes")};
  ${LIST}  ${handler("(request) => say(request.params.arguments.mode)")}
  return server;
}
const open = make(["read"]);
const admin = make(${modes});
${tail}`,
      IN_SOURCE,
    );
    expect(statuses(project.result)).toEqual({ get: status });
    const admin = await project.start("server.js", { ADMIN: "1" });
    for (const mode of JSON.parse(modes)) expect((await admin.call("get", { mode })).text).toBe(mode);
    await expectRefusal(admin, "get", { mode: "other" }, "mode");
  });
});
