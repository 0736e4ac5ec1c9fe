import { helperFor, isHelperName } from "../../generated/helpers/catalogue.js";
import { importedHelpers } from "../../generated/helpers/imports.js";
import type { TextEdit } from "../../model/change.js";
import { textOf, type At } from "../../syntax/parse.js";
import type { Project } from "../../syntax/project.js";
import { removeStatement } from "../text/drop-import.js";
import { replace } from "../text/edits.js";
import { addImport, importList, specifierFor } from "../text/imports.js";
import { dialectOf } from "./dialect.js";

/** The edits that make a file import just these helpers, each under its local name, from the module at `path`. */
export async function importHelpers(
  project: Project,
  user: At,
  names: ReadonlyMap<string, string>,
  path: string,
): Promise<TextEdit[]> {
  const { file } = user;
  const dialect = dialectOf(project, file);
  const old = importedHelpers(file.ast);
  if ([...names.keys()].sort().join() === [...(old?.names.keys() ?? [])].sort().join()) return [];
  if (old && names.size === 0) return [removeStatement(file, old.node)];

  const list = [...names]
    .map(([local, imported]) => ({
      imported,
      local,
      isType: isHelperName(imported) && helperFor(imported, dialect).isType,
    }))
    .sort((a, b) => a.imported.localeCompare(b.imported, "en"));
  const withList = (at: At): TextEdit =>
    replace(
      at,
      textOf(at).replace(/\{[^}]*\}/, () => importList(file, list)),
    );
  const edit = old ? withList({ file, node: old.node }) : addImport(user, list, specifierFor(file, path));
  const statement = edit.text.trim();
  // The user's formatter would put the names of a long import on lines of their own.
  const formatted = statement.length > 80 ? (await dialect.format(statement)).trim() : statement;
  return [{ ...edit, text: edit.text.replace(statement, () => formatted) }];
}
