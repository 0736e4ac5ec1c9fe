import { type Clause, clausesOf, namesOf, optionsFor } from "../../facts/guard-options.js";
import type { ConnectionGuard, GuardStanding } from "../../model/server.js";
import type { Config } from "../../model/settings.js";
import type { Site } from "../../model/site.js";
import { firstOfEach } from "../../schema/collections.js";
import { seesWholePackage } from "../../fix/connection/obstacle.js";
import type { Project } from "../../syntax/project.js";
import { serversOf } from "./choose.js";

/** What a user may add to the options without that being a finding: keys and types that the analysis missed. */
const ALLOWANCES = ["extraKeys", "aliases", "extraTypes", "optional", "emptyObjects", "validates", "fillsDefaults"];

function isStale({ options, keeper }: ConnectionGuard, sites: Site[], config: Config, isWhole: boolean): boolean {
  if (keeper === "later-release") return false;
  const [stored, needed] = [clausesOf(options), clausesOf(optionsFor(sites, config))];
  const [has, needs] = [new Set(stored.map(({ text }) => text)), new Set(needed.map(({ text }) => text))];
  const seen = new Set(sites.flatMap(({ tools }) => tools.flatMap(namesOf)));
  const isSpare = ({ option, tool, text }: Clause): boolean =>
    !needs.has(text) && (isWhole || tool === undefined || seen.has(tool)) && !(keeper && ALLOWANCES.includes(option));
  const isMissing = ({ option, tool, text }: Clause): boolean =>
    !has.has(text) && !(!isWhole && tool !== undefined && option === "validates");
  return needed.some(isMissing) || stored.some(isSpare);
}

/** Each guard of the package with the first site behind it. Calls that share a module and its state count once. */
export function standingsOf(project: Project, sites: Site[], config: Config): (GuardStanding & { site: Site })[] {
  const guards = serversOf(sites).flatMap(({ guard }) => guard ?? []);
  return firstOfEach(guards, ({ module, problem }) => module + problem).map((guard) => {
    const behind = sites.filter(({ servers = [] }) => servers.some((one) => one.guard?.module === guard.module));
    const isOutOfDate = !guard.problem && isStale(guard, behind, config, seesWholePackage(project));
    return { guard, isOutOfDate, site: behind[0] as Site };
  });
}
