import { createRequire } from "node:module";
import * as prettier from "prettier";
import { describe, expect, test } from "vitest";
import { readConnectionGuard } from "../../src/generated/connection/read.js";
import { GUARD_DEPENDENCY, writeConnectionGuard } from "../../src/generated/connection/write.js";
import { hasGuard } from "../../src/generated/read.js";
import { dispatcher, inMemory, judge, object, string } from "../runtime/support.js";
import { createProject, CURRENT, STACKS } from "../support/project.js";

const KINDS = {
  "guard.mts": { language: "ts", moduleSystem: "esm" },
  "guard.cts": { language: "ts", moduleSystem: "cjs" },
  "guard.mjs": { language: "js", moduleSystem: "esm" },
  "guard.cjs": { language: "js", moduleSystem: "cjs" },
};
const VALIDATOR = { [GUARD_DEPENDENCY.name]: GUARD_DEPENDENCY.name };
const OPTIONS = {
  clients: { ignoreKeys: ["toolCallId"] },
  ids: [{ property: "*/ $& `${x}` \u2028", pattern: false }],
  tools: [{ name: "note", extraKeys: [["debug"]], extraTypes: [{ path: ["n"], type: "string" }] }],
};
const ofTool = (key, value) => [key, { tools: [{ name: "note", [key]: value }] }];
const EACH_PART = Object.fromEntries([
  ["clients", { clients: { coerce: true } }],
  ["ids", { ids: [{ pattern: "^n" }] }],
  ["open", { open: [{ tool: "note" }] }],
  ofTool("aliases", [{ path: ["note_id"], alias: "noteId" }]),
  ofTool("extraTypes", [{ path: ["n"], type: "string" }]),
  ofTool("without", ["open-object"]),
  ...["emptyObjects", "extraKeys", "filePaths", "interpolated", "optional"].map((key) => ofTool(key, [["note_id"]])),
]);
const format = (text, filepath, style) => prettier.format(text, { filepath, ...style });

