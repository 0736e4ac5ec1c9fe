import { join } from "node:path";
import { asSchema } from "ai";
import { describe, expect, test } from "vitest";
import { check, fix } from "../../../src/index.js";
import { createProject } from "../../support/project.js";
import { createApp } from "../function-calling/support.js";

const SCHEMA = `{ type: "object", properties: { city: { type: "string" } }, required: ["city"] }`;
const statuses = ({ tools }) => Object.fromEntries(tools.map(({ name, status }) => [name, status]));
const toolsWith = ({ findings }, rule) =>
  findings
    .filter((finding) => finding.rule === rule)
    .map(({ tool }) => tool)
    .sort();
const load = (app) => import(join(app.root, "agent.js"));

/** A project in which a library is declared at some version. Its stand-in gives back the arguments of `tool`. */
function appWith(library, version, source) {
  const files = {
    "agent.js": source,
    [`node_modules/${library}/package.json`]: JSON.stringify({
      version,
      type: "module",
      exports: { ".": "./index.js", "./tools": "./index.js" },
    }),
    [`node_modules/${library}/index.js`]: "export const tool = (...given) => given;",
  };
  return createProject(files, {
    dependencies: { zod: "zod" },
    manifest: { dependencies: { [library]: version, zod: "^4.0.0" } },
  });
}

describe("the AI SDK", () => {
  test("ignores `parameters` from version 5, and the fix renames it", async () => {
    const app = createApp({
      "agent.js": `import { jsonSchema, tool } from "ai";
import { z } from "zod";
const parameters = z.object({ city: z.string() });
export const short = tool({ parameters, execute: async ({ city }) => "in " + city });
export const json = tool({ parameters: jsonSchema(${SCHEMA}), execute: async ({ city }) => "in " + city });`,
    });
    expect(toolsWith(await app.check(), "ignored-schema")).toEqual(["json", "short"]);
    expect(statuses(await app.fix())).toEqual({ json: "enforced", short: "enforced" });
    const { short, json } = await load(app);
    expect((await asSchema(short.inputSchema).validate({ city: 7 })).success).toBe(false);
    expect(await json.execute({ city: "Oslo" })).toBe("in Oslo");
    await expect(json.execute({ city: 7 })).rejects.toThrow("city");
  });

  test("checks nothing with the other version's key, bare JSON Schema or a `validate` that always agrees", async () => {
    const { root } = appWith(
      "ai",
      "4.3.19",
      `import { jsonSchema, tool } from "ai";
import { z } from "zod";
const execute = async ({ city }) => "in " + city;
export const right = tool({ parameters: z.object({ city: z.string() }), execute });
export const early = tool({ inputSchema: z.object({ city: z.string() }), execute });
export const bare = tool({ parameters: ${SCHEMA}, execute });
export const agrees = tool({ parameters: jsonSchema(${SCHEMA}, { validate: (value) => ({ success: true, value }) }), execute });`,
    );
    const report = await check({ cwd: root });
    expect([toolsWith(report, "ignored-schema"), toolsWith(report, "unvalidated-input")]).toEqual([
      ["bare", "early"],
      ["agrees"],
    ]);
    expect(statuses(report).right).toBe("enforced");
  });

  test("a handler's parameters move into its body only where its names keep their meaning", async () => {
    const toolOf = (name, execute) =>
      `export const ${name} = tool({ inputSchema: jsonSchema(${SCHEMA}), execute: ${execute} });\n`;
    const app = createApp({
      "agent.js": `import { jsonSchema, tool } from "ai";
const home = "Oslo";
${toolOf("again", 'async function ({ city }) { if (city) { var city = city + "!"; } return city; }')}${toolOf("shadowed", 'async ({ city = home }) => { const home = "in "; return home + city; }')}${toolOf("early", "async ({ city }, _, text = city) => text")}`,
    });
    const report = await app.fix();
    expect([report.errors, statuses(report)]).toEqual([
      [],
      { again: "enforced", shadowed: "unenforced", early: "unenforced" },
    ]);
    const { again } = await load(app);
    expect(await again.execute({ city: "Oslo" })).toBe("Oslo!");
    await expect(again.execute({ city: 7 })).rejects.toThrow("city");
  });

  test("a handler that a library wraps is followed, and a tool that is made with two schemas gets neither", async () => {
    const app = createApp({
      "agent.js": `import { jsonSchema, tool } from "ai";
import memoize from "some-cache";
export const wrapped = tool({ inputSchema: jsonSchema(${SCHEMA}), execute: memoize(async (args) => fetch(args.city)) });
function twice(cities) {
  return tool({ inputSchema: jsonSchema({ type: "object", properties: { city: { enum: cities } } }), execute: (args) => fetch(args.city) });
}
export const both = [twice(["Oslo"]), twice(["Rome"])];`,
    });
    const report = await app.fix();
    expect(statuses(report)).toEqual({ wrapped: "unenforced", twice: "unresolved" });
    expect(report.findings.find(({ rule }) => rule === "unvalidated-input").advice).toContain("memoize");
  });
});

