import type { Tool } from "../../model/site.js";
import type { ArgumentPath, Pointer } from "../../schema/types.js";
import { eventsOf } from "../../source/events.js";
import { hardeningOf, type Hardening } from "../hardening.js";
import { keysOf, nodesAt } from "../schema-paths.js";
import { isSamePath } from "../usage.js";
import { suppliedKeysOf } from "../validation.js";
import type { Ledger, Use } from "./ledger.js";
import { keepsToFields } from "./preprocessors.js";

/** Whether a change to an expression is right for one of the tools that use it. */
export type Agreement = (use: Use) => boolean;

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
  const isFreeForm = advertised.length > 0 && path.length > 0 && keysOf(advertised).length === 0;
  return (
    isFreeForm ||
    advertised.some(({ node }) => node.additionalProperties) ||
    [...keysOf(advertised), ...(path.length === 0 ? suppliedKeysOf(tool) : [])].some(
      (key) => !keysOf(enforced).includes(key),
    )
  );
}

export const agreesToClose =
  (ledger: Ledger): Agreement =>
  (use) => {
    const { pointer, path, type } = use.node;
    if (type.rest !== undefined) return true;
    // Each side of an intersection sees the other's keys, and a conversion may leave keys behind.
    if (pointer.includes("allOf") || (type.isConverted && !keepsToFields(ledger.m, type))) return false;
    if (path.length === 0 && ledger.config?.clients.ignoreKeys.length) return false;
    return askEveryTool(
      ledger,
      use,
      (hardening, tool) =>
        hardening.closed.some((closed) => isOrIsBranchOf(pointer, closed.pointer)) &&
        !takesOtherKeys(tool, hardening, path),
    );
  };

export const agreesToId =
  (ledger: Ledger, names: string[]): Agreement =>
  (use) =>
    askEveryTool(ledger, use, ({ ids }) =>
      ids.some(({ pointer, pattern }) => isSamePath(pointer, use.node.pointer) && names.includes(pattern.name)),
    );

export const isSameUse =
  ({ reading, node }: Use): Agreement =>
  (other) =>
    other.reading.owner === reading.owner && isSamePath(other.node.pointer, node.pointer);