describe("the module", () => {
  test("compiles in each language and module system, under strict settings and an old lib", async () => {
    const files = {};
    for (const [name, kind] of Object.entries(KINDS)) {
      files[`${kind.language}/${name}`] = await format(writeConnectionGuard({ ...kind, checkJs: true }, OPTIONS), name);
    }
    for (const [part, options] of Object.entries({ none: {}, ...EACH_PART }))
      files[`parts/${part}.mts`] = writeConnectionGuard(KINDS["guard.mts"], options);
    const compilerOptions = {
      target: "es2017",
      lib: ["es2017"],
      module: "nodenext",
      types: ["node"],
      outDir: "out",
      ...Object.fromEntries(
        `strict checkJs declaration verbatimModuleSyntax skipLibCheck noUncheckedIndexedAccess noImplicitReturns
         exactOptionalPropertyTypes noUnusedLocals noUnusedParameters noPropertyAccessFromIndexSignature`
          .split(/\s+/)
          .map((flag) => [flag, true]),
      ),
    };
    const project = createProject(
      {
        ...files,
        "use.mts": `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
          import { guardTools } from "./ts/guard.mjs";
          import { guardTools as fromJs } from "./js/guard.mjs";
          export const server: McpServer = fromJs(guardTools(new McpServer({ name: "a", version: "1" })));
          // @ts-expect-error
          fromJs(server, { observe: "yes" });`,
        "use.cts": `import guard = require("./ts/guard.cjs");\nconsole.log(guard.guardTools(7));`,
        "tsconfig.json": JSON.stringify({ compilerOptions }),
      },
      { dependencies: { ...CURRENT, ...VALIDATOR } },
    );
    expect(project.typeErrors()).toBe("");
    expect(project.node("out/use.cjs").stdout).toBe("7\n");
  });

  test("holds only the code that its options use, and that gives the verdicts of the whole", async () => {
    const properties = { note_id: string, n: { type: "number" }, more: { $ref: "#" } };
    const inputSchema = object(properties, { required: ["note_id"], additionalProperties: false });
    const calls = [{}, { noteId: "n" }, { note_id: "a;b" }, { note_id: "n", n: "1" }, { note_id: "n", other: 1 }];
    const project = createProject({});
    const least = writeConnectionGuard(KINDS["guard.mjs"]);
    expect(least).not.toMatch(/applySwitches|configuredPolicy|allowKeys|FILE_PATH|@typedef|@option/);
    for (const [part, options] of Object.entries(EACH_PART)) {
      project.write(`${part}.mjs`, writeConnectionGuard(KINDS["guard.mjs"], options));
      const { guardTools } = createRequire(project.root + "/")(`./${part}.mjs`);
      const server = guardTools(dispatcher([{ name: "note", inputSchema }]));
      const { call } = await inMemory((transport) => server.connect(transport));
      const whole = JSON.parse(JSON.stringify(options).replaceAll('"note"', '"act"'));
      for (const args of [...calls, ...calls.map((more) => ({ note_id: "n", more }))]) {
        const { refusal, ...rest } = judge(inputSchema, args, whole);
        expect(await call("note", args)).toEqual({ ...rest, refusal: refusal?.replace("act", "note") });
      }
    }
  });

  test("needs nothing of Node's", () => {
    const compilerOptions = { strict: true, noEmit: true, module: "nodenext", lib: ["es2020", "webworker"], types: [] };
    const text = writeConnectionGuard(KINDS["guard.mts"]);
    const files = { "guard.mts": text, "tsconfig.json": JSON.stringify({ compilerOptions }) };
    expect(createProject(files, { dependencies: VALIDATOR }).typeErrors("--skipLibCheck")).toBe("");
    expect(text).not.toMatch(/\beval\b|\bFunction\(|"node:/);
  });

  test.each(Object.entries(STACKS))("guards a server over stdio: %s", async (stack, dependencies) => {
    const isV2 = stack.startsWith("SDK 2");
    const imports = isV2
      ? `import { Server } from "@modelcontextprotocol/server";
         import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
         const [ListToolsRequestSchema, CallToolRequestSchema] = ["tools/list", "tools/call"];`
      : `import { Server } from "@modelcontextprotocol/sdk/server/index.js";
         import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
         import { ListToolsRequestSchema, CallToolRequestSchema } from "@modelcontextprotocol/sdk/types.js";`;
    const name = stack.includes("3.25") ? "guard.cjs" : "guard.mjs";
    const server = `${imports}
      import { guardTools } from "./${name}";
      const server = guardTools(new Server({ name: "a", version: "1" }, { capabilities: { tools: {} } }));
      const inputSchema = { type: "object", properties: { note_id: { type: "string" } } };
      server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [{ name: "note", inputSchema }] }));
      server.setRequestHandler(CallToolRequestSchema, ({ params }) => ({
        content: [{ type: "text", text: JSON.stringify(params.arguments) }],
      }));
      await server.connect(new StdioServerTransport());`;
    const files = { [name]: writeConnectionGuard(KINDS[name], OPTIONS), "server.js": server };
    const { call } = await createProject(files, { dependencies: { ...dependencies, ...VALIDATOR } }).start("server.js");

    expect(await call("note", { note_id: "../a" })).toEqual({ failed: true, text: expect.stringContaining("note_id") });
    expect(await call("note", { note_id: "a", debug: 1, toolCallId: "x" })).toEqual({
      failed: false,
      text: '{"note_id":"a","debug":1}',
    });
  });
});

describe.each(Object.entries(KINDS))("reading %s back", (name, kind) => {
  const text = writeConnectionGuard(kind, OPTIONS);

  test("a formatter is no edit", async () => {
    const style = { singleQuote: true, semi: false, useTabs: true, endOfLine: "crlf", printWidth: 60 };
    const state = readConnectionGuard(`\uFEFF${await format(text, name, style)}`);
    expect(state).toMatchObject({ isEdited: false, editedOptions: undefined, isObserving: false, isNewer: false });
    expect(state.options).toEqual(OPTIONS);
    expect(state.isCurrent(kind)).toBe(true);
  });

  test("edited options are read, and are no edit of the code", () => {
    const state = readConnectionGuard(text.replace('{"clients"', '{observe: true, "clients"'));
    expect(state).toMatchObject({ isEdited: false, editedOptions: expect.anything(), isObserving: true });
  });

  test("options that are not plain data may be observing", () => {
    const state = readConnectionGuard(text.replace('{"clients"', '{observe: !process.env.STRICT, "clients"'));
    expect(state).toMatchObject({ options: undefined, isObserving: true });
  });

  test.each([
    ["a changed statement", text.replace("problems.length === 0", "true")],
    ["an added statement", `${text}\nOPTIONS.observe = true;`],
    ["a lost stamp", text.replace(/.*toolstrict: connection.*/, "")],
  ])("%s is an edit", (_, edited) => {
    expect(readConnectionGuard(edited).isEdited).toBe(true);
  });

  test("a later format is known as such", () => {
    expect(readConnectionGuard(text.replace("(format 1)", "(format 2)")).isNewer).toBe(true);
  });

  test("it is not taken for a module of schemas, nor a file that quotes its header for it", () => {
    expect(hasGuard(text)).toBe(false);
    expect(readConnectionGuard(`const header = ${JSON.stringify(text.split("\n")[0])};`)).toBeUndefined();
  });
});
