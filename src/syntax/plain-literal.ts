import type * as t from "@babel/types";

const DEEPEST = 60;
const STRING = /"[^"\\\n\r\u2028\u2029]*"|'[^'\\\n\r\u2028\u2029]*'/y;
const WORD = /[A-Za-z_$][\w$]*/y;
const NUMBER = /(?:0|[1-9]\d*)(?:\.\d+)?/y;

const KEYWORDS = new Set(
  `arguments async await break case catch class const continue debugger default delete do else enum eval export extends
   finally for function if implements import in instanceof interface let new package private protected public return
   static super switch this throw try typeof var void while with yield`.split(/\s+/),
);

type Position = t.SourceLocation["start"];

/**
 * Reads an object literal of plain data and plain chains, such as `z.string().min(1)`, into the nodes that Babel
 * would give. Each method gives undefined at anything else, which is then left to Babel.
 */
export class PlainLiteralReader {
  #index = 0;
  #line = 1;
  #lineStart = 0;

  constructor(private readonly text: string) {}

  /** The literal that opens at `start`, which must be further on than the last one's start. */
  read(start: number): t.ObjectExpression | undefined {
    if (start < this.#index) return undefined;
    const { text } = this;
    for (let end = text.indexOf("\n", this.#index); end >= 0 && end < start; end = text.indexOf("\n", end + 1)) {
      this.#line++;
      this.#lineStart = end + 1;
    }
    this.#index = start;
    return this.#object(0);
  }

  #here(): Position {
    return { line: this.#line, column: this.#index - this.#lineStart, index: this.#index };
  }

  #since(start: Position): t.SourceLocation {
    return { start, end: this.#here() } as t.SourceLocation;
  }

  /** Moves past white space, and gives the character there. */
  #peek(): string | undefined {
    for (; ; this.#index++) {
      const character = this.text[this.#index];
      if (character === "\n") {
        this.#line++;
        this.#lineStart = this.#index + 1;
      } else if (
        character !== " " &&
        character !== "\t" &&
        !(character === "\r" && this.text[this.#index + 1] === "\n")
      )
        return character;
    }
  }

  #take(token: RegExp): string | undefined {
    const start = (token.lastIndex = this.#index);
    return token.test(this.text) ? this.text.slice(start, (this.#index = token.lastIndex)) : undefined;
  }

  #value(depth: number): t.Expression | undefined {
    const character = this.#peek();
    if (character === "{") return this.#object(depth + 1);
    if (character === "[") return this.#array(depth + 1);
    if (character === '"' || character === "'") return this.#string();
    const from = this.#here();
    const raw = this.#take(NUMBER) ?? this.#take(WORD) ?? "";
    const loc = this.#since(from);
    const start = from.index;
    const end = this.#index;
    if (raw === "true" || raw === "false") return { type: "BooleanLiteral", start, end, loc, value: raw === "true" };
    if (raw === "null") return { type: "NullLiteral", start, end, loc };
    if (raw === "" || KEYWORDS.has(raw)) return undefined;
    if (!/^\d/.test(raw)) return this.#chain({ type: "Identifier", start, end, loc, name: raw }, from, depth + 1);
    const value = Number(raw);
    return { type: "NumericLiteral", start, end, loc, extra: { rawValue: value, raw }, value };
  }

  /** `head` with the properties and calls that follow it. */
  #chain(head: t.Expression, from: Position, depth: number): t.Expression | undefined {
    const start = from.index;
    const character = this.#peek();
    if (character === "(") {
      const args = this.#list(")", depth, () => this.#value(depth));
      const call = args && {
        type: "CallExpression" as const,
        start,
        end: this.#index,
        loc: this.#since(from),
        callee: head,
        arguments: args,
      };
      return call && this.#chain(call, from, depth + 1);
    }
    if (character !== ".") return head;
    this.#index++;
    const property = depth > DEEPEST ? undefined : this.#name();
    if (!property) return undefined;
    const loc = this.#since(from);
    return this.#chain(
      { type: "MemberExpression", start, end: this.#index, loc, object: head, computed: false, property },
      from,
      depth + 1,
    );
  }

  #name(): t.Identifier | undefined {
    const from = this.#here();
    const name = this.#take(WORD);
    return name === undefined
      ? name
      : { type: "Identifier", start: from.index, end: this.#index, loc: this.#since(from), name };
  }

  #string(): t.StringLiteral | undefined {
    const from = this.#here();
    const raw = this.#take(STRING);
    if (raw === undefined) return undefined;
    const value = raw.slice(1, -1);
    const loc = this.#since(from);
    return { type: "StringLiteral", start: from.index, end: this.#index, loc, extra: { rawValue: value, raw }, value };
  }

  #property(depth: number): t.ObjectProperty | undefined {
    const from = this.#here();
    const start = from.index;
    const key = this.#name() ?? this.#string();
    // Two of these in one literal are a syntax error.
    if (!key || (key.type === "Identifier" ? key.name : key.value) === "__proto__" || this.#peek() !== ":")
      return undefined;
    this.#index++;
    const value = this.#value(depth);
    if (!value) return undefined;
    const loc = { start: from, end: value.loc?.end } as t.SourceLocation;
    const { end } = value;
    const node = {
      type: "ObjectProperty" as const,
      start,
      end,
      loc,
      method: false,
      key,
      computed: false,
      shorthand: false,
      value,
    };
    return node;
  }

  /** The items from an opening bracket to just past `closer`. */
  #list<T>(closer: string, depth: number, read: () => T | undefined): T[] | undefined {
    if (depth > DEEPEST) return undefined;
    const items: T[] = [];
    this.#index++;
    while (this.#peek() !== closer) {
      const item = read();
      if (!item) return undefined;
      items.push(item);
      if (this.#peek() === ",") this.#index++;
      else if (this.text[this.#index] !== closer) return undefined;
    }
    this.#index++;
    return items;
  }

  #object(depth: number): t.ObjectExpression | undefined {
    const from = this.#here();
    const properties = this.#list("}", depth, () => this.#property(depth));
    return (
      properties && {
        type: "ObjectExpression",
        start: from.index,
        end: this.#index,
        loc: this.#since(from),
        properties,
      }
    );
  }

  #array(depth: number): t.ArrayExpression | undefined {
    const from = this.#here();
    const elements = this.#list("]", depth, () => this.#value(depth));
    return (
      elements && { type: "ArrayExpression", start: from.index, end: this.#index, loc: this.#since(from), elements }
    );
  }
}
