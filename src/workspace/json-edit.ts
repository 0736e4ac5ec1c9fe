import type { Node } from "jsonc-parser";
import { jsonc } from "./libraries.js";

// jsonc-parser's own `modify` reformats the lines around an edit. These copy the layout that is there.

function parse(text: string): Node {
  const root = jsonc().parseTree(text.replace(/^\uFEFF/, " "));
  if (root?.type !== "object") throw new Error("package.json is not a JSON object");
  return root;
}

function keysOf(object: Node): string[] {
  return (object.children ?? []).map((property) => String(property.children?.[0]?.value));
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

function splice(text: string, start: number, end: number, insert: string): string {
  return text.slice(0, start) + insert + text.slice(end);
}

function spaceBefore(text: string, node: Node): string {
  return text.slice(text.slice(0, node.offset).trimEnd().length, node.offset);
}

function colonOf(text: string, root: Node): string {
  const [key, value] = root.children?.[0]?.children ?? [];
  return key && value ? text.slice(endOf(key), value.offset) : ": ";
}

/** Puts `member` at `index` of an object or array that has members already. */
function insertMember(text: string, parent: Node, index: number, member: string): string {
  const members = parent.children ?? [];
  const last = members.at(-1) as Node;
  const space =
    spaceBefore(text, last) || (members.length === 1 && colonOf(text, parse(text)).endsWith(" ") ? " " : "");
  const next = members[index];
  return next
    ? splice(text, next.offset, next.offset, `${member},${space}`)
    : splice(text, endOf(last), endOf(last), `,${space}${member}`);
}

export function addDependency(text: string, name: string, spec: string, field = "dependencies"): string {
  const root = parse(text);
  const colon = colonOf(text, root);
  const entry = `${JSON.stringify(name)}${colon}${JSON.stringify(spec)}`;
  const block = jsonc().findNodeAtLocation(root, [field]);
  if (block?.type === "object" && block.children?.length) {
    return insertMember(text, block, sortedIndex(keysOf(block), name), entry);
  }

  const first = root.children?.[0];
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const outer = first ? spaceBefore(text, first) : `${eol}  `;
  const indent = outer.includes("\n") ? outer.slice(outer.lastIndexOf("\n") + 1) : undefined;
  const object =
    indent === undefined ? `{${outer}${entry}${outer}}` : `{${eol}${indent}${indent}${entry}${eol}${indent}}`;
  if (block) return splice(text, block.offset, endOf(block), object);

  const property = `"${field}"${colon}${object}`;
  if (!first) return splice(text, root.offset, endOf(root), `{${outer}${property}${eol}}`);
  const index = keysOf(root).indexOf("devDependencies");
  return insertMember(text, root, index === -1 ? Infinity : index, property);
}

/** Where `name` goes in a sorted list, by npm's order or by code point; in any other list, at the end. */
function sortedIndex(keys: string[], name: string): number {
  const orders = [(a: string, b: string) => a.localeCompare(b, "en") <= 0, (a: string, b: string) => a <= b];
  const precedes = orders.find((order) => keys.slice(1).every((key, index) => order(keys[index] ?? "", key)));
  return precedes ? keys.filter((key) => precedes(key, name)).length : keys.length;
}

/** Takes `name` out of the object at `field`, and the field itself if nothing else is in it. */
export function removeDependency(text: string, field: string, name: string): string {
  const root = parse(text);
  const block = jsonc().findNodeAtLocation(root, [field]);
  if (!block || !keysOf(block).includes(name)) return text;
  const [parent, key] = block.children?.length === 1 ? [root, field] : [block, name];
  const index = keysOf(parent).indexOf(key);
  const members = parent.children ?? [];
  const [previous, member, next] = [members[index - 1], members[index] as Node, members[index + 1]];
  if (previous) return splice(text, endOf(previous), endOf(member), "");
  return splice(text, member.offset, next?.offset ?? endOf(member), "");
}

export function appendToList(text: string, field: string, value: string): string {
  const list = jsonc().findNodeAtLocation(parse(text), [field]);
  if (list?.type !== "array") return text;
  if (list.children?.length) return insertMember(text, list, Infinity, JSON.stringify(value));
  return splice(text, list.offset, endOf(list), JSON.stringify([value]));
}
