import type { Node } from "@babel/types";
import { isCall, isMember, lastName, propertyNamed, unwrap } from "../syntax/ast.js";
import { explore } from "../interpret/explore.js";
import type { Capture, Machine } from "../interpret/machine.js";
import { itemsOf } from "../interpret/members.js";
import type { At } from "../syntax/parse.js";
import { is, optionsOf, ownValue, type ObjectValue, type Value } from "../interpret/values.js";
import { walk } from "../syntax/walk.js";
import { variablesAround, variesWith } from "../syntax/references.js";

/** The providers' helpers that make a tool from Zod. Only some kinds of request apply that Zod. */
const ZOD_HELPER = /^(?:openai\/helpers\/zod|@anthropic-ai\/sdk)\b.*\.(?:zod(?:Responses)?Function|betaZodTool)$/;
export const ZOD_HELPER_NAME = /^(?:zod(?:Responses)?Function|betaZodTool)$/;

const VALIDATES = /\.(?:runTools|toolRunner)$|^(?:completions|responses)\.(?:parse|stream)$/;
const ONLY_SENDS = /^(?:completions|responses)\.create$|^messages\.(?:create|stream|parse)$/;

function methodOf(node: Node): string {
  const callee = isCall(node) ? unwrap(node.callee) : undefined;
  return callee && isMember(callee) ? `${lastName(callee.object)}.${lastName(callee)}` : "";
}

const isRequest = (node: Node): boolean => [VALIDATES, ONLY_SENDS].some((kind) => kind.test(methodOf(node)));

const found = new WeakMap<Machine, Capture[]>();

/** A request can be in any file that imports the tools, and few programs need it looked for. */
function requestsOf(m: Machine): Capture[] {
  if (!found.has(m)) {
    const places: At[] = [];
    for (const { file } of m.modules.values()) {
      if (m.project.pkg.leftOut.has(file.path) || !/\b(?:completions|responses|messages|runTools)\b/.test(file.text))
        continue;
      walk(file.ast.program, (node) => void (isRequest(node) && places.push({ file, node })));
    }
    for (const { node } of places) m.watched.set(node, m.watched.get(node));
    explore(m, [], places);
    found.set(
      m,
      places.flatMap(({ node }) => m.captures.get(node) ?? []),
    );
  }
  return found.get(m) as Capture[];
}

/** The options of `zodFunction(…)` and its like. */
export function helperOptionsOf(value: Value): ObjectValue | undefined {
  if (!is(value, "opaque") || value.origin.op !== "call" || !is(value.origin.callee, "opaque")) return undefined;
  const [options] = value.origin.args;
  const isHelper = ZOD_HELPER.test(value.origin.callee.name?.replace(/^npm:|@[\d^~][\d.]*/g, "") ?? "");
  return isHelper && is(options, "object") ? options : undefined;
}

/** Whether a request's tools come from the function around it, of whose runs only one was seen. */
function mayVary(at: At): boolean {
  const body = isCall(at.node) && at.node.arguments[0] && unwrap(at.node.arguments[0]);
  if (!body) return false;
  const spreads =
    body.type === "ObjectExpression" ? body.properties.filter(({ type }) => type === "SpreadElement") : [];
  const parts = body.type === "ObjectExpression" ? [propertyNamed(body, "tools") ?? [], spreads].flat() : [body];
  return parts.some((part) => variesWith(part, variablesAround(at)));
}

/** Whether a request offers a tool. Undefined where its tools are unknown. */
function offers(m: Machine, { at, call }: Capture, options: ObjectValue): boolean | undefined {
  const bodies = optionsOf(call?.args[0]);
  const entries = bodies
    .flatMap((body) => itemsOf(m, at, ownValue(body, "tools") ?? m.array(at, [])))
    .flatMap(optionsOf);
  if (entries.some((entry) => helperOptionsOf(entry)?.at.node === options.at.node)) return true;
  const isHidden = (body: Value): boolean =>
    !is(body, "object") || (body.spreads.length > 0 && !body.props.has("tools"));
  const isUnknown = bodies.some(isHidden) || entries.some((entry) => is(entry, "opaque") && !helperOptionsOf(entry));
  return isUnknown || mayVary(at) ? undefined : false;
}

/** Whether every call of such a tool is checked by the provider's library: no request that only sends it may offer it. */
export function isCheckedByLibrary(m: Machine, options: ObjectValue): boolean {
  const requests = requestsOf(m).map((request) => ({
    validates: VALIDATES.test(methodOf(request.at.node)),
    offered: offers(m, request, options),
  }));
  if (requests.some(({ validates, offered }) => !validates && offered !== false)) return false;
  // Only the library calls a handler that the tool carries.
  return ["function", "run"].some((key) => options.props.has(key)) || requests.some(({ offered }) => offered !== false);
}
