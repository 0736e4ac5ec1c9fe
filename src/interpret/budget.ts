import type * as t from "@babel/types";
import type { At } from "../syntax/parse.js";
import type { Value } from "./values.js";

/** The steps that a package may take to find its tools, and in all. */
export const PACKAGE_STEPS = { search: 8_000_000, total: 30_000_000 };
/** The steps for following calls: so many for the package, so many more for each tool, and the most for one call. */
const CALL_STEPS = { base: 2_000_000, perTool: 50_000, each: Infinity };
/** The same in an application that is too large to be searched in full, where a call leads into all of it. */
const FEWER_CALL_STEPS = { base: 800_000, perTool: 20_000, each: 60_000 };
const FEW_ABANDONED = 10;
/** Past the budget, each statement, callback or call of a tool still gets this many. Plain ones need no more. */
const LAST_STEPS = 1000;
/** How long the search goes on with no sign of a tool before it gives up a call. This falls each time. */
const PATIENCE = { first: 100_000, least: 4000 };

/** Bounds the work on one package. Whatever it cuts short is reported. */
export class Budget {
  /** The steps of runs that have ended, or that wait for the current one. */
  spent = 0;
  isSearching = true;
  patience = PATIENCE.first;
  /** Whether anything was cut short because the steps ran out. */
  isExhausted = false;
  /** The functions that the search gave up. They are not entered again. */
  readonly abandoned = new Map<t.Node, At>();

  /** The steps of `spent` that went into following calls. */
  spentOnCalls = 0;
  readonly #tools = new Set<Value>();

  constructor(private readonly steps = PACKAGE_STEPS) {}

  /** The steps that are left to a run that has taken `taken`. */
  left(taken: number): number {
    return Math.max(this.steps[this.isSearching ? "search" : "total"] - this.spent - taken, LAST_STEPS);
  }

  /** The steps that are left for following a call of a tool. */
  leftForCall(tool: Value): number {
    const { base, perTool, each } = this.#callSteps;
    const left = base + this.#tools.add(tool).size * perTool - this.spentOnCalls;
    return Math.max(Math.min(left, each), LAST_STEPS);
  }

  /** Leaves at least this many steps for the next calls, whatever the earlier ones took. */
  reserveForCalls(steps: number): void {
    const { base, perTool } = this.#callSteps;
    this.spentOnCalls = Math.min(this.spentOnCalls, base + this.#tools.size * perTool - steps);
  }

  get #callSteps(): typeof CALL_STEPS {
    return this.abandoned.size > FEW_ABANDONED ? FEWER_CALL_STEPS : CALL_STEPS;
  }

  /** A loop that makes tools finds one again and again. So does a program that is run in circles, but more slowly. */
  get stepsPerRepeatedFind(): number {
    return this.patience / 20;
  }

  abandon(at: At): void {
    this.abandoned.set(at.node, at);
    this.patience = Math.max(this.patience / 4, PATIENCE.least);
  }
}
