import type { Node } from "@babel/types";
import type { Config } from "../../../model/settings.js";
import type { Survey, Tool } from "../../../model/site.js";
import type { ZodNode, ZodSource } from "../../../model/zod.js";
import { addTo } from "../../../schema/collections.js";
import { pathKey } from "../../../schema/paths.js";
import { lastName, parentOf } from "../../../syntax/ast.js";
import type { At, SourceFile } from "../../../syntax/parse.js";
import type { Project } from "../../../syntax/project.js";
import { cached } from "../../../workspace/cache.js";
import { Flow } from "./flow.js";
import { importsOf } from "./importers.js";
import { publicFilesOf } from "./public-files.js";

/** One node of one tool's Zod. */
export interface Use {
  source: ZodSource;
  node: ZodNode;
}

/** Which tools use each Zod expression of a package, so that an edit for one of them is right for all. */
export class ZodUses {
  readonly #uses = new Map<Node, Use[]>();
  readonly #entrances = new Set<Node>();
  readonly #tools = new Map<string, Tool[]>();
  readonly #flows = new Map<Node, Flow>();
  readonly #readers = new Map<string, At[]>();
  #rootNames: Set<string | undefined> | undefined;
  #publicFiles: Set<string> | undefined;

  constructor(
    readonly project: Project,
    readonly config: Config,
    private readonly survey: Survey,
  ) {
    for (const source of survey.zod.sources) {
      this.#entrances.add(source.at.node);
      for (const node of source.nodes.values()) {
        for (const expression of new Set(node.trail.map((at) => at.node)))
          addTo(this.#uses, expression, { source, node });
      }
    }
    for (const tool of survey.sites.flatMap(({ tools }) => tools)) {
      addTo(this.#tools, tool.name, tool);
      for (const node of tool.usage?.validatorUses ?? []) this.#entrances.add(node);
    }
  }

  usesOf = (node: Node): Use[] => this.#uses.get(node) ?? [];
  toolsNamed = (name: string): Tool[] => this.#tools.get(name) ?? [];
  /** Whether an expression is where a tool's schema is registered, or is applied to the tool's arguments. */
  isEntrance = (node: Node): boolean => this.#entrances.has(node);
  givesArgumentBack = (call: Node): boolean => this.survey.zod.identityCalls.has(call);
  runsAtStart = (node: Node): boolean => this.survey.zod.runAtStart.has(node);

  /** Where code asks for the class of the schema that an expression is, as a home-made converter does. */
  inspectionOf(node: Node): At | undefined {
    const factories = this.usesOf(node).flatMap((use) => use.node.own.slice(0, 1));
    return factories.map(({ at }) => this.survey.zod.inspected.get(at.node)).find(Boolean);
  }

  /** Whether the whole schema of some tool is kept under this name. */
  isRootName(name: string): boolean {
    const roots = (): At[] => this.survey.zod.sources.flatMap(({ nodes }) => nodes.get(pathKey([]))?.trail ?? []);
    this.#rootNames ??= new Set(
      roots().map((at) => {
        const { node } = parentOf(at);
        return lastName(
          node.type === "VariableDeclarator" ? node.id : node.type === "AssignmentExpression" ? node.left : node,
        );
      }),
    );
    return this.#rootNames.has(name);
  }

  /** Where an export is read. Undefined where other packages can import it too. */
  readersOf(file: SourceFile, name: string): At[] | undefined {
    this.#publicFiles ??= publicFilesOf(this.project);
    if (this.#publicFiles.has(file.path)) return undefined;
    return cached(this.#readers, `${name} ${file.path}`, () => importsOf(this.project, file, name));
  }

  flowOf = (at: At): Flow => cached(this.#flows, at.node, () => new Flow(this, at));
}
