import type { SourceFile } from "../syntax/parse.js";
import { nextSerial, type FunctionValue, type Value } from "./values.js";

export interface Binding {
  value: Value;
  born: number;
  /** Set for an import, which is looked up each time that it is read. */
  read?: () => Value;
  isConstant?: boolean;
  wasAssigned?: boolean;
}

/** What a function other than an arrow binds besides its parameters. */
export interface Activation {
  self: Value;
  args: Value[];
  callee?: FunctionValue;
}

export class Scope {
  readonly bindings = new Map<string, Binding>();
  readonly serial = nextSerial();
  /** The scope that `var` declares in. */
  readonly hoisting: Scope;

  constructor(
    readonly file: SourceFile,
    readonly parent: Scope | undefined,
    readonly activation: Activation,
    isFunction: boolean,
  ) {
    this.hoisting = isFunction || !parent ? this : parent.hoisting;
  }

  block(): Scope {
    return new Scope(this.file, this, this.activation, false);
  }

  find(name: string): Binding | undefined {
    return this.bindings.get(name) ?? this.parent?.find(name);
  }
}
