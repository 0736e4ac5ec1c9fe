import type { Tool } from "../../../model/site.js";
import type { ArgumentPath, Pointer } from "../../../schema/types.js";
import { hardeningOf, readsOtherKeys, type Hardening } from "../../../facts/hardening.js";
import { keysOf, nodesAt } from "../../../facts/schema-paths.js";
import { extraKeysAt, whyNotDeclare } from "../../../facts/zod/extra-keys.js";
import { startsWithPath, isSamePath, pathKey, subjectOf } from "../../../schema/paths.js";
import { cached, perObject } from "../../../workspace/cache.js";
import type { ZodUses, Use } from "./uses.js";

/** Why a change to an expression is wrong for one of the tools that use it. Undefined where it is right. */
export type Objection = (use: Use) => string | undefined;

function askEveryTool(uses: ZodUses, { source }: Use, ask: (hardening: Hardening, tool: Tool) => boolean): boolean {
  const namesakes = uses.toolsNamed(source.owner);
  // A namesake with Zod of its own is asked about that, and not about this.
  const hasOtherZod = ({ schema }: Tool): boolean => schema?.source.kind === "zod" && schema.source !== source;
  const isOwned = namesakes.some(({ schema }) => schema?.source === source);
  const tools = isOwned ? namesakes.filter((tool) => !hasOtherZod(tool)) : namesakes;
  const agrees = (tool: Tool): boolean => {
    const hardening = hardeningOf(tool, uses.config);
    return hardening !== undefined && ask(hardening, tool);
  };
  return tools.length > 0 && tools.every(agrees);
}

/** A branch is closed for the sake of its union. */
const isOrIsBranchOf = (pointer: Pointer, closed: Pointer): boolean =>
  startsWithPath(pointer, closed) && /^(?:anyOf\/\d+\/?)*$/.test(pointer.slice(closed.length).join("/"));

/** Whether callers have reason to send keys that the Zod lacks. */
function takesOtherKeys(tool: Tool, hardening: Hardening, path: ArgumentPath): boolean {
  const { schema, validation, usage } = tool;
  if (readsOtherKeys(hardening, path) && whyNotDeclare(tool, path)) return true;
  if (!schema || validation.by !== "library" || !validation.schema) return false;
  const isParsedAgain = usage?.checks.some((one) => !one.isCounted && !one.validated && startsWithPath(path, one.path));
  if (isParsedAgain && !validation.replacesArguments) return true;
  const supplied = (path.length === 0 && validation.inHandler?.suppliedKeys) || [];
  const [advertised, enforced] = [nodesAt(schema.json, path), nodesAt(validation.schema.json, path)];
  const isFreeForm =
    schema.language !== "zod" && advertised.length > 0 && path.length > 0 && keysOf(advertised).length === 0;
  const declared = new Set(keysOf(enforced));
  return (
    isFreeForm ||
    advertised.some(({ node }) => node.additionalProperties) ||
    [...keysOf(advertised), ...supplied].some((key) => !declared.has(key))
  );
}

const answersFor = perObject((_tool: Tool) => new Map<string, boolean>());

/** Each branch of a union asks about the same path, and the answer takes a look at them all. */
const takesOtherKeysOnce = (tool: Tool, hardening: Hardening, path: ArgumentPath): boolean =>
  cached(answersFor(tool), pathKey(path), () => takesOtherKeys(tool, hardening, path));

/** A use as a message gives it: "`owner` of `add_note`". */
export const showUse = ({ source, node }: Use): string => `${subjectOf(node.path, "the input")} of \`${source.owner}\``;

/** `extraKeys` are added to the object as it is closed. */
export const objectionToClosing =
  (uses: ZodUses, extraKeys: string[]): Objection =>
  (use) => {
    const { pointer, path, otherKeys, isConverted, keepsToFields } = use.node;
    if (otherKeys && extraKeys.length === 0) return undefined;
    if (pointer.includes("allOf"))
      return `${showUse(use)} is a side of an intersection, and sees the other side's keys`;
    if (isConverted && !keepsToFields)
      return `${showUse(use)} is behind a \`z.preprocess\` that may leave undeclared keys in`;
    if (path.length === 0 && uses.config.clients.ignoreKeys.length)
      return `${showUse(use)} must take \`clients.ignoreKeys\``;
    if (!askEveryTool(uses, use, ({ closed }) => closed.some((one) => isOrIsBranchOf(pointer, one.pointer))))
      return `it is also ${showUse(use)}, which has to stay open`;
    const needsNoMore = (hardening: Hardening, tool: Tool): boolean =>
      extraKeysAt(hardening, path).join() === extraKeys.join() && !takesOtherKeysOnce(tool, hardening, path);
    return askEveryTool(uses, use, needsNoMore)
      ? undefined
      : `${showUse(use)} is given keys that it lacks: the handler reads or adds them, or another schema declares them`;
  };

const idAnswersFor = perObject((_node: Use["node"]) => new Map<string, boolean>());

/** Each tool that shares an ID's schema asks this about all the others. */
export const takesIdPattern = (uses: ZodUses, use: Use, names: string[]): boolean =>
  cached(idAnswersFor(use.node), names.join(), () =>
    askEveryTool(uses, use, ({ ids }) =>
      ids.some(({ pointer, pattern }) => isSamePath(pointer, use.node.pointer) && names.includes(pattern.name)),
    ),
  );

export const objectionToSharing =
  ({ source, node }: Use): Objection =>
  (other) =>
    other.source.owner === source.owner && isSamePath(other.node.pointer, node.pointer)
      ? undefined
      : `it is also ${showUse(other)}, which does not need the same change`;
