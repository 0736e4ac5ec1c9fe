import picocolors from "picocolors";
import type { Step } from "../model/explanation.js";
import { nextStep, worstFirst } from "./findings.js";
import { brief, visible } from "./safe-text.js";
import { type Standing, describeStanding, standingOf } from "./standing.js";
import type { TextOptions } from "./text.js";
import type { TracedFinding, TracedSite, TracedTool, TraceReport } from "./trace-types.js";

type Colors = ReturnType<typeof picocolors.createColors>;
type Style = { colors: Colors; limit: number };

const LISTED_STEPS = 15;
const HIDDEN = {
  skipped: "its rule is off",
  suppressed: "a comment suppresses it",
  baselined: "it is in the baseline",
};

const place = ({ file, line }: Pick<Step, "file" | "line">): string => `${visible(file)}:${line}`;

export function renderTraceText({ tools }: TraceReport, { color = false, verbose = false }: TextOptions = {}): string {
  const style = { colors: picocolors.createColors(color), limit: verbose ? Infinity : LISTED_STEPS };
  const intro = tools.length > 1 ? [`${tools.length} different tools have this name.`] : [];
  return `${[...intro, ...tools.flatMap((tool) => toolBlocks(tool, style))].join("\n\n")}\n`;
}

function label(tool: Pick<TracedTool, "status" | "strict">, { red, yellow, green }: Colors): string {
  const paints: Record<Standing, (text: string) => string> = {
    strict: green,
    open: yellow,
    unenforced: red,
    unresolved: yellow,
  };
  return paints[standingOf(tool)](describeStanding(standingOf(tool)));
}

function toolBlocks(tool: TracedTool, style: Style): string[] {
  const { colors } = style;
  const { sites } = tool;
  const title = colors.bold(`${brief(tool.name)} is ${label(tool, colors)}`);
  const defined = `Defined at ${colors.cyan(place(tool))}`;
  const where = (site: TracedSite): string => `${colors.cyan(place(site))} (${site.framework})`;
  const [only] = sites;
  if (only && sites.length === 1) {
    const served = only.framework.endsWith("-json") ? "" : `, served at ${where(only)}`;
    return [`${title}\n${brief(only.reason)}\n${defined}${served}.`, ...siteBlocks(only, style)];
  }
  return [
    `${title}\n${defined}. It is in ${sites.length} places, and takes the worst status of those that serve it.`,
    ...sites.flatMap((site, index) => [
      `${colors.bold(`── ${index + 1} of ${sites.length}: ${label(site, colors)}`)} at ${where(site)}\n${brief(site.reason)}`,
      ...siteBlocks(site, style),
    ]),
  ];
}

function siteBlocks({ framework, schema, checks, uses, unknowns, findings }: TracedSite, style: Style): string[] {
  // A definition in a JSON file has no handler.
  const handling = framework.endsWith("-json")
    ? []
    : [
        section("What checks the arguments", checks, "No validator was seen.", style),
        section("Where the arguments go", uses, "No use of them was seen.", style),
        section("Where the analysis lost sight", unknowns, "Nowhere.", style),
      ];
  return [
    section("Where the schema came from", schema, "Unknown.", style),
    ...handling,
    ...(findings.length > 0 ? [section("Findings", worstFirst(findings).map(findingStep), "", style)] : []),
  ];
}

function findingStep(finding: TracedFinding): Step {
  const { severity, rule, message, hidden } = finding;
  const next = hidden ? `(Not shown by \`check\`: ${HIDDEN[hidden]}.)` : nextStep(finding);
  return { ...finding, text: [`${severity} ${rule}: ${message}`, next].filter(Boolean).join(" ") };
}

function section(title: string, steps: Step[], otherwise: string, { colors, limit }: Style): string {
  const rows = steps.slice(0, limit).map((step) => `${colors.cyan(place(step))}  ${brief(step.text)}`);
  if (steps.length > limit) rows.push(colors.dim(`… and ${steps.length - limit} more; --verbose lists them all`));
  return [colors.bold(title), ...(rows.length > 0 ? rows : [otherwise]).map((row) => `  ${row}`)].join("\n");
}
