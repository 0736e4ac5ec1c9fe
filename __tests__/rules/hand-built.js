import { DEFAULT_CONFIG } from "../../src/model/settings.js";
import { emptySite } from "../../src/model/site.js";
import { ruleOf } from "../../src/rules/index.js";

/** A place in a file that does not exist. */
export const place = (start = 0) => ({ file: { path: "/server.js" }, node: { type: "Identifier", start } });

export const schemaOf = (json, more) => ({
  json,
  language: "json-schema",
  problems: [],
  limitations: [],
  source: { kind: "json", owner: "tool", at: place(), objects: new Map() },
  ...more,
});

export const objectWith = (properties, more) => ({ type: "object", properties, ...more });

export const argument = (name, more) => ({ at: place(), path: [name], validated: false, ...more });

const LISTS =
  `functions files checks validatorUses reads computedReads escapes parsedWholes needed unused formTested parsedAsJson clamped
  handledTypes comparisons discriminants unions sinks filePaths urlPaths hosts injections untried merges targetKeys`.split(
    /\s+/,
  );

/** A tool that nothing checks, and whose handler does only what `usage` says. */
export const toolWith = (json, usage, more) => ({
  name: "tool",
  at: place(),
  schema: schemaOf(json),
  validation: { by: "nothing" },
  limitations: [],
  usage: {
    ...Object.fromEntries(LISTS.map((key) => [key, []])),
    isCutShort: false,
    isCutAheadOfUse: false,
    refusedByHand: { unknownKeys: false },
    readers: new Set(),
    encoding: { encoded: [], raw: [] },
    leniency: { undeclared: [], aliases: [], extraTypes: [] },
    ...usage,
  },
  ...more,
});

/** The same tool, with a library that holds its calls to the advertised schema. */
export const validated = (tool, more) => ({
  ...tool,
  validation: { by: "library", at: place(), library: "a library", schema: tool.schema, ...more },
});

export function issuesOf(rule, tool, config) {
  const site = { ...emptySite("test", place()), tools: [tool], advertisesStrictness: true };
  return ruleOf(rule).checkTool(tool, { site, config: { ...DEFAULT_CONFIG, ...config }, tools: [tool] });
}
