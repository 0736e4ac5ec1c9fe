import type { TracedTool } from "../../facts/traced.js";
import type { Machine } from "../../interpret/machine.js";
import type { Code, OwnZod, OwnZodChecker } from "../../model/enforcement.js";
import { isAsyncAt, lookupCaseOf, lookupIn } from "../advertised-zod/index.js";
import { ASYNC_ZOD, hasAsyncCheck, obstacleToParsing, zodOf } from "../advertised-zod/obstacles.js";
import { lookupsIn, valuesInSight } from "../advertised-zod/tables.js";
import type { Handled, Pairing } from "./pairing.js";
import { placeGuards, type Placement } from "./placement.js";

const NEEDS_NO_NARROWING = /^[\w$]+(?:\.function)?(?:\.name)?$/;

/** One check of arguments that are parsed already reads best. Failing that, the check parses the text itself. */
function placeChecks(m: Machine, pairing: Pairing, handled: Handled[]): ReturnType<typeof placeGuards> {
  const ofParsed = placeGuards(m, pairing, handled, { waitsForParse: true });
  const [only, ...others] = ofParsed.placements;
  const isOne = only && only.answer.how !== "abort" && others.length + ofParsed.unplaced.length === 0;
  return isOne ? ofParsed : placeGuards(m, pairing, handled);
}

/** The expressions that give a tool's Zod where its check goes. */
function expressionsFor({ call, definition }: Handled, { at, name }: Placement): Code[] {
  const zod = zodOf(definition.schema)?.value;
  let codes: Code[] | undefined;
  call.again((hooks) => ({
    ...hooks,
    overlooks: undefined,
    statement(node, scope) {
      if (node !== at.node) return hooks.statement?.(node, scope);
      codes ??= valuesInSight(scope).flatMap(({ code, value }) => {
        // Where calls of other names come too, the schema has to follow from the name.
        if (name === undefined) return value === zod ? [code] : [];
        return lookupsIn(value, call.name, name, zod).map((lookup) => `${code}.${lookup}?`);
      });
      return { value: undefined };
    },
  }));
  return codes ?? [];
}

/** The expression that is the called tool's Zod, whichever of the loop's tools that is. */
function sharedExpression({ handled, dispatch }: Pairing, placement: Placement): Code | undefined {
  const passing = handled.filter(({ call }) => call.steps.has(placement.at.node));
  if (passing.length > placement.handled.length) return undefined;
  let codes: Code[] | undefined;
  for (const one of placement.handled) {
    const own = expressionsFor(one, placement);
    codes = codes?.filter((code) => own.includes(code)) ?? own;
    if (codes.length === 0) return undefined;
  }
  if (placement.at.file.language !== "ts" || placement.name === undefined) return codes?.[0];
  // TypeScript forgets in a callback that `part.functionCall` is there, and Gemini's names may be undefined.
  const compiles = (code: Code): boolean =>
    code.includes(".find(") ? NEEDS_NO_NARROWING.test(placement.name ?? "") : dispatch.provider.id !== "gemini";
  return codes?.find(compiles);
}

/** Where and how a loop can check calls with the Zod that its tools advertise. */
export function placeOwnZod(
  m: Machine,
  pairing: Pairing,
  tools: Map<Handled, TracedTool>,
): { placement: Placement; checker: OwnZodChecker }[] {
  const handled = [...tools.keys()].filter(({ definition }) => zodOf(definition.schema));
  const { placements, unplaced } = placeChecks(m, pairing, handled);
  const [first] = placements;
  // The checks of several branches share their helpers.
  const isAlike = ({ at }: Placement): boolean => at.file === first?.at.file && isAsyncAt(at) === isAsyncAt(first.at);
  if (!first || !placements.every(isAlike)) return [];
  const schemas = handled
    .filter((one) => !unplaced.includes(one))
    .map((one): OwnZod => {
      const tool = tools.get(one) as TracedTool;
      const { schema, name } = one.definition;
      const obstacle = !isAsyncAt(first.at) && hasAsyncCheck(tool) ? ASYNC_ZOD : obstacleToParsing(tool, schema);
      const lookup = lookupIn(first.at, one.call.steps);
      return {
        tool,
        obstacle,
        lookup,
        lookupCase: obstacle ?? lookupCaseOf(m, first.at, [name], schema, lookup, { mayHoist: true }),
      };
    });
  const canShare = placements.length === 1 && schemas.every(({ obstacle }) => !obstacle);
  const shared = canShare ? sharedExpression(pairing, first) : undefined;
  return placements.map((placement) => ({
    placement,
    checker: { kind: "own-zod", schemas, shared, takesText: placement.isText, isForModel: true, helpersAt: first.at },
  }));
}
