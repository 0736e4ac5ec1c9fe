import type * as t from "@babel/types";
import { formatGenerated } from "../format/format.js";
import { indentAt } from "../../syntax/style.js";
import { hasSwitches } from "../../generated/guard-code.js";
import { helpersIn } from "../../generated/helpers/read.js";
import type { TextEdit } from "../../model/change.js";
import { insertAt } from "../text/edits.js";
import { startsLine, startWithComments } from "../../syntax/lines.js";
import { importZod } from "../text/imports.js";
import { topLevelOf } from "../../syntax/imports.js";
import { claimName, namesIn } from "../../syntax/names.js";
import type { FixSession } from "../session.js";
import { styleOf } from "../text/style.js";
import type { Declaration, EmitOptions, Schema } from "../../schema/types.js";
import { emitZod } from "../../schema/zod/emit.js";
import { boundNames, statementOf } from "../../syntax/ast.js";
import { parseSource, startOf, type At, type SourceFile } from "../../syntax/parse.js";
import { zodTargetOf } from "../../workspace/zod.js";
import { endedBefore } from "../text/insert-statements.js";
import { gapBefore } from "./call-edits.js";
import { allowClients } from "./client-switches.js";

const LAYOUT = new Set(["start", "end", "loc", "extra"]);

/** Equal for two statements that differ only in layout, quotes and comments. */
const meaningOf = (node: t.Node | undefined): string =>
  JSON.stringify(node, (key, value: unknown) => (LAYOUT.has(key) ? undefined : value));

/** The Zod that one pass adds to one file: schemas above their uses, and each pattern from the config once, below the imports. */
export class SchemaModule {
  readonly z: string;
  readonly #file: SourceFile;
  readonly #first: At;
  readonly #imports: TextEdit[];
  readonly #taken: Set<string>;
  readonly #helpers = new Map<string, string>();
  readonly #reused = new Set<t.Statement>();
  readonly #schemas: TextEdit[] = [];

  /** `first` is the earliest place that needs Zod. `freed` are names whose declarations go. */
  constructor(
    readonly session: FixSession,
    first: At,
    freed: string[],
  ) {
    ({ z: this.z, edits: this.#imports } = importZod(first));
    this.#file = first.file;
    this.#first = first;
    this.#taken = namesIn(first.file.ast.program).add(this.z);
    for (const name of freed) this.#taken.delete(name);
  }

  /** Whether the file has this very helper, from this pass or an earlier run. */
  #has({ name, code }: Declaration): boolean {
    if (this.#helpers.has(name)) return this.#helpers.get(name) === code;
    const existing = this.#file.ast.program.body.find((statement) => boundNames(statement).includes(name));
    if (!existing || meaningOf(existing) !== meaningOf(parseSource(this.#file.path, code).ast.program.body[0]))
      return false;
    const isInTime = existing.type === "FunctionDeclaration" || startOf(existing) < startOf(this.#first.node);
    if (isInTime) this.#reused.add(existing);
    return isInTime;
  }

  #emit(name: string, schema: Schema): Declaration[] {
    const { project, settings } = this.session;
    const { clients } = settings.config;
    const taken = new Set<string>();
    const options: EmitOptions = {
      zod: zodTargetOf(project.pkg).major,
      zodVersion: project.pkg.dependency("zod")?.version,
      language: this.#file.language === "ts" ? "ts" : "js",
      formats: true,
      advertised: true,
      hidesPatterns: !settings.config.advertise,
      helperName: helpersIn(this.#file.ast).nameOf,
      z: this.z,
      taken,
    };
    for (;;) {
      const plain = emitZod([{ name, schema }], options);
      const declarations = hasSwitches(clients) ? allowClients(plain, schema, clients, options) : plain;
      const clashes = declarations.filter(
        (one) => one.name !== name && this.#taken.has(one.name) && !(one.kind === "helper" && this.#has(one)),
      );
      if (clashes.length === 0) return declarations;
      for (const clash of clashes) taken.add(clash.name);
    }
  }

  /** Declares a schema above the statement that holds `use`, and gives its declaration. */
  async declare(wanted: string, schema: Schema, use: At, comments: string[]): Promise<Declaration> {
    const name = claimName(this.#taken, wanted, wanted.replace(/Schema$/, "InputSchema"));
    const declarations = this.#emit(name, schema);
    for (const { name: own, kind, code } of declarations) {
      if (kind === "helper" && !this.#taken.has(own)) this.#helpers.set(own, code);
      this.#taken.add(own);
    }
    const code = declarations
      .filter(({ kind }) => kind !== "helper")
      .map((one) => [...(one.name === name ? comments : []), one.code].join("\n"))
      .join("\n\n");
    this.#schemas.push(await this.#insertAbove(statementOf(use), code));
    return declarations.find((one) => one.name === name) as Declaration;
  }

  async #insertAbove(statement: At, code: string): Promise<TextEdit> {
    const { file, node } = statement;
    const style = styleOf(file);
    const isOnOwnLine = startsLine(statement);
    const text = await formatGenerated(code, file.path, style, {
      indent: isOnOwnLine ? indentAt(file.text, startOf(node)) : "",
    });
    const start = startWithComments(statement);
    // An earlier schema at this place has left its own blank line.
    const gap = this.#schemas.some((edit) => edit.start === start) ? "" : gapBefore(file, start);
    return insertAt(file, start, gap + endedBefore(statement, text) + style.eol.repeat(isOnOwnLine ? 2 : 1));
  }

  /** The first statement that comes after the imports and after the helpers that are there already. */
  #afterImports(): At {
    const file = this.#file;
    const { body } = file.ast.program;
    const host = body.indexOf(topLevelOf(this.#first));
    const isEarlier = (node: t.Statement): boolean =>
      node.type === "ImportDeclaration" ||
      this.#reused.has(node) ||
      (node.type === "VariableDeclaration" &&
        /^[^\n{]*(?:\{[^}]*\}[^\n{]*)?\brequire\(/.test(file.text.slice(startOf(node), startOf(node) + 500))) ||
      startOf(node) < (this.#imports[0]?.start ?? 0);
    return { file, node: body[body.slice(0, host).findLastIndex(isEarlier) + 1] as t.Statement };
  }

  async edits(): Promise<TextEdit[]> {
    const helpers = [...this.#helpers.values()].join("\n\n");
    return [
      ...this.#imports,
      ...(helpers ? [await this.#insertAbove(this.#afterImports(), helpers)] : []),
      ...this.#schemas,
    ];
  }
}
