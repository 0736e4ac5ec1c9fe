import type { Node } from "@babel/types";
import { closure } from "../schema/collections.js";
import { tryRegExp } from "../schema/patterns.js";
import { boundNames, isCall, isFunction, isMember, lastName, propertyNamed, unwrap } from "../syntax/ast.js";
import { walk } from "../syntax/walk.js";
import { perObject } from "../workspace/cache.js";
import { isHelperName, usualName } from "./helpers/catalogue.js";
import type { GuardFile } from "./read.js";
import { stringValueOf } from "./shape.js";
import { COMMONJS_EXPORTS, type TopLevel } from "./statements.js";
import { listOf } from "./table.js";

/** A change by hand to what a tool's check rests on. */
export interface Edit {
  kind: "guard" | "helper" | "table" | "schema";
  name: string;
  node: Node;
  /** Whether the node is in the support module. */
  isInSupport?: boolean;
}

/** These only word a refusal. The last five are of format 1. */
const WORDING = /^(?:describeIssue|keysAt|\w+_MESSAGE|describeIssues|describeProblem|flattenIssues|shapesAt|clipText)$/;
const ID_PATTERN = /^(?:OPTIONAL_)?(?:ID|NUMERIC_ID|UUID|BROAD_ID|ID_OR_NAME)(?:_TEXT)?$/;
const NOT_IDS = ["a b", 'a"b', "a'b", "a?b", "a#b", "a&b", "a<b", "a(b", "a\nb"];

const localsOf = perObject(({ declaration }: TopLevel): Set<string> => {
  const locals = new Set<string>();
  walk(declaration, (node) => {
    const patterns = isFunction(node) ? node.params : node.type === "VariableDeclarator" ? [node.id] : [];
    for (const name of patterns.flatMap(boundNames)) locals.add(name);
  });
  return locals;
});

/** The declarations that a statement refers to. In a user's file, a local variable may have the name of another. */
function usedBy({ declared, table }: GuardFile, statement: TopLevel): TopLevel[] {
  return [...statement.shape.uses].flatMap((name) => {
    const other = declared.get(name);
    return other && other !== statement && other !== table && !localsOf(statement).has(name) ? other : [];
  });
}

function alwaysRefuses({ declaration }: TopLevel): boolean {
  const answers: (Node | null | undefined)[] = [];
  walk(declaration, (node) => {
    if (node.type === "ReturnStatement") answers.push(node.argument && unwrap(node.argument));
    return node === declaration || !isFunction(node);
  });
  const isRefusal = (answer: Node | null | undefined): boolean => {
    const success = answer?.type === "ObjectExpression" ? propertyNamed(answer, "success") : undefined;
    return success?.type === "ObjectProperty" && success.value.type === "BooleanLiteral" && !success.value.value;
  };
  return answers.length > 0 && answers.every(isRefusal);
}

function refusesNonIds({ name, declaration }: TopLevel): boolean {
  // A pattern of format 1 has no other test beside it.
  const samples = name.includes("_TEXT") ? NOT_IDS : [...NOT_IDS, "../a"];
  const init = declaration.type === "VariableDeclaration" ? declaration.declarations[0]?.init : undefined;
  const pattern = init?.type === "RegExpLiteral" ? tryRegExp(init.pattern, init.flags) : undefined;
  return pattern !== undefined && samples.every((text) => text.search(pattern) < 0);
}

/** Whether a helper, however it was changed, cannot let a call through that it used to stop. */
function isHarmless(helper: TopLevel): boolean {
  const name = usualName(helper.name);
  if (name === "refuseCall") return alwaysRefuses(helper);
  if (ID_PATTERN.test(name)) return refusesNonIds(helper);
  return WORDING.test(name) || helper.declaration.type.startsWith("TS");
}

