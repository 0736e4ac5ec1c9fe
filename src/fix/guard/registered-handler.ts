import type * as t from "@babel/types";
import { quoted } from "../../syntax/style.js";
import type { TextEdit } from "../../model/change.js";
import { insertGuard } from "./insert-guard.js";
import { claimName, namesIn } from "../../syntax/names.js";
import { styleOf } from "../text/style.js";
import { startOf, type At } from "../../syntax/parse.js";
import { destructure, parameterOf } from "../../frameworks/mcp-registration/parameter.js";

/** Calls the generated guard at a handler's head. A refusal is thrown, as only the wrapper knows how to answer. */
export async function guardHandler(handler: At<t.Function>, guard: string, key: string): Promise<TextEdit[]> {
  const { file, node } = handler;
  const parameter = parameterOf(handler);
  if (!parameter) return [];
  const { target, head, end } = parameter;
  const isPattern = target.type === "ObjectPattern";
  const args = isPattern ? claimName(namesIn(node), "args") : target.name;
  const refuse = (input: string): string =>
    `throw new Error(${input}.message);${isPattern ? `\n${destructure(parameter, node, `${input}.data`)}` : ""}`;
  const edits = await insertGuard({ at: head, guard, name: quoted(key, styleOf(file)), args: [args], refuse });
  return isPattern ? [{ file: file.path, start: startOf(target), end, text: args }, ...edits] : edits;
}
