import type { Node } from "@babel/types";
import { emptySite, type Site, type Tool } from "../model/site.js";
import { propertyNamed, unwrap } from "../syntax/ast.js";
import type { SourceFile } from "../syntax/parse.js";
import type { Project } from "../syntax/project.js";
import { matchesOwn, walkOwn } from "../syntax/vendored.js";

/** What a server that speaks the protocol by hand must compare a request's method with. */
export const SERVES_BY_HAND = /(?:case|==) ?["'`]tools\/call["'`]|["']tools\/call["'] ?[:(]/;

/** The object literals of a file that have a name and one of these keys for a schema. */
export function definitionsIn(file: SourceFile, schemaKeys = ["inputSchema"]): Pick<Tool, "name" | "at">[] {
  const found: Pick<Tool, "name" | "at">[] = [];
  walkOwn(file, (node: Node) => {
    const name =
      node.type === "ObjectExpression" &&
      schemaKeys.some((key) => propertyNamed(node, key)) &&
      propertyNamed(node, "name");
    const value = name && name.type === "ObjectProperty" ? unwrap(name.value) : undefined;
    if (name && value?.type === "StringLiteral") found.push({ name: value.value, at: { file, node: name } });
  });
  return found;
}

/** The tools of a server that no framework knows, which must not go unmentioned. */
export function strayDefinitions(project: Project, candidates: string[], known: Site[]): Site[] {
  const speaker = candidates.find((path) => SERVES_BY_HAND.test(project.text(path)));
  if (speaker === undefined) return [];

  const claimed = new Set(known.flatMap(({ tools }) => tools.map(({ name }) => name)));
  const hasSites = known.some(({ framework }) => framework.startsWith("mcp"));
  // Beside a server that was found, an unclaimed definition is more often dead code than a second server.
  const paths = (
    hasSites ? candidates.filter((path) => SERVES_BY_HAND.test(project.text(path))) : project.pkg.files
  ).filter((path) => matchesOwn(project.text(path), /inputSchema/) && !known.some(({ at }) => at.file.path === path));
  const tools = paths
    .flatMap((path) => project.load(path) ?? [])
    .flatMap((file) => definitionsIn(file))
    .filter(({ name }) => !claimed.has(name))
    .map(({ name, at }): Tool => {
      const message = "This tool is not served through the SDK's `tools/call`, so its handler was not found.";
      const advice =
        "Check its arguments where `tools/call` is handled. `toolstrict convert` writes the Zod for a schema.";
      return {
        name,
        at,
        schema: undefined,
        validation: { by: "unknown" },
        limitations: [{ at, message, advice, effect: "skipped" }],
      };
    });
  const [first] = tools;
  return first ? [{ ...emptySite("mcp-by-hand", first.at), tools }] : [];
}
