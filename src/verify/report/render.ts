import { safeJson } from "../../report/safe-text.js";
import type { VerifyReport } from "../types.js";
import { renderVerifyMarkdown } from "./markdown.js";
import { renderVerifyText } from "./text.js";

export type VerifyFormat = "text" | "json" | "markdown";

export function renderVerifyReport(
  report: VerifyReport,
  format: VerifyFormat,
  options: { color?: boolean; verbose?: boolean } = {},
): string {
  if (format === "json") return `${safeJson(report)}\n`;
  return format === "markdown" ? renderVerifyMarkdown(report) : renderVerifyText(report, options);
}
