import type * as t from "@babel/types";
import type { Limitation } from "../model/site.js";
import { keyName, lastName, parentOf } from "../syntax/ast.js";
import { construct } from "../interpret/classes.js";
import type { Machine } from "../interpret/machine.js";
import { getMember } from "../interpret/members.js";
import { STATEMENT_STEPS } from "../interpret/modules.js";
import { textOf, type At } from "../syntax/parse.js";
import { is, ownValue, unknown, type FunctionValue, type Value } from "../interpret/values.js";
import type { Framework } from "./framework.js";
import { langchainChecks } from "./langchain-checks.js";
import { isPlainJsonSchema } from "./own-handler/schema-kinds.js";
import { handlerSites, type Declared } from "./own-handler/site.js";

const BASE = /^(?:@langchain\/|langchain\b).*\.(?:Dynamic)?(?:Structured)?Tool$/;

/** A class and those of the user's that it extends, where the last of them extends one of LangChain's tools. */
function lineageOf(owner: Value): FunctionValue[] | undefined {
  if (is(owner, "opaque")) return BASE.test(owner.name ?? "") ? [] : undefined;
  const above = is(owner, "function") ? lineageOf(owner.proto) : undefined;
  return above && [owner as FunctionValue, ...above];
}

function instanceOf(m: Machine, owner: FunctionValue): Value {
  const known = m.instances.get(owner);
  if (known && known.proto === owner.props.get("prototype")) return known;
  const { at } = owner;
  const call = { callee: owner, receiver: undefined, args: [unknown(at), unknown(at)], method: undefined, at };
  return m.apart(undefined, () => m.within(STATEMENT_STEPS, () => construct(m, call)))?.value;
}

/** LangChain validates in `call`, which `invoke` goes through, so an override of either has to pass the call on. */
function waysRound(lineage: FunctionValue[]): Limitation[] {
  return lineage.flatMap(({ at: { file, node } }) =>
    (node as t.Class).body.body.flatMap((member): Limitation[] => {
      const name = "key" in member ? keyName(member.key, "computed" in member && member.computed) : undefined;
      const at: At = { file, node: member };
      if ((name !== "call" && name !== "invoke") || /\bsuper\.(?:call|invoke)\(/.test(textOf(at))) return [];
      const message = `This \`${name}\` replaces the one in which LangChain checks the arguments.`;
      return [{ at, message, advice: "Do the work in `_call`.", effect: "bypass" }];
    }),
  );
}

function read(m: Machine, lineage: FunctionValue[]): Declared {
  const [owner] = lineage as [FunctionValue];
  const self = instanceOf(m, owner);
  const holders = [self, ...lineage.map((one) => ownValue(one, "prototype"))];
  const member = (key: string): Value => {
    const value = holders.map((holder) => ownValue(holder, key)).find((one) => one !== undefined);
    const isGetter = is(value, "function") && value.isGetter;
    return isGetter
      ? m.apart(undefined, () => m.within(STATEMENT_STEPS, () => getMember(m, owner.at, self, key)))?.value
      : value;
  };
  const placeOfField = (key: string): At => {
    const fields = lineage.flatMap(({ at: { file, node } }) =>
      (node as t.Class).body.body.flatMap((one) =>
        one.type === "ClassProperty" && keyName(one.key, one.computed) === key
          ? [{ file, node: one.value ?? one }]
          : [],
      ),
    );
    return fields[0] ?? owner.at;
  };
  const schema = member("schema");
  const checks = langchainChecks(m, schema);
  // Where JSON Schema is not checked, `call` still asks the class's own schema to parse, and fails.
  const advice = "This version of LangChain takes only Zod in a class. Give it Zod, or upgrade @langchain/core.";
  const ignored = !checks.validatedBy && isPlainJsonSchema(schema) ? { advice } : checks.ignored;
  return {
    framework: "langchain",
    at: placeOfField("name"),
    name: member("name") ?? (owner.at.node as t.Class).id?.name ?? "default",
    description: member("description"),
    schema,
    schemaAt: placeOfField("schema"),
    handler: member("_call"),
    self,
    validatedBy: ignored ? undefined : "LangChain",
    ignored,
    limitations: waysRound(lineage),
  };
}

/** LangChain tools that are written as classes. One that is only there to be extended is no tool. */
export const langchainClasses: Framework = {
  hint: /["'](?:@langchain\/core\/tools|langchain(?:\/tools)?)["']/,
  watches(node, file) {
    if (!lastName(node)?.endsWith("Tool")) return false;
    const parent = parentOf({ file, node }).node;
    return "superClass" in parent && parent.superClass === node;
  },
  sites(_, m) {
    const lineages = [...m.closures.values()].flatMap((owner) => (owner.proto ? [lineageOf(owner) ?? []] : []));
    const extended = new Set(lineages.flatMap((lineage) => lineage.slice(1).map(({ at }) => at.node)));
    const isTool = ([owner]: FunctionValue[]): boolean => {
      if (!owner || (owner.at.node as t.ClassDeclaration).abstract) return false;
      return !extended.has(owner.at.node) || typeof ownValue(instanceOf(m, owner), "name") === "string";
    };
    return handlerSites(
      m,
      lineages.filter(isTool).map((lineage) => read(m, lineage)),
    );
  },
};
