import type * as t from "@babel/types";
import { ANY } from "../../schema/types.js";
import { isTypeScriptPath } from "../../workspace/extensions.js";
import { ancestorsOf, isCall, isFunction, isMember, keyName, lastName, type Call } from "../ast.js";
import type { At, SourceFile } from "../parse.js";
import type { Project } from "../project.js";
import { walk } from "../walk.js";

/** A type annotation, and the way from the value that it describes to the one that was asked about. */
interface Expectation {
  type: At;
  path: string[];
}

const PASSES_ON = new Set([
  "ConditionalExpression",
  "LogicalExpression",
  "ParenthesizedExpression",
  "ObjectExpression",
  "AwaitExpression",
]);

const annotationOf = (node: t.Node | undefined): t.Node | undefined =>
  node?.type === "TSParameterProperty" || node?.type === "AssignmentPattern"
    ? annotationOf("left" in node ? node.left : node.parameter)
    : (node && "typeAnnotation" in node && node.typeAnnotation) || undefined;

/** The annotations of the variables and fields of one name in a file. */
function typesOfName(file: SourceFile, name: string | undefined): At[] {
  const types: At[] = [];
  walk(file.ast.program, (node) => {
    const id = node.type === "VariableDeclarator" ? node.id : node.type === "ClassProperty" ? node.key : undefined;
    const type = id && keyName(id, false) === name ? (annotationOf(id) ?? annotationOf(node)) : undefined;
    if (type) types.push({ file, node: type });
  });
  return types;
}

/** The annotations of one parameter of the package's functions and methods of one name. */
function parameterTypes(project: Project, name: string, index: number): At[] {
  const declares = new RegExp(
    `\\b${name.replaceAll("$", "\\$")}\\b\\s*(?:=\\s*(?:async\\s*)?)?(?:<[^(]{0,200}>)?\\(\\s*[\\w{.]`,
  );
  const files = project.pkg.allFiles().filter((path) => isTypeScriptPath(path) && declares.test(project.text(path)));
  const types: At[] = [];
  for (const file of files.flatMap((path) => project.peek(path) ?? [])) {
    walk(file.ast.program, (node) => {
      const id = "key" in node ? node.key : "id" in node ? node.id : undefined;
      const callee =
        node.type === "VariableDeclarator" ? node.init : "value" in node ? (node.value as t.Node | null) : node;
      if (!id || typeof id !== "object" || !callee?.type || !isFunction(callee) || keyName(id, false) !== name) return;
      const type = annotationOf(callee.params[index]);
      if (type) types.push({ file, node: type });
    });
  }
  return types;
}

function expectedOfArgument(
  project: Project,
  file: SourceFile,
  call: Call,
  argument: t.Node,
  path: string[],
): Expectation[] {
  const name = lastName(call.callee);
  if (isMember(call.callee) && (name === "push" || name === "unshift" || name === "set" || name === "add")) {
    return typesOfName(file, lastName(call.callee.object)).map((type) => ({ type, path: [ANY, ...path] }));
  }
  const index = call.arguments.findIndex((one) => one === argument);
  return name === undefined ? [] : parameterTypes(project, name, index).map((type) => ({ type, path }));
}

/** The annotations that TypeScript checks an expression against, as far as syntax tells. */
export function expectedTypesOf(project: Project, at: At): Expectation[] {
  const { file } = at;
  const ancestors = ancestorsOf(at);
  const path: string[] = [];
  const found: Expectation[] = [];
  const expect = (node: t.Node | null | undefined): Expectation[] =>
    node ? [...found, { type: { file, node }, path: [...path] }] : found;
  let child = at.node;
  for (let parent = ancestors.pop(); parent; [child, parent] = [parent, ancestors.pop()]) {
    if (parent.type === "ObjectProperty") path.unshift(keyName(parent.key, parent.computed) ?? ANY);
    else if (parent.type === "ArrayExpression") path.unshift(ANY);
    else if (parent.type === "SpreadElement" && ancestors.at(-1)?.type === "ArrayExpression") path.shift();
    else if (parent.type === "TSSatisfiesExpression")
      found.push({ type: { file, node: parent.typeAnnotation }, path: [...path] });
    else if (parent.type === "TSAsExpression" && file.text.startsWith("const", parent.typeAnnotation.start ?? 0))
      continue;
    else if (parent.type === "VariableDeclarator") return expect(annotationOf(parent.id));
    else if (parent.type === "ClassProperty") return expect(parent.typeAnnotation);
    else if (parent.type === "ArrowFunctionExpression") return expect(parent.returnType);
    else if (parent.type === "ReturnStatement") return expect(ancestors.findLast(isFunction)?.returnType);
    else if (parent.type === "AssignmentExpression")
      return typesOfName(file, lastName(parent.left)).map((type) => ({ type, path }));
    else if (isCall(parent)) return [...found, ...expectedOfArgument(project, file, parent, child, path)];
    else if (!PASSES_ON.has(parent.type)) break;
  }
  return found;
}
