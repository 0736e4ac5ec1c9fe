import { expect, test } from "vitest";
import { check } from "../../../src/index.js";
import { createProject, STACKS } from "../../support/project.js";

test.each([
  ['z.string().describe("The note").min(1)', false],
  ['z.string().min(1).describe("The note")', true],
])("mcp-framework needs the description of %s to stay in sight", async (field, isFixable) => {
  const tool = `import { readFileSync } from "node:fs";
import { MCPTool } from "mcp-framework";
import { z } from "zod";

export default class ReadTool extends MCPTool {
  name = "read";
  description = "Reads a note";
  schema = z.object({ file: ${field} });
  async execute({ file }) {
    return readFileSync(\`notes/\${file}\`, "utf8");
  }
}`;
  const { root } = createProject({ "src/tools/read.js": tool }, { dependencies: STACKS["SDK 1.32, Zod 3.25"] });
  const { fixable, advice = "" } = (await check({ cwd: root, only: ["unchecked-path"] })).findings[0];
  expect(fixable).toBe(isFixable);
  expect(advice.includes("mcp-framework would not find its description")).toBe(!isFixable);
});
