import type * as t from "@babel/types";
import { guardNameOf } from "../../facts/guard-state.js";
import { valuesOf } from "../../facts/usage.js";
import type { RefusalForm } from "../../model/enforcement.js";
import { isMember, unwrap, type Member } from "../../syntax/ast.js";
import type { Event } from "../../interpret/events.js";
import { atOf, type Machine } from "../../interpret/machine.js";
import type { Frame } from "../../interpret/frames.js";
import type { Hooks } from "../../interpret/hooks.js";
import type { Scope } from "../../interpret/scope.js";
import type { At } from "../../syntax/parse.js";
import { heldIn, sourcesOf, stringifiedIn } from "../../interpret/provenance.js";
import type { Trace } from "../../interpret/trace.js";
import { recogniseValidator, validationLibraryOf } from "../../interpret/validators.js";
import {
  choice,
  is,
  isPrimitive,
  isTainted,
  mapOptions,
  newInput,
  optionsOf,
  ownValue,
  unknown,
  type Value,
} from "../../interpret/values.js";
import { pathOf, runLoop, type Dispatch } from "./loops.js";
import { payloadOf } from "../providers/index.js";
import { NO_TOOL, watchSoughtNames } from "./sought-names.js";

/** The parts of a call: its name, and its arguments as JSON text or as a value. */
export type Part = "name" | "text" | "args";

/** A point in a trace. `order` is how many events came before it. */
export interface Moment {
  at: At;
  frame: Frame;
  order: number;
}

export interface Step extends Moment {
  /** The variables that hold a part of the call as the statement starts, the latest first. */
  variables: [string, Part][];
}

export interface Mention extends Moment {
  at: At<Member>;
  part: Part;
  /** Whether it is read from the provider's own object, which then has the other parts too. */
  isOriginal: boolean;
}

export interface Followed extends Trace {
  name: string;
  /** The first run of each statement. */
  steps: Map<t.Node, Step>;
  mentions: Mention[];
  /** Where the text is parsed. It is exact where that is `JSON.parse` of the text as it came. */
  parses: (Moment & { isExact: boolean })[];
  /** The results that are made for the model. */
  results: (Moment & { payload: Value; form: RefusalForm })[];
  /** Whether fields are read from what was taken for text, as with Ollama, which sends an object. */
  readsText: boolean;
  /** The loop's call within which the arguments are read from the provider's answer, if it does not read them itself. */
  adapter: t.Node | undefined;
  /** The expressions outside the adapter that are a part of the call. */
  way: Map<t.Node, Part>;
  /** For a call of `NO_TOOL`: whether one with another name may go another way. */
  isSought(name: string): boolean;
}

/** Puts a value in place of some expressions, or returns it ahead of a statement. */
interface Substitute {
  value: Value;
  nodes: t.Node[];
  isReturned: boolean;
}

/** A guard is never placed further in than this. */
const DEEPEST_HOST = 6;
const TOOL_MESSAGE = { key: "content", form: "text" } as const;

const isChain = (expression: t.Node): boolean => {
  const node = unwrap(expression);
  if (!isMember(node)) return node.type === "Identifier" || node.type === "ThisExpression";
  return isChain(node.object) && (!node.computed || /^(?:Identifier|\w+Literal)$/.test(node.property.type));
};

/** An entry of a map or a list in which the loop gathers a stream's calls. It has no name but what the loop gives it. */
function isBeingGathered(m: Machine, value: Value): boolean {
  const holder = is(value, "opaque") && value.origin.op === "member" ? value.origin.object : undefined;
  if (is(holder, "map") || is(holder, "array")) return !m.predatesRequest(holder);
  return !!holder && isBeingGathered(m, holder);
}

