import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, expect, test } from "vitest";
import { check, fix } from "../../src/index.js";
import { dispatcher, fixOnce, outcomes, reported, TEXT, typeErrors, zodServer } from "./flow-support.js";

/** Stands in for an API, and answers with the path that it was asked for. */
const api = createServer((request, response) => response.end(request.url)).listen(0, "127.0.0.1");
await once(api, "listening");
afterAll(() => api.close());

const head = `const API = "http://127.0.0.1:${api.address().port}";`;
const GET = "return say(await (await fetch(`${API}/labels/${args.label}`)).text());";
const RULE = "unchecked-url";

async function answers(project, labels) {
  const server = await project.start("server.js");
  const calls = labels.map((label) => server.call("get", { label }));
  return (await Promise.all(calls)).map(({ failed, text }) => (failed ? "refused" : JSON.parse(text)));
}

test("reports a free string in a URL's path, and nothing that is encoded, checked or in the query", async () => {
  const open = {
    template: "await fetch(`https://api.example/a/${text}`);",
    joined: 'await fetch(process.env.API + "/a/" + text + "?b=1");',
    parsed:
      "const url = new URL(`/a/${text}`, process.env.API); url.searchParams.set('b', 1); await fetch(url.toString());",
    assigned: "const url = new URL(process.env.API); url.pathname = `/a/${text}`; await fetch(url);",
    wholeEncoded: "await fetch(encodeURI(`https://api.example/a/${text}`));",
    instance: "await axios.create({ baseURL: process.env.API }).delete(`a/${text}`);",
    options: "await axios({ method: 'put', url: `${process.env.API}/a/${text}` });",
    client: "await client.get(`/a/${text}`);",
    marker: 'await fetch("https://api.example/a/{b}".replace("{b}", text));',
    items: "for (const one of list) await fetch(`https://api.example/a/${one}`);",
    blank: "if (!text.trim()) throw new Error('no'); await fetch(`https://api.example/a/${text}`);",
  };
  const closed = {
    encoded: "await fetch(`https://api.example/a/${encodeURIComponent(text)}`);",
    segments: 'await fetch(`https://api.example/a/${text.split("/").map(encodeURIComponent).join("/")}`);',
    query: "await fetch(`https://api.example/a?b=${text}`);",
    body: "await axios.post('https://api.example/a', `/b/${text}`);",
    link: "return say(`https://api.example/a/${text}`);",
    checked: "if (!/^[\\w.]+$/.test(text)) throw new Error('no'); await fetch(`https://api.example/a/${text}`);",
    cached: "await cache.get(`/a/${text}`);",
    answer: "const { slug } = await client.find(text); await fetch(`https://api.example/a/${slug}`);",
  };
  const imports = 'import axios from "axios"; import { cache, client } from "acme";';
  expect(await reported(RULE, { ...open, ...closed }, imports)).toEqual(Object.keys(open).sort());
});

test("a host or an endpoint that the caller picks is low, unless the handler refuses some", async () => {
  const tool = (body) => ["{ url: z.string().url() }", `${body} await fetch(args.url);`];
  const project = zodServer({
    any: tool(""),
    scheme: tool('if (new URL(args.url).protocol !== "https:") return say("no");'),
    endpoint: ["{ endpoint: z.string() }", "await fetch(`https://api.example/${args.endpoint}`);"],
    listed: tool('if (!["a.example"].includes(new URL(args.url).hostname)) return say("no");'),
  });
  expect(await outcomes(project, RULE)).toEqual({ any: "low, no fix", endpoint: "low, no fix", scheme: "low, no fix" });
});

test("the whole path starts after the host, or after the root of an API", async () => {
  const tool = (start, key = "endpoint") => [`{ ${key}: z.string() }`, `await fetch(\`${start}\${args.${key}}\`);`];
  const project = zodServer({
    host: tool("https://api.example.com"),
    version: tool("https://api.example.com/rest/v2"),
    part: tool("https://api.example.com/v2/teams/"),
    unnamed: tool("https://api.example.com", "label"),
    subdomain: tool("https://api-", "region"),
  });
  const [low, medium] = ["low, no fix", "medium, fix"];
  expect(await outcomes(project, RULE)).toEqual({ host: low, version: low, part: medium, unnamed: medium });
});

