import { harmlessnessOf } from "../facts/hand-checks.js";
import { hardeningOf, type Hardening } from "../facts/hardening.js";
import { escapesOf, isSamePath, showPath } from "../facts/usage.js";
import { emptyObjectsOf } from "../facts/zod/open-parts.js";
import type { Tool, ToolSchema } from "../model/site.js";
import type { ArgumentPath, Hardened } from "../schema/types.js";
import { isCall } from "../syntax/ast.js";
import { excerpt } from "../syntax/parse.js";
import { amendment, byHand, knownSchemaOf } from "./amendment.js";
import { hardeningRemedy, type Remedy } from "./hardening-remedy.js";
import { prototypeKeyIssues } from "./prototype-keys.js";
import type { Issue, Rule, RuleContext } from "./rule.js";

type OpenObject = Hardened["closed"][number];

const subjectOf = (path: ArgumentPath): string => (path.length > 0 ? `\`${showPath(path)}\`` : "The input");

function canCloseRoot(tool: Tool, config: RuleContext["config"]): boolean {
  const hardening = hardeningOf(tool, config);
  if (!hardening?.closed.some(({ path }) => path.length === 0)) return false;
  const { undeclared, aliases } = hardening.leniency;
  return ![...undeclared.map(({ input }) => input), ...aliases].some(({ path }) => path.length === 1);
}

/** Why `additionalProperties: false`, or `.strict()`, would refuse a good call or break the tool here. */
function obstacleTo(
  { pointer, path }: OpenObject,
  schema: ToolSchema,
  { advertise, leniency }: Hardening,
  tool: Tool,
  { site, config }: RuleContext,
): string | undefined {
  const isAdvertised = schema.language === "json-schema" || tool.schema?.language !== "json-schema";
  if (isAdvertised && !site.advertisesStrictness) {
    return "This provider rejects `additionalProperties`. Refuse unknown keys in the handler.";
  }
  const extras = [...leniency.undeclared.map(({ input }) => input), ...leniency.aliases];
  if (extras.some((extra) => isSamePath(extra.path.slice(0, -1), path))) {
    return "The handler reads keys that the schema lacks. Declare them, then run `toolstrict fix` again.";
  }
  if (path.length === 0 && config.clients.ignoreKeys.length > 0 && tool.validation.by === "library") {
    return "A strict schema would refuse `clients.ignoreKeys`. Declare those keys and make it strict by hand.";
  }
  if (path.length === 0 && site.rawShapes?.tools.includes(tool)) {
    const staysOpen = site.rawShapes.tools.find((other) => !canCloseRoot(other, config));
    if (!staysOpen) return site.rawShapes.obstacle();
    return `The same call registers \`${staysOpen.name}\`, which cannot be closed. Register that tool on its own.`;
  }
  const standsAlone = schema.language === "zod" || advertise.some((other) => isSamePath(other, pointer));
  return standsAlone ? undefined : "Its keys are declared in several places. List them in one, and close that.";
}

/** What the maintainer must confirm, where keys that the schema lacks could have been of use further on. */
function reviewOf({ trace, validation }: Tool, path: ArgumentPath, schema: ToolSchema): string | undefined {
  const escape = trace && escapesOf(trace).find(({ input }) => isSamePath(input.path, path));
  if (!escape) return undefined;
  const { file, node } = escape.event.at;
  const callee = excerpt({ file, node: isCall(node) ? node.callee : node });
  const isParsed = escape.input.validated || (validation.by === "library" && validation.library === "the SDK");
  const before = schema.language === "zod" && isParsed ? "dropped" : "passed on";
  return `${subjectOf(path)} goes on to \`${callee}\`. Keys that the schema lacks were ${before}, and are now refused.`;
}

function closing(open: OpenObject, schema: ToolSchema, hardening: Hardening, tool: Tool, context: RuleContext): Remedy {
  const advice = obstacleTo(open, schema, hardening, tool, context);
  if (advice) return { advice };
  const { edits, reason } = amendment(context.project, schema, open.pointer, { additionalProperties: false });
  if (edits) return { fix: { edits, review: reviewOf(tool, open.path, schema) } };
  const how = schema.language === "zod" ? "Add `.strict()`" : "Add `additionalProperties: false`";
  return { advice: byHand(how, reason) };
}

/** Callers may well send keys to a `z.object({})` that the handler uses, so closing it is the maintainer's choice. */
function emptiedIssues({ trace }: Tool, schema: ToolSchema, { policy }: Hardening): Issue[] {
  return emptyObjectsOf(schema, trace)
    .filter(({ node, isUsed }) => isUsed && !policy.isOpen?.(node.path))
    .map(({ node: { pointer, path } }) => ({
      at: schema.locate(pointer),
      field: showPath(path),
      message: `${subjectOf(path)} declares no keys, so Zod drops every key that a caller sends in it.`,
      advice: "Declare its keys, use `z.record` if it takes any, or add `.strict()` if it takes none.",
    }));
}

export const openObject: Rule = {
  id: "open-object",
  severity: "medium",
  why: "A misspelt or hostile key is accepted, or dropped, in silence.",
  fix: { does: "Makes the object strict", safety: "safe" },
  leavesTool: "not-strict",
  checkTool(tool, context) {
    const schema = knownSchemaOf(tool);
    const hardening = schema && hardeningOf(tool, context.config);
    // A definition for such a provider has no way to say it, and its handler is out of sight.
    if (!schema || !hardening || (tool.validation.by === "unknown" && !context.site.advertisesStrictness)) return [];
    const remedy = hardeningRemedy("open-object", tool, context);
    const isIdle = tool.validation.by === "nothing" && harmlessnessOf(tool) === "no-arguments";
    const closed = hardening.closed.flatMap((open): Issue[] => {
      if (!remedy) return [];
      return [
        {
          at: schema.locate(open.pointer),
          field: showPath(open.path),
          message: `${subjectOf(open.path)} takes keys that its schema does not declare.`,
          ...(isIdle && { severity: "low" }),
          ...(remedy === "amend" ? closing(open, schema, hardening, tool, context) : remedy),
        },
      ];
    });
    const leftOpen = hardening.leftOpen.map(({ pointer, path, reason }): Issue => ({
      at: schema.locate(pointer),
      field: showPath(path),
      severity: "low",
      message: `${subjectOf(path)} is left open: ${reason}.`,
      advice: "Declare those keys, or list it under `open` in the config.",
    }));
    const ofZod = remedy === "amend" ? [...emptiedIssues(tool, schema, hardening), ...prototypeKeyIssues(schema)] : [];
    return [...closed, ...leftOpen, ...ofZod];
  },
};
