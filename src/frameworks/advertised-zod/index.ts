import type * as t from "@babel/types";
import { namedProperties, variablesInSight } from "../../interpret/in-sight.js";
import type { LookupCase, OwnZod, OwnZodChecker } from "../../model/enforcement.js";
import type { Tool } from "../../model/site.js";
import { functionAround } from "../../syntax/ast.js";
import type { Machine } from "../../interpret/machine.js";
import type { Scope } from "../../interpret/scope.js";
import type { At } from "../../syntax/parse.js";
import { type Value } from "../../interpret/values.js";
import { isMadeName } from "../mcp-dispatcher/made-names.js";
import type { Placement } from "../mcp-dispatcher/placement.js";
import type { Served } from "../mcp-dispatcher/served.js";
import { viewAt } from "../mcp-dispatcher/view.js";
import { ASYNC_ZOD, hasAsyncCheck, obstacleToParsing, zodOf } from "./obstacles.js";
import { hoist, reach } from "./reach.js";

export const LOOKUP = "inputSchemaOf";

export const isUnparsedZod = ({ schema, validation }: Tool): boolean =>
  schema?.language === "zod" && validation.by === "nothing";

export const isAsyncAt = (at: At): boolean => functionAround(at)?.async === true;

/** The switch of the lookup that an earlier run wrote, to which later tools are added. */
export function lookupIn({ file }: At, reached: { has(node: t.Node): boolean }): At<t.SwitchStatement> | undefined {
  const bodies = file.ast.program.body.flatMap((node) =>
    node.type === "FunctionDeclaration" && node.id?.name.startsWith(LOOKUP) ? node.body.body.slice(0, 1) : [],
  );
  const node = bodies.filter((one) => one.type === "SwitchStatement").find((one) => reached.has(one));
  return node && { file, node };
}

/** The request's variables, and their properties, that hold a value. */
const holdersOf = (m: Machine, scope: Scope, wanted: Value): string[] =>
  variablesInSight(scope)
    .filter(({ binding }) => !m.predatesRequest(binding))
    .flatMap(({ name, binding: { value } }) => [
      ...(value === wanted ? [name] : []),
      ...namedProperties(value).flatMap(([key, part]) => (part === wanted ? `${name}.${key}` : [])),
    ]);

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

/** A tool's case in the lookup for a check at `at`, or why it can have none. */
export function lookupCaseOf(
  m: Machine,
  at: At,
  names: [string, ...string[]],
  advertised: Value,
  lookup: At<t.SwitchStatement> | undefined,
  { mayHoist = false } = {},
): LookupCase | string {
  if (lookup?.node.cases.some(({ test }) => test?.type === "StringLiteral" && test.value === names[0]))
    return `\`${LOOKUP}\` has a case for it, and its calls are not refused by that.`;
  const zod = zodOf(advertised) ?? { value: undefined };
  const named = reach(m, at.file, zod, names[0]);
  const reference = (mayHoist && typeof named === "string" && hoist(m, at.file, zod, names[0])) || named;
  return typeof reference === "string" ? reference : { names, ...reference };
}

function caseOf(m: Machine, one: Served, { at, keys }: Placement, aliases: string[]): LookupCase | string {
  const name = keys?.get(one) ?? one.listed.nameValue;
  if (typeof name !== "string" || isMadeName(name) || name !== (keys?.get(one) ?? one.tool.name))
    return "Its name is made at run time.";
  const names: [string, ...string[]] = [name, ...(keys ? [] : aliases)];
  return lookupCaseOf(m, at, names, one.listed.inputSchema, lookupIn(at, one.call.reached));
}

/** How a dispatcher can check calls with the Zod that its tools advertise. */
export function ownZodChecker(
  m: Machine,
  served: Served[],
  placement: Placement,
  aliases: Map<Tool, string[]>,
): OwnZodChecker {
  const { at } = placement;
  const schemas = served
    .filter(({ tool, listed }) => isUnparsedZod(tool) && zodOf(listed.inputSchema))
    .map((one): OwnZod => {
      const { tool, listed } = one;
      const obstacle = !isAsyncAt(at) && hasAsyncCheck(tool) ? ASYNC_ZOD : obstacleToParsing(tool, listed.inputSchema);
      const lookupCase = obstacle ?? caseOf(m, one, placement, aliases.get(tool) ?? []);
      return { tool, obstacle, lookupCase, lookup: lookupIn(at, one.call.reached) };
    });
  const isForAll = schemas.length === served.length && schemas.every(({ obstacle }) => !obstacle);
  return { kind: "own-zod", schemas, shared: isForAll ? sharedExpression(m, served, at) : undefined };
}
