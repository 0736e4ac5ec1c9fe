import { perObject } from "../workspace/cache.js";
import { isMember, keyName, lastName, unwrap } from "./ast.js";
import { importedModuleOf, topLevelOf } from "./imports.js";
import type { At, SourceFile } from "./parse.js";
import { bindingOf } from "./scope.js";
import { nodeSpecifier } from "./specifiers.js";

/** The export that `a`, `module.a` or compiled `(0, module.a)` means, where the top of the file imports it. */
export function importOf({ file, node: expression }: At): { module: string; name: string | undefined } | undefined {
  const node = unwrap(expression);
  if (node.type === "SequenceExpression") return importOf({ file, node: node.expressions.at(-1) ?? node });
  const variable = isMember(node) ? unwrap(node.object) : node;
  if (variable.type !== "Identifier") return undefined;
  const binding = bindingOf({ file, node: variable }, variable.name);
  const [declaration] = binding?.scope.type === "Program" ? binding.declarations : [];
  const statement = declaration && topLevelOf({ file, node: declaration });
  const isLater = statement?.type === "VariableDeclaration" && statement.declarations[0] !== declaration;
  const source = statement && !isLater ? importedModuleOf(statement) : undefined;
  if (!declaration || source === undefined) return undefined;

  const module = nodeSpecifier(source);
  if (isMember(node)) return { module, name: lastName(node) };
  if (declaration.type === "ImportSpecifier") return { module, name: keyName(declaration.imported, false) };
  if (declaration.type !== "VariableDeclarator") return { module, name: undefined };
  const { id, init } = declaration;
  if (id.type !== "ObjectPattern") return { module, name: init ? lastName(init) : undefined };
  const property = id.properties.find((one) => one.type === "ObjectProperty" && lastName(one.value) === variable.name);
  return { module, name: property?.type === "ObjectProperty" ? keyName(property.key, property.computed) : undefined };
}

/** The names that a file's imports and `require`s rename, as `make` in `import { createTool as make }`. */
const renamedIn = perObject(({ ast }: SourceFile) => {
  const names = new Map<string | undefined, string | undefined>();
  for (const statement of ast.program.body) {
    for (const one of statement.type === "ImportDeclaration" ? statement.specifiers : [])
      if (one.type === "ImportSpecifier") names.set(one.local.name, keyName(one.imported, false));
    const id = statement.type === "VariableDeclaration" && importedModuleOf(statement) && statement.declarations[0]?.id;
    for (const one of id && id.type === "ObjectPattern" ? id.properties : [])
      if (one.type === "ObjectProperty") names.set(lastName(one.value), keyName(one.key, one.computed));
  }
  return names;
});

/** The last name in an expression, as its module exports it. Quicker than `importOf`, as it does not mind shadowing. */
export const exportedName = ({ file, node }: At): string =>
  (node.type === "Identifier" && renamedIn(file).get(node.name)) || (lastName(node) ?? "");
