import type { Node } from "@babel/types";
import { guardOf } from "../../facts/connection-guard.js";
import { isConnectionGuard } from "../../generated/connection/read.js";
import type { Machine } from "../../interpret/machine.js";
import { moduleOf } from "../../interpret/provenance.js";
import { hasProps, is, optionsOf, type Value } from "../../interpret/values.js";
import type { Server } from "../../model/server.js";
import { skipped, skippedSite, type Site } from "../../model/site.js";
import { firstOfEach } from "../../schema/collections.js";
import { ancestorsOf, lastName, propertyNamed } from "../../syntax/ast.js";
import { isTestFile } from "../../syntax/importers.js";
import type { At, SourceFile } from "../../syntax/parse.js";
import { isInOtherPackage } from "../../syntax/siblings.js";
import { ownCallsOf, ownPartsOf } from "../../syntax/vendored.js";
import { relativePosix } from "../../workspace/paths.js";
import { APP_FUNCTION } from "../mcp-registration/aliases.js";
import { isWrappedServer } from "../mcp-registration/servers.js";
import { UNTRACED_MCP } from "../libraries/known.js";
import { constructedAt } from "./constructions.js";
import { found, type Found } from "./found.js";
import { isTransport, servedAt } from "./made-elsewhere.js";
import { closeShapes, rawShapesOf } from "./strict-shapes.js";

