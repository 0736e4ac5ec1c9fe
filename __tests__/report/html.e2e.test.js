import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { renderReport } from "../../src/report/render.js";
import { change, finding, hostileReport, reportOf, tool } from "./sample.js";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)))
  .find((file) => existsSync(file));
const isSkipped = !executablePath && !process.env.CI;
if (isSkipped) console.warn("The HTML report's tests are skipped: there is no chromium on PATH.");

const SCHEMAS = "const OpenNoteSchema = z.object({ id });\n\nconst SaveNoteSchema = z.object({ text });\n";
const REPORT = reportOf(
  {
    notes: {
      tools: [tool("open_note", { status: "enforced" }), tool("save_note", { status: "enforced", strict: true })],
      findings: [finding("unchecked-path", "open_note"), finding("missing-enum", "open_note")],
      changes: [change("schemas.js", null, SCHEMAS)],
    },
    mail: {
      tools: [tool("send", { status: "unresolved" })],
      findings: [finding("unresolved-tool", "send"), finding("unused-suppression", null)],
    },
  },
  "dry-run",
);

it("does not repeat a hunk that spans many tools for each of them", async () => {
  const names = Array.from({ length: 200 }, (_, index) => `tool_${index}`);
  const source = (rest) => names.map((name) => `{ name: "${name}"${rest} },\n  // first\n  // second\n`).join("");
  const tools = names.map((name, index) => tool(name, { line: 3 * index + 1 }));
  const changes = [change("server.js", source(""), source(", strict"))];
  const page = await renderReport(reportOf({ app: { tools, changes } }, "dry-run"), "html");
  expect(changes[0].hunks).toHaveLength(1);
  expect(page.match(/tool_100&#34;, strict/g).length).toBeLessThan(5);
});

describe.skipIf(isSkipped)("the HTML report in Chromium", () => {
  let browser;
  beforeAll(async () => {
    if (!executablePath) throw new Error("CI needs chromium on PATH");
    browser = await chromium.launch({ executablePath });
  });
  afterAll(() => browser?.close());

  async function open(report) {
    const page = await browser.newPage();
    onTestFinished(() => page.close());
    const events = [];
    for (const name of ["request", "dialog", "pageerror", "console"]) page.on(name, () => events.push(name));
    await page.setContent(await renderReport(report, "html"));
    return { page, events, names: () => page.locator(".row:visible .name").allTextContents() };
  }

  it("shows coverage, and filters by package, status, severity, rule and text", async () => {
    const { page, events, names } = await open(REPORT);
    expect(await page.getByRole("img").first().getAttribute("aria-label")).toBe(
      "1 strict, 1 validated but open, 0 unenforced, 0 unresolved",
    );
    expect(await names()).toEqual(["open_note", "save_note", "send", "Other findings"]);
    for (const [filter, label, expected] of [
      ["package", "mail", ["send", "Other findings"]],
      ["status", "strict", ["save_note"]],
      ["status", "validated but open", ["open_note"]],
      ["severity", "low", ["open_note", "Other findings"]],
      ["rule", "unresolved-tool", ["send"]],
    ]) {
      await page.selectOption(`[name=${filter}]`, { label });
      expect(await names()).toEqual(expected);
      await page.selectOption(`[name=${filter}]`, "");
    }
    await page.fill("[name=search]", "SAVE");
    expect(await names()).toEqual(["save_note"]);
    expect(await page.textContent("#shown")).toBe("1 of 3 tools");
    expect(events).toEqual([]);
  });

  it("opens a tool to its findings and its own part of the diff", async () => {
    const { page } = await open(REPORT);
    await page.getByText("open_note", { exact: true }).click();
    expect(await page.locator(".finding:visible b").allTextContents()).toEqual(["unchecked-path", "missing-enum"]);
    expect(await page.locator(".added:visible").allTextContents()).toEqual([
      "+const OpenNoteSchema = z.object({ id });",
    ]);
  });

  it("keeps a schema's text as text", async () => {
    const { page, events } = await open(hostileReport());
    expect(await page.locator(".tool .name").first().textContent()).toContain('<img src=x onerror="alert(1)">');
    expect(await page.locator("img, script").count()).toBe(1);
    expect(events).toEqual([]);
  });

  it("follows the system's light or dark scheme, and fits a phone", async () => {
    const { page } = await open(REPORT);
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await page.emulateMedia({ colorScheme: "dark" });
    expect(await background()).not.toBe(light);
    await page.setViewportSize({ width: 380, height: 700 });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(380);
  });
});