describe("LangChain", () => {
  const source = `import { tool } from "@langchain/core/tools";
export const weather = tool(async (args) => "in " + args.city, { name: "weather", schema: ${SCHEMA} });`;

  test("checks JSON Schema from 0.3.44, and before that the handler gets a guard", async () => {
    expect(statuses(await check({ cwd: appWith("@langchain/core", "0.3.44", source).root }))).toEqual({
      weather: "enforced",
    });
    const app = appWith("@langchain/core", "0.3.43", source);
    expect(statuses(await check({ cwd: app.root }))).toEqual({ weather: "unenforced" });
    expect(statuses(await fix({ cwd: app.root }))).toEqual({ weather: "enforced" });
    const [handler] = (await load(app)).weather;
    expect(await handler({ city: "Oslo" })).toBe("in Oslo");
    await expect(handler({ city: 7 })).rejects.toThrow("city");
  });
});

test("a schema of a kind that its library cannot use is reported", async () => {
  const app = createApp({
    "agent.js": `import { tool } from "@langchain/core/tools";
import * as claude from "@anthropic-ai/claude-agent-sdk";
import { FastMCP } from "fastmcp";
import * as v from "valibot";
const execute = async (args) => "in " + args.city;
tool(execute, { name: "langchain", schema: v.object({ city: v.string() }) });
claude.tool("whole", "", ${SCHEMA}, execute);
claude.tool("map", "", { city: { type: "string" } }, execute);
new FastMCP({}).addTool({ name: "fastmcp", parameters: ${SCHEMA}, execute });`,
  });
  expect(toolsWith(await app.check(), "ignored-schema")).toEqual(["fastmcp", "langchain", "map", "whole"]);
});

describe("the OpenAI Agents SDK", () => {
  test("gets a refusal as a result, unless an `errorFunction` words it or an `outputSchema` has no room", async () => {
    const options = {
      plain: "",
      fatal: "errorFunction: null,",
      worded: "errorFunction: (_, error) => error.message,",
      typed: `outputSchema: ${SCHEMA},`,
    };
    const tools = Object.entries(options).map(
      ([name, more]) =>
        `export const [${name}] = tool({ name: "${name}", parameters: ${SCHEMA}, ${more} execute: async ({ city }) => ({ city }) });`,
    );
    const app = appWith("@openai/agents", "0.20.0", `import { tool } from "@openai/agents";\n${tools.join("\n")}`);
    const report = await fix({ cwd: app.root });
    expect(Object.values(statuses(report))).toEqual(Array(4).fill("enforced"));
    expect(report.review.filter(({ message }) => message.includes("ends the run"))).toMatchObject([{ tool: "typed" }]);
    const { plain, fatal, worded, typed } = await load(app);
    for (const { execute } of [plain, fatal]) expect((await execute({ city: 7 })).error).toContain("city");
    for (const { execute } of [worded, typed]) await expect(execute({ city: 7 })).rejects.toThrow("city");
  });

  test.each([
    ["0.16.0", []],
    ["0.15.0", ["weather"]],
  ])("%s ignores the Standard Schema of %j", async (version, ignored) => {
    const { root } = appWith(
      "@openai/agents",
      version,
      `import { tool } from "@openai/agents";
import { type } from "arktype";
export const weather = tool({ name: "weather", parameters: type({ city: "string" }), execute: async ({ city }) => fetch(city) });`,
    );
    const report = await check({ cwd: root });
    expect([toolsWith(report, "ignored-schema"), toolsWith(report, "unvalidated-input")]).toEqual([ignored, []]);
  });
});
