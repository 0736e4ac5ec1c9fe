import { describe, expect, it } from "vitest";
import { check } from "../../src/index.js";
import { FORMATS, renderReport } from "../../src/report/render.js";
import { createProject } from "../support/project.js";
import { finding, reportOf, tool } from "./sample.js";

const PROSE_FORMATS = FORMATS.filter((format) => format !== "json");
const STRICT = tool("ping", { status: "enforced", strict: true });

const SERVER = `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
import { Remote } from "elsewhere";
const server = new McpServer({ name: "app", version: "1" });
const say = (n) => ({ content: [{ type: "text", text: String(n) }] });
server.registerTool("closed", { inputSchema: z.object({ n: z.number() }).strict() }, ({ n }) => say(n));
server.registerTool("open", { inputSchema: z.object({ n: z.number() }) }, ({ n }) => say(n));
server.registerTool("unread", { inputSchema: Remote }, ({ n }) => say(n));
server.tool("ignored", { type: "object", properties: { n: { type: "number" } } }, ({ n }) => say(n));
`;

it("a tool's status and strictness do not change when its findings are hidden", async () => {
  const project = createProject({ "server.js": SERVER });
  const verdicts = async (options) =>
    (await check({ cwd: project.root, ...options })).tools
      .map(({ name, status, strict }) => [name, status, strict])
      .sort();
  const expected = [
    ["closed", "enforced", true],
    ["ignored", "unenforced", false],
    ["open", "enforced", false],
    ["unread", "unresolved", false],
  ];
  expect(project.toolstrict("check").stdout).toContain(
    "4 tools: 1 strict, 1 validated but open, 1 unenforced, 1 unresolved.",
  );
  expect(await verdicts()).toEqual(expected);
  expect(await verdicts({ only: ["unsafe-merge"] })).toEqual(expected);
  expect(project.toolstrict("check", "--only", "unsafe-merge").stdout).toMatch(/Not shown: \d+ of rules that are off/);
  expect(await verdicts({ updateBaseline: true })).toEqual(expected);
  expect(await verdicts({ baseline: "toolstrict.baseline.json" })).toEqual(expected);
  project.write("server.js", `// toolstrict-ignore-file open-object, ignored-schema: later\n${SERVER}`);
  expect(await verdicts()).toEqual(expected);
  project.write("toolstrict.config.json", '{ "rules": { "open-object": "off" } }');
  expect(await verdicts()).toEqual(expected);
});

describe.each(PROSE_FORMATS)("%s", (format) => {
  const render = (app) => renderReport(reportOf({ app }), format);

  it("says that there are no findings where all is strict and nothing is hidden", async () => {
    expect(await render({ tools: [STRICT] })).toMatch(/1 tool: 1 strict, 0 validated but open.*No findings\./s);
  });

  it.each([
    [{}, "No tools found in 1 file, so nothing was checked"],
    [{ tools: [STRICT], suppressed: 2 }, "2 suppressed by comments"],
    [{ tools: [STRICT], baselined: 3 }, "3 in the baseline"],
    [{ tools: [STRICT], skipped: 4 }, "4 of rules that are off"],
    [{ tools: [STRICT], errors: [{ file: "a.js", message: "does not parse" }] }, "left this report incomplete"],
    [{ tools: [tool("ping")] }, "1 tool is not strict"],
    [{ tools: [STRICT], findings: [finding("unresolved-tool", null)] }, "There may be more"],
  ])("does not look clean for %j", async (app, words) => {
    const output = await render(app);
    expect(output).toContain(words);
    expect(output).not.toMatch(/No findings|Nothing to do/);
  });
});

it("in SARIF, a finding's rule has the finding's own severity", async () => {
  const findings = ["critical", "low", "low"].map((severity) => finding("unvalidated-input", "t", { severity }));
  findings.push(finding("missing-enum", "t", { severity: "high" }));
  const [run] = JSON.parse(await renderReport(reportOf({ app: { findings } }), "sarif")).runs;
  const { rules } = run.tool.driver;
  const shown = run.results.map(({ ruleId, ruleIndex }) => {
    const { id, name, properties } = rules[ruleIndex];
    expect(id).toBe(ruleId);
    return [id, name, properties["security-severity"]];
  });
  expect(shown).toEqual([
    ["unvalidated-input", "unvalidated-input", "9.5"],
    ["unvalidated-input/low", "unvalidated-input", "2.0"],
    ["unvalidated-input/low", "unvalidated-input", "2.0"],
    ["missing-enum/high", "missing-enum", "8.0"],
  ]);
  expect(new Set(rules.map(({ id }) => id)).size).toBe(rules.length);
});
