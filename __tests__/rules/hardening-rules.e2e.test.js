import fc from "fast-check";
import { expect, test } from "vitest";
import * as forms from "../../src/schema/policy/id-forms.js";
import { isPortable, portableSource } from "../../src/schema/portable.js";
import { projectOf, serverWith, strings, toolProject } from "./schema-support.js";

const tool = { schema: { properties: strings("note_id"), required: ["note_id"] }, body: "api(args.note_id);" };
const rulesOf = async (project) => (await project.findings()).map(({ rule, coveredBy }) => [rule, coveredBy]);

const zodServer = (schema, body = "") => `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { format as api } from "node:util";
import { z } from "zod";

const server = new McpServer({ name: "s", version: "1" });
server.registerTool("act", { inputSchema: ${schema} }, async (args) => {
  ${body}
  return { content: [{ type: "text", text: "done" }] };
});
await server.connect(new StdioServerTransport());
`;

test("an unchecked tool's findings are covered by unvalidated-input, and go with it", async () => {
  const project = toolProject(tool);
  expect(await rulesOf(project)).toEqual(
    expect.arrayContaining([
      ["open-object", "unvalidated-input"],
      ["loose-id", "unvalidated-input"],
    ]),
  );
  await project.fix();
  expect(await rulesOf(project)).toEqual([]);
});

test.each([
  ["open-object", { note_id: "1", extra: 1 }],
  ["loose-id", { note_id: "../1" }],
])("a guard made with --skip %s is reported, and tightened by the next fix", async (rule, bad) => {
  const project = toolProject(tool);
  await project.fix({ skip: [rule] });
  expect(await rulesOf(project)).toEqual([[rule, undefined]]);
  expect((await (await project.start("server.js")).call("act", bad)).failed).toBe(false);
  await project.fix();
  expect(await rulesOf(project)).toEqual([]);
  expect((await (await project.start("server.js")).call("act", bad)).failed).toBe(true);
});

test("an object that seems to take other keys is reported at low, and suppressing that opens nothing else", async () => {
  const block = { type: "object", description: "Accepts any other fields", properties: strings("text") };
  const source = serverWith({ schema: { properties: { block }, required: [] }, body: "api(args.block);" });
  const project = projectOf({ "server.js": source });
  expect((await project.findings("open-object")).at(-1)).toMatchObject({
    field: "block",
    severity: "low",
    fixable: false,
  });
  project.write("server.js", source.replace(`"block": {`, `// toolstrict-ignore open-object: blocks vary\n"block": {`));
  await project.fix();
  const server = await project.start("server.js");
  expect((await server.call("act", { block: { text: "", bold: true } })).failed).toBe(false);
  expect((await server.call("act", { extra: 1 })).failed).toBe(true);
});

test("a Zod schema is tightened in place, and what it advertises has no lookahead", async () => {
  const project = projectOf({ "server.js": zodServer("z.object({ note_id: z.string() })", "api(args);") });
  const report = await project.fix();
  expect(JSON.stringify(report.review)).toContain("goes on to `api`");
  expect(await rulesOf(project)).toEqual([]);
  const server = await project.start("server.js");
  expect(JSON.stringify(await server.list())).not.toContain("(?!");
  expect((await server.call("act", { note_id: "group/project" })).failed).toBe(false);
  expect((await server.call("act", { note_id: "a/../b" })).failed).toBe(true);
  expect((await server.call("act", { note_id: "1", extra: 1 })).failed).toBe(true);
});

test("nothing is claimed of a validator that cannot be read", async () => {
  const head = `import Joi from "joi";\nconst rules = Joi.object(JSON.parse(process.env.RULES));`;
  const project = toolProject({
    ...tool,
    head,
    body: "const value = await rules.validateAsync(args); api(value.note_id);",
  });
  expect(await rulesOf(project)).toEqual([["unresolved-tool", undefined]]);
});

const PATTERNS = [forms.ID, forms.STRICT_ID, forms.BROAD_ID, forms.STRICT_BROAD_ID, forms.ID_OR_NAME]
  .flatMap((form) => [forms.ruleOf(form, false), forms.ruleOf(form, true)])
  .map(({ pattern }) => [pattern.name, pattern]);
const REAL_IDS = [
  "group/project",
  "group%2Fproject",
  "/vercel/next.js",
  "12:345",
  "1712.12",
  "a~b",
  "a@b.c",
  "1,2",
  "*",
  "main..dev",
  "YQ==",
];

test.each(PATTERNS)("the portable form of %s takes real IDs, and nothing that the original refuses", (_, pattern) => {
  const source = portableSource(pattern);
  const [original, standard] = [new RegExp(pattern.source, pattern.flags), new RegExp(source, "u")];
  expect([isPortable(source), standard.test("")]).toEqual([true, original.test("")]);
  expect(REAL_IDS.filter((id) => !standard.test(id))).toEqual([]);
  const part = fc.constantFrom(
    "a",
    ".",
    "..",
    "/",
    "\\",
    ",",
    "%",
    "%2e",
    "%2E",
    "%2f",
    "%5C",
    "2",
    " ",
    "\n",
    "?",
    "#",
    ";",
  );
  const text = fc.array(part, { maxLength: 6 }).map((parts) => parts.join(""));
  fc.assert(
    fc.property(text, (value) => !standard.test(value) || original.test(value)),
    { seed: 1, numRuns: 5000 },
  );
});