/** The frameworks whose calls come through the `connect` of one of the SDK's servers. */
const CONNECTED = new Set(["mcp-dispatcher", "mcp-registration", "fastmcp", UNTRACED_MCP]);
/** V8 finds these faster one by one than in one pattern. */
const MAY_CONSTRUCT = [/new [\w$.]*(?:Server|MCP|Mcp)/, /["']fastmcp["']/, /@modelcontextprotocol\//];
const MAY_SERVE = /ServerTransport|serveStdio|createMcpHandler/;

/** The values that a site's tools were seen to be added to. */
const receiversOf = (m: Machine, { at }: Site): Value[] =>
  (m.captures.get(at.node) ?? []).flatMap(({ call }) => {
    if (!call) return [];
    return optionsOf(call.method === APP_FUNCTION || call.receiver === undefined ? call.args[0] : call.receiver);
  });

/** The nodes that a value comes from, nearest first: the `new` behind `wrap(new McpServer()).server`. */
function originsOf(value: Value): Node[] {
  if (hasProps(value)) return [value.at.node];
  if (!is(value, "opaque")) return [];
  const { origin, at } = value;
  const inner =
    origin.op === "member" ? origin.object : origin.op === "call" && isWrappedServer(value) && origin.args[0];
  return [at.node, ...optionsOf(inner).flatMap(originsOf)];
}

function classNamesOf(receivers: Value[]): Set<string> {
  const namesOf = (at: At): (string | undefined)[] => {
    const parent = ancestorsOf(at).at(-1);
    const holder = parent?.type === "VariableDeclarator" ? parent.id : parent && "left" in parent && parent.left;
    return ["id" in at.node && at.node.id, holder].map((node) => (node ? lastName(node) : undefined));
  };
  const classes = new Map(receivers.flatMap((value) => (is(value, "object") ? [[value.at.node, value.at]] : [])));
  return new Set([...classes.values()].flatMap(namesOf).filter((name) => name !== undefined));
}

function serversIn(m: Machine, files: SourceFile[], classNames: Set<string>): Found[] {
  const servers: Found[] = [];
  const transports: Found[] = [];
  for (const file of files) {
    const mayServe = MAY_SERVE.test(file.text) && /@modelcontextprotocol\/|mcp-handler|mcp-adapter/.test(file.text);
    for (const node of ownCallsOf(file)) {
      if (node.type === "NewExpression") {
        servers.push(...constructedAt(m, { file, node }, classNames));
        if (mayServe && isTransport({ file, node })) transports.push(found({ file, node }, { isOfDependency: true }));
      } else if (mayServe) servers.push(...servedAt(m, { file, node }));
    }
  }
  // A server that is out of sight, as when a dependency is handed the transport, can be guarded there.
  return firstOfEach(servers.length > 0 ? servers : transports, ({ server }) => server.at.node);
}

function filesToSearch({ project }: Machine, sites: Site[], classNames: Set<string>): SourceFile[] {
  const withSites = new Set(sites.map(({ at }) => at.file.path));
  const mayHoldServer = (text: string): boolean =>
    (MAY_CONSTRUCT.some((pattern) => pattern.test(text)) ||
      MAY_SERVE.test(text) ||
      [...classNames].some((name) => text.includes(`new ${name}`))) &&
    !isConnectionGuard(text);
  return project.pkg
    .allFiles()
    .filter(
      (path) =>
        withSites.has(path) || (!project.pkg.leftOut.has(path) && ownPartsOf(project.text(path)).some(mayHoldServer)),
    )
    .filter((path) => project.isSelected(path) || !isTestFile(project, path))
    .flatMap((path) => project.peek(path) ?? []);
}

/** A server that the analysis saw being made, though it could not tell its class, as in a large bundle or behind a barrel. */
function unrecognised(m: Machine, value: Value): Found[] {
  if (!is(value, "opaque") || value.at.node.type !== "NewExpression") return [];
  const [info] = value.at.node.arguments;
  const lacksName =
    info?.type === "ObjectExpression" &&
    !propertyNamed(info, "name") &&
    info.properties.every(({ type }) => type !== "SpreadElement");
  // Such as the `new Request()` that a framework's handler is called with.
  const isBuiltIn = (value.name ?? "").replace("()", "") in globalThis;
  const isOfOther = lacksName || isBuiltIn || moduleOf(value)?.startsWith("@modelcontextprotocol/") === false;
  return !isOfOther && !isInOtherPackage(m.project.pkg, value.at.file.path) ? [found(value.at)] : [];
}

function dependencySite(server: Server): Site {
  const message = "This server comes through a dependency, and no tool was traced to it.";
  const limitation = skipped(server.at, message, "Run toolstrict on that code too, and suppress this finding.");
  return { ...skippedSite(limitation, UNTRACED_MCP), servers: [server] };
}

/** An example that builds a server from the package's tools is a user of the package, like one that is out of sight. */
function lessExamples({ project }: Machine, site: Site, servers: Server[]): Server[] {
  const isExample = ({ at }: Site | Server): boolean =>
    /^(?:examples?|samples?|demos?)\//.test(relativePosix(project.pkg.root, at.file.path));
  const own = servers.filter((server) => !isExample(server) || server.guard);
  return isExample(site) || own.every(isExample) ? servers : own;
}

/** Gives each MCP site the servers that its calls may come through. Returns sites for the servers that have none. */
export function linkServers(m: Machine, allSites: Site[]): Site[] {
  const sites = allSites.filter(({ framework }) => CONNECTED.has(framework));
  if (sites.length === 0) return [];
  const receivers = new Map(sites.map((site) => [site, receiversOf(m, site)]));
  const values = [...new Set([...receivers.values()].flat())];
  const classNames = classNamesOf(values);
  const all = firstOfEach(
    [
      ...serversIn(m, filesToSearch(m, sites, classNames), classNames),
      ...values.flatMap((one) => unrecognised(m, one)),
    ],
    ({ server }) => server.at.node,
  );
  for (const { server } of all) {
    server.guard = guardOf(m.project, server);
    server.rawShapes = rawShapesOf(m, server);
  }

  const matching = (value: Value): Found[] => {
    const nodes = originsOf(value);
    return all.filter(({ origins }) => origins.some((node) => nodes.includes(node)));
  };
  // The interpreter stops once it has seen a tool, so a server on which it saw none may be given any of them.
  const seen = new Set(values.flatMap(matching));
  const unseen = all.filter((one) => !seen.has(one));
  const isOwn = ({ server }: Found): boolean => !server.isOfDependency || server.target !== "expression";
  for (const [site, given] of receivers) {
    const known = given.map(matching);
    const isForeign = (value: Value, index: number): boolean =>
      known[index]?.length === 0 && is(value, "opaque") && value.origin.op === "call" && moduleOf(value) !== undefined;
    const isUnknown = known.length === 0 || known.some((servers) => servers.length === 0);
    const servers = isUnknown ? all : [...known.flat(), ...unseen.filter(isOwn)];
    if (!given.some(isForeign)) site.servers = lessExamples(m, site, [...new Set(servers.map(({ server }) => server))]);
    closeShapes(m, site);
  }
  const linked = new Set(sites.flatMap(({ servers = [] }) => servers));
  const strays = unseen.filter(({ server }) => !linked.has(server) && m.project.isSelected(server.at.file.path));
  return strays.filter((one) => !isOwn(one)).map(({ server }) => dependencySite(server));
}
