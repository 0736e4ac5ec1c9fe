import { eventsOf } from "../interpret/events.js";
import type { Machine } from "../interpret/machine.js";
import { is, type Value } from "../interpret/values.js";
import type { LibraryValidation, Survey, Tool } from "../model/site.js";
import type { KeyTests } from "./hand-refusals.js";
import { noteUneditableLiterals } from "./read-schema.js";
import { summariseUsage } from "./summarise-usage.js";
import type { TracedLibraryValidation, TracedSite, TracedTool } from "./traced.js";
import { suppliedKeysOf } from "./validation.js";
import { weaknessesOf } from "./weaknesses.js";
import { reflectorOf } from "./zod/reflection.js";
import { zodSourcesOf } from "./zod/read.js";

export interface TracedSurvey extends Survey {
  /** Each tool as its framework gave it. Only `toolstrict trace` needs that much. */
  traced: Map<Tool, TracedTool>;
}

function plainValidation(tool: TracedTool, traced: TracedLibraryValidation, validatorId: number): LibraryValidation {
  const { validator, checks, later: _later, ...validation } = traced;
  const all = eventsOf(tool.trace?.events ?? [], "validate");
  const isBuilt = (given: Value): boolean => is(given, "object") && given.spreads.length === 0;
  const isOfOwnObject = all.some((check) => check.validator === validator && isBuilt(check.given));
  const wholes = all.filter(({ input, given }) => input.path.length === 0 && !isBuilt(given));
  const isOneOfSeveral = new Set(wholes.map((check) => check.validator)).size > 1;
  const inHandler = checks && {
    weaknesses: weaknessesOf(tool),
    suppliedKeys: suppliedKeysOf(tool),
    isOfOwnObject,
    isOneOfSeveral,
  };
  return { ...validation, validatorId, inHandler };
}

/** Replaces what ties each tool to the interpreter by plain data. It does so in place, since sites refer to tools. */
export function detach(m: Machine, sites: TracedSite[]): TracedSurvey {
  noteUneditableLiterals(m);
  const traced = new Map<Tool, TracedTool>();
  const validatorIds = new Map<Value, number>();
  const keyTests: KeyTests = new Map();
  for (const tool of new Set(sites.flatMap(({ tools }) => tools))) {
    const { trace, validation } = tool;
    tool.usage = trace && summariseUsage(tool, trace, keyTests);
    traced.set(tool, { ...tool });
    if (validation.by === "library") {
      const id = validatorIds.get(validation.validator) ?? validatorIds.size;
      validatorIds.set(validation.validator, id);
      tool.validation = plainValidation(tool, validation, id);
    }
    delete tool.trace;
    delete tool.parsedElsewhere;
  }
  return {
    sites,
    traced,
    zod: {
      sources: zodSourcesOf(m),
      runAtStart: new Set(m.activations.keys()),
      identityCalls: m.identityCalls,
      inspected: reflectorOf(m).inspected,
    },
  };
}
