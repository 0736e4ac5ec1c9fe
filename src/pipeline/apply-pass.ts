import { keepFormatted } from "../fix/format/keep-formatted.js";
import { preambleFor } from "../fix/preamble.js";
import type { FixSession } from "../fix/session.js";
import { supplyHelpers } from "../fix/support/supply.js";

/** Makes a pass's changes in memory, gives the changed files their helpers and layout, and tells which now differ. */
export async function applyPass(session: FixSession): Promise<string[]> {
  const { project, newModules, unsupplied } = session;
  const earlier = new Map(project.changed);
  const texts = [...session.texts()].filter(([file, text]) => text !== project.text(file));
  const paths = [...texts.map(([file]) => file), ...unsupplied];
  const before = new Map(paths.map((path) => [path, newModules.has(path) ? undefined : project.peek(path)]));
  for (const [file, text] of texts) project.change(file, text);
  await supplyHelpers(session, before);
  for (const [path, file] of before) {
    if (file && file.text !== project.text(path)) project.change(path, await keepFormatted(file, project.text(path)));
  }
  for (const [path, importer] of newModules) {
    const like = project.load(importer);
    if (like) project.change(path, preambleFor(path, like) + project.text(path));
  }
  return [...project.changed].flatMap(([file, text]) => (text === earlier.get(file) ? [] : [file]));
}
