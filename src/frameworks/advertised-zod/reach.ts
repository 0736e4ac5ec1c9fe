import { basename } from "node:path";
import type * as t from "@babel/types";
import type { Slot } from "../../facts/zod/calls.js";
import { schemaNameFor } from "../../generated/table.js";
import { IDENTIFIER, namedProperties, valueOfBinding } from "../../interpret/in-sight.js";
import type { LookupCase } from "../../model/enforcement.js";
import { importedZodName, moduleSystemOf, topLevelOf } from "../../syntax/imports.js";
import { ancestorsOf, boundNames, contains, isCall, isFunction, parentOf, unwrap } from "../../syntax/ast.js";
import { importersOf } from "../../syntax/importers.js";
import type { Machine } from "../../interpret/machine.js";
import { getMember } from "../../interpret/members.js";
import type { Module } from "../../interpret/modules.js";
import { identifiersIn } from "../../syntax/names.js";
import type { At, SourceFile } from "../../syntax/parse.js";
import { variesWith } from "../../syntax/references.js";
import { scopeOf } from "../../syntax/scope.js";
import { detectStyle, quoted } from "../../syntax/style.js";
import { vendorOf } from "../../syntax/vendored.js";
import { is, ownValue, type Value } from "../../interpret/values.js";
import { lookupsIn } from "./tables.js";

type Reference = Omit<LookupCase, "names">;

function chainOf(expression: t.Node): Reference["chain"] | undefined {
  const node = unwrap(expression);
  if (node.type === "Identifier") return [node.name];
  if (node.type !== "MemberExpression" || node.computed || node.property.type !== "Identifier") return undefined;
  const head = chainOf(node.object);
  return head && [...head, node.property.name];
}

const isTypeImport = ({ ast }: SourceFile, name: string): boolean =>
  ast.program.body.some(
    (node) =>
      node.type === "ImportDeclaration" &&
      node.specifiers.some(
        (one) =>
          one.local.name === name && (node.importKind === "type" || ("importKind" in one && one.importKind === "type")),
      ),
  );

function valueOf(m: Machine, { file, scope }: Module, [name, ...keys]: Reference["chain"]): Value {
  const binding = isTypeImport(file, name) ? undefined : scope.bindings.get(name);
  const at = { file, node: file.ast.program };
  const root = binding && valueOfBinding(binding);
  return keys.reduce((value, key) => (value === undefined ? value : getMember(m, at, value, key)), root);
}

/** The top-level variable of a module that is the schema, or that has it as a property. */
function declaredIn({ scope }: Module, zod: Value): Reference["chain"] | undefined {
  const variables = [...scope.bindings].filter(([name]) => IDENTIFIER.test(name) && name !== "exports");
  const direct = variables.find(([, { value }]) => value === zod);
  if (direct) return [direct[0]];
  for (const [name, { value }] of variables) {
    const key = namedProperties(value).find(([, part]) => part === zod);
    if (key) return [name, key[0]];
  }
  return undefined;
}

/** The same for a schema in a table of tools: `tools.refund.schema`, or a search of a list. */
function tabledIn({ scope, file }: Module, zod: Value, tool: string): Reference["chain"] | undefined {
  const code = quoted(tool, detectStyle(file.text));
  for (const [name, { value }] of scope.bindings) {
    if (!IDENTIFIER.test(name) || /^(?:exports|module)$/.test(name)) continue;
    const [lookup] = lookupsIn(value, tool, code, zod);
    if (lookup) return [name, lookup];
    for (const [key, entry] of namedProperties(value)) {
      const inner = namedProperties(entry).find(([, part]) => part === zod);
      if (inner && key === tool) return [name, key, inner[0]];
    }
  }
  return undefined;
}

function exportOf({ scope, exports, commonJs }: Module, name: string): string | undefined {
  const { value } = scope.bindings.get(name) ?? {};
  const exported = ownValue(commonJs, "exports");
  const names = is(exported, "object") ? [...exported.props.keys()] : [...exports.keys()];
  const isIt = (key: string): boolean => (commonJs ? ownValue(exported, key) : exports.get(key)?.()) === value;
  return [name, ...names].find((key) => key !== "default" && IDENTIFIER.test(key) && isIt(key));
}

