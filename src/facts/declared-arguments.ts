import { ANY, type ArgumentPath, type Schema } from "../schema/types.js";
import { keysOf, nodesAt, nodesUnder, typesOf, type SchemaNode } from "./schema-paths.js";

export interface DeclaredArgument {
  path: ArgumentPath;
  nodes: [SchemaNode, ...SchemaNode[]];
}

const DEEPEST = 8;

/** The arguments that a schema declares, outermost first. What several reach by reference is looked into once. */
export function declaredArguments(root: Schema): DeclaredArgument[] {
  const found: DeclaredArgument[] = [];
  const opened = new Set<Schema>();
  const places = [{ path: [] as ArgumentPath, nodes: nodesAt(root, []) }];
  for (const { path, nodes } of places) {
    const [first, ...others] = nodes;
    if (!first) continue;
    if (path.length > 0) found.push({ path, nodes: [first, ...others] });
    if (others.length === 0 && !first.node.properties && !first.node.items) continue;
    const fresh = [first, ...others].filter(({ node }) => !opened.has(node));
    for (const { node } of fresh) opened.add(node);
    if (path.length >= DEEPEST) continue;
    const keys = [...keysOf(fresh), ...(fresh.some(({ node }) => node.items) ? [ANY] : [])];
    for (const key of new Set(keys)) places.push({ path: [...path, key], nodes: nodesUnder(root, nodes, key) });
  }
  return found;
}

/** Whether it is a string, and nothing says which strings. */
export function isFreeString({ nodes }: DeclaredArgument): boolean {
  const types = typesOf(nodes).filter((type) => type !== "null");
  const hasForm = nodes.some(({ node }) => (node.enum ?? node.const ?? node.pattern ?? node.format) !== undefined);
  return types.length > 0 && types.every((type) => type === "string") && !hasForm;
}

export const descriptionOf = ({ nodes }: DeclaredArgument): string =>
  nodes.find(({ node }) => node.description)?.node.description ?? "";

/** `sendSMSMessage` and `send-sms-message` both give `send sms message`. */
export const wordsOf = (name: string): string =>
  name
    .replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[\W_]+/g, " ")
    .trim()
    .toLowerCase();
