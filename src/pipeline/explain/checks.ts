import { isTested } from "../../facts/hand-checks.js";
import { nodesAt } from "../../facts/schema-paths.js";
import type { TracedLibraryValidation, TracedTool } from "../../facts/traced.js";
import { readsOf } from "../../facts/usage.js";
import { sourceOf } from "../../model/tool-schema.js";
import { showPath } from "../../schema/paths.js";
import type { Step } from "../../model/explanation.js";
import type { RejectedCheck } from "../../model/site.js";
import { eventsOf, type Check } from "../../interpret/events.js";
import { LANGUAGES } from "./schema.js";
import { calleeOf, distinct, step } from "./step.js";

function librarySteps({ at, library, checks, schema }: TracedLibraryValidation, tool: TracedTool): Step[] {
  if (!checks && !tool.schema && tool.limitations.length === 0) return [step(at, "The handler is given no arguments.")];
  const who = checks
    ? `${calleeOf(at)} (${library}) checks the arguments, and a failure stops the call.`
    : `Before the handler runs, ${library} checks the arguments.`;
  if (!schema) return [step(at, `${who} Its schema was not read.`)];
  const source = sourceOf(schema);
  if (source.node === (tool.schema && sourceOf(tool.schema).node))
    return [step(at, `${who} It uses the advertised schema.`)];
  return [step(at, who), step(source, `It uses this ${LANGUAGES[schema.language]}, not the advertised schema.`)];
}

function countedSteps(tool: TracedTool): Step[] {
  const { validation, trace } = tool;
  switch (validation.by) {
    case "library":
      return [validation, ...(validation.later ?? [])].flatMap((one) => librarySteps(one, tool));
    case "guard": {
      const without = validation.without.length > 0 ? ` It was written without ${validation.without.join(", ")}.` : "";
      const call = eventsOf(trace?.events ?? [], "guard").find(({ key }) => key === validation.key);
      return [
        ...(call ? [step(call.at, `${calleeOf(call.at)} checks the arguments, and a failure stops the call.`)] : []),
        step(validation.at, `It is the guard that \`toolstrict fix\` wrote.${without}`),
      ];
    }
    case "ignored-schema":
      return [step(validation.at, "This call cannot use the schema that it is given, so it checks nothing.")];
    default:
      return [];
  }
}

function whyNotCounted({ at, input, kind }: Check, rejected: RejectedCheck[] = []): string {
  if (input.path.length > 0) return `it checks only \`${showPath(input.path)}\``;
  const reason = rejected.find((one) => one.at.node === at.node)?.reason;
  return reason ?? (kind === "guard" ? "it has no schema for this tool" : "a bad call gets past every check");
}

function uncountedSteps({ validation, trace }: TracedTool): Step[] {
  if (!trace || validation.by !== "nothing") return [];
  const checks = trace.events.filter((event) => event.kind === "validate" || event.kind === "guard");
  const firstAtEachPlace = checks.filter(
    (check, index) => checks.findIndex(({ at }) => at.node === check.at.node) === index,
  );
  return firstAtEachPlace.map((check) =>
    step(check.at, `${calleeOf(check.at)} does not count: ${whyNotCounted(check, validation.rejected)}.`),
  );
}

function handSteps({ schema, trace, validation }: TracedTool): Step[] {
  if (!schema || !trace || validation.by !== "nothing") return [];
  return readsOf(trace).flatMap(({ input: { path }, event }) => {
    const [key] = path;
    const isByHand =
      key && path.length === 1 && nodesAt(schema.json, path).some(({ node }) => isTested(key, node, trace.events));
    return isByHand
      ? [step(event.at, `\`${key}\` is tested by hand, which nothing keeps in line with the schema.`)]
      : [];
  });
}

/** What checks the arguments or, where nothing does, why each thing that looks like a check is none. */
export const checkSteps = (tool: TracedTool): Step[] =>
  distinct([...countedSteps(tool), ...uncountedSteps(tool), ...handSteps(tool)]);
