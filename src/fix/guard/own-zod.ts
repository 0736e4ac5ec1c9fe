import { hardeningOf } from "../../facts/hardening.js";
import type { Enforcement, GuardSlot, OwnZod, OwnZodChecker } from "../../model/enforcement.js";
import type { Config } from "../../model/settings.js";
import type { Tool } from "../../model/site.js";
import type { FixSession } from "../session.js";

type OwnZodSlot = GuardSlot & { checker: OwnZodChecker };

const slotOf = (enforcement: Enforcement): OwnZodSlot | undefined =>
  enforcement.kind === "guard"
    ? enforcement.slots.find((slot): slot is OwnZodSlot => slot.checker.kind === "own-zod")
    : undefined;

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

const fitForAll = new WeakMap<OwnZodChecker, boolean>();

/** The shared expression checks every tool's calls, so it needs every tool's Zod to be fit. */
function canShare(checker: OwnZodChecker, config: Config): boolean {
  if (!fitForAll.has(checker))
    fitForAll.set(checker, !!checker.shared && checker.schemas.every((one) => !obstacleTo(one, config)));
  return fitForAll.get(checker) === true;
}

/** Why a dispatcher cannot check a tool's calls with the Zod that the tool advertises. */
export function whyNotOwnZod(enforcement: Enforcement, tool: Tool, config: Config): string | undefined {
  const checker = slotOf(enforcement)?.checker;
  const own = checker?.schemas.find((one) => one.tool === tool);
  if (!checker || !own) return enforcement.whyNotOwnZod;
  const obstacle = obstacleTo(own, config);
  return obstacle ?? (typeof own.lookupCase === "string" && !canShare(checker, config) ? own.lookupCase : undefined);
}

/** Writes the check for these tools, or adds them to the lookup of an earlier run. */
export async function enforceOwnZod(enforcement: Enforcement, tools: Tool[], session: FixSession): Promise<void> {
  const slot = slotOf(enforcement);
  if (!slot) return;
  const { checker } = slot;
  const { project, settings } = session;
  const schemas = tools.flatMap((tool) => checker.schemas.find((one) => one.tool === tool) ?? []);
  const isShared = schemas.length === checker.schemas.length && canShare(checker, settings.config);
  const lookup = isShared ? undefined : schemas[0]?.lookup;
  const [{ writeGuard }, { addCases }] = await Promise.all([import("./write-guard.js"), import("./own-zod-check.js")]);
  const chosen: OwnZodChecker = { kind: "own-zod", shared: isShared ? checker.shared : undefined, schemas };
  session.edit(
    lookup ? await addCases(project, lookup, schemas) : await writeGuard({ ...slot, checker: chosen }, project),
  );
}
