import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Finding } from "../model/audit.js";
import { relativePath } from "../workspace/paths.js";
import type { RuleId } from "../model/rule-ids.js";
import { cached } from "../workspace/cache.js";
import { JsonFileError, readJsonFile } from "./json-file.js";

export const BASELINE_FILE = "toolstrict.baseline.json";
const VERSION = 1;

/** Findings of one kind. Nothing here depends on a line number. */
interface Entry {
  /** Relative to the baseline file. */
  file: string;
  rule: RuleId;
  tool?: string;
  field?: string;
  /** Only where there is no tool to tell findings apart by. */
  message?: string;
  count: number;
}

/** The findings that a project has accepted for now. */
export class Baseline {
  /** By file, then by key. */
  readonly #entries = new Map<string, Map<string, Entry>>();
  readonly #folder: string;

  constructor(readonly file: string) {
    this.#folder = dirname(file);
  }

  static read(file: string, name: string): Baseline {
    const { version, findings } = (readJsonFile(file, name) ?? {}) as { version?: unknown; findings?: unknown };
    if (typeof version === "number" && version > VERSION) {
      throw new JsonFileError(name, `is a version ${version} baseline, which needs a newer toolstrict`);
    }
    if (version !== VERSION || !Array.isArray(findings)) {
      throw new JsonFileError(
        name,
        `is not a toolstrict baseline, which has "version": ${VERSION} and a list of "findings"`,
      );
    }
    if (!findings.every(isEntry)) {
      const entry = `findings[${findings.findIndex((finding) => !isEntry(finding))}]`;
      throw new JsonFileError(
        name,
        `is not a toolstrict baseline: ${entry} needs a "file", a "rule" and a whole number as "count"`,
      );
    }
    const baseline = new Baseline(file);
    for (const entry of findings) baseline.#add(entry);
    return baseline;
  }

  has(finding: Finding): boolean {
    return this.#find(finding) !== undefined;
  }

  /** Drops as many findings of each kind as the baseline holds, so that one more of a known kind is new. */
  newFindings(findings: Finding[]): Finding[] {
    const used = new Map<Entry, number>();
    const keyAs = (rule: RuleId | undefined, { tool, field }: Finding): string => JSON.stringify([rule, tool, field]);
    const known = new Set(findings.filter((one) => one.field && this.has(one)).map((one) => keyAs(one.rule, one)));
    return findings.filter((finding) => {
      const entry = this.#find(finding);
      // A second finding of one argument's fault, as of a loose ID that goes into a URL, is no news.
      if (!entry) return !known.has(keyAs(finding.coveredBy, finding));
      const count = (used.get(entry) ?? 0) + 1;
      used.set(entry, count);
      return count > entry.count;
    });
  }

  /** Replaces what is recorded for the files and rules that were checked, and keeps the rest. */
  update(files: string[], wasChecked: (rule: RuleId) => boolean, findings: Finding[]): void {
    for (const file of new Set([...files, ...findings.map((finding) => (finding.via ?? finding).file)])) {
      const entries = this.#entries.get(relativePath(this.#folder, file));
      for (const [key, entry] of entries ?? []) if (wasChecked(entry.rule)) entries?.delete(key);
    }
    for (const finding of findings) this.#add(structuredClone(this.#entryFor(finding)));
  }

  /** One sorted line for each entry, less those of deleted files, so that a diff shows just what came and went. */
  toText(): string {
    const lines = [...this.#entries]
      .filter(([file]) => existsSync(resolve(this.#folder, file)))
      .flatMap(([, entries]) => [...entries.values()])
      .map(({ file, rule, tool, field, message, count }) => JSON.stringify({ file, rule, tool, field, message, count }))
      .sort();
    const list = lines.length > 0 ? `[\n    ${lines.join(",\n    ")}\n  ]` : "[]";
    return `{\n  "version": ${VERSION},\n  "findings": ${list}\n}\n`;
  }

  #entryFor({ file, via, rule, tool, field, message }: Finding): Entry {
    return {
      // A definition can be in another package, whose own entries are replaced when it is checked.
      file: relativePath(this.#folder, via?.file ?? file),
      rule,
      field,
      count: 1,
      ...(tool === null ? { message } : { tool }),
    };
  }

  #find(finding: Finding): Entry | undefined {
    const entry = this.#entryFor(finding);
    return this.#entries.get(entry.file)?.get(keyOf(entry));
  }

  #add(entry: Entry): void {
    const entries = cached(this.#entries, entry.file, () => new Map<string, Entry>());
    const key = keyOf(entry);
    entries.set(key, { ...entry, count: entry.count + (entries.get(key)?.count ?? 0) });
  }
}

function keyOf({ rule, tool, field, message }: Entry): string {
  // What is unknown comes before the colon. The reason after it is worded as exactly as each version can.
  return JSON.stringify([rule, tool, field, rule === "unresolved-tool" ? message?.split(": ")[0] : message]);
}

function isEntry(value: unknown): value is Entry {
  const { file, rule, count } = (value ?? {}) as Partial<Entry>;
  return typeof file === "string" && typeof rule === "string" && Number.isInteger(count);
}
