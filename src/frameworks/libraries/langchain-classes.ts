import type * as t from "@babel/types";
import type { Limitation } from "../../model/site.js";
import { keyName, lastName, parentOf } from "../../syntax/ast.js";
import type { Program } from "../../interpret/program.js";
import { textOf, type At } from "../../syntax/parse.js";
import { is, ownValue, type FunctionValue, type Value } from "../../interpret/values.js";
import { specifierOf, type Framework } from "../framework.js";
import type { Declared } from "../own-handler/site.js";
import { langchainChecks, PACKAGES } from "./langchain.js";
import { isPlainJsonSchema } from "./schema-kinds.js";
import { sitesOfTools } from "./sites.js";

const BASE = /^(?:@langchain\/|langchain\b).*\.(?:Dynamic)?(?:Structured)?Tool$/;

/** A class and those of the user's that it extends, where the last of them extends one of LangChain's tools. */
function lineageOf(owner: Value): FunctionValue[] | undefined {
  if (is(owner, "opaque")) return BASE.test(owner.name ?? "") ? [] : undefined;
  const above = is(owner, "function") ? lineageOf(owner.proto) : undefined;
  return above && [owner as FunctionValue, ...above];
}

/** LangChain validates in `call`, which `invoke` goes through, so an override of either has to pass the call on. */
function bypassesIn(lineage: FunctionValue[]): Limitation[] {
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

function read(program: Program, lineage: FunctionValue[]): Declared {
  const [owner] = lineage as [FunctionValue];
  const self = program.instanceOf(owner);
  const holders = [self, ...lineage.map((one) => ownValue(one, "prototype"))];
  const member = (key: string): Value => {
    const value = holders.map((holder) => ownValue(holder, key)).find((one) => one !== undefined);
    return is(value, "function") && value.isGetter ? program.get(owner.at, self, key) : value;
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
  const checks = langchainChecks({ schema }, program);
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
    replacesArguments: checks.replacesArguments,
    ignored,
    limitations: bypassesIn(lineage),
  };
}

/** LangChain tools that are written as classes. One that is only there to be extended is no tool. */
export const langchainClasses: Framework = {
  prefilter: [specifierOf(PACKAGES)],
  watches(node, file) {
    if (!lastName(node)?.endsWith("Tool")) return false;
    const parent = parentOf({ file, node }).node;
    return "superClass" in parent && parent.superClass === node;
  },
  sites: sitesOfTools((_, program) => {
    const lineages = program.subclasses().map((owner) => lineageOf(owner) ?? []);
    const extended = new Set(lineages.flatMap((lineage) => lineage.slice(1).map(({ at }) => at.node)));
    const isTool = ([owner]: FunctionValue[]): boolean => {
      if (!owner || (owner.at.node as t.ClassDeclaration).abstract) return false;
      return !extended.has(owner.at.node) || typeof ownValue(program.instanceOf(owner), "name") === "string";
    };
    return lineages.filter(isTool).map((lineage) => read(program, lineage));
  }),
};
