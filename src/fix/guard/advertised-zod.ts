import { dirname, relative, sep } from "node:path";
import type * as t from "@babel/types";
import { formatGenerated } from "../format/format.js";
import { indentAt, quoted } from "../../syntax/style.js";
import type { TextEdit } from "../../model/change.js";
import { insertAt } from "../text/edits.js";
import { addImport, specifierFor } from "../text/imports.js";
import { topLevelOf } from "../../syntax/imports.js";
import { startWithComments } from "../../syntax/lines.js";
import { insertStatements } from "../text/insert-statements.js";
import { nameParameter } from "../text/name-parameter.js";
import { claimName, namesIn } from "../../syntax/names.js";
import { styleOf } from "../text/style.js";
import { endOf, startOf, type At, type SourceFile } from "../../syntax/parse.js";
import type { Project } from "../../syntax/project.js";
import type { Placement } from "../../frameworks/mcp-dispatcher/placement.js";
import { refuseTaskCall } from "../../frameworks/mcp-dispatcher/tasks.js";
import { isAsyncAt, LOOKUP, type Case } from "../../frameworks/advertised-zod/index.js";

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
  cases: Case[],
  taken: Set<string>,
): Promise<{ code: string; edits: TextEdit[] }> {
  const imports = new Map<SourceFile, Map<string, string>>();
  const edits: TextEdit[] = [];
  const lines = cases.map(({ names, reference: { chain, from, toExport } }) => {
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

export async function addCases(project: Project, at: At<t.SwitchStatement>, cases: Case[]): Promise<TextEdit[]> {
  const { file, node } = at;
  const { code, edits } = await writeCases(project, at, cases, namesIn(file.ast.program));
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

function refusalCode(name: string, canAnswer: boolean, { ts, issue }: Dialect): string {
  const type = canAnswer ? '{ isError: true; content: { type: "text"; text: string }[] }' : "Error";
  return `${ts(`type ${issue} = { path: PropertyKey[]; message: string };\n\n`)}function ${name}(name${ts(": unknown")}, issues${ts(`: ${issue}[]`)})${ts(`: ${type}`)} {
    const problems = issues.slice(0, 6).map(({ path, message }) => \`\${path.join(".") || "arguments"}: \${message}\`.slice(0, 300));
    const text = [\`Invalid arguments for \${name}:\`, ...problems].join("\\n- ");
    return ${canAnswer ? '{ isError: true, content: [{ type: "text", text }] }' : "new Error(text)"};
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

/** Checks each call ahead of its use. `schemas` is the code for the called tool's Zod, or the cases that give it. */
export async function insertCheck(
  project: Project,
  placement: Placement,
  schemas: string | Case[],
): Promise<TextEdit[]> {
  const { at, canAnswer, tasks, unnamedIn } = placement;
  const { file } = at;
  const [name, args] = [placement.name.join("."), placement.args.join(".")];
  const taken = namesIn(file.ast.program);
  const [checked, refuse] = [claimName(taken, "checked", "checkedInput"), claimName(taken, "refuseInput")];
  const dialect: Dialect = {
    ts: (code) => (file.language === "ts" ? code : ""),
    issue: claimName(taken, "InputIssue"),
  };
  const isAsync = isAsyncAt(at);
  const helpers = [refusalCode(refuse, canAnswer, dialect)];
  const edits: TextEdit[] = [];
  let schema: string;
  if (typeof schemas === "string") schema = schemas;
  else {
    const lookup = claimName(taken, LOOKUP);
    const cases = await writeCases(project, at, schemas, taken);
    helpers.push(lookupCode(lookup, cases.code, claimName(taken, "InputChecker"), isAsync, dialect));
    edits.push(...cases.edits);
    schema = `${lookup}(${name})?`;
  }

  const style = styleOf(file);
  const code = helpers.join("\n\n");
  const declarations = (await formatGenerated(code, file.path, style)).trimEnd() + style.eol.repeat(2);
  const refusal = `${refuse}(${name}, ${checked}.error.issues)`;
  const plainly = `${canAnswer ? "return" : "throw"} ${refusal};`;
  const message = `${refusal}.content[0]?.text`;
  const check = [
    `const ${checked} = ${isAsync ? "await " : ""}${schema}.safeParse${isAsync ? "Async" : ""}(${args} ?? {});`,
    `if (${checked}${schema.endsWith("?") ? "?" : ""}.success === false) ${tasks && canAnswer ? refuseTaskCall(tasks.code, message, refusal) : plainly}`,
  ];
  if (unnamedIn) {
    const { edit, unpacking } = nameParameter(unnamedIn, placement.args[0]);
    edits.push(edit);
    if (unpacking) check.push(unpacking);
  }
  return [
    ...edits,
    insertAt(file, startWithComments({ file, node: topLevelOf(at) }), declarations),
    ...(await insertStatements(at, check.join("\n"))),
  ];
}
