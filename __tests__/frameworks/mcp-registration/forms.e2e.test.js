import { expect, test } from "vitest";
import { CONNECT, expectProtected, IMPORTS, NEW_MCP_SERVER, NOTE } from "../../fix/connection/support.js";
import { createProject } from "../../support/project.js";

const OPEN = "z.object({ note_id: z.string() })";
const STRICT = "z.object({ note_id: z.string().regex(/^n[0-9]$/) }).strict()";

const server = (english, chinese, body) => `${IMPORTS}const server = ${NEW_MCP_SERVER};
const isChinese = process.env.LANGUAGE === "zh";
const english = [{ name: "get_note", schema: ${english} }];
const chinese = [{ name: "get_note", schema: ${chinese} }];
const add = (tool) => server.registerTool(tool.name, { inputSchema: tool.schema }, async (args) => say(args));
${body}
${CONNECT}`;

const BY_CONDITION = "for (const tool of isChinese ? chinese : english) add(tool);";
const isStrict = ({ tools }) => tools.every(({ strict }) => strict);

async function expectBothProtected(project) {
  for (const LANGUAGE of ["en", "zh"]) await expectProtected(project, "server.js", { LANGUAGE });
}

test.each([
  BY_CONDITION,
  "let all;\nif (isChinese) all = chinese;\nelse all = english;\nall.forEach(add);",
  'for (const tool of { zh: chinese, en: english }[isChinese ? "zh" : "en"]) add(tool);',
  "if (isChinese) add(chinese[0]);\nelse add(english[0]);",
  "add(isChinese ? chinese[0] : english[0]);",
])("a tool is strict only once each of its forms is: %s", async (body) => {
  const project = createProject({ "server.js": server(OPEN, STRICT, body) });
  expect(isStrict(project.report("check"))).toBe(false);
  project.write("server.js", server(STRICT, OPEN, body));
  expect(isStrict(project.report("check"))).toBe(false);
  expect(isStrict(project.report("fix"))).toBe(true);
  await expectBothProtected(project);
});

test("a pattern in one form of a field does not speak for the other", async () => {
  const schema = "z.object({ note_id: isChinese ? z.string() : z.string().regex(/^n[0-9]$/) }).strict()";
  const project = createProject({ "server.js": server(schema, STRICT, "add(english[0]);") });
  expect(isStrict(project.report("check"))).toBe(false);
  expect(isStrict(project.report("fix"))).toBe(true);
  await expectBothProtected(project);
});

test("two lists with equal JSON Schemas are both converted", async () => {
  const project = createProject({ "server.js": server(JSON.stringify(NOTE), JSON.stringify(NOTE), BY_CONDITION) });
  expect(isStrict(project.report("fix"))).toBe(true);
  await expectBothProtected(project);
});
