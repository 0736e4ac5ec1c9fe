import { holdsDefinitions } from "../frameworks/json-definitions.js";
import { definitionsIn } from "../frameworks/written-names.js";
import { SCHEMA_KEYS } from "../schema/definition-keys.js";
import { isTestFile } from "../syntax/importers.js";
import { Project } from "../syntax/project.js";
import { isJsonPath } from "../workspace/extensions.js";
import type { Package } from "../workspace/types.js";

/** Matches the text of a file that may declare a tool and leave its calls to another. */
export const MAY_DECLARE = /\b(?:inputSchema|input_schema)\b|\bparameters["']?\s*:\s*\{\s*["']?(?:type|properties)\b/;

/** Names the tools that a file declares and whose calls it does not handle, which a transform cannot act on. */
export function unreachedIn(pkg: Package, file: string, source: string, handled: ReadonlySet<string>): string[] {
  if (!MAY_DECLARE.test(source)) return [];
  const project = new Project(pkg);
  if (source !== project.text(file)) project.change(file, source);
  if (isTestFile(project, file)) return [];
  if (isJsonPath(file)) {
    return holdsDefinitions(project, file) ? ["left alone: its tools are JSON. Run `toolstrict fix` on it."] : [];
  }
  const parsed = project.load(file);
  const cause = project.errors.get(file)?.message;
  if (!parsed) return [`left alone: it may declare tools, and ${cause}`];
  return definitionsIn(parsed, new RegExp(`^(?:${SCHEMA_KEYS.join("|")})$`))
    .filter(({ name }) => ![...handled].some((other) => other.endsWith(name)))
    .map(
      ({ name }) =>
        `${name}: left alone. Its calls are not handled in this file. Transform the file that handles them, or run \`toolstrict fix\`.`,
    );
}
