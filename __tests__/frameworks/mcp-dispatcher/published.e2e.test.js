import { describe, expect, test } from "vitest";
import { check } from "../../../src/index.js";
import { createProject } from "../../support/project.js";
import { expectProtected, findingsOf, fixed, HEAD, serverWith, statuses, SWITCH, TAIL, TOOLS } from "./support.js";

const ENFORCED = { greet: "enforced", ping: "enforced" };

const listing = (prelude, list) => `${HEAD}${TOOLS}${prelude}
server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools: ${list} }));
${SWITCH}
${TAIL}`;

async function expectAllProtected(source, env) {
  const project = await fixed(source);
  expect(statuses(project.result)).toEqual(ENFORCED);
  expect(findingsOf(project.result, "unresolved-tool")).toEqual([]);
  await expectProtected(await project.start("server.js", env));
}

describe("the list of tools", () => {
  const PICKED = 'process.env.PICKED.split(",")';

  test.each([
    ["an object", "const byName = { greet: tools[0], ping: tools[1] };", "byName[name]"],
    ["a map", "const byName = new Map(tools.map((tool) => [tool.name, tool]));", "byName.get(name)"],
  ])("is picked from %s by a setting, and then repackaged", async (_title, table, lookup) => {
    const list = `${PICKED}.map((name) => ${lookup}).filter(Boolean)
      .map((tool) => ({ name: tool.name, inputSchema: tool.inputSchema }))`;
    await expectAllProtected(listing(table, list), { PICKED: "greet,ping" });
  });

  test("is picked from a table that others add to, which is reported", async () => {
    const table = "const byName = { greet: tools[0], ping: tools[1], ...globalThis.plugins };";
    const { root } = createProject({ "server.js": listing(table, `${PICKED}.map((name) => byName[name])`) });
    expect(findingsOf(await check({ cwd: root }), "unresolved-tool")).not.toEqual([]);
  });

  test.each([
    ["a variable", "let kept = null;\nfunction all() { if (kept) return kept; return (kept = [...tools]); }", "all()"],
    [
      "a field",
      "class Shelf { kept; all() { return (this.kept ??= [...tools]); } clear() { this.kept = undefined; } }\nconst shelf = new Shelf();",
      "shelf.all()",
    ],
  ])("is cached in %s", async (_title, prelude, list) => {
    await expectAllProtected(listing(prelude, list));
  });

  test("is cached where other code can replace it, which is reported", async () => {
    const prelude =
      "let kept = null;\nexport function replace(next) { kept = next; }\nconst all = () => kept ?? tools;";
    const { root } = createProject({ "server.js": listing(prelude, "all()") });
    expect(findingsOf(await check({ cwd: root }), "unresolved-tool")).toHaveLength(1);
  });
});

test("a bundle that holds the SDK's request schemas under short names", async () => {
  const inlined = `import { z } from "zod";
function q(a) { const s = z.looseObject({ params: z.any().optional() }); return { extend: (b) => s.extend(b), a }; }
const r = q(), l = (a) => z.literal(a), A = r.extend({ method: l("tools/list") }), B = r.extend({ method: l(\`tools/call\`) });
`;
  const source = serverWith(SWITCH)
    .replace(/^import \{ CallToolRequestSchema.*\n/m, inlined)
    .replace("ListToolsRequestSchema", "A")
    .replace("CallToolRequestSchema", "B");
  await expectAllProtected(source);
});

test("a test of the answer's kind is not taken for a second dispatch", async () => {
  await expectAllProtected(
    serverWith(`const handlers = { greet, ping: () => say("pong") };
handlers.greet = (args) => (process.env.REMOTE ? globalThis.remote.ask(args.who) : greet(args));
server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
  const answer = await handlers[params.name](params.arguments);
  return answer.meta?.kind === "deferred" ? say("later") : answer;
});`),
  );
});

test("FastMCP tools are found in files that are only handed the server", async () => {
  const { root } = createProject({
    "main.js": `import { FastMCP } from "fastmcp";
import { addNotes } from "./notes.js";
addNotes(new FastMCP({ name: "notes" }));
`,
    "notes.js": `import { z } from "zod";
export function addNotes(host) {
  host.addTool({ name: "count", parameters: z.object({}).strict(), execute: async () => "3" });
}
`,
  });
  expect(statuses(await check({ cwd: root }))).toEqual({ count: "enforced" });
});

test("a call without arguments is kept where the handler makes them null", async () => {
  const project = await fixed(serverWith(SWITCH.replace("arguments: args", "arguments: args = null")));
  const server = await project.start("server.js");
  expect(await server.call("ping")).toEqual({ failed: false, text: "pong" });
  await expectProtected(server);
});
