import { createHash } from "node:crypto";
import { SEVERITIES } from "../../config/rule-names.js";
import { count } from "../../schema/wording.js";
import { byPackage, describe } from "../findings.js";
import { STANDINGS, describeStanding, describeStandings } from "../standing.js";
import type { Counts, PackageSummary, Report } from "../types.js";
import { describeError, nextCommand, summarySentences } from "../wording.js";
import { Markup, markup, prose } from "./markup.js";
import { packageSection } from "./package-section.js";
import { SCRIPT } from "./script.js";
import { STYLE } from "./style.js";

const TITLES = { check: "Audit", fix: "After the fix", "dry-run": "Preview of the fix" };

/** One page that loads nothing. Its policy lets only our own script and style run. */
export function renderHtml(report: Report, { scope }: { scope?: string } = {}): string {
  const policy = `default-src 'none'; script-src '${digest(SCRIPT)}'; style-src '${digest(STYLE)}'`;
  const page = markup`<!doctype html>
    <html lang="en"><head><meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <title>toolstrict: ${TITLES[report.mode]}</title>
    <style>${new Markup(STYLE)}</style></head>
    <body><main>
      <h1>toolstrict <span>${TITLES[report.mode]}</span></h1>
      ${overview(report, scope)}
      ${notice("Errors", "critical", report.errors.map(describeError))}
      ${notice("Warnings", "medium", report.warnings.map(describeError))}
      ${notice(
        "Check before merging",
        "medium",
        report.review.map((note) => `\`${note.file}:${note.line}\` ${describe(note)}`),
      )}
      ${report.packages.length > 0 && [coverageTable(report.packages), filters(report), packageSections(report)]}
    </main><script>${new Markup(SCRIPT)}</script></body></html>`;
  return `${page.source}\n`;
}

function digest(text: string): string {
  return `sha256-${createHash("sha256").update(text).digest("base64")}`;
}

function overview(report: Report, scope: string | undefined): Markup {
  const { summary } = report;
  const tile = (value: string | number, label: string, tone = ""): Markup =>
    markup`<div class="tile"><b class="${value === 0 ? "" : tone}">${value}</b>${label}</div>`;
  return markup`<div class="tiles">
      ${summary.tools === 0 ? tile("No", "tools found", "unresolved") : STANDINGS.map((one) => tile(summary[one], describeStanding(one), one))}
      ${report.mode !== "check" && tile(summary.fixed, report.mode === "fix" ? "fixed" : "would be fixed", "fixed")}
      ${SEVERITIES.map((severity) => tile(summary.bySeverity[severity], severity, severity))}
    </div>
    <p class="muted">${prose(summarySentences(report).join(" "))}</p>
    <p><b>${prose(nextCommand(report, scope))}</b></p>`;
}

function notice(title: string, tone: string, rows: string[]): Markup | false {
  return (
    rows.length > 0 &&
    markup`<section class="notice"><h2 class="${tone}">${title}</h2>
      <ul class="scroll">${rows.map((row) => markup`<li>${prose(row)}</li>`)}</ul></section>`
  );
}

function coverageTable(packages: PackageSummary[]): Markup {
  const rows = packages.map(
    (row, index) => markup`<tr>
      <th scope="row"><a href="#package-${index}">${row.name}</a></th>
      <td class="wide">${coverageBar(row)}</td><td>${row.strict}/${row.tools}</td>
      ${SEVERITIES.map((level) => markup`<td class="${row.bySeverity[level] > 0 ? level : "muted"}">${row.bySeverity[level]}</td>`)}
    </tr>`,
  );
  return markup`<h2>Coverage</h2><div class="scroll card"><table id="coverage">
    <thead><tr><th>Package</th>
      <th class="wide">${STANDINGS.map((one) => markup`<span class="${one}">■</span> ${describeStanding(one)} `)}</th>
      <td>strict</td>${SEVERITIES.map((severity) => markup`<td>${severity}</td>`)}</tr></thead>
    <tbody>${rows}</tbody></table></div>`;
}

function coverageBar(counts: Counts): Markup {
  const parts = STANDINGS.map((standing, index) => {
    const start = STANDINGS.slice(0, index).reduce((sum, earlier) => sum + counts[earlier], 0);
    return markup`<rect class="${standing}" height="1" x="${start}" width="${counts[standing]}"/>`;
  });
  return markup`<svg class="bar" role="img" aria-label="${describeStandings(counts)}"
    viewBox="0 0 ${counts.tools || 1} 1" preserveAspectRatio="none">${parts}</svg>`;
}

function filters({ packages, findings, tools }: Report): Markup {
  const select = (name: string, any: string, choices: readonly (readonly [string | number, string])[]): Markup =>
    markup`<select name="${name}" aria-label="${name}"><option value="">${any}</option>
      ${choices.map(([value, label]) => markup`<option value="${value}">${label}</option>`)}</select>`;
  const same = (values: readonly string[]): [string, string][] => values.map((value) => [value, value]);
  return markup`<h2>Tools</h2><form id="filters">
    <input type="search" name="search" aria-label="search" placeholder="Tool or file">
    ${select("package", "All packages", [...packages.map(({ name }) => name).entries()])}
    ${select(
      "status",
      "Any status",
      STANDINGS.map((one) => [one, describeStanding(one)]),
    )}
    ${select("severity", "Any severity", same(SEVERITIES))}
    ${select("rule", "Any rule", same([...new Set(findings.map(({ rule }) => rule))].sort()))}
    <output id="shown" class="muted">${count(tools.length, "tool")}</output></form>`;
}

function packageSections(report: Report): Markup[] {
  const [tools, findings, fixed] = [byPackage(report.tools), byPackage(report.findings), byPackage(report.fixed)];
  const [changes, install] = [byPackage(report.changes), byPackage(report.install)];
  return report.packages.map((summary, index) =>
    packageSection(summary, index, {
      mode: report.mode,
      tools: tools.get(summary.path) ?? [],
      findings: findings.get(summary.path) ?? [],
      fixed: fixed.get(summary.path) ?? [],
      changes: changes.get(summary.path) ?? [],
      install: install.get(summary.path) ?? [],
    }),
  );
}