/** Where the program changes a table after it is made, or a row that is no plain pair could replace the tool's. */
function tableEditFinder({ statements, table }: GuardFile): (key: string) => Node[] {
  if (!table) return () => [];
  const rows = listOf(table)?.elements ?? [];
  const keys = rows.map((row) => (row?.type === "ArrayExpression" ? stringValueOf(row.elements[0]) : undefined));
  const lastIndexes = new Map(keys.map((key, index) => [key, index]));
  const oddRows = rows.flatMap((node, index) => (node && keys[index] === undefined ? { node, index } : []));
  /** Without a key, it may concern any tool. */
  const changes: { node: Node; key?: string }[] = [];
  const isTable = (node: Node): boolean => node.type === "Identifier" && node.name === table.name;
  for (const statement of statements.filter((one) => !one.stamp && one.shape.uses.has(table.name))) {
    walk(statement.node, (node) => {
      if (node.type === "AssignmentExpression" && isTable(isMember(node.left) ? node.left.object : node.left))
        changes.push({ node });
      if (!isCall(node) || !isMember(node.callee) || !isTable(node.callee.object)) return;
      if (/^(?:set|delete|clear)$/.test(lastName(node.callee) ?? ""))
        changes.push({ node, key: stringValueOf(node.arguments[0]) });
    });
  }
  return (key) =>
    [
      ...oddRows.filter(({ index }) => index > (lastIndexes.get(key) ?? -1)),
      ...changes.filter((change) => (change.key ?? key) === key),
    ].map(({ node }) => node);
}

/** The file as if it declared the helpers that it imports. */
function withHelpersOf(support: GuardFile, file: GuardFile): GuardFile {
  const imported = [...support.declared].filter(([name, one]) => {
    const own = file.declared.get(name);
    return !one.isImport && (!own || own.isImport || (!own.stamp && !file.isChanged(own)));
  });
  const isChanged = (one: TopLevel): boolean => (support.statements.includes(one) ? support : file).isChanged(one);
  return { ...file, declared: new Map([...file.declared, ...imported]), isChanged };
}

/** Tells what was changed by hand on the way from a file's guard to each of its schemas, there or in the support module. */
export function editFinder(own: GuardFile, support?: GuardFile): (key: string) => Edit[] {
  const file = support ? withHelpersOf(support, own) : own;
  const { isChanged } = file;
  const tableEdits = tableEditFinder(file);
  const rows = new Map(file.rows.map((row) => [row.key, row]));
  const editOf = (kind: Edit["kind"], statement: TopLevel): Edit => ({
    kind,
    name: statement.name,
    node: statement.declaration,
    isInSupport: support?.statements.includes(statement),
  });
  // What the user's own code calls is the user's too, and is not told again.
  const reach = (start: TopLevel[]): TopLevel[] => [
    ...closure(start, (statement) => (isChanged(statement) && !statement.stamp ? [] : usedBy(file, statement))),
  ];

  const checking = closure(file.guards, (one) => (isChanged(one) || isHarmless(one) ? [] : usedBy(file, one)));
  const exported = file.declared.get(COMMONJS_EXPORTS);
  const ofRuntime = [...checking]
    .filter((statement) => isChanged(statement) && !isHarmless(statement))
    .map((statement) => editOf(file.guards.includes(statement) ? "guard" : "helper", statement));
  if (exported?.stamp && exported.isUsers && !file.guards.every(({ name }) => exported.shape.uses.has(name)))
    ofRuntime.push(editOf("guard", exported));

  return (key) => {
    const row = rows.get(key);
    const changed = reach(row?.schema ? [row.schema] : []).filter(isChanged);
    const helpers = changed.filter((one) => one.stamp?.role === "helper" || isHelperName(one.name));
    const schema = changed.find((one) => !helpers.includes(one));
    const ofRow: Edit[] = row && !row.isGenerated ? [{ kind: "schema", name: key, node: row.value }] : [];
    return [
      ...ofRuntime,
      ...tableEdits(key).map((node): Edit => ({ kind: "table", name: file.table?.name ?? "", node })),
      ...helpers.filter((helper) => !isHarmless(helper)).map((helper) => editOf("helper", helper)),
      ...(schema && ofRow.length === 0 ? [editOf("schema", schema)] : ofRow),
    ];
  };
}
