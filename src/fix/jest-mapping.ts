import { basename, join } from "node:path";
import type * as t from "@babel/types";
import { tryRegExp } from "../schema/patterns.js";
import { keyName } from "../syntax/ast.js";
import type { At } from "../syntax/parse.js";
import type { Project } from "../syntax/project.js";
import { walk } from "../syntax/walk.js";
import { namesInFolder } from "../workspace/paths.js";
import { applyEdits } from "./text/apply.js";
import { specifierFor } from "./text/imports.js";
import { setProperties } from "./text/object-literal.js";

const JEST_CONFIG = /^(?:jest\.(?:\w+\.)?config\.(?:[cm]?[jt]s|json)|package\.json)$/;

const keyOf = (property: t.Node): string | undefined =>
  property.type === "ObjectProperty" ? keyName(property.key, property.computed) : undefined;

function mapperIn(project: Project, path: string): At<t.ObjectExpression> | undefined {
  const file = project.text(path).includes("moduleNameMapper") ? project.peek(path) : undefined;
  let mapper: t.ObjectExpression | undefined;
  if (!file) return undefined;
  walk(file.ast.program, (node) => {
    if (node.type === "ObjectProperty" && keyOf(node) === "moduleNameMapper" && node.value.type === "ObjectExpression")
      mapper ??= node.value;
  });
  return mapper && { file, node: mapper };
}

/** Whether the keys map `.js` imports file by file, so that none of them covers this one. */
function lacksMapping(keys: (string | undefined)[], specifier: string): boolean {
  const patterns = keys.map((key) => tryRegExp(key ?? "", ""));
  // Jest cannot load such a config either.
  if (!patterns.every((one) => one !== undefined)) return false;
  return patterns.some(({ source }) => source.endsWith("\\.js$")) && !patterns.some((one) => one.test(specifier));
}

/** Jest finds `./a.ts` from an import of `./a.js` only through `moduleNameMapper`, which may have to name a new module. */
export function mapForJest(project: Project, module: string, importer: string): void {
  const file = project.peek(importer);
  const specifier = file && module.endsWith(".ts") ? specifierFor(file, module) : "";
  if (!specifier.endsWith(".js")) return;
  const { root } = project.pkg;
  const stem = basename(module, ".ts");
  for (const name of namesInFolder(root).filter((one) => JEST_CONFIG.test(one))) {
    const mapper = mapperIn(project, join(root, name));
    if (!mapper || !lacksMapping(mapper.node.properties.map(keyOf), specifier)) continue;
    const entry = { [`^(.+)/${stem.replace(/[^\w-]/g, "\\$&")}\\.js$`]: `$1/${stem}.ts` };
    project.change(mapper.file.path, applyEdits(mapper.file.text, setProperties(mapper, entry)));
  }
}
