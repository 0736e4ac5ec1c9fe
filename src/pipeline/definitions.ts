import { createHash } from "node:crypto";
import { keysOf, nodesAt } from "../facts/schema-paths.js";
import { stringValueOf } from "../generated/shape.js";
import type { ToolIdentity } from "../model/audit.js";
import type { Site, Tool } from "../model/site.js";
import { sourceOf } from "../model/tool-schema.js";
import { groupBy } from "../schema/collections.js";
import { ancestorsOf, isCall, isFunction, unwrap } from "../syntax/ast.js";
import { escapeRegExp } from "../syntax/escape-regexp.js";
import { startOf, type At, type SourceFile } from "../syntax/parse.js";
import type { Project } from "../syntax/project.js";
import { once } from "../workspace/cache.js";
import { SPELLING_KINDS, spellingsOf, type Spelling } from "./spellings.js";

/** Where a tool is written, as against the code that serves it. */
interface Definition {
  at: At;
  identity: ToolIdentity;
  /** The loops, wrappers and calls that stand in for parts of this tool and of others. */
  sharedPlaces: Set<At["node"]>;
}

const keyOf = ({ file, node }: At): string => `${file.path}:${startOf(node)}`;
const digest = (text: string): string => createHash("sha1").update(text).digest("base64");

/** The name, where the tool's place is `name: "get_note"` or the `"get_note"` of a call at its site. */
function spellingAtHand({ name, at }: Tool, site: Site): Spelling | undefined {
  const { file, node } = at;
  const value = node.type === "ObjectProperty" ? unwrap(node.value) : node;
  if (stringValueOf(value) !== name) return undefined;
  if (value !== node) return { at: { file, node: value }, kind: "property" };
  if (isCall(site.at.node) && site.at.node.arguments[0] === node) return { at, kind: "argument" };
  return spellingsOf(name, file).find((spelling) => spelling.at.node === node);
}

/** The likeliest spelling in the files of some places, and the nearest to them among equals. */
function spellingNear(name: string, places: At[]): Spelling | undefined {
  const firstInEachFile = new Map(places.toReversed().map((place) => [place.file, place]));
  const candidates = [...firstInEachFile].flatMap(([file, { node }]) =>
    spellingsOf(name, file).map((spelling) => ({
      spelling,
      rank: SPELLING_KINDS.indexOf(spelling.kind),
      distance: Math.abs(startOf(spelling.at.node) - startOf(node)),
    })),
  );
  return candidates.sort((a, b) => a.rank - b.rank || a.distance - b.distance)[0]?.spelling;
}

/** With nothing to tell two spellings apart by, either could be another tool's. */
function onlySpelling(name: string, files: SourceFile[]): Spelling | undefined {
  const all = files.flatMap((file) => spellingsOf(name, file));
  const likeliest = SPELLING_KINDS.map((kind) => all.filter((one) => one.kind === kind)).find(({ length }) => length);
  return likeliest?.length === 1 ? likeliest[0] : undefined;
}

const handlersOf = ({ usage }: Tool): At[] => usage?.functions ?? [];

/** The places that the rules fall back on where a tool has no source of its own for something. */
const standInsOf = ({ at, schema, validation, limitations }: Tool, site: Site): At[] => [
  at,
  site.at,
  ...(schema ? [[], ["properties"], ["required"]].map((pointer) => sourceOf(schema, pointer)) : []),
  ...("at" in validation ? [validation.at] : []),
  ...(validation.by === "library" && validation.schema ? [sourceOf(validation.schema)] : []),
  ...limitations.map((limitation) => limitation.at),
];

/** For each node, how many names it stands for. */
function countNames(uses: [name: string, places: At[]][]): (place: At) => number {
  const names = new Map<At["node"], Set<string>>();
  for (const [name, places] of uses) {
    for (const { node } of places) names.set(node, (names.get(node) ?? new Set<string>()).add(name));
  }
  return ({ node }) => names.get(node)?.size ?? 0;
}

function identityOf(
  tool: Tool,
  spelling: Spelling | undefined,
  fields: Map<string, At>,
  hasNamesake: boolean,
): ToolIdentity {
  const keys = [...fields.keys()].sort();
  // Two tools can take their name from one constant, or from one wrapper that makes it.
  const isOwn = spelling !== undefined && spelling.kind !== "constant";
  return {
    nameAt: keyOf(spelling?.at ?? tool.at) + (isOwn ? "" : JSON.stringify(keys)),
    fields: tool.schema && keys,
    fieldsAt: fields.size > 0 ? [...new Set([...fields.values()].map(keyOf))].sort().join() : undefined,
    description: (tool.description ?? "").replace(/\s+/g, " ").trim().slice(0, 200),
    schema: hasNamesake && tool.schema ? digest(JSON.stringify(tool.schema.json)) : undefined,
    language: tool.at.file.language,
  };
}

function fieldsOf({ schema }: Tool): Map<string, At> {
  if (!schema) return new Map();
  return new Map(keysOf(nodesAt(schema.json, [])).map((key) => [key, sourceOf(schema, ["properties", key])]));
}

/** A field that a function adds to many tools is a wrapper's work. One in a shared constant is mended there. */
const isInFunction = (at: At): boolean => ancestorsOf(at).some(isFunction);

export function definitionsOf(sites: Site[], project: Project): Map<Tool, Definition> {
  const served = sites.flatMap((site) =>
    site.tools.map((tool) => ({ site, tool, fields: fieldsOf(tool), standIns: standInsOf(tool, site) })),
  );
  const namesWithField = countNames(served.map(({ tool, fields }) => [tool.name, [...fields.values()]]));
  for (const { fields, standIns } of served) {
    standIns.push(...[...fields.values()].filter((at) => namesWithField(at) > 1 && isInFunction(at)));
  }
  const namesAt = countNames(served.map(({ tool, standIns }) => [tool.name, standIns]));
  const files = once(() => {
    const reached = served.flatMap(({ tool, standIns }) => [...standIns, ...handlersOf(tool)].map(({ file }) => file));
    const anyName = new RegExp(served.map(({ tool }) => escapeRegExp(tool.name)).join("|"));
    const mentions = (path: string): boolean => !path.endsWith(".min.js") && anyName.test(project.text(path));
    return [
      ...new Set([...reached, ...project.pkg.files.filter(mentions).flatMap((path) => project.peek(path) ?? [])]),
    ];
  });
  const namesakes = groupBy(served, ({ tool }) => tool.name);

  return new Map(
    served.map(({ site, tool, fields, standIns }): [Tool, Definition] => {
      const { name, schema } = tool;
      const parts = [...(schema ? [sourceOf(schema)] : []), ...fields.values()].filter(
        (at) => namesAt(at) < 2 && namesWithField(at) < 2,
      );
      const atHand = spellingAtHand(tool, site);
      const spelling =
        atHand ??
        spellingNear(name, parts) ??
        spellingNear(name, [tool.at, ...handlersOf(tool)]) ??
        (namesAt(tool.at) > 1 ? onlySpelling(name, files()) : undefined);
      // `name: GET_NOTE` beside the schema is a better place than that constant.
      const isOwn = namesAt(tool.at) < 2 && (!spelling || spelling.kind === "constant");
      const at = atHand || isOwn ? tool.at : (spelling?.at ?? parts[0] ?? tool.at);
      const shared = standIns.filter((place) => namesAt(place) > 1 || (at !== tool.at && place.node === tool.at.node));
      const identity = identityOf(tool, spelling, fields, namesakes.get(name)?.length !== 1);
      return [tool, { at, identity, sharedPlaces: new Set(shared.map(({ node }) => node)) }];
    }),
  );
}
