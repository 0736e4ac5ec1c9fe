import type { Tool } from "../../model/site.js";
import type { ArgumentPath, Pointer } from "../../schema/types.js";
import { eventsOf } from "../../interpret/events.js";
import { hardeningOf, type Hardening } from "../hardening.js";
import { keysOf, nodesAt } from "../schema-paths.js";
import { isSamePath, showPath } from "../usage.js";
import { suppliedKeysOf } from "../validation.js";
import type { Ledger, Use } from "./ledger.js";
import { keepsToFields } from "./preprocessors.js";

/** Why a change to an expression is wrong for one of the tools that use it. Undefined where it is right. */
export type Objection = (use: Use) => string | undefined;

function askEveryTool(ledger: Ledger, { reading }: Use, ask: (hardening: Hardening, tool: Tool) => boolean): boolean {
  const tools = ledger.toolsNamed(reading.owner);
  const agrees = (tool: Tool): boolean => {
    const hardening = ledger.config && hardeningOf(tool, ledger.config);
    return hardening !== undefined && ask(hardening, tool);
  };
  return tools.length > 0 && tools.every(agrees);
}

/** A branch is closed for the sake of its union. */
const isOrIsBranchOf = (pointer: Pointer, closed: Pointer): boolean =>
  isSamePath(pointer.slice(0, closed.length), closed) &&
  /^(?:anyOf\/\d+\/?)*$/.test(pointer.slice(closed.length).join("/"));

/** Whether callers have reason to send keys that the Zod lacks. */
function takesOtherKeys(tool: Tool, { leniency }: Hardening, path: ArgumentPath): boolean {
  const read = [...leniency.undeclared.map(({ input }) => input), ...leniency.aliases];
  if (read.some((key) => isSamePath(key.path.slice(0, -1), path))) return true;
  const { schema, validation } = tool;
  if (!schema || validation.by !== "library" || !validation.schema) return false;
  const isParsedAgain = eventsOf(tool.trace?.events ?? [], "validate").some(
    ({ validator, input }) =>
      validator !== validation.validator &&
      !input.validated &&
      isSamePath(input.path, path.slice(0, input.path.length)),
  );
  if (isParsedAgain && validation.library !== "the SDK") return true;
  const [advertised, enforced] = [nodesAt(schema.json, path), nodesAt(validation.schema.json, path)];
  const isFreeForm =
    schema.language !== "zod" && advertised.length > 0 && path.length > 0 && keysOf(advertised).length === 0;
  return (
    isFreeForm ||
    advertised.some(({ node }) => node.additionalProperties) ||
    [...keysOf(advertised), ...(path.length === 0 ? suppliedKeysOf(tool) : [])].some(
      (key) => !keysOf(enforced).includes(key),
    )
  );
}

/** A use as a message gives it: "`owner` of `add_note`". */
export const showUse = ({ reading, node }: Use): string =>
  `${node.path.length > 0 ? `\`${showPath(node.path)}\`` : "the input"} of \`${reading.owner}\``;

export const objectionToClosing =
  (ledger: Ledger): Objection =>
  (use) => {
    const { pointer, path, type } = use.node;
    if (type.rest !== undefined) return undefined;
    if (pointer.includes("allOf"))
      return `${showUse(use)} is a side of an intersection, and sees the other side's keys`;
    if (type.isConverted && !keepsToFields(ledger.m, type))
      return `${showUse(use)} is behind a \`z.preprocess\` that may leave undeclared keys in`;
    if (path.length === 0 && ledger.config?.clients.ignoreKeys.length)
      return `${showUse(use)} must take \`clients.ignoreKeys\``;
    if (!askEveryTool(ledger, use, ({ closed }) => closed.some((one) => isOrIsBranchOf(pointer, one.pointer))))
      return `it is also ${showUse(use)}, which has to stay open`;
    return askEveryTool(ledger, use, (hardening, tool) => !takesOtherKeys(tool, hardening, path))
      ? undefined
      : `${showUse(use)} is given keys that it lacks: the handler reads or adds them, or another schema declares them`;
  };

export const takesIdPattern = (ledger: Ledger, use: Use, names: string[]): boolean =>
  askEveryTool(ledger, use, ({ ids }) =>
    ids.some(({ pointer, pattern }) => isSamePath(pointer, use.node.pointer) && names.includes(pattern.name)),
  );

export const objectionToSharing =
  ({ reading, node }: Use): Objection =>
  (other) =>
    other.reading.owner === reading.owner && isSamePath(other.node.pointer, node.pointer)
      ? undefined
      : `it is also ${showUse(other)}, which does not need the same change`;
