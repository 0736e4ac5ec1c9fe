import type * as t from "@babel/types";
import type { Config } from "../../model/settings.js";
import type { Tool } from "../../model/site.js";
import type { FixSession } from "../../fix/session.js";
import { ancestorsOf, isFunction } from "../../syntax/ast.js";
import type { Machine } from "../../interpret/machine.js";
import type { Scope } from "../../interpret/scope.js";
import type { At } from "../../syntax/parse.js";
import { is, type Value } from "../../interpret/values.js";
import { once } from "../../workspace/cache.js";
import { isMadeName } from "../mcp-dispatcher/made-names.js";
import type { Placement } from "../mcp-dispatcher/placement.js";
import type { Served } from "../mcp-dispatcher/served.js";
import { viewAt } from "../mcp-dispatcher/view.js";
import { hasAsyncCheck, obstacleToParsing, zodOf } from "./fitness.js";
import { IDENTIFIER, reach, type Reference } from "./reach.js";

export const LOOKUP = "inputSchemaOf";

export interface Dispatch {
  served: Served[];
  /** The other names by which a tool is called. */
  aliases: Map<Tool, string[]>;
  /** Where a check of every call can go. */
  place(): Placement | undefined;
}

export interface Case {
  names: string[];
  reference: Reference;
}

export const isUnparsedZod = ({ schema, validation }: Tool): boolean =>
  schema?.language === "zod" && validation.by === "nothing";

export const isAsyncAt = (at: At): boolean => ancestorsOf(at).findLast(isFunction)?.async === true;

/** The switch of the lookup that an earlier run wrote, to which later tools are added. */
function lookupIn({ file }: At, { call }: Served): t.SwitchStatement | undefined {
  const bodies = file.ast.program.body.flatMap((node) =>
    node.type === "FunctionDeclaration" && node.id?.name.startsWith(LOOKUP) ? node.body.body.slice(0, 1) : [],
  );
  return bodies.filter((node) => node.type === "SwitchStatement").find((node) => call.reached.has(node));
}

/** The request's variables, and their properties, that hold a value. */
function holdersOf(m: Machine, start: Scope, wanted: Value): string[] {
  const codes: string[] = [];
  for (let scope: Scope | undefined = start; scope; scope = scope.parent) {
    for (const [name, binding] of scope.bindings) {
      if (m.predatesRequest(binding) || start.find(name) !== binding) continue;
      if (binding.value === wanted) codes.push(name);
      for (const [key, value] of is(binding.value, "object") ? binding.value.props : [])
        if (value === wanted && IDENTIFIER.test(key)) codes.push(`${name}.${key}`);
    }
  }
  return codes;
}

/** The expression, such as `tool.schema`, that is the called tool's Zod whichever tool that is. */
function sharedExpression(m: Machine, served: Served[], at: At): string | undefined {
  let codes: string[] | undefined;
  for (const { dispatcher, call, listed } of served) {
    const zod = zodOf(listed.inputSchema)?.value;
    const own = viewAt(m, dispatcher, call.name, at, { look: (scope) => holdersOf(m, scope, zod) })?.extra ?? [];
    codes = codes?.filter((code) => own.includes(code)) ?? own;
    if (codes.length === 0) return undefined;
  }
  const mayBeAbsent = viewAt(m, (served[0] as Served).dispatcher, "\u0000no such tool", at) !== undefined;
  return mayBeAbsent ? `${codes?.[0]?.replace(".", "?.")}?` : codes?.[0];
}

/** Makes a dispatcher check calls with the Zod that its tools advertise. The handlers still get what was sent. */
export class AdvertisedZod {
  readonly #place: () => Placement | undefined;
  readonly #served: Map<Tool, Served>;
  readonly #obstacles = new Map<Tool, string | undefined>();
  #shared: { code: string | undefined } | undefined;

  constructor(
    private readonly m: Machine,
    private readonly dispatch: Dispatch,
  ) {
    this.#place = once(dispatch.place);
    this.#served = new Map(dispatch.served.map((one) => [one.tool, one]));
  }

  obstacleTo(tool: Tool, config: Config): string | undefined {
    if (!this.#obstacles.has(tool)) {
      const one = this.#served.get(tool) as Served;
      const unfit = this.#unfitness(one, config);
      const found = unfit || this.#sharedExpression(config) ? unfit : this.#caseOf(one);
      this.#obstacles.set(tool, typeof found === "string" ? found : undefined);
    }
    return this.#obstacles.get(tool);
  }

  async protect(tools: Tool[], session: FixSession): Promise<void> {
    const { addCases, insertCheck } = await import("../../fix/guard/advertised-zod.js");
    const placement = this.#place() as Placement;
    const chosen = tools.map((tool) => this.#served.get(tool) as Served);
    const shared = chosen.length === this.#served.size ? this.#sharedExpression(session.settings.config) : undefined;
    const cases = shared ? [] : chosen.map((one) => this.#caseOf(one)).filter((found) => typeof found !== "string");
    if (!shared && cases.length === 0) return;
    const lookup = shared ? undefined : lookupIn(placement.at, chosen[0] as Served);
    const { project } = this.m;
    session.edit(
      lookup
        ? await addCases(project, { ...placement.at, node: lookup }, cases)
        : await insertCheck(project, placement, shared ?? cases),
    );
  }

  #unfitness({ tool, listed }: Served, config: Config): string | undefined {
    const at = this.#place()?.at;
    if (!at || !zodOf(listed.inputSchema)) return "No place was found where one check sees all of its calls.";
    if (tool.limitations.length > 0) return "A call could get round a check in the dispatcher.";
    if (!isAsyncAt(at) && hasAsyncCheck(tool)) return "Its Zod is asynchronous, and the dispatcher is not.";
    return obstacleToParsing(tool, listed.inputSchema, config);
  }

  #sharedExpression(config: Config): string | undefined {
    const { served } = this.dispatch;
    const isDue = (one: Served): boolean => isUnparsedZod(one.tool) && !this.#unfitness(one, config);
    this.#shared ??= {
      code: served.every(isDue) ? sharedExpression(this.m, served, (this.#place() as Placement).at) : undefined,
    };
    return this.#shared.code;
  }

  #caseOf(one: Served): Case | string {
    const { at, keys } = this.#place() as Placement;
    const name = keys?.get(one) ?? one.listed.nameValue;
    if (typeof name !== "string" || isMadeName(name) || name !== (keys?.get(one) ?? one.tool.name))
      return "Its name is made at run time.";
    if (lookupIn(at, one)?.cases.some(({ test }) => test?.type === "StringLiteral" && test.value === name))
      return `\`${LOOKUP}\` has a case for it, and its calls are not refused by that.`;
    const reference = reach(this.m, at.file, zodOf(one.listed.inputSchema) ?? { value: undefined });
    const aliases = keys ? [] : (this.dispatch.aliases.get(one.tool) ?? []);
    return typeof reference === "string" ? reference : { names: [name, ...aliases], reference };
  }
}
