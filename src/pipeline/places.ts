import type { Location, Placed } from "../model/audit.js";
import type { Site, Tool } from "../model/site.js";
import { locate, type At } from "../syntax/parse.js";
import type { Project } from "../syntax/project.js";
import { once } from "../workspace/cache.js";
import { definitionsOf, type Definition } from "./definitions.js";

const isSamePlace = (a: Location, b: Location): boolean =>
  a.file === b.file && a.line === b.line && a.column === b.column;

/** Decides where a package's tools and findings are shown. */
export class Places {
  readonly #definitions: Map<Tool, Definition>;
  readonly #ownFiles = once(() => new Set(this.project.pkg.allFiles()));

  constructor(
    private readonly project: Project,
    sites: Site[],
  ) {
    this.#definitions = definitionsOf(sites, project);
  }

  /** What is at `at` is shown at its own tool where that place serves other tools too, or is out of the run. */
  of(at: At, site: Site, tool?: Tool): Placed {
    const isSelected = ({ file }: At): boolean => this.project.isSelected(file.path);
    const found = locate([at, tool?.at ?? site.at].find(isSelected) ?? site.importedAt ?? site.at);
    const definition = tool && this.#definitions.get(tool);
    if (!definition) return found;
    const { identity, sharedPlaces, at: home } = definition;
    const isOwn = !sharedPlaces.has(at.node) && (isSelected(at) || at.file === home.file);
    const wanted = isOwn ? at : home;
    const place = isSelected(wanted) || this.#isInSibling(wanted) ? locate(wanted) : found;
    return isSamePlace(place, found) ? { ...found, identity } : { ...place, via: found, identity };
  }

  #isInSibling({ file }: At): boolean {
    return file.language !== "json" && !this.#ownFiles().has(file.path);
  }
}
