import { expect, test } from "vitest";
import { helperNames } from "../../src/generated/helpers/catalogue.js";
import { updateHelpers } from "../../src/generated/helpers/write.js";
import { SUPPORT_HEADER } from "../../src/generated/stamp.js";
import { fixed } from "../frameworks/mcp-dispatcher/support.js";
import { createProject, STACKS } from "../support/project.js";
import { astOf, format } from "./support.js";

const OPTIONS = {
  strict: true,
  noUnusedLocals: true,
  module: "nodenext",
  target: "es2022",
  skipLibCheck: true,
  noEmit: true,
};
const tsconfig = (options) => JSON.stringify({ compilerOptions: { ...OPTIONS, types: [], ...options } });

test.each([3, 4])("every helper compiles on Zod %i: in TypeScript with an old lib, and under checkJs", async (zod) => {
  const header = SUPPORT_HEADER.join("\n");
  const values = helperNames().filter((name) => !/^[A-Z][a-z]/.test(name));
  const module = (language, moduleSystem) =>
    updateHelpers(header, astOf(header), {
      zod,
      language,
      moduleSystem,
      checkJs: true,
      missing: values,
      exported: values,
      format,
    });
  const files = {
    "a.ts": await module("ts", "esm"),
    "b.cts": await module("ts", "cjs"),
    "c.js": await module("js", "esm"),
    "d.cjs": await module("js", "cjs"),
    "tsconfig.json": tsconfig({ checkJs: true, verbatimModuleSyntax: true, target: "es2017", lib: ["es2017"] }),
  };
  expect(createProject(files, { dependencies: { zod: zod === 3 ? "zod-3.25" : "zod" } }).typeErrors()).toBe("");
});

const dispatcher = (load, handler = "async (request) =>", result = "") => `${load}

const server = new sdk.Server({ name: "test", version: "1" }, { capabilities: { tools: {} } });
const node = { type: "object", properties: { nodeId: { type: "string" }, child: { $ref: "#" }, any: {} } };
server.setRequestHandler(types.ListToolsRequestSchema, async () => ({
  tools: [
    { name: "get", inputSchema: { ...node, type: "object" } },
    { name: "put", inputSchema: { type: "object", properties: { size: { type: ["string", "number"] } } } },
  ],
}));
server.setRequestHandler(types.CallToolRequestSchema, ${handler} {
  return { content: [{ type: "text", text: JSON.stringify(request.params.arguments) }]${result} };
});
`;
const FROM = { sdk: "@modelcontextprotocol/sdk/server/index.js", types: "@modelcontextprotocol/sdk/types.js" };
const loading = (line) =>
  Object.entries(FROM)
    .map(([name, from]) => line(name, JSON.stringify(from)))
    .join("\n");
const IMPORTS = loading((name, from) => `import * as ${name} from ${from};`);
const OWN_RESULT =
  'interface Timed { content: { type: "text"; text: string }[]; took: number; [key: string]: unknown }';

test("a fixed project compiles under checkJs, verbatimModuleSyntax and a handler's own return type", async () => {
  const typed = dispatcher(loading((name, from) => `import ${name} = require(${from});`));
  const files = {
    "checked.js": dispatcher(IMPORTS),
    "one.cts": typed,
    "two.cts": typed,
    "timed.ts": dispatcher(`${IMPORTS}\n${OWN_RESULT}`, "async (request): Promise<Timed> =>", ", took: 1"),
    "tsconfig.json": tsconfig({ checkJs: true, verbatimModuleSyntax: true, types: ["node"] }),
  };
  const project = await fixed(files, { dependencies: STACKS["SDK 1.32, Zod 4"] });
  expect(project.result.summary).toMatchObject({ unenforced: 0, unresolved: 0 });
  expect(project.read("toolstrict-helpers.cts")).toContain("export = {");
  expect(project.typeErrors()).toBe("");
}, 120_000);
