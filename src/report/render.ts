import { safeJson } from "./safe-text.js";
import { type TextOptions, renderText } from "./text.js";
import type { Report } from "./types.js";

export const FORMATS = ["text", "json", "sarif", "github", "markdown", "html"] as const;
export type Format = (typeof FORMATS)[number];

export async function renderReport(report: Report, format: Format, options: TextOptions = {}): Promise<string> {
  switch (format) {
    case "text":
      return renderText(report, options);
    case "json":
      return `${safeJson(report)}\n`;
    case "sarif":
      return (await import("./sarif.js")).renderSarif(report);
    case "github":
      return (await import("./github.js")).renderGithub(report);
    case "markdown":
      return (await import("./markdown.js")).renderMarkdown(report, options);
    case "html":
      return (await import("./html/page.js")).renderHtml(report, options);
  }
}
