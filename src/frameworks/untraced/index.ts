import { skipped, skippedSite, type Limitation, type Site } from "../../model/site.js";
import { ancestorsOf, boundNames, isCall, isFunction } from "../../syntax/ast.js";
import { isTestFile } from "../../syntax/importers.js";
import type { Machine } from "../../interpret/machine.js";
import { excerpt } from "../../syntax/parse.js";
import type { Project } from "../../syntax/project.js";
import { awaitsCaller, moduleOf } from "../../interpret/provenance.js";
import { nodeSpecifier } from "../../syntax/specifiers.js";
import { is, optionsOf, present, type ArrayValue, type Value } from "../../interpret/values.js";
import { isMethod } from "../mcp-registration/aliases.js";
import type { Library } from "../framework.js";
import { anyLibraryOf, isReadBy, KNOWN_LIBRARIES, libraryOf, UNTRACED_MCP } from "../libraries/known.js";
import { USES_LIBRARY } from "../prefilter.js";
import { usesIn, type Use } from "./uses.js";

const SERVES_OTHER_THINGS =
  /\.(?:(?:register|add)(?:Resource|Prompt)\w*|resource|prompt)\(|List(?:Resources|ResourceTemplates|Prompts)RequestSchema|["'](?:resources|prompts)\/list["']/;
const MAY_ADD_TOOLS = /[tT]ools?\(|Tools?RequestSchema|["']tools\/(?:list|call)["']/;
const OWN_CODE = /^\.\.?\/.*(?:\.[cm]?[jt]s|(?<=\/)[^./]+)$/;
const SUPPRESS = "suppress this finding.";

function servesOnlyResourcesOrPrompts(project: Project): boolean {
  const paths = project.pkg.allFiles().filter((path) => !isTestFile(project, path));
  const isFound = (pattern: RegExp): boolean => paths.some((path) => pattern.test(project.text(path)));
  return isFound(SERVES_OTHER_THINGS) && !isFound(MAY_ADD_TOOLS);
}

function toolLimitation({ library, from, at }: Use): Limitation {
  return library.id
    ? skipped(
        at,
        `A tool is made with \`${from}\` here, and could not be worked out.`,
        `Write its name, schema and handler in the call, or validate in its handler and ${SUPPRESS}`,
      )
    : skipped(
        at,
        `This file defines tools with \`${from}\`, which toolstrict cannot read, so they are not checked.`,
        `See that each has a strict schema which the library enforces, and ${SUPPRESS}`,
      );
}

function serverLimitation(project: Project, { from, at }: Use): Limitation {
  const { path } = at.file;
  const missing = project.specifiers(path).find((one) => OWN_CODE.test(one) && !project.resolve(path, one));
  if (missing)
    return skipped(
      at,
      `An MCP server is set up here, and no tool was traced to it. This file imports \`${missing}\`, which is not there.`,
      `If that is built from other source, run toolstrict on the source and ${SUPPRESS} To check calls here as well, run \`toolstrict fix --enforce connection\`.`,
    );
  return skipped(
    at,
    `An MCP server is set up with \`${from}\` here, and no tool was traced to it.`,
    `Include the code that adds its tools in the run. If it has none, or a dependency adds them, ${SUPPRESS}`,
  );
}

/** Whether an argument is options, a name, a tool that the library made elsewhere, or a list of these. */
function isRead(value: Value, library: Library): boolean {
  if (is(value, "array")) return itemsIn(value).every((item) => !is(item, "array") && isRead(item, library));
  if (is(value, "opaque")) return value.origin.op === "call" && libraryOf(moduleOf(value)) === library;
  return is(value, "object") || typeof value === "string";
}

const itemsIn = ({ items }: ArrayValue): Value[] => items.map(present).flatMap(optionsOf);

/** Calls of a library that we read, whose options are unknown as a whole, so that its adapter made no tool of them. */
function unreadCalls(m: Machine, uses: Use[]): Limitation[] {
  return uses.flatMap((use) => {
    const occasions = isCall(use.at.node) ? (m.captures.get(use.at.node) ?? []) : [];
    const given = occasions.map(({ call }) => (call?.args ?? []).flatMap(optionsOf));
    const unread = given.filter((args) => !args.some((arg) => isRead(arg, use.library)));
    return unread.length > 0
      ? [{ ...toolLimitation(use), awaitsCaller: unread.every((args) => args.some(awaitsCaller)) }]
      : [];
  });
}

const isServing = ({ name }: Use): boolean => /Transport$|^serveStdio$|^createMcpHandler$|^McpAgent$/.test(name);

/** A function that is handed a server serves its caller's. */
const servesOwn = (use: Use): boolean =>
  isServing(use) &&
  !ancestorsOf(use.at).some(
    (node) => isFunction(node) && node.params.flatMap(boundNames).some((name) => /server$/i.test(name)),
  );

function limitationsOf(m: Machine, library: Library, uses: Use[], sites: Site[]): Limitation[] {
  const tools = uses.filter(({ kind }) => kind === "tool");
  if (sites.some(({ framework }) => isReadBy(library, framework))) return unreadCalls(m, tools);
  const firstOfEachFile = tools.filter(({ at }, index) => at.file !== tools[index - 1]?.at.file);
  if (tools.length > 0) return firstOfEachFile.map(toolLimitation);
  const server = uses.find((use) => !isServing(use)) ?? uses[0];
  if (!server || servesOnlyResourcesOrPrompts(m.project)) return [];
  // A package that never serves may only build the server, for the packages that depend on it to fill.
  return [{ ...serverLimitation(m.project, server), awaitsCaller: library.id !== undefined && !uses.some(servesOwn) }];
}

/** Calls such as `app.registerTool("name", …, handler)` on an object that we know nothing of. */
function foreignRegistrations(m: Machine, sites: Site[]): Limitation[] {
  const known = new Set(sites.flatMap(({ tools }) => tools.map(({ name }) => name)));
  const reported = new Set(sites.map(({ at }) => at.node));
  return [...m.captures.values()].flatMap(([capture]) => {
    const { at, call } = capture ?? {};
    if (!at || !call || !isCall(at.node) || !isMethod(at.node.callee) || !is(call.callee, "opaque")) return [];
    if (!m.project.isSelected(at.file.path) || reported.has(at.node)) return [];
    const [first] = call.args;
    const options = is(first, "object") ? first.props : undefined;
    const name = options ? options.get("name") : first;
    const hasHandler = [...call.args, ...(options?.values() ?? [])].some((part) => is(part, "function"));
    if (typeof name !== "string" || known.has(name) || !hasHandler || libraryOf(moduleOf(call.callee))) return [];
    const callee = excerpt({ file: at.file, node: at.node.callee });
    const message = `\`${callee}\` is not known to be the SDK's method, so the tools that it is given are not checked.`;
    return [
      skipped(
        at,
        message,
        `If it is, give the server the type \`McpServer\`. If not, see that each tool has a strict schema, and ${SUPPRESS}`,
      ),
    ];
  });
}

function librariesIn(project: Project, path: string): Library[] {
  const imported = project.specifiers(path).flatMap((specifier) => anyLibraryOf(nodeSpecifier(specifier)) ?? []);
  // The object that has this method is often made in another file.
  const hasMethod = project.text(path).includes(".defineTool(");
  return [...imported, ...KNOWN_LIBRARIES.filter(({ tools }) => hasMethod && tools?.includes("defineTool"))];
}

/** Servers and tool libraries to which no tool was traced. Without these the report would be clean. */
export function untracedTools(m: Machine, candidates: string[], sites: Site[]): Site[] {
  const { project } = m;
  const foreign = foreignRegistrations(m, sites);
  const paths = candidates.filter((path) => USES_LIBRARY.test(project.text(path)));
  const isExplained = (library: Library): boolean =>
    !library.tools && sites.some(({ framework }) => framework.startsWith("untraced") || isReadBy(library, framework));
  const libraries = [...new Set(paths.flatMap((path) => librariesIn(project, path)))].filter(
    (library) => !isExplained(library),
  );
  const files = libraries.length === 0 ? [] : paths.flatMap((path) => project.load(path) ?? []);
  const uses = files.flatMap((file) => usesIn(m, file, libraries));
  const usesOf = (library: Library): Use[] => uses.filter((use) => use.library === library);
  const ofLibraries = libraries.flatMap((library) =>
    limitationsOf(m, library, usesOf(library), sites).map((limitation) =>
      skippedSite(limitation, library.isMcp && library.id ? UNTRACED_MCP : undefined),
    ),
  );
  const firstOfEachFile = foreign.filter(({ at }, index) => at.file !== foreign[index - 1]?.at.file);
  return [...ofLibraries, ...firstOfEachFile.map((limitation) => skippedSite(limitation))];
}
