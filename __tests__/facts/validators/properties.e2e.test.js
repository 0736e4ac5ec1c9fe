import ts from "typescript";
import { expect, test } from "vitest";
import { createProject, CURRENT } from "../../support/project.js";
import { generateTools, HELPERS } from "./generate.js";

const serverOf = (tools) => `import assert from "node:assert";
import { channel } from "node:diagnostics_channel";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import Ajv from "ajv";
import { z } from "zod";

const ajv = new Ajv({ strict: false });
${HELPERS}
const handlers = {
${tools.map(({ name, code }) => `${name}: ${code},`).join("\n")}
};
const server = new Server({ name: "app", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, async () => ({
  tools: ${JSON.stringify(tools.map(({ name, listed }) => ({ name, inputSchema: listed })))},
}));
server.setRequestHandler(CallToolRequestSchema, async ({ params }) => handlers[params.name](params.arguments));
server.connect(new StdioServerTransport());
`;

const compiled = (code, target) =>
  ts.transpileModule(code, {
    compilerOptions: { target, module: "commonjs", esModuleInterop: true, ignoreDeprecations: "6.0" },
  }).outputText;

test.each([
  [1, "as written"],
  [2, "es2015"],
  [3, "es5"],
])("seed %i, %s: a tool is called enforced just where Node refuses each bad call", async (seed, target) => {
  const tools = generateTools(seed);
  const source = serverOf(tools);
  const [entry, code] = target === "as written" ? ["server.js", source] : ["server.cjs", compiled(source, target)];
  const project = createProject({ [entry]: code }, { dependencies: { ...CURRENT, ajv: "ajv" } });
  const report = project.report("check");
  const running = await project.start(entry);

  const wrong = [];
  for (const { name, code, isRight, good, bad } of tools) {
    expect((await running.call(name, good)).failed, code).toBe(false);
    const answers = await Promise.all(bad.map((args) => running.call(name, args)));
    expect(
      answers.every(({ failed }) => failed),
      code,
    ).toBe(isRight);

    const { status } = report.tools.find((tool) => tool.name === name);
    const reasons = report.findings
      .filter(({ tool, rule }) => tool === name && /unvalidated-input|schema-drift|unresolved-tool/.test(rule))
      .map(({ message }) => message);
    if ((status === "enforced") !== isRight || (reasons.length === 0) !== isRight)
      wrong.push({ code, status, reasons });
  }
  expect(wrong).toEqual([]);
});
