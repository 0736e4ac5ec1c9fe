import { existsSync } from "node:fs";
import { namesOf, optionsFor, saysAnything, withoutDefaults } from "../../facts/guard-options.js";
import { readConnectionGuard } from "../../generated/connection/read.js";
import type { StoredOptions } from "../../generated/connection/parts.js";
import { HEADER_START } from "../../generated/connection/stamp.js";
import { writeConnectionGuard } from "../../generated/connection/write.js";
import type { Server } from "../../model/server.js";
import type { Site, Tool } from "../../model/site.js";
import type { ToolOptions } from "../../runtime/options.js";
import { firstOfEach, groupBy } from "../../schema/collections.js";
import { sortedJson } from "../../schema/json.js";
import { noteRefusals } from "../note-refusals.js";
import type { FixSession } from "../session.js";
import { dialectOf } from "../support/dialect.js";
import { modulesOf } from "./module-path.js";
import { seesWholePackage } from "./obstacle.js";
import { guardServers } from "./wrap.js";

/** What a run has chosen for the guard, beyond what the source and the config say. */
export interface GuardChoices {
  /** The hardening to leave out for a tool, and the file paths to check. */
  ofTools: Map<Tool, Pick<ToolOptions, "without" | "filePaths">>;
  /** Whether the options of a guard that is there may be brought up to date. */
  updates: boolean;
}

function optionsOf(session: FixSession, sites: Site[], stored: StoredOptions, chosen: GuardChoices): StoredOptions {
  const { tools: needed = [], ...ofConfig } = optionsFor(sites, session.settings.config);
  const tools = sites.flatMap((site) => site.tools);
  const seen = new Set(tools.flatMap(namesOf));
  const isWhole = seesWholePackage(session.project);
  const unseen = (stored.tools ?? []).filter(({ name }) => !isWhole && !seen.has(name));
  const ofRun = tools.flatMap((tool) => {
    const { without = [], filePaths = [] } = chosen.ofTools.get(tool) ?? {};
    return namesOf(tool).map((name) => {
      // A path that the guard checks gives no finding any more, and must stay.
      const earlier = (stored.tools ?? []).flatMap((entry) => (entry.name === name && entry.filePaths) || []);
      return { name, without, filePaths: firstOfEach([...earlier, ...filePaths], sortedJson) };
    });
  });
  const entries = [...needed, ...unseen, ...ofRun.map(withoutDefaults).filter(saysAnything)];
  return withoutDefaults({ ...ofConfig, tools: firstOfEach(entries, sortedJson) });
}

/** Switches the options that a user has edited between observing and refusing, and changes nothing else in them. */
function switchObserving(session: FixSession, path: string, observe: boolean): void {
  const text = session.project.text(path);
  const match = /^(const OPTIONS\b[^=]*= \{)([^]*?["']?\bobserve["']?: *)?(true|false)?/m.exec(text);
  if (!match) return;
  const [whole, head = "", upToValue, value] = match;
  const isListed = value !== undefined && upToValue !== undefined && !/^\S/m.test(upToValue.replace(/^.*/, ""));
  const end = match.index + (isListed ? whole.length : head.length);
  const start = isListed ? end - value.length : end;
  if (isListed || observe)
    session.edit([{ file: path, start, end, text: isListed ? `${observe}` : " observe: true," }]);
}

async function writeModule(session: FixSession, path: string, servers: Server[], chosen: GuardChoices): Promise<void> {
  const { project, settings } = session;
  const { file } = (servers[0] as Server).at;
  const exists = project.changed.has(path) || existsSync(path);
  const before = exists ? project.text(path) : "";
  const state = exists && project.peek(path) ? readConnectionGuard(before) : undefined;
  const { observe: wasObserving = false, ...stored } = state?.options ?? {};
  const observe = settings.observe === true;
  if (state?.isNewer || state?.isEdited) return;
  if (state && !state.options) return;
  const { format, ...kind } = dialectOf(project, file, path);
  const save = async (code: string): Promise<void> => {
    const text = await format(code);
    // A licence or a linter's directive above the header stays.
    const start = Math.max(before.indexOf(HEADER_START), 0);
    if (exists) session.edit([{ file: path, start, end: before.length, text }]);
    else session.createModule(path, text, file.path);
    session.needsValidator = true;
  };
  if (state?.editedOptions) {
    if (observe !== wasObserving) return switchObserving(session, path, observe);
    return state.isCurrent(kind) ? undefined : save(writeConnectionGuard(kind, state.options, state.editedOptions));
  }

  const sites = session.sites.filter((site) => site.servers?.some((server) => servers.includes(server)));
  const isNew = servers.some(({ guard }) => !guard);
  const options = !state || isNew || chosen.updates ? optionsOf(session, sites, stored, chosen) : stored;
  if (!observe && (isNew || wasObserving))
    for (const { tools } of sites) for (const tool of tools) noteRefusals(tool, session);
  const isSame = observe === wasObserving && sortedJson(options) === sortedJson(stored);
  if (state && isSame && state.isCurrent(kind)) return;
  await save(writeConnectionGuard(kind, { ...(observe && { observe }), ...options }));
}

/** Gives each of these servers the connection guard, and writes its module or brings that up to date. */
export async function guardConnections(session: FixSession, servers: Server[], chosen: GuardChoices): Promise<void> {
  for (const [path, served] of modulesOf(session.project, servers)) {
    const unguarded = served.filter(({ guard }) => !guard);
    for (const inFile of groupBy(unguarded, ({ at }) => at.file).values()) {
      session.edit(await guardServers(inFile as [Server], path));
      session.needsValidator = true;
    }
    await writeModule(session, path, served, chosen);
  }
}