test.each([
  ["JSON Schema", () => dispatcher({ get: [{ label: TEXT }, GET, []] }, { head }), "source"],
  ["JSON Schema", () => dispatcher({ get: [{ label: TEXT }, GET, []] }, { head }), "connection"],
  ["Zod", () => zodServer({ get: ["{ label: z.string() }", GET] }, head), "source"],
  ["Zod", () => zodServer({ get: ["{ label: z.string() }", GET] }, head), "connection"],
])("a tool with %s refuses `..`, and then encodes: case %#", async (_kind, create, enforce) => {
  const project = create();
  const labels = ["bug", "a/b", "1..2", "../admin", "%2e%2e/admin", "a\nb"];
  expect((await outcomes(project, RULE)).get).toMatch(/^medium/);
  await fixOnce(project, { enforce });
  const refusals = ["refused", "refused", "refused"];
  expect(await answers(project, labels)).toEqual(["/labels/bug", "/labels/a/b", "/labels/1..2", ...refusals]);
  expect(await outcomes(project, RULE)).toEqual({ get: "low, unsafe fix" });

  await fixOnce(project, { enforce, unsafe: true });
  expect(await answers(project, ["bug", "a/b?c"])).toEqual(["/labels/bug", "/labels/a%2Fb%3Fc"]);
  expect((await check({ cwd: project.root })).findings).toEqual([]);
});

test("the command encodes an optional argument so that it type-checks", async () => {
  const project = dispatcher({ get: [{ label: TEXT }, GET, []] }, { head, file: "server.ts" });
  expect(project.toolstrict("fix", "--unsafe").status).toBe(0);
  expect(project.read("server.ts")).toContain("encodeURIComponent(String(");
  expect(typeErrors(project)).toEqual("");
});

test("Zod that was generated before the rule is not a drift", async () => {
  const project = dispatcher({ get: [{ label: TEXT }, GET, []] }, { head });
  await fix({ cwd: project.root, skip: [RULE] });
  project.write("server.schemas.js", project.read("server.schemas.js").replace(` without=${RULE}`, ""));
  expect((await check({ cwd: project.root })).findings).toMatchObject([{ rule: RULE, fixable: true }]);
  await fixOnce(project);
  expect(await answers(project, ["../admin"])).toEqual(["refused"]);
});

test("an ID is folded into loose-id, also in a baseline, and is low where each use encodes it", async () => {
  const tool = (...uses) => [
    "z.strictObject({ id: z.string() })",
    uses.map((use) => `await fetch(\`https://api.example/a/\${${use}}\`);`).join(""),
  ];
  const encoded = "encodeURIComponent(args.id)";
  const project = zodServer({ raw: tool("args.id"), encoded: tool(encoded), both: tool(encoded, "args.id") });
  expect(await outcomes(project, "loose-id")).toEqual({ raw: "medium, fix", encoded: "low, fix", both: "medium, fix" });
  expect(await outcomes(project, RULE)).toEqual({ raw: "medium, covered", both: "medium, covered" });
  await check({ cwd: project.root, skip: [RULE], updateBaseline: true });
  expect(project.toolstrict("check", "--baseline", "toolstrict.baseline.json").status).toBe(0);
});

test("an ID that openapi-fetch puts in a path is encoded, unless it is written into the path by hand", async () => {
  const tool = (call) => ["z.strictObject({ id: z.string() })", `await client.GET(${call});`];
  const filled = tool('"/a/{id}", { params: { path: { id: args.id } } }');
  const written = tool("`/a/${args.id}`, { params: { query: { id: args.id } } }");
  const client = 'import createClient from "openapi-fetch"; const client = createClient({});';
  expect(await outcomes(zodServer({ filled, written }, client), "loose-id")).toEqual({
    filled: "low, fix",
    written: "medium, fix",
  });
});

test("the first of a list of IDs gets the test for IDs, and no second one", async () => {
  const body = "return say(await (await fetch(`${API}/a/${args.ids[0]}`)).text());";
  const project = zodServer({ get: ["{ ids: z.array(z.string()) }", body] }, head);
  await fix({ cwd: project.root });
  expect(project.read("server.js").match(/\.refine\(/g)).toHaveLength(1);
  const server = await project.start("server.js");
  const calls = await Promise.all(["a1", "../b"].map((id) => server.call("get", { ids: [id] })));
  expect(calls.map(({ failed }) => failed)).toEqual([false, true]);
});
