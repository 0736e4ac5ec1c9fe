import { hunksOf } from "../../src/write/patch.js";
import { RULES } from "../../src/rules/index.js";
import { ReportBuilder } from "../../src/run/report-builder.js";

/** Markup, a mention, a link, a terminal escape, a bidi override and a workflow command, in one string. */
export const HOSTILE =
  '"\'></script><img src=x onerror="alert(1)"> `` @team [a](b) {0} 100% \u001B[2J\u202E\n::error::x';

// oxlint-disable-next-line no-control-regex
export const RAW_CONTROLS = /[\u0000-\u0009\u000B-\u001F\u007F-\u009F\u202E]/;

const SOURCE = `server.tool("open_note", schema, (args) => {
  return open(args.id);
});
`;

export function tool(name, more) {
  return { name, file: "server.js", line: 1, column: 1, framework: "mcp", status: "unenforced", ...more };
}

export function finding(rule, toolName, more) {
  const place = { file: "server.js", line: 2, column: 15 };
  return {
    ...place,
    rule,
    severity: RULES[rule].severity,
    tool: toolName,
    message: "Unchecked.",
    fixable: true,
    ...more,
  };
}

export function change(file, before, after) {
  return { file, created: before === null, hunks: hunksOf({ before, after }) };
}

/** Builds a report from { package name: what a run made of it }, with files named from the package's folder. */
export function reportOf(packages, mode = "check") {
  const builder = new ReportBuilder("/repo", true);
  for (const [name, outcome] of Object.entries(packages)) {
    const root = `/repo/${name.replace(/\W/g, "")}`;
    const lists = ["tools", "findings", "errors", "fixed", "changes", "review"].map((key) => [
      key,
      (outcome[key] ?? []).map((item) => ({ ...item, file: `${root}/${item.file}` })),
    ]);
    const pkg = { name, root, files: [`${root}/server.js`], jsonFiles: [], leftOut: new Map() };
    const read = () => outcome.source ?? SOURCE;
    builder.addPackage(pkg, {
      suppressed: 0,
      baselined: 0,
      skipped: 0,
      read,
      ...outcome,
      ...Object.fromEntries(lists),
    });
  }
  return builder.build(mode, "medium");
}

export function hostileReport() {
  const text = { file: `${HOSTILE}.js`, message: HOSTILE };
  const outcome = {
    source: `${HOSTILE}\n${HOSTILE}`,
    tools: [tool(HOSTILE, { file: text.file })],
    findings: [finding("unsafe-merge", HOSTILE, { ...text, advice: HOSTILE, fixable: false })],
    fixed: [finding("loose-id", HOSTILE)],
    changes: [change(text.file, "", HOSTILE)],
    review: [{ ...text, tool: HOSTILE, line: 1, column: 1 }],
    errors: [text],
  };
  return reportOf({ [HOSTILE]: outcome, plain: { tools: [tool("ping")] } }, "dry-run");
}
