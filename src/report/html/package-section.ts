import { RULES } from "../../rules/index.js";
import { groupBy } from "../../schema/collections.js";
import { count } from "../../schema/wording.js";
import { describe, fixedByRule, nextStep, worstFirst } from "../findings.js";
import { standingOf } from "../standing.js";
import type { Excerpt, PackageSummary, Report, ReportedFinding, ReportedTool } from "../types.js";
import { type Markup, markup, prose } from "./markup.js";
import { type DiffHunk, type FileHunk, hunksByTool } from "./tool-diffs.js";

type PackageReport = Pick<Report, "mode" | "tools" | "findings" | "fixed" | "changes" | "install">;

const SIGNS = { context: " ", removed: "-", added: "+" };

export function packageSection({ name, path }: PackageSummary, index: number, report: PackageReport): Markup {
  const { tools, changes, install } = report;
  const [findings, fixed] = [byTool(tools, report.findings), byTool(tools, report.fixed)];
  const hunks = hunksByTool(tools, changes);
  const loose = findings.get(undefined) ?? [];
  return markup`<section class="package" id="package-${index}" data-package="${index}">
    <h3>${name} ${path !== "." && path !== name && markup`<span class="muted">${path}</span>`}</h3>
    <div class="card">
      ${tools.map((tool) => toolRow(tool, findings.get(tool) ?? [], fixed.get(tool) ?? [], hunks.get(tool) ?? [], report))}
      ${
        loose.length > 0 &&
        markup`<details class="row" data-search="${[...new Set(loose.flatMap(({ tool, file }) => [tool, file]))].join(" ")}">
          <summary><span class="name">Other findings</span>${badges(loose)}</summary>
          <div class="body">${loose.map(findingBlock)}</div></details>`
      }
      ${
        changes.length > 0 &&
        markup`<details class="changes"><summary><span class="name">Whole diff</span>
          <span class="muted">${count(changes.length, "file")}</span></summary><div class="body">
          ${install.map(({ command }) => markup`<p>Then run <code>${command}</code>.</p>`)}
          ${changes.map(({ file, created, hunks: all = [] }) => diffBlock(created ? `${file} (new)` : file, all))}
          </div></details>`
      }
    </div></section>`;
}

/** Where a package has several tools of one name, a finding goes to the one in its own file. */
function byTool(tools: ReportedTool[], findings: ReportedFinding[]): Map<ReportedTool | undefined, ReportedFinding[]> {
  const byName = groupBy(tools, ({ name }) => name);
  return groupBy(worstFirst(findings), ({ tool, file }) => {
    const named = tool === null ? undefined : byName.get(tool);
    return named?.find((one) => one.file === file) ?? named?.[0];
  });
}

function toolRow(
  tool: ReportedTool,
  findings: ReportedFinding[],
  fixed: ReportedFinding[],
  hunks: FileHunk[],
  { mode }: PackageReport,
): Markup {
  const standing = standingOf(tool);
  const closed = fixedByRule(fixed).map(([rule]) => `\`${rule}\``);
  return markup`<details class="row tool" data-status="${standing}" data-search="${tool.name} ${tool.file}">
    <summary><span class="pill status ${standing}">${standing}</span>
      <span class="name">${tool.name}</span><span class="place muted">${tool.file}:${tool.line}</span>
      ${fixed.length > 0 && markup`<span class="pill fixed">${fixed.length} ${mode === "fix" ? "fixed" : "to fix"}</span>`}
      ${badges(findings)}</summary>
    <div class="body">
      <p class="muted">Declared with ${tool.framework}.
        ${closed.length > 0 && prose(`The change closes ${closed.join(", ")}.`)}
        ${findings.length === 0 && (tool.strict ? "No finding is shown." : "It is not strict, though no finding is shown.")}</p>
      ${findings.map(findingBlock)}
      ${[...groupBy(hunks, ({ file }) => file)].map(([file, parts]) => diffBlock(file, parts))}
    </div></details>`;
}

function badges(findings: ReportedFinding[]): Markup[] {
  return [...groupBy(worstFirst(findings), ({ severity }) => severity)].map(
    ([severity, group]) => markup`<span class="pill ${severity}">${group.length} ${severity}</span>`,
  );
}

function findingBlock(finding: ReportedFinding): Markup {
  const { rule, code, severity, file, line, column, excerpt } = finding;
  const step = nextStep(finding);
  return markup`<article class="finding" data-rule="${rule}" data-severity="${severity}">
    <header><span class="pill ${severity}">${severity}</span> <b>${rule}</b> ${code}
      <span class="place muted">${file}:${line}:${column}</span></header>
    <p>${prose(describe(finding))} <span class="muted">${prose(RULES[rule].why)}</span></p>
    ${excerpt && frame(excerpt, line)}
    ${step && markup`<p>→ ${prose(step)}</p>`}</article>`;
}

function frame({ firstLine, lines }: Excerpt, line: number): Markup {
  const rows = lines.map((text, index) => codeLine(firstLine + index === line ? "here" : "", firstLine + index, text));
  return markup`<pre>${rows}</pre>`;
}

function diffBlock(title: string, hunks: DiffHunk[]): Markup {
  const parts = hunks.map(({ newStart, lines }) => {
    let line = newStart;
    const rows = lines.map(({ kind, text }) => codeLine(kind, kind === "removed" ? "" : line++, SIGNS[kind] + text));
    return markup`<pre>${rows}</pre>`;
  });
  return markup`<figure class="diff"><figcaption>${title}</figcaption>${parts}</figure>`;
}

function codeLine(kind: string, number: number | "", text: string): Markup {
  return markup`<span class="${kind}" data-line="${number}">${text.replace(/\r?\n$/, "").replaceAll("\t", "  ")}</span>`;
}