/** Follows one call of a tool through a loop, standing in for what the loop reads of the model's response. */
export function follow(
  m: Machine,
  dispatch: Dispatch,
  name: string,
  isText: boolean,
  substitute?: Substitute,
): Followed {
  const { loop, holders, key } = dispatch;
  const text = newInput();
  const seen: Pick<Followed, "steps" | "mentions" | "parses" | "results"> = {
    steps: new Map(),
    mentions: [],
    parses: [],
    results: [],
  };
  const originals = new Set<t.Node>();
  let adapter: t.Node | undefined;
  const way: Followed["way"] = new Map();
  let isValidatedAsItIs = false;
  const watch = name === NO_TOOL ? watchSoughtNames() : undefined;
  const isOfText = (event: Event): boolean =>
    valuesOf(event).some((value) => heldIn(value).includes(text)) && event.kind !== "guard";
  const now = (at: At): Moment => ({ at, frame: m.frame, order: m.request?.events.length ?? 0 });
  const noteResult = (at: At, literal: Value): void => {
    const role = ownValue(literal, "role");
    const carrier = payloadOf(at) ?? (role === "tool" || role === "function" ? TOOL_MESSAGE : undefined);
    if (carrier) seen.results.push({ ...now(at), form: carrier.form, payload: ownValue(literal, carrier.key) });
  };

  const result = runLoop(m, loop, name, (input): Hooks => {
    const partOf = (value: Value): Part | undefined => {
      if (isPrimitive(value)) return value === name ? "name" : undefined;
      const options = optionsOf(value).filter((one) => one !== "" && one !== null && one !== undefined);
      if (options.length === 1 && options[0] === name) return "name";
      const isFiller = (one: Value): boolean => one === "{}" || (is(one, "object") && one.props.size === 0);
      if (!options.every((one) => one === input || one === text || isFiller(one))) return undefined;
      return options.includes(input) ? "args" : options.includes(text) ? "text" : undefined;
    };
    const variablesIn = (start: Scope): Step["variables"] => {
      const variables: Step["variables"] = [];
      if (originals.size === 0 || m.frame.depth > DEEPEST_HOST) return variables;
      for (let scope: Scope | undefined = start; scope; scope = scope.parent) {
        const own: Step["variables"] = [];
        for (const [variable, binding] of scope.bindings) {
          if (m.predatesRequest(binding)) return variables;
          const part = partOf(binding.value);
          if (part && start.find(variable) === binding) own.unshift([variable, part]);
        }
        variables.push(...own);
      }
      return variables;
    };
    /** A streamed call is put together from pieces, and the whole is then the name or the text. */
    const assembled = (value: Value): Value => {
      const isPieces = (one: Value): boolean =>
        is(one, "opaque") &&
        one.origin.op === "text" &&
        one.origin.parts.every((part) => !is(part, "opaque") || !part.tainted) &&
        one.origin.parts.flatMap(optionsOf).includes(text) &&
        !one.origin.parts.some((part) => typeof part === "string" && part !== "");
      if (optionsOf(value).some(isPieces)) return text;
      const part = partOf(value);
      return part === "name" ? name : part === "args" && optionsOf(value).includes(text) ? input : value;
    };
    const isWrittenBack = (value: Value): boolean =>
      !!stringifiedIn(value)
        ?.slice(0, 1)
        .some((one) => partOf(one) === "args");
    /** A part of a call that one of several adapters has made is, for this call, what its own adapter put there. */
    const withoutOthers = (value: Value): Value => {
      if (!adapter || !is(value, "choice") || outermostCallOf(m.frame) === adapter) return value;
      const own = choice(value.options.filter((one) => !is(one, "opaque") || one.tainted));
      return partOf(own) ? own : value;
    };
    return {
      member(object, property, at) {
        if (property !== "name" && property !== key) return undefined;
        const path = pathOf(object);
        if (path !== holders[property === key ? "args" : "name"]) {
          // An unknown name would lead another provider's call into every tool's branch.
          return property === "name" && (dispatch.evident.has(path) || isBeingGathered(m, object))
            ? { value: "" }
            : undefined;
        }
        originals.add(at.node);
        if (property === key) adapter ??= outermostCallOf(m.frame);
        return { value: property === "name" ? name : isText ? text : input };
      },
      statement(node, scope) {
        watch?.statement(node, scope);
        if (!seen.steps.has(node)) seen.steps.set(node, { ...now(atOf(scope, node)), variables: variablesIn(scope) });
        return substitute?.isReturned && substitute.nodes.includes(node) ? substitute : undefined;
      },
      expression(given, node, scope) {
        watch?.expression(given, node, scope);
        if (substitute && !substitute.isReturned && substitute.nodes.includes(node)) return substitute;
        // `calls && calls[0]` is a call or nothing, and nothing has no name.
        if (
          node.type === "LogicalExpression" &&
          node.operator === "&&" &&
          optionsOf(given).some((one) => is(one, "opaque"))
        ) {
          return { value: mapOptions(given, (one) => (one === false ? undefined : one)) };
        }
        if (node.type === "ObjectExpression") noteResult(atOf(scope, node), given);
        if (originals.size === 0 || (node.type !== "Identifier" && !isMember(node) && !is(given, "choice"))) {
          return undefined;
        }
        const value = assembled(isMember(node) ? withoutOthers(given) : given);
        const part = partOf(value);
        const form = part ?? (optionsOf(value).some(isWrittenBack) ? "text" : undefined);
        if (form && adapter && outermostCallOf(m.frame) !== adapter) way.set(node, form);
        if (part && isMember(node) && !node.computed && isChain(node)) {
          const isOriginal = originals.has(node) && holders.name === holders.args;
          seen.mentions.push({ ...now(atOf(scope, node)), at: atOf(scope, node), part, isOriginal });
        }
        return { value };
      },
      call(call) {
        const { callee, args, at, method = "" } = call;
        if (dispatch.passedBy.get(name) === at.node) return { value: unknown(at) };
        if (!args.some(isTainted)) return undefined;
        if (is(callee, "function")) {
          if (partOf(args[1]) !== "text" || !guardNameOf(callee.at)) return undefined;
          seen.parses.push({ ...now(at), isExact: false });
          return recogniseValidator(m, { ...call, args: [args[0], input] });
        }
        if (!/parse/i.test(method) || !sourcesOf(args[0]).includes(text) || partOf(args[0]) === "args")
          return undefined;
        if (validationLibraryOf(callee)) {
          isValidatedAsItIs = true;
          return undefined;
        }
        const isJsonParse = is(callee, "opaque") && callee.name === "JSON.parse";
        seen.parses.push({ ...now(at), isExact: isJsonParse && args.length === 1 && partOf(args[0]) === "text" });
        m.risks++;
        return { value: input };
      },
    };
  });

  // What is done with the text is no use of an argument, so those events go, and the others move up.
  const before = [0];
  const events = result.events.filter((event) => {
    const isKept = !isOfText(event) && !valuesOf(event).some((one) => is(one, "input") && one.parent === text);
    before.push((before.at(-1) as number) + Number(isKept));
    return isKept;
  });
  for (const moment of [...seen.steps.values(), ...seen.mentions, ...seen.parses, ...seen.results]) {
    moment.order = before[moment.order] ?? events.length;
  }
  // The hooks go on noting what they see if the trace is run again.
  const kept = {
    steps: new Map(seen.steps),
    mentions: [...seen.mentions],
    parses: [...seen.parses],
    results: [...seen.results],
    way: new Map(way),
  };
  // A guard or a validator may choose its schema by the name, out of sight.
  const isChecked = events.some(({ kind }) => kind === "guard" || kind === "validate");
  const isSought = (other: string): boolean =>
    isChecked || (!!result.cutShort && originals.size > 0) || !!watch?.isSought(other);
  return {
    ...result,
    ...kept,
    events,
    name,
    adapter,
    isSought,
    readsText: isValidatedAsItIs || text.children.size > 0,
  };
}

function outermostCallOf(frame: Frame): t.Node | undefined {
  return frame.parent?.parent ? outermostCallOf(frame.parent) : frame.site?.node;
}

export const isInAdapter = ({ adapter }: Followed, frame: Frame): boolean =>
  adapter !== undefined && outermostCallOf(frame) === adapter;

/** Where each active function stood at a moment, the innermost first. */
export function positionsOf(moment: Pick<Moment, "at" | "frame">): Map<Frame, At> {
  const positions = new Map<Frame, At>();
  let at: At | undefined = moment.at;
  for (let frame: Frame | undefined = moment.frame; frame && at; frame = frame.parent) {
    positions.set(frame, at);
    at = frame.site;
  }
  return positions;
}