function whyNotImport({ project }: Machine, host: Module, file: SourceFile): string | undefined {
  const place = `Its Zod is in ${basename(file.path)}`;
  // Importing it back could run a server's entry point in whatever else uses the dispatcher.
  if (importersOf(project, [host.file.path]).includes(file.path))
    return `${place}, which imports the dispatcher's file. Move the schemas to a module of their own.`;
  const isAlike = moduleSystemOf(file) === moduleSystemOf(host.file) && file.language === host.file.language;
  if (!isAlike || !/\.[cm]?[jt]s$/.test(file.path) || !project.pkg.allFiles().includes(file.path))
    return `${place}, whose import cannot be written here.`;
  return undefined;
}

const takesExport = ({ project }: Machine, file: SourceFile): boolean =>
  moduleSystemOf(file) === "esm" && project.isSelected(file.path) && !project.problem(file.path);

function importFrom(m: Machine, host: Module, source: Module, [name, ...keys]: Reference["chain"]): Reference | string {
  const { file } = source;
  const exported = exportOf(source, name);
  if (exported && valueOf(m, host, [exported]) === valueOf(m, source, [name])) return { chain: [exported, ...keys] };
  const obstacle = whyNotImport(m, host, file);
  if (obstacle) return obstacle;
  if (exported) return { chain: [exported, ...keys], from: file };
  const toExport = file.ast.program.body.find(
    (node) => node.type === "VariableDeclaration" && boundNames(node).includes(name) && !vendorOf(file, node),
  );
  return toExport && takesExport(m, file) && !source.exports.has(name)
    ? { chain: [name, ...keys], from: file, toExport }
    : `Its Zod is in ${basename(file.path)}, which does not export it.`;
}

/** Whether a schema that is written in place means the same as a constant above its top-level statement. */
function canHoist(at: At): boolean {
  const { file, node } = at;
  const statement = topLevelOf(at);
  const isDeferred = ancestorsOf(at).some((one) => isFunction(one) || one.type === "ClassBody");
  const isSteady = (mention: t.Identifier): boolean => {
    const scope = scopeOf({ file, node: mention }, mention.name);
    if (contains(node, scope)) return true;
    // In a function, anything but Zod itself may have changed since the file was loaded.
    if (scope !== file.ast.program || (isDeferred && mention.name !== importedZodName(file))) return false;
    return !boundNames(statement).includes(mention.name);
  };
  return (
    isCall(node) && !vendorOf(file, statement) && !variesWith(node, new Set()) && identifiersIn(node).every(isSteady)
  );
}

/** Gives a name to a schema that is written inside its tool's definition. */
export function hoist(m: Machine, file: SourceFile, { value }: Slot, tool: string): Reference | undefined {
  if (!is(value, "opaque") || parentOf(value.at).node.type === "VariableDeclarator" || !canHoist(value.at))
    return undefined;
  const reference: Reference = { chain: [schemaNameFor(tool)], toHoist: value.at };
  const from = value.at.file;
  if (from === file) return reference;
  const canImport = takesExport(m, from) && !whyNotImport(m, m.modules.get(file.path) as Module, from);
  return canImport ? { ...reference, from } : undefined;
}

/** How a file can name a Zod schema, or why it cannot. */
export function reach(m: Machine, file: SourceFile, { value, at }: Slot, tool: string): Reference | string {
  const host = m.modules.get(file.path) as Module;
  const written = at && chainOf(at.node);
  if (written && valueOf(m, host, written) === value) return { chain: written };
  const own = declaredIn(host, value);
  if (own) return { chain: own };
  const maker = is(value, "opaque") ? m.modules.get(value.at.file.path) : undefined;
  for (const source of new Set([...(maker ? [maker] : []), ...m.modules.values()])) {
    const chain = declaredIn(source, value);
    if (chain) return importFrom(m, host, source, chain);
  }
  for (const source of new Set([host, ...(maker ? [maker] : []), ...m.modules.values()])) {
    const chain = tabledIn(source, value, tool);
    if (chain) return source === host ? { chain } : importFrom(m, host, source, chain);
  }
  return "Its Zod is not a constant at the top level of a file, so the dispatcher cannot name it.";
}
