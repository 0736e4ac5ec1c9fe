import { __debug as prettier } from "prettier";
import { describe, expect, it } from "vitest";
import { FORMATS, renderReport } from "../../src/report/render.js";
import { HOSTILE, RAW_CONTROLS, change, finding, hostileReport, reportOf, tool } from "./sample.js";

const lastLine = (text) => text.trimEnd().split("\n").at(-1);

function crowd(size) {
  const names = Array.from({ length: size }, (_, index) => `tool_${index}`);
  const findings = names.map((name, index) =>
    finding("unvalidated-input", name, { line: index + 1, message: `${"Unchecked. ".repeat(9)}${index}` }),
  );
  return reportOf({ app: { tools: names.map((name) => tool(name)), findings } });
}

it.each(FORMATS)("%s holds no raw control character", async (format) => {
  const output = await renderReport(hostileReport(), format);
  expect(output).toContain("u001b");
  expect(output).not.toMatch(RAW_CONTROLS);
});

it.each(["text", "markdown", "github"])("%s folds a finding only while its cover is shown", async (format) => {
  const covered = (name, more) =>
    finding("loose-id", name, { message: `Loose ${name}.`, coveredBy: "unvalidated-input", ...more });
  const findings = [
    finding("unvalidated-input", "a"),
    covered("a"),
    covered("b"),
    finding("unvalidated-input", "c", { severity: "low" }),
    covered("c"),
  ];
  const output = await renderReport(reportOf({ app: { findings } }), format);
  expect(["a", "b", "c"].map((name) => output.includes(`Loose ${name}.`))).toEqual([false, true, true]);
});

describe("text", () => {
  it("shows the code, why it matters and what to run", async () => {
    const report = reportOf({
      app: { tools: [tool("open_note")], findings: [finding("unvalidated-input", "open_note")] },
    });
    const text = await renderReport(report, "text", { scope: "app" });
    expect(text).toContain("critical unvalidated-input (SA-SKL-STR-001)");
    expect(text).toContain("a caller can send the handler anything");
    expect(text).toContain("app/server.js:2:15  open_note: Unchecked.");
    expect(text).toContain("    2 │   return open(args.id);\n      │               ^\n");
    expect(lastLine(text)).toContain("Run `toolstrict fix app`");
  });

  it("stays short for hundreds of tools, unless asked", async () => {
    const text = await renderReport(crowd(500), "text");
    expect(text.split("\n").length).toBeLessThan(50);
    expect(text).toContain("and 480 more");
    expect(await renderReport(crowd(500), "text", { verbose: true })).toContain("tool_499");
  });

  it("cuts a minified line to a window round the finding", async () => {
    const padding = "a();".repeat(500_000);
    const findings = [finding("unsafe-merge", "t", { line: 1, column: padding.length + 1 })];
    const text = await renderReport(reportOf({ app: { source: `${padding}merge(x);${padding}`, findings } }), "text");
    const [code, caret] = text.split("\n").filter((line) => line.includes("│"));
    expect(code.length).toBeLessThan(125);
    expect(code.slice(caret.indexOf("^"))).toMatch(/^merge\(x\)/);
  });

  it("says after a fix what was done, what to check and what to install", async () => {
    const app = {
      tools: [tool("send", { status: "enforced" })],
      fixed: [finding("unvalidated-input", "send")],
      changes: [change("schemas.js", null, "a\n")],
      review: [{ file: "server.js", line: 1, column: 1, tool: "send", message: "Unknown keys are now refused." }],
      install: "pnpm install",
    };
    const text = await renderReport(reportOf({ app, other: { tools: [tool("ping")] } }, "fix"), "text");
    expect(text).toContain("Fixed\n  unvalidated-input (1): send");
    expect(text).toContain("app/schemas.js (new)");
    expect(text).toContain("Check before merging\n  app/server.js:1:1  send: Unknown keys are now refused.");
    expect(text).toMatch(/other +0 +0 +1 +0 .*\napp +0 +1 +0 +0 /);
    expect(lastLine(text)).toContain("Run `pnpm install`");
  });
});

it("JSON gives back the very text, the code and the counts", async () => {
  expect(JSON.parse(await renderReport(hostileReport(), "json")).findings[0]).toMatchObject({
    tool: HOSTILE,
    code: "SA-SKL-STR-002",
  });
  const rules = ["missing-enum", "missing-enum", "missing-required", "missing-required", "overclaiming-description"];
  const report = reportOf({ app: { findings: rules.map((rule) => finding(rule, "t")) } });
  expect(JSON.parse(await renderReport(report, "json"))).toMatchObject({
    exitCode: 0,
    summary: { stringsWithoutEnum: 2, toolsWithoutRequired: 1, overclaimingDescriptions: 1 },
  });
});

it("annotations cannot be forged or broken by a name", async () => {
  const commands = (await renderReport(hostileReport(), "github")).split("\n").filter((line) => line.startsWith("::"));
  expect(commands).toHaveLength(3);
  expect(commands[1]).toMatch(/^::error file=[^:,]+,line=2,col=15,title=unsafe-merge \(SA-SKL-STR-002\)::.*100%25/);
});

describe("Markdown", () => {
  it("parses to no HTML, link or mention", async () => {
    const { ast } = await prettier.parse(await renderReport(hostileReport(), "markdown"), { parser: "markdown" });
    const flatten = (node) => [node, ...(node.children ?? []).flatMap(flatten)];
    const nodes = flatten(ast);
    expect(nodes.filter(({ type }) => /html|link|image/.test(type))).toEqual([]);
    const holders = nodes.filter(({ value }) => value?.includes("@team")).map(({ type }) => type);
    expect(new Set(holders)).toEqual(new Set(["inlineCode"]));
  });

  it("fits in a comment", async () => {
    const page = await renderReport(crowd(3000), "markdown");
    expect(page.length).toBeLessThan(65_536);
    expect(page).toContain("2950 more");
  });
});

describe("SARIF", () => {
  const runOf = async (report) => JSON.parse(await renderReport(report, "sarif")).runs[0];

  it("points each result at its rule and place, and carries errors", async () => {
    const report = hostileReport();
    const {
      results,
      tool: { driver },
      invocations,
    } = await runOf(report);
    const { artifactLocation, region } = results[0].locations[0].physicalLocation;
    expect(driver.rules[results[0].ruleIndex].id).toBe("unsafe-merge");
    expect(artifactLocation.uri).toMatch(/^[\w%/.'()-]+$/);
    expect(decodeURIComponent(artifactLocation.uri)).toBe(report.findings[0].file);
    expect(region).toEqual({ startLine: 2, startColumn: 15 });
    expect(results[0].message.text).toContain("\\[a\\](b) {{0}}");
    expect(invocations[0]).toMatchObject({
      executionSuccessful: false,
      toolExecutionNotifications: [{ level: "error" }],
    });
  });

  it("gives fingerprints that differ between findings and survive moved lines", async () => {
    const prints = async (...lines) => {
      const { results } = await runOf(
        reportOf({ app: { findings: lines.map((line) => finding("loose-id", "t", { line })) } }),
      );
      return results.map(({ partialFingerprints }) => partialFingerprints["toolstrict/v1"]);
    };
    expect(new Set(await prints(1, 2)).size).toBe(2);
    expect(await prints(7, 9)).toEqual(await prints(1, 2));
  });
});
