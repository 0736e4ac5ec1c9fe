import type { Framework } from "../frameworks/framework.js";
import { FRAMEWORKS } from "../frameworks/index.js";
import { jsonDefinitions } from "../frameworks/json-definitions.js";
import { strayDefinitions } from "../frameworks/stray-definitions.js";
import type { Site } from "../model/site.js";
import { explore } from "../source/explore.js";
import { importersOf } from "../source/importers.js";
import { Machine } from "../source/interpreter/machine.js";
import type { At } from "../source/parse.js";
import type { Project } from "../source/project.js";
import { vendorOf } from "../source/vendored.js";
import { walk } from "../source/walk.js";
import { readValidators } from "./read-validators.js";

function watchedNodes(project: Project, paths: string[]): Map<Framework, At[]> {
  const watched = new Map<Framework, At[]>(FRAMEWORKS.map((framework) => [framework, []]));
  for (const file of paths.flatMap((path) => project.load(path) ?? [])) {
    const frameworks = FRAMEWORKS.filter(({ hint }) => hint.test(file.text));
    walk(file.ast.program, (node) => {
      for (const framework of frameworks) {
        if (framework.watches(node, file) && !vendorOf(file, node)) watched.get(framework)?.push({ file, node });
      }
    });
  }
  return watched;
}

function sitesInCode(m: Machine, candidates: string[]): Site[] {
  const { project } = m;
  const watched = watchedNodes(project, candidates);
  const nodes = [...watched.values()].flat();
  if (nodes.length === 0) return [];

  for (const [{ owns }, places] of watched) {
    for (const { node } of places) m.watched.set(node, owns ?? m.watched.get(node));
  }
  const paths = [...new Set(nodes.map(({ file }) => file.path))];
  explore(m, [...paths, ...importersOf(project, paths)], nodes);
  return [...watched].reduce<Site[]>((earlier, [framework, places]) => {
    const captures = places.flatMap(({ node }) => m.captures.get(node) ?? []);
    return captures.length > 0 ? earlier.concat(framework.sites(captures, m, earlier)) : earlier;
  }, []);
}

/** Finds the places where calls enter, starting from files that passed the prefilter. */
export function findSites(project: Project, candidates: string[]): Site[] {
  const m = new Machine(project);
  const isJson = (path: string): boolean => path.endsWith(".json");
  const code = candidates.filter((path) => !isJson(path));
  const served = sitesInCode(m, code);
  readValidators(m, served);
  return [
    ...served,
    ...strayDefinitions(project, code, served),
    ...jsonDefinitions(m, candidates.filter(isJson), served),
  ];
}
