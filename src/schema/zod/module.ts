import type { Declaration, EmitOptions, NamedPattern } from "../types.js";
import type { HelperName } from "./context.js";
import { regexLiteral } from "./text.js";

/**
 * A piece of code that others refer to by a marker, since whether it needs a name, and which, is known only when the
 * whole module is. A user's text cannot hold a marker: its control characters are escaped.
 */
export interface Piece {
  id: number;
  role: "helper" | "pattern" | "type" | "fragment" | "recursive" | "root";
  name: string;
  code: string;
}

// oxlint-disable-next-line no-control-regex
const MARKER = /\0(~?)(\d+)\0/g;

export function markerOf(piece: Piece): string {
  return `\0${piece.id}\0`;
}

/** A marker inside a function or a type, which may stand before the piece is declared. */
export function lateMarkerOf(piece: Piece): string {
  return `\0~${piece.id}\0`;
}

export class Module {
  private readonly pieces: Piece[] = [];
  private readonly known = new Map<string, Piece>();

  constructor(private readonly options: EmitOptions) {}

  add(role: Piece["role"], name: string, code = ""): Piece {
    const piece = { id: this.pieces.length, role, name, code };
    this.pieces.push(piece);
    return piece;
  }

  helper(name: HelperName): string {
    return markerOf(this.known.get(name) ?? this.once(name, "helper", this.options.helperName?.(name) ?? name, ""));
  }

  pattern({ name, source, flags }: NamedPattern): string {
    const key = `${name}/${source}/${flags}`;
    return markerOf(this.known.get(key) ?? this.once(key, "pattern", name, regexLiteral(new RegExp(source, flags))));
  }

  /** Code that becomes a constant if it turns out to be used twice. */
  fragment(code: string, name: string): string {
    return markerOf(this.known.get(code) ?? this.once(code, "fragment", name, code));
  }

  /** The roots and all that they need but the helpers: patterns first, and each constant before its uses. */
  declare(roots: Piece[]): Declaration[] {
    const useCounts = this.countUses(roots);
    const factories = this.options.advertised && this.options.zod === 3 ? this.repeatedWithinRoot(roots) : new Set();
    const nameOf = this.namer(roots);
    const declarations: Declaration[] = [];
    const queue = new Set(roots);
    const declared = new Set<Piece>();

    const expand = (code: string, owner: Piece, uses: Set<string>): string =>
      code.replace(MARKER, (_marker, isLate: string, id: string) => {
        const piece = this.pieces[Number(id)] as Piece;
        if (piece.role === "helper") {
          uses.add(piece.name);
          return piece.name;
        }
        if (piece.role === "fragment" && useCounts.get(piece) === 1) return expand(piece.code, owner, uses);
        if (isLate) queue.add(piece);
        else declare(piece);
        if (piece !== owner) uses.add(nameOf(piece));
        return factories.has(piece) ? `${nameOf(piece)}()` : nameOf(piece);
      });

    const declare = (piece: Piece): void => {
      if (declared.has(piece)) return;
      declared.add(piece);
      const name = nameOf(piece);
      const uses = new Set<string>();
      const body = expand(piece.code, piece, uses);
      const start = piece.role === "type" ? `type ${name} =` : `const ${name} =${factories.has(piece) ? " () =>" : ""}`;
      // TypeScript cannot infer the type of a constant that refers to itself.
      const isRecursive = this.options.checkJs && piece.role !== "fragment" && this.leadsTo(piece.code, piece);
      declarations.push({
        name,
        kind: KINDS[piece.role],
        code: `${isRecursive ? `/** @type {${this.options.z ?? "z"}.ZodType} */\n` : ""}${start} ${body};`,
        uses: [...uses],
      });
    };

    for (const piece of queue) declare(piece);
    return [
      ...declarations.filter(({ kind }) => kind === "helper"),
      ...declarations.filter(({ kind }) => kind !== "helper"),
    ];
  }

  /** Whether `code` refers to `target`, by itself or through other pieces. */
  leadsTo(code: string, target: Piece): boolean {
    return this.countUses([{ id: -1, role: "root", name: "", code }]).has(target);
  }

  private once(key: string, role: Piece["role"], name: string, code: string): Piece {
    const piece = this.add(role, name, code);
    this.known.set(key, piece);
    return piece;
  }

  private usedBy(piece: Piece): Piece[] {
    return Array.from(piece.code.matchAll(MARKER), (match) => this.pieces[Number(match[2])] as Piece);
  }

  private countUses(roots: Piece[]): Map<Piece, number> {
    const counts = new Map(roots.map((root) => [root, 1]));
    for (const piece of counts.keys())
      for (const used of this.usedBy(piece)) counts.set(used, (counts.get(used) ?? 0) + 1);
    return counts;
  }

  /** Zod 3 advertises the second use of an instance as a `$ref`, which many clients cannot read. These are made anew. */
  private repeatedWithinRoot(roots: Piece[]): Set<Piece> {
    const repeated = new Set<Piece>();
    for (const root of roots)
      for (const [piece, count] of this.countUses([root]))
        if (count > 1 && piece.role === "fragment") repeated.add(piece);
    for (const piece of repeated)
      for (const used of this.usedBy(piece)) if (used.role === "fragment") repeated.add(used);
    // Fragments that use each other twice over would be built an exponential number of times.
    const sizes = new Map<Piece, number>();
    for (const piece of [...repeated].toSorted((left, right) => left.id - right.id)) {
      sizes.set(
        piece,
        this.usedBy(piece).reduce((size, used) => size + (sizes.get(used) ?? 0), piece.code.length),
      );
    }
    return new Set([...repeated].filter((piece) => (sizes.get(piece) ?? 0) < 100_000));
  }

  private namer(roots: Piece[]): (piece: Piece) => string {
    const names = new Map(roots.map((root) => [root, root.name]));
    const given = new Set([this.options.z ?? "z", ...names.values()]);
    const lastSuffix = new Map<string, number>();
    return (piece) => {
      let name = names.get(piece);
      if (name !== undefined) return name;
      let suffix = lastSuffix.get(piece.name) ?? 1;
      for (name = piece.name; given.has(name) || this.options.taken?.has(name);) name = `${piece.name}${++suffix}`;
      lastSuffix.set(piece.name, suffix);
      names.set(piece, name);
      given.add(name);
      return name;
    };
  }
}

const KINDS: Record<Piece["role"], Declaration["kind"]> = {
  helper: "helper",
  pattern: "helper",
  type: "fragment",
  fragment: "fragment",
  recursive: "fragment",
  root: "schema",
};
