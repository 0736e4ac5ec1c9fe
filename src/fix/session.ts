import { hardeningOf, type Hardening } from "../facts/hardening.js";
import { applyEdits, overlaps } from "./text/apply.js";
import type { ReviewNote } from "../model/audit.js";
import type { TextEdit } from "../model/change.js";
import type { FixSettings } from "../model/settings.js";
import type { Site, Tool } from "../model/site.js";
import { addTo } from "../schema/collections.js";
import { locate } from "../syntax/parse.js";
import type { Project } from "../syntax/project.js";
import type { GuardRequest } from "./guard/write-tables.js";

/** Collects what one pass of a fix does to a package. */
export class FixSession {
  readonly notes: ReviewNote[] = [];
  /** All requests of a file are written together, once every site has made its own. */
  readonly guardRequests: GuardRequest[] = [];
  /** Each module that this pass creates, with the file that imports it. */
  readonly newModules = new Map<string, string>();
  /** Files that may have no edits, and whose helpers are still to be looked at. */
  readonly unsupplied = new Set<string>();
  /** Set it where the new code imports Zod, so that the manifest gets it. */
  needsZod = false;
  /** The same for the JSON Schema validator that the connection guard imports. */
  needsValidator = false;
  readonly #edits = new Map<string, TextEdit[]>();
  readonly #written = new Map<string, string>();
  readonly #omitted = new Map<Tool, Set<string>>();

  constructor(
    readonly project: Project,
    readonly settings: FixSettings,
    readonly sites: Site[],
  ) {}

  /** Takes all of the edits or, where one overlaps an earlier edit, none: the next pass can plan them afresh. */
  edit(edits: TextEdit[]): boolean {
    if (edits.some((edit) => this.#edits.get(edit.file)?.some((other) => overlaps(edit, other)))) return false;
    for (const edit of edits) addTo(this.#edits, edit.file, edit);
    return true;
  }

  createModule(path: string, text: string, importer: string): void {
    this.#written.set(path, text);
    this.newModules.set(path, importer);
  }

  note(tool: Tool, message: string): void {
    this.notes.push({ tool: tool.name, message, ...locate(tool.at) });
  }

  omit(tool: Tool, rule: string): void {
    this.#omitted.set(tool, (this.#omitted.get(tool) ?? new Set()).add(rule));
  }

  /** The rules whose hardening the user skipped or suppressed for a tool. */
  omitted(tool: Tool): string[] {
    return [...(this.#omitted.get(tool) ?? [])].sort();
  }

  hardening(tool: Tool): Hardening | undefined {
    return hardeningOf(tool, this.settings.config, this.omitted(tool));
  }

  /** The new text of each file that changes. */
  texts(): Map<string, string> {
    const edited = [...this.#edits].map(([file, edits]) => [file, applyEdits(this.project.text(file), edits)] as const);
    return new Map([...edited.filter(([file, text]) => text !== this.project.text(file)), ...this.#written]);
  }
}
