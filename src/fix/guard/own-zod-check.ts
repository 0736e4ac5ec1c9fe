import { dirname, relative, sep } from "node:path";
import type * as t from "@babel/types";
import j from "jscodeshift";
import { isAsyncAt, LOOKUP } from "../../frameworks/advertised-zod/index.js";
import type { GuardSlot, OwnZod, OwnZodChecker } from "../../model/enforcement.js";
import { formatGenerated } from "../format/format.js";
import { indentAt, quoted } from "../../syntax/style.js";
import type { TextEdit } from "../../model/change.js";
import { insertAt } from "../text/edits.js";
import { addImport, specifierFor } from "../text/imports.js";
import { topLevelOf } from "../../syntax/imports.js";
import { startWithComments } from "../../syntax/lines.js";
import { claimName, namesIn } from "../../syntax/names.js";
import { styleOf } from "../text/style.js";
import { endOf, startOf, type At, type SourceFile } from "../../syntax/parse.js";
import type { Project } from "../../syntax/project.js";
import type { Check } from "./check.js";
import { declare, nameOf, verbatim } from "./code.js";

async function importEdit(project: Project, user: At, from: SourceFile, names: Map<string, string>): Promise<TextEdit> {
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
  const folder = relative(dirname(file.path), dirname(from.path)).replaceAll(sep, "/");
  const beside = await specifierFor(file, from.path);
  return addImport(user, list, folder ? `${folder.startsWith("..") ? "" : "./"}${folder}${beside.slice(1)}` : beside);
}

/** The code of some cases of the lookup, with the imports and exports that they need. */
async function writeCases(
  project: Project,
  user: At,
  schemas: OwnZod[],
  taken: Set<string>,
): Promise<{ code: string; edits: TextEdit[] }> {
  const imports = new Map<SourceFile, Map<string, string>>();
  const edits: TextEdit[] = [];
  const cases = schemas.map(({ lookupCase }) => lookupCase).filter((one) => typeof one !== "string");
  const lines = cases.map(({ names, chain, from, toExport }) => {
    const [root, ...keys] = chain;
    const locals = from && (imports.get(from) ?? new Map<string, string>());
    if (from && locals && !locals.has(root)) imports.set(from, locals.set(root, claimName(taken, root)));
    if (from && toExport) edits.push(insertAt(from, startOf(toExport), "export "));
    const labels = names.map((name) => `case ${quoted(name, styleOf(user.file))}:\n`).join("");
    return `${labels}return ${[locals?.get(root) ?? root, ...keys].join(".")};`;
  });
  for (const [from, names] of imports) edits.push(await importEdit(project, user, from, names));
  return { code: lines.join("\n"), edits };
}

/** Adds tools to the lookup that an earlier run wrote. */
export async function addCases(project: Project, at: At<t.SwitchStatement>, schemas: OwnZod[]): Promise<TextEdit[]> {
  const { file, node } = at;
  const { code, edits } = await writeCases(project, at, schemas, namesIn(file.ast.program));
  const indent = indentAt(file.text, startOf(node));
  const whole = await formatGenerated(`switch (name) {\n${code}\n}`, file.path, styleOf(file), { indent });
  const { eol } = styleOf(file);
  const added = whole.trimEnd().split(eol).slice(1, -1);
  const previous = node.cases.findLast(({ test }) => test);
  const offset = previous ? endOf(previous) : file.text.indexOf("{", endOf(node.discriminant)) + 1;
  return [...edits, insertAt(file, offset, added.map((line) => eol + line).join(""))];
}

/** What the helpers have to suit. Their types fit Zod 3, Zod 4 and Zod Mini alike. */
interface Dialect {
  /** Gives its text in TypeScript, and nothing in JavaScript. */
  ts(code: string): string;
  /** The name of the type of Zod's issues. */
  issue: string;
}

/** What the helper makes of a refusal's text. */
const REFUSALS = {
  result: {
    type: '{ isError: true; content: { type: "text"; text: string }[] }',
    value: '{ isError: true, content: [{ type: "text", text }] }',
  },
  error: { type: "Error", value: "new Error(text)" },
  text: { type: "string", value: "" },
};

function refusalCode(name: string, form: keyof typeof REFUSALS, { ts, issue }: Dialect): string {
  const { type, value } = REFUSALS[form];
  return `${ts(`type ${issue} = { path: PropertyKey[]; message: string };\n\n`)}function ${name}(name${ts(": unknown")}, issues${ts(`: ${issue}[]`)})${ts(`: ${type}`)} {
    const problems = issues.slice(0, 6).map(({ path, message }) => \`\${path.join(".") || "arguments"}: \${message}\`.slice(0, 300));
    ${value ? "const text =" : "return"} [\`Invalid arguments for \${name}:\`, ...problems].join("\\n- ");
    ${value && `return ${value};`}
  }`;
}

function lookupCode(name: string, cases: string, type: string, isAsync: boolean, { ts, issue }: Dialect): string {
  const result = `{ success: true } | { success: false; error: { issues: ${issue}[] } }`;
  const method = isAsync ? `safeParseAsync(args: unknown): Promise<${result}>` : `safeParse(args: unknown): ${result}`;
  return `${ts(`type ${type} = { ${method} };\n\n`)}/** The schema that a tool's calls are checked against. A name that has none passes. */
  function ${name}(name${ts(": unknown")})${ts(`: ${type} | undefined`)} {
    switch (name) {
      ${cases}
      default:
        return undefined;
    }
  }`;
}

/** `const checked = inputSchemaOf(name)?.safeParse(args ?? {})`, with its helpers above the dispatcher. */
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
  const [checked, refuse] = [claimName(taken, "checked", "checkedInput"), claimName(taken, "refuseInput")];
  const dialect: Dialect = {
    ts: (code) => (file.language === "ts" ? code : ""),
    issue: claimName(taken, "InputIssue"),
  };
  const isAsync = isAsyncAt(before);
  const helpers = [refusalCode(refuse, isForModel ? "text" : refusal.how === "throw" ? "error" : "result", dialect)];
  const edits: TextEdit[] = [];
  let schema = shared;
  if (schema === undefined) {
    const lookup = claimName(taken, LOOKUP);
    const cases = await writeCases(project, host, schemas, taken);
    helpers.push(lookupCode(lookup, cases.code, claimName(taken, "InputChecker"), isAsync, dialect));
    edits.push(...cases.edits);
    schema = `${lookup}(${name})?`;
  }
  const style = styleOf(file);
  const declarations = (await formatGenerated(helpers.join("\n\n"), file.path, style)).trimEnd() + style.eol.repeat(2);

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
      message: isForModel ? refused : `${refused}.content[0]?.text`,
      error: verbatim(isForModel ? `new Error(${refused})` : refused),
      result: verbatim(refused),
    },
    data: args,
    edits: [...edits, insertAt(file, startWithComments({ file, node: topLevelOf(host) }), declarations)],
  };
}
