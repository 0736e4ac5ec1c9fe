import type { Node } from "@babel/types";
import { Attached } from "../../model/attached.js";
import type { Config } from "../../model/settings.js";
import type { Site, Tool } from "../../model/site.js";
import type { Schema } from "../../schema/types.js";
import { isCall, lastName, parentOf } from "../../syntax/ast.js";
import type { Machine } from "../../interpret/machine.js";
import type { At, SourceFile } from "../../syntax/parse.js";
import type { Project } from "../../syntax/project.js";
import { is } from "../../interpret/values.js";
import { pathKey } from "../usage.js";
import { Flow, type Inputs } from "./flow.js";
import { publicFilesOf } from "./public-files.js";
import { importsOf } from "./references.js";
import type { ZodNode } from "./to-json.js";
import { TypeReader } from "./type-reader.js";

/** One Zod schema as one tool has it. */
export interface Reading {
  owner: string;
  ledger: Ledger;
  nodes: Map<string, ZodNode>;
}

export interface Use {
  reading: Reading;
  node: ZodNode;
}

const readings = new WeakMap<object, Reading>();
const ledgers = new Attached<Project, Ledger>();

export const readingOf = (json: Schema): Reading | undefined =>
  typeof json === "object" ? readings.get(json) : undefined;

/** Which tools use each Zod expression of a package, so that an edit for one of them is right for all. */
export class Ledger implements Inputs {
  readonly types: TypeReader;
  config: Config | undefined;
  readonly #uses = new Map<Node, Use[]>();
  readonly #entrances = new Set<Node>();
  readonly #tools = new Map<string, Tool[]>();
  readonly #flows = new Map<Node, Flow>();
  readonly #roots: At[] = [];
  readonly #readers = new Map<string, At[]>();
  #rootNames: Set<string | undefined> | undefined;
  #publicFiles: Set<string> | undefined;

  private constructor(readonly m: Machine) {
    this.types = new TypeReader(m);
  }

  static of(m: Machine): Ledger {
    if (ledgers.get(m.project)?.m !== m) ledgers.set(m.project, new Ledger(m));
    return ledgers.get(m.project) as Ledger;
  }

  addReading(reading: Reading, json: object, entrance: At): void {
    readings.set(json, reading);
    this.#entrances.add(entrance.node);
    this.#roots.push(...(reading.nodes.get(pathKey([]))?.type.trail ?? []));
    for (const node of reading.nodes.values()) {
      for (const expression of new Set(node.type.trail.map((at) => at.node))) {
        const uses = this.#uses.get(expression);
        if (uses) uses.push({ reading, node });
        else this.#uses.set(expression, [{ reading, node }]);
      }
    }
  }

  addTool(tool: Tool): void {
    this.#tools.set(tool.name, [...this.toolsNamed(tool.name), tool]);
    const { validation, trace } = tool;
    if (validation.by !== "library" || !is(validation.validator, "opaque")) return;
    for (const event of trace?.events ?? []) {
      const { node } = event.at;
      if (event.kind === "validate" && event.validator === validation.validator) this.#entrances.add(node);
      const index = event.kind === "enter" ? event.args.indexOf(validation.validator) : -1;
      const argument = isCall(node) ? node.arguments[index] : undefined;
      if (argument) this.#entrances.add(argument);
    }
  }

  get tools(): Tool[] {
    return [...this.#tools.values()].flat();
  }

  usesOf = (node: Node): Use[] => this.#uses.get(node) ?? [];
  toolsNamed = (name: string): Tool[] => this.#tools.get(name) ?? [];
  isEntrance = (node: Node): boolean => this.#entrances.has(node);
  isPart = (node: Node): boolean => this.#uses.has(node);
  isToolName = (name: string): boolean => this.#tools.has(name);
  runsAtStart = (node: Node): boolean => this.m.activations.has(node);

  isRootName(name: string): boolean {
    this.#rootNames ??= new Set(
      this.#roots.map((at) => {
        const { node } = parentOf(at);
        return lastName(
          node.type === "VariableDeclarator" ? node.id : node.type === "AssignmentExpression" ? node.left : node,
        );
      }),
    );
    return this.#rootNames.has(name);
  }

  readersOf(file: SourceFile, name: string): At[] | undefined {
    this.#publicFiles ??= publicFilesOf(this.m.project);
    if (this.#publicFiles.has(file.path)) return undefined;
    const key = `${name} ${file.path}`;
    if (!this.#readers.has(key)) this.#readers.set(key, importsOf(this.m.project, file, name));
    return this.#readers.get(key);
  }

  flowOf(at: At): Flow {
    if (!this.#flows.has(at.node)) this.#flows.set(at.node, new Flow(this, at));
    return this.#flows.get(at.node) as Flow;
  }
}

/** Call once all sites are found, and before any schema is amended. */
export function noteZodTools(project: Project, sites: Site[], config: Config): void {
  const ledger = ledgers.get(project);
  if (!ledger) return;
  ledger.config = config;
  for (const tool of sites.flatMap(({ tools }) => tools)) ledger.addTool(tool);
}
