import type { TextEdit } from "../../model/change.js";
import { ancestorsOf, isFunction } from "../../syntax/ast.js";
import type { At } from "../../syntax/parse.js";
import { insertStatements, statementsFrom } from "../text/insert-statements.js";
import { moveReferences } from "../text/move-references.js";
import { isReassigned, type Chain } from "../../syntax/chains.js";
import { claimName, namesIn } from "../../syntax/names.js";

export interface GuardCall {
  /** The statement, or the arrow's expression body, that the guard goes before. */
  at: At;
  /** The guard's local name. */
  guard: string;
  /** Code for the tool's name. */
  name: string;
  args: Chain;
  /** For each name that is made at run time, the code that makes it and its key. */
  madeNames?: { code: string; key: string }[];
  /** The statement that answers a refused call, given the variable that holds the guard's result. */
  refuse(input: string): string;
  /** A statement to follow the guard. */
  afterwards?: string;
  /** Leaves the code below as it is, because much of it belongs to tools that this guard lets through. */
  keepsReferences?: boolean;
}

async function printCall({ guard, name, args, madeNames = [] }: GuardCall): Promise<string> {
  const { default: recast } = await import("recast");
  const b = recast.types.builders;
  const names = madeNames.map(({ code, key }) =>
    b.objectProperty.from({ key: b.identifier(code), value: b.stringLiteral(key), computed: true }),
  );
  const given = [
    b.identifier(name),
    b.identifier(args.join(".")),
    ...(names.length > 0 ? [b.objectExpression(names)] : []),
  ];
  return recast.print(b.callExpression(b.identifier(guard), given)).code;
}

/** Calls the guard ahead of a statement, and points the code from there on at the validated value. */
export async function insertGuard(call: GuardCall): Promise<TextEdit[]> {
  const { at, args, refuse } = call;
  const functions = ancestorsOf(at).filter(isFunction);
  const host = functions.at(-1) ?? at.file.ast.program;
  const taken = namesIn(host);
  const input = claimName(taken, "input", "checked", "toolInput");
  const validated = claimName(taken, "validated", "validatedArgs");
  // The guard gives back the very object that it was given, so a variable that is assigned to can keep its name.
  const references =
    call.keepsReferences || isReassigned(functions.at(-2) ?? host, args)
      ? []
      : moveReferences(at.file, statementsFrom(at), args, validated);
  const lines = [`const ${input} = ${await printCall(call)};`, `if (!${input}.success) ${refuse(input)}`];
  if (references.length > 0) lines.push(`const ${validated} = ${input}.data;`);
  if (call.afterwards) lines.push(call.afterwards);
  return [...(await insertStatements(at, lines.join("\n"))), ...references];
}
