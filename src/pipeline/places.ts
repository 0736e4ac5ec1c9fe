import type { Location, Placed } from "../model/audit.js";
import type { Site, Tool } from "../model/site.js";
import { locate, type At } from "../syntax/parse.js";
import type { Project } from "../syntax/project.js";
import { once } from "../workspace/cache.js";
import { definitionsOf } from "./definitions.js";

const isSamePlace = (a: Location, b: Location): boolean =>
  a.file === b.file && a.line === b.line && a.column === b.column;

export type PlaceOf = (at: At, site: Site, tool?: Tool) => Placed;

/** What is at some place is shown at its own tool where that place serves other tools too, or is out of the run. */
export function placesIn(project: Project, sites: Site[]): PlaceOf {
  const definitions = definitionsOf(sites, project);
  const ownFiles = once(() => new Set(project.pkg.allFiles()));
  const isSelected = ({ file }: At): boolean => project.isSelected(file.path);
  const isInSibling = ({ file }: At): boolean => file.language !== "json" && !ownFiles().has(file.path);
  return (at, site, tool) => {
    const found = locate([at, tool?.at ?? site.at].find(isSelected) ?? site.importedAt ?? site.at);
    const definition = tool && definitions.get(tool);
    if (!definition) return found;
    const { identity, sharedPlaces, at: home } = definition;
    const isOwn = !sharedPlaces.has(at.node) && (isSelected(at) || at.file === home.file);
    const wanted = isOwn ? at : home;
    const place = isSelected(wanted) || isInSibling(wanted) ? locate(wanted) : found;
    return isSamePlace(place, found) ? { ...found, identity } : { ...place, via: found, identity };
  };
}
