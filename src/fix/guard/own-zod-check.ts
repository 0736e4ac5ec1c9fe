import type * as t from "@babel/types";
import j from "jscodeshift";
import { isAsyncAt, LOOKUP } from "../../frameworks/advertised-zod/index.js";
import type { GuardSlot, OwnZod, OwnZodChecker } from "../../model/enforcement.js";
import { helpersIn } from "../../generated/helpers/read.js";
import { formatGenerated } from "../format/format.js";
import { indentAt, quoted } from "../../syntax/style.js";
import type { TextEdit } from "../../model/change.js";
import { outdented } from "../register/call-edits.js";
import { cached } from "../../workspace/cache.js";
import { insertAt, replace } from "../text/edits.js";
import { addImport, specifierFor } from "../text/imports.js";
import { topLevelOf } from "../../syntax/imports.js";
import { startWithComments } from "../../syntax/lines.js";
import { claimName, namesIn } from "../../syntax/names.js";
import { styleOf } from "../text/style.js";
import { endOf, startOf, type At, type SourceFile } from "../../syntax/parse.js";
import type { Project } from "../../syntax/project.js";
import type { Check } from "./check.js";
import { declare, nameOf, verbatim } from "./code.js";

function importEdit(project: Project, user: At, from: SourceFile, names: Map<string, string>): TextEdit {
  const { file } = user;
  const list = [...names].map(([imported, local]) => ({ imported, local }));
  const last = file.ast.program.body
    .filter((node) => node.type === "ImportDeclaration")
    .find((node) => node.importKind !== "type" && project.resolve(file.path, node.source.value) === from.path)
    ?.specifiers.at(-1);
  if (last?.type === "ImportSpecifier") {
    const isOwnLine = /\n[ \t]*$/.test(file.text.slice(Math.max(0, startOf(last) - 40), startOf(last)));
    const gap = isOwnLine ? styleOf(file).eol + indentAt(file.text, startOf(last)) : " ";
    const added = list.map(({ imported, local }) => `,${gap}${imported === local ? "" : `${imported} as `}${local}`);
    return insertAt(file, endOf(last), added.join(""));
  }
  return addImport(user, list, specifierFor(file, from.path), true);
}

/** The code of some cases of the lookup, with the imports and exports that they need. */
function writeCases(
  project: Project,
  user: At,
  schemas: OwnZod[],
  taken: Set<string>,
): { code: string; edits: TextEdit[] } {
  const imports = new Map<SourceFile, Map<string, string>>();
  const edits: TextEdit[] = [];
  const cases = schemas.map(({ lookupCase }) => lookupCase).filter((one) => typeof one !== "string");
  const hoisted = new Map<t.Node, string>();
  const hoist = (at: At, wanted: string, isExported: boolean): string => {
    const name = claimName(
      at.file === user.file ? taken : new Set([...namesIn(at.file.ast.program), ...hoisted.values()]),
      wanted,
    );
    const { eol, semicolons } = styleOf(at.file);
    const start = startWithComments({ file: at.file, node: topLevelOf(at) });
    const declaration = `${isExported ? "export " : ""}const ${name} = ${outdented(at, "")}${semicolons ? ";" : ""}`;
    edits.push(insertAt(at.file, start, declaration + eol + eol), replace(at, name));
    return name;
  };
  const lines = cases.map(({ names, chain: [wanted, ...keys], from, toExport, toHoist }) => {
    const root = toHoist ? cached(hoisted, toHoist.node, () => hoist(toHoist, wanted, !!from)) : wanted;
    const locals = from && (imports.get(from) ?? new Map<string, string>());
    if (from && locals && !locals.has(root)) imports.set(from, locals.set(root, claimName(taken, root)));
    if (from && toExport) edits.push(insertAt(from, startOf(toExport), "export "));
    const labels = names.map((name) => `case ${quoted(name, styleOf(user.file))}:\n`).join("");
    return `${labels}return ${[locals?.get(root) ?? root, ...keys].join(".")};`;
  });
  for (const [from, names] of imports) edits.push(importEdit(project, user, from, names));
  return { code: lines.join("\n"), edits };
}

/** Adds tools to the lookup that an earlier run wrote. */
export async function addCases(project: Project, at: At<t.SwitchStatement>, schemas: OwnZod[]): Promise<TextEdit[]> {
  const { file, node } = at;
  const { code, edits } = writeCases(project, at, schemas, namesIn(file.ast.program));
  const indent = indentAt(file.text, startOf(node));
  const whole = await formatGenerated(`switch (name) {\n${code}\n}`, file.path, styleOf(file), { indent });
  const { eol } = styleOf(file);
  const added = whole.trimEnd().split(eol).slice(1, -1);
  const previous = node.cases.findLast(({ test }) => test);
  const offset = previous ? endOf(previous) : file.text.indexOf("{", endOf(node.discriminant)) + 1;
  return [...edits, insertAt(file, offset, added.map((line) => eol + line).join(""))];
}

function lookupCode(name: string, cases: string, type: string | undefined): string {
  return `/** The schema that a tool's calls are checked against. A name that has none passes. */
  function ${name}(name${type ? `: unknown): ${type} | undefined` : ")"} {
    switch (name) {
      ${cases}
      default:
        return undefined;
    }
  }`;
}

/** `const checked = inputSchemaOf(name)?.safeParse(args ?? {})`, with that lookup above the dispatcher. */
export async function ownZodCheck(
  slot: GuardSlot,
  { shared, schemas, takesText, isForModel, helpersAt }: OwnZodChecker,
  project: Project,
): Promise<Check> {
  const { before, refusal } = slot;
  const { file } = before;
  const host = helpersAt ?? before;
  const [name, args] = [nameOf(slot), slot.args.join(".")];
  const taken = namesIn(file.ast.program);
  const checked = claimName(taken, "checked", "checkedInput");
  const refuse = helpersIn(file.ast).nameOf(isForModel || refusal.how === "throw" ? "inputError" : "refuseInput");
  const isAsync = isAsyncAt(before);
  const style = styleOf(file);
  const edits: TextEdit[] = [];
  let schema = shared;
  if (schema === undefined) {
    const lookup = claimName(taken, LOOKUP);
    const cases = writeCases(project, host, schemas, taken);
    const type = file.language === "ts" ? helpersIn(file.ast).nameOf("InputChecker") : undefined;
    const code = (await formatGenerated(lookupCode(lookup, cases.code, type), file.path, style)).trimEnd();
    edits.push(
      ...cases.edits,
      insertAt(file, startWithComments({ file, node: topLevelOf(host) }), code + style.eol.repeat(2)),
    );
    schema = `${lookup}(${name})?`;
  }

  const parse = j.callExpression(verbatim(`${schema}.${isAsync ? "safeParseAsync" : "safeParse"}`), [
    takesText
      ? verbatim(`JSON.parse(${args} || ${quoted("{}", style)})`)
      : j.logicalExpression("??", verbatim(args), j.objectExpression([])),
  ]);
  const success = `${checked}${schema.endsWith("?") ? "?" : ""}.success`;
  const refused = `${refuse}(${name}, ${checked}.error.issues)`;
  return {
    statement: declare(checked, isAsync ? j.awaitExpression(parse) : parse),
    verdict: {
      failed: j.binaryExpression("===", verbatim(success), j.booleanLiteral(false)),
      passed: `${success} !== false`,
      message: isForModel ? `${refused}.message` : `${refused}.content[0]?.text`,
      error: verbatim(refused),
      result: verbatim(refused),
    },
    data: args,
    edits,
  };
}
