import type * as t from "@babel/types";
import { keyName, unwrap } from "../syntax/ast.js";
import { isTestFile } from "../syntax/importers.js";
import type { Project } from "../syntax/project.js";
import { ownNodesOf } from "../syntax/vendored.js";

const NAME = /\bname["']?(?:: string)?\s*[:=]\s*["'`]([\w.:-]+)["'`]/g;
const GIVEN_NAME = /[tT]ool\(\s*["'`]([\w.:-]+)["'`]\s*,/g;
const SCHEMA_KEY = /schema|parameters|params|args/i;

/** The name of an object or a class that also has a schema and, unless that is plainly a tool's, a description. */
function toolNameOf(node: t.Node): string | undefined {
  const members = node.type === "ObjectExpression" ? node.properties : node.type === "ClassBody" ? node.body : [];
  const keys = members.map((one) => ("key" in one && keyName(one.key, false)) || "");
  const has = (pattern: RegExp): boolean => keys.some((key) => pattern.test(key));
  const named = members[keys.indexOf("name")];
  if (!named || !has(SCHEMA_KEY) || !has(/description|input_?schema/i)) return undefined;
  const value = "value" in named && named.value ? unwrap(named.value) : undefined;
  return value?.type === "StringLiteral" ? value.value : undefined;
}

/** Whether these are all that look like tools in the package's text. One may have been given a prefix. */
export function areAllWritten(project: Project, tools: { name: string }[]): boolean {
  const isKnown = (written = ""): boolean => tools.some(({ name }) => name.endsWith(written));
  return project.pkg.files.every((path) => {
    const text = project.isRuledOut(path) || isTestFile(project, path) ? "" : project.text(path);
    const showsOther = (pattern: RegExp): boolean => [...text.matchAll(pattern)].some(([, name]) => !isKnown(name));
    if (showsOther(GIVEN_NAME)) return false;
    const file = /escription|input_?schema/i.test(text) && showsOther(NAME) ? project.peek(path) : undefined;
    return (
      !file ||
      ownNodesOf(file)
        .flatMap((node) => toolNameOf(node) ?? [])
        .every((name) => isKnown(name))
    );
  });
}
