import { join } from "node:path";
import { format } from "prettier";
import { expect, test } from "vitest";
import { expectAnswers, expectRefuses, fixed, serverWith } from "../frameworks/mcp-registration/support.js";
import { ROOT } from "../support/project.js";

const TOOLS = `const Move = z.object({ noteId: z.string().describe("The note"), to: z.object({ folder: z.string() }) });
server.registerTool("move", { inputSchema: Move }, ({ noteId, to }) => say([noteId, to.folder]));
server.tool("find", "Finds a note", { userId: z.string().describe("Whose notes to search") }, ({ userId }) => say(userId));`;

const formatted = (text, options) => format(text, { parser: "babel", ...options });

async function projectFormattedWith(options, files, manifest = {}, body = TOOLS) {
  const project = serverWith(body, undefined, files);
  project.write("package.json", JSON.stringify({ ...JSON.parse(project.read("package.json")), ...manifest }));
  project.write("server.js", await formatted(project.read("server.js"), options));
  return project;
}

async function expectFormatted(project, options) {
  const text = project.read("server.js");
  expect(text).toContain("const Move = z.strictObject({");
  expect(text).toBe(await formatted(text, options));
}

const NARROW = { singleQuote: true, semi: false, useTabs: true, printWidth: 60 };

test("a file that passed prettier passes after the command, and its tools work", async () => {
  const project = await projectFormattedWith(NARROW, { ".prettierrc": JSON.stringify(NARROW) });
  expect(project.toolstrict("fix").stderr).toBe("");
  await expectFormatted(project, NARROW);
  const server = await project.start("server.js");
  await expectAnswers(server, "move", { noteId: "n", to: { folder: "f" } }, '["n","f"]');
  await expectRefuses(server, "find", { userId: "../u" }, "userId");
  await expectRefuses(server, "find", { userId: "u", sudo: true }, "sudo");
});

test.each([
  ["no config", {}, {}, { devDependencies: { prettier: "^3.0.0" } }],
  ["the defaults of prettier 2", { trailingComma: "es5" }, {}, { devDependencies: { prettier: "^2.8.0" } }],
  [
    "a config that a script names",
    NARROW,
    { "style.json": JSON.stringify(NARROW) },
    { scripts: { format: "prettier --write . --config ./style.json" } },
  ],
  ["the defaults of Biome", { useTabs: true }, { "biome.json": "{}" }, {}],
  [
    "a config of Biome",
    { singleQuote: true, semi: false, tabWidth: 4, printWidth: 70 },
    {
      "biome.jsonc": `{ // Ours.
        "formatter": { "indentStyle": "space", "indentWidth": 4, "lineWidth": 120 },
        "javascript": { "formatter": { "lineWidth": 70, "quoteStyle": "single", "semicolons": "asNeeded" } } }`,
    },
    {},
  ],
  ["CRLF", { endOfLine: "crlf" }, { ".prettierrc": '{ "endOfLine": "crlf" }' }, {}],
])("edits are laid out with %s", async (_, options, files, manifest) => {
  const project = await projectFormattedWith(options, files, manifest);
  await fixed(project);
  await expectFormatted(project, options);
});

test("a line that did not pass stays as it is, while the edits are laid out", async () => {
  const project = await projectFormattedWith({}, { ".prettierrc": "{}" });
  const odd = "const   table = [1,0,\n               0,1]\n";
  project.write("server.js", project.read("server.js") + odd);
  await fixed(project);
  expect(project.read("server.js").endsWith(odd)).toBe(true);
  project.write("server.js", project.read("server.js").replace(odd, ""));
  await expectFormatted(project, {});
});

test.each([
  ["has no prettier", {}],
  ["has turned Biome's formatter off", { "biome.json": '{ "formatter": { "enabled": false } }' }],
])("lines are not wrapped in a project that %s", async (_, files) => {
  const project = await projectFormattedWith({}, files);
  await fixed(project);
  expect(project.read("server.js")).toContain("const Move = z.object({\n");
  expect(project.read("server.js")).toContain("}).strict();\n");
});

test("a config that does not load is passed over", async () => {
  const project = await projectFormattedWith({}, { ".prettierrc.json": "{" });
  expect((await fixed(project)).findings).toEqual([]);
});

test("a suppression comment keeps its hold on a line that prettier would break", async () => {
  const body = `// toolstrict-ignore loose-id: any text is looked up
const Find = z.object({ userId: z.string(), maximum: z.number().optional() });
server.registerTool("find", { inputSchema: Find }, ({ userId, maximum }) => say([userId, maximum]));`;
  const project = await projectFormattedWith({}, { ".prettierrc": "{}" }, {}, body);
  expect((await fixed(project)).findings).toEqual([]);
  const server = await project.start("server.js");
  await expectAnswers(server, "find", { userId: "../u", maximum: 1 }, '["../u",1]');
  await expectRefuses(server, "find", { userId: "u", sudo: true }, "sudo");
});

test("the project's own prettier lays out the edits and the new module", async () => {
  const project = await projectFormattedWith(NARROW, {}, { prettier: {}, devDependencies: { prettier: "^3.0.0" } });
  // It stands for a version whose layout differs from that of ours.
  const ours = JSON.stringify(join(ROOT, "node_modules/prettier/index.cjs"));
  project.write("node_modules/prettier/package.json", '{ "name": "prettier", "version": "3.0.0" }');
  project.write(
    "node_modules/prettier/standalone.js",
    `exports.format = (code, { parser }) => require(${ours}).format(code, { parser, ...${JSON.stringify(NARROW)} });`,
  );
  expect(project.toolstrict("fix").stderr).toBe("");
  await expectFormatted(project, NARROW);
  const helpers = project.read("toolstrict-helpers.js");
  expect(helpers).toBe(await formatted(helpers, NARROW));
});
