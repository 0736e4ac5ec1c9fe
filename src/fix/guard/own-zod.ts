import { hardeningOf } from "../../facts/hardening.js";
import type { TextEdit } from "../../model/change.js";
import type { Enforcement, GuardSlot, OwnZod, OwnZodChecker } from "../../model/enforcement.js";
import type { Config } from "../../model/settings.js";
import type { Tool } from "../../model/site.js";
import type { SourceFile } from "../../syntax/parse.js";
import { perObject } from "../../workspace/cache.js";
import type { FixSession } from "../session.js";

type OwnZodSlot = GuardSlot & { checker: OwnZodChecker };

/** A loop that handles its calls in several branches has one in each. They have the same `schemas`. */
const slotsOf = (enforcement: Enforcement): OwnZodSlot[] =>
  enforcement.kind === "guard"
    ? enforcement.slots.filter((slot): slot is OwnZodSlot => slot.checker.kind === "own-zod")
    : [];

/** Why the Zod, applied to the arguments as they come, could miss a call or refuse one that works today. */
function obstacleTo({ tool, obstacle }: OwnZod, config: Config): string | undefined {
  if (tool.limitations.length > 0) return "A call could get round a check in the dispatcher.";
  if (obstacle) return obstacle;
  const { aliases = [], extraTypes = [], undeclared = [] } = hardeningOf(tool, config)?.leniency ?? {};
  const { nullAsAbsent, emptyAsAbsent, coerce, ignoreKeys } = config.clients;
  const isStrict = JSON.stringify(tool.schema?.json).includes('"additionalProperties":false');
  if (aliases.length + extraTypes.length > 0 || (isStrict && undeclared.length > 0))
    return "Its handler takes keys or types that the Zod would refuse. Add them to the Zod first.";
  return nullAsAbsent || emptyAsAbsent || coerce || (isStrict && ignoreKeys.length > 0)
    ? "The config's client switches do not apply to Zod of your own."
    : undefined;
}

/** The shared expression checks every tool's calls, so it needs every tool's Zod to be fit. */
const canShare = perObject(
  ({ shared, schemas }: OwnZodChecker, config: Config) => !!shared && schemas.every((one) => !obstacleTo(one, config)),
);

/** Why a dispatcher cannot check a tool's calls with the Zod that the tool advertises. */
export function whyNotOwnZod(enforcement: Enforcement, tool: Tool, config: Config): string | undefined {
  const checker = slotsOf(enforcement)[0]?.checker;
  const own = checker?.schemas.find((one) => one.tool === tool);
  if (!checker || !own) return enforcement.whyNotOwnZod;
  const obstacle = obstacleTo(own, config);
  return obstacle ?? (typeof own.lookupCase === "string" && !canShare(checker, config) ? own.lookupCase : undefined);
}

/** The files that a pass has given helpers. A second check there waits for the next pass, which sees their names. */
const hostsOf = perObject((_session: FixSession) => new Set<SourceFile>());

/** Writes the checks for these tools, or adds them to the lookup of an earlier run. */
export async function enforceOwnZod(enforcement: Enforcement, tools: Tool[], session: FixSession): Promise<void> {
  const slots = slotsOf(enforcement).filter((slot) => slot.tools.some(({ tool }) => tools.includes(tool)));
  const [first] = slots;
  if (!first || hostsOf(session).has(first.before.file)) return;
  hostsOf(session).add(first.before.file);
  const { checker } = first;
  const { project, settings } = session;
  const schemas = tools.flatMap((tool) => checker.schemas.find((one) => one.tool === tool) ?? []);
  const isShared = schemas.length === checker.schemas.length && canShare(checker, settings.config);
  const lookup = isShared ? undefined : schemas[0]?.lookup;
  const [{ writeGuard }, { addCases }] = await Promise.all([import("./write-guard.js"), import("./own-zod-check.js")]);
  if (lookup) return void session.edit(await addCases(project, lookup, schemas));
  const shared = isShared ? checker.shared : undefined;
  const edits: TextEdit[] = [];
  for (const slot of slots) {
    edits.push(...(await writeGuard({ ...slot, checker: { ...slot.checker, shared, schemas } }, project)));
    for (const { tool, review } of slot.tools) if (review && tools.includes(tool)) session.note(tool, review);
  }
  session.edit(edits);
}
