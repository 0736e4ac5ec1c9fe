import type { NewExpression, Node, Statement } from "@babel/types";
import { isCall, keyName, type Call } from "./ast.js";
import type { SourceFile } from "./parse.js";
import { walk } from "./walk.js";
import { perObject } from "../workspace/cache.js";

/** esbuild, Bun and Rolldown head each file of a bundle with a comment that gives its path. */
const FILE_HEADING = /^\/\/(?: |#region )(\S+\.(?:[cm]?[jt]sx?|json))$/m;
const PACKAGE_PATH = /^.*node_modules\/((?:@[^/]+\/)?[^/]+)/;

interface Section {
  start: number;
  vendor: string | undefined;
}

const sectionsOf = perObject((file: SourceFile): Section[] =>
  (file.ast.comments ?? []).flatMap(({ type, value, start = 0, loc }) => {
    const path = type === "CommentLine" && loc?.start.column === 0 ? FILE_HEADING.exec(`//${value}`)?.[1] : undefined;
    return path ? [{ start, vendor: PACKAGE_PATH.exec(path)?.[1] }] : [];
  }),
);

/** The third party's package that a node of a bundle was copied from. */
export const vendorOf = (file: SourceFile, node: Pick<Node, "start">): string | undefined =>
  sectionsOf(file).findLast(({ start }) => start <= (node.start ?? 0))?.vendor;

/** A file's top-level statements, less those that a bundler copied into it. */
export const ownStatementsOf = (file: SourceFile): Statement[] =>
  file.ast.program.body.filter((node) => !vendorOf(file, node));

/** Visits the nodes of those statements. */
export function walkOwn(file: SourceFile, visit: (node: Node) => boolean | void): void {
  for (const statement of ownStatementsOf(file)) walk(statement, visit);
}

/** The nodes of those statements, in source order. Several searches share the list, as a walk costs a third of a parse. */
export const ownNodesOf = perObject((file: SourceFile): readonly Node[] => {
  const nodes: Node[] = [];
  walkOwn(file, (node) => void nodes.push(node));
  return nodes;
});

/** Those that are calls, with or without `new`. */
export const ownCallsOf = perObject((file: SourceFile): readonly (Call | NewExpression)[] =>
  ownNodesOf(file).filter((node) => isCall(node) || node.type === "NewExpression"),
);

/** A file's text, less the packages that a bundler copied into it. It takes no parse. */
export function ownPartsOf(text: string): string[] {
  if (!text.includes("node_modules/")) return [text];
  // Each part follows the path in its heading.
  const pieces = text.split(FILE_HEADING);
  return pieces.filter((_, index) => index % 2 === 0 && !PACKAGE_PATH.test(pieces[index - 1] ?? ""));
}

/** Whether those parts match a pattern. */
export const matchesOwn = (text: string, pattern: RegExp): boolean =>
  ownPartsOf(text).some((part) => pattern.test(part));

const REQUEST_SCHEMAS = new Map<string | null | undefined, string>([
  ["tools/call", "CallToolRequestSchema"],
  ["tools/list", "ListToolsRequestSchema"],
]);

/** The SDK's name for a call such as `a.extend({ method: b("tools/call") })`, which is all that a minifier leaves of it. */
export function requestSchemaName({ arguments: [shape] }: Pick<Call, "arguments">): string | undefined {
  const first = shape?.type === "ObjectExpression" ? shape.properties[0] : undefined;
  if (first?.type !== "ObjectProperty" || !isCall(first.value) || keyName(first.key, first.computed) !== "method") {
    return undefined;
  }
  const [method] = first.value.arguments;
  if (method?.type === "TemplateLiteral") return REQUEST_SCHEMAS.get(method.quasis[0]?.value.cooked);
  return method?.type === "StringLiteral" ? REQUEST_SCHEMAS.get(method.value) : undefined;
}
