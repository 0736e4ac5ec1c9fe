import { programOf, type Program } from "../../../interpret/program.js";
import type { ObjectValue, Value } from "../../../interpret/values.js";
import { skipped, skippedSite } from "../../../model/site.js";
import { isCall, propertyNamed } from "../../../syntax/ast.js";
import { exportedName } from "../../../syntax/import-of.js";
import type { Framework } from "../../framework.js";
import { handlerSites, type Declared } from "../../own-handler/site.js";
import { readOptions } from "../define.js";
import { checksOf, misplaced, SCHEMA_KEYS, schemaKeyOf } from "./schemas.js";
import { givenToSdk, namesOf } from "./tools.js";

export const VERCEL_LIBRARY = {
  id: "vercel-ai",
  packages: ["ai", "@ai-sdk/provider-utils"],
  tools: ["tool", "dynamicTool"],
};

const ADAPTED = "The tools that are made here have names and schemas that could not be worked out.";
const ADAPTED_ADVICE = "See that their arguments are validated where they are run, and suppress this finding.";

function read(program: Program, options: ObjectValue, name: Value, isGivenToSdk: boolean): Declared {
  const wanted = isGivenToSdk ? schemaKeyOf(program, options) : undefined;
  const written = [wanted ?? [], SCHEMA_KEYS].flat().find((key) => options.props.has(key));
  const tool = { ...readOptions(options, { schema: written ?? "", handler: "execute" }), name };
  const isMisplaced = wanted && written && written !== wanted && options.spreads.length === 0;
  return {
    ...tool,
    framework: VERCEL_LIBRARY.id,
    ...checksOf(program, tool),
    ...(isMisplaced && { ignored: misplaced(options, written, wanted) }),
    // Version 4, which says `parameters`, lets a handler's error end the run.
    onThrow: written === "inputSchema" ? undefined : "ends-run",
  };
}

/** The Vercel AI SDK. It checks arguments against Zod and its like, but `jsonSchema` only describes them. */
export const vercelAi: Framework = {
  // No subpaths: the tools of `ai/rsc` have another shape.
  prefilter: [/["'](?:npm:)?(?:ai(?:@[\d^~.]+)?|@ai-sdk\/provider-utils)["']/],
  watches: (node, file) =>
    file.language !== "json" &&
    (isCall(node)
      ? node.arguments.length === 1 && /tool$/i.test(exportedName({ file, node: node.callee }))
      : node.type === "ObjectExpression" && propertyNamed(node, "tools") !== undefined),
  sites(captures, m) {
    const [given, tools] = [givenToSdk(captures), [...namesOf(captures)]];
    const named = tools.filter(([, name]) => name !== undefined);
    const adapters = new Map(tools.flatMap(([{ at }, name]) => (name === undefined ? [[at.node, at] as const] : [])));
    return [
      ...handlerSites(
        m,
        named.map(([options, name]) => read(programOf(m), options, name, given.has(options))),
      ),
      ...[...adapters.values()].map((at) => skippedSite(skipped(at, ADAPTED, ADAPTED_ADVICE), VERCEL_LIBRARY.id)),
    ];
  },
};
