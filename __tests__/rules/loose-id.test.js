import { expect, test } from "vitest";
import { outcomes, zodServer } from "./flow-support.js";

/** The severity that `id` gets in each handler. */
async function severities(bodies, head) {
  const shape = "z.strictObject({ id: z.string(), kind: z.string() })";
  const tools = Object.entries(bodies).map(([name, body]) => [name, [shape, body]]);
  const found = await outcomes(zodServer(Object.fromEntries(tools), head), "loose-id");
  return Object.fromEntries(Object.entries(found).map(([name, outcome]) => [name, outcome.split(",")[0]]));
}

async function expectSeverities({ low = {}, medium = {} }, head) {
  const all = (bodies, severity) => Object.keys(bodies).map((name) => [name, severity]);
  const expected = Object.fromEntries([...all(low, "low"), ...all(medium, "medium")]);
  expect(await severities({ ...low, ...medium }, head)).toEqual(expected);
}

test("an ID is encoded with the object or the list that holds it", async () => {
  const head = `import { McpError } from "@modelcontextprotocol/sdk/types.js";
async function get(path, query) {
  const url = new URL(path, "https://api.example");
  for (const [key, value] of Object.entries(query)) url.searchParams.set(key, String(value));
  await fetch(url);
}`;
  const low = {
    whole: "await fetch(`https://api.example/a?${new URLSearchParams(args)}`);",
    entries: 'await get("/a", args);',
    rest: "const { kind, ...rest } = args; await get(`/${kind}`, rest);",
    quoted: 'await get("/a", { id: args.id }); throw new McpError(1, `No ${args.id}`);',
    grouped: `const groups = new Map();
      if (!groups.has(args.kind)) groups.set(args.kind, []);
      groups.get(args.kind).push(args.id);
      const query = new URLSearchParams();
      for (const [, ids] of groups) ids.forEach((id) => query.append("id", id));
      await fetch(\`https://api.example/a?\${query}\`);`,
  };
  const medium = {
    alsoInPath: "await get(`/a/${args.id}`, args);",
    leftOut: "const { id, ...rest } = args; await fetch(`https://api.example/a?${new URLSearchParams(rest)}`);",
    stored: `const url = new URL("https://api.example");
      url.searchParams.set("id", args.id);
      url.pathname = \`/a/\${args.id}\`;
      await fetch(url);`,
  };
  await expectSeverities({ low, medium }, head);
});

test("an ID that is only used as a number is low", async () => {
  await expectSeverities({
    low: { parsed: "await fetch(`https://api.example/a/${parseInt(args.id, 10)}`);" },
    medium: {
      held: "await fetch(`https://api.example/a/${Number({ id: args.id })}`);",
      any: "return say(Object.values(args).map((one) => Number(one) || one));",
      both: "if (Number(args.id) !== 0) await fetch(`https://api.example/a/${args.id}`);",
    },
  });
});

test("an HTTP client encodes the fields of its query, and nothing else", async () => {
  const head = `import axios from "axios";
import got from "got";
import graph from "graph";
import qs from "qs";
const api = axios.create({ baseURL: "https://api.example" });`;
  const low = {
    params: 'await api.get("/a", { params: { id: args.id } });',
    config: 'await api.request({ url: "/a", params: args });',
    withBody: "await api.put(`/a/${encodeURIComponent(args.id)}`, args);",
    got: 'await got("https://api.example/a", { searchParams: { id: args.id } });',
  };
  const medium = {
    path: "await api.get(`/a/${args.id}`, { params: args });",
    header: 'await api.get("/a", { params: args, headers: { "x-id": args.id } });',
    written: 'await got("https://api.example/a", { searchParams: `id=${args.id}` });',
    search: 'await api.get("/a", { params: { jql: `key = ${args.id}` } });',
    filledInLater: 'await api.get("/a", { params: args }); await fetch("/a/{id}".replace("{id}", args.id));',
    appended: 'await api.get("/a", { params: args }); await fetch("/a/".concat(args.id));',
    serialised: 'await api.get("/a", { params: args, paramsSerializer: ({ id }) => `id=${id}` });',
    turnedOff: "await fetch(`https://api.example/a?${qs.stringify(args, { encode: false })}`);",
    bodyOnly: 'await api.post("/a", { params: { id: args.id } });',
    chained: 'await graph.api(`/a/${encodeURIComponent(args.id)}`).header("x-id", args.id).get();',
  };
  await expectSeverities({ low, medium }, head);
});

test("a client that is known to encode its parameters does so, unless it is given a route or a search", async () => {
  const head = `import { google } from "googleapis";
import { Octokit } from "@octokit/rest";
import { createClient } from "@supabase/supabase-js";
import Stripe from "stripe";
import { Client } from "@notionhq/client";
const octokit = new Octokit();
let drive = null;
function getDrive() {
  if (!drive) drive = google.drive({ version: "v3" });
  return drive;
}`;
  const low = {
    lazy: "await getDrive().files.get({ fileId: args.id });",
    octokit: "await octokit.rest.gists.get({ gist_id: args.id });",
    template: 'await octokit.request("GET /gists/{gist_id}", { gist_id: args.id });',
    chained: 'await createClient("url", "key").from("notes").select().eq("kind", args.kind).eq("id", args.id);',
    slides: 'await google.slides("v1").presentations.batchUpdate({ presentationId: args.id });',
    stripe: 'await new Stripe("key").customers.retrieve(args.id);',
  };
  const medium = {
    route: "await octokit.request(`GET /gists/${args.id}`);",
    wholeRoute: "await octokit.request(args.id);",
    trimmed: "await getDrive().files.list({ q: ` '${args.id}' in parents`.trim() });",
    filledIn: 'await octokit.request("GET /gists/ID".replace("ID", args.id));',
    mailed: `const { messages } = google.gmail("v1").users;
      await messages.get({ id: args.id });
      await messages.send({ requestBody: { raw: Buffer.from(\`In-Reply-To: \${args.id}\`).toString("base64") } });`,
    search: "await getDrive().files.list({ q: `'${args.id}' in parents` });",
    host: "await octokit.rest.gists.get({ gist_id: args.id, baseUrl: `https://${args.id}.example` });",
    reserved: 'await google.slides("v1").presentations.get({ presentationId: args.id });',
    other: "await new Client().pages.retrieve({ page_id: args.id });",
  };
  await expectSeverities({ low, medium }, head);
});

test("a client that takes long to make is known to every tool", async () => {
  const head = `import { google } from "googleapis";
async function getDrive() {
  let token = process.env.TOKEN;
  ${"if (process.env.RENEW) token = token.trim();\n".repeat(100)}
  return google.drive({ version: "v3", token });
}`;
  const get = "await (await getDrive()).files.get({ fileId: args.id });";
  await expectSeverities({ low: { first: get, second: get } }, head);
});

test("GitLab's client encodes the ID of a merge request's project, and not that of a snippet", async () => {
  await expectSeverities(
    {
      low: { request: "await api.MergeRequests.show(args.id, 1);" },
      medium: { snippet: "await api.Snippets.show(args.id);" },
    },
    'import { Gitlab } from "@gitbeaker/rest"; const api = new Gitlab({});',
  );
});

test("an ID is followed past a long helper to where it is encoded", async () => {
  const head = `async function find(id) {
  let sum = 0;
  for (let round = 0; round < 2000; round++) sum = sum + round * 2;
  await fetch(\`https://api.example/\${sum}/\${encodeURIComponent(id)}\`);
}`;
  await expectSeverities({ low: { long: "await find(args.id);" } }, head);
});

test("an option that fetch passes over is no use of an ID", async () => {
  const requesting = (options) =>
    `await fetch(new Request("https://api.example/a/" + encodeURIComponent(args.id), { redirect: "follow", ...${options} }));`;
  await expectSeverities({
    low: { passedOver: requesting("{ path: { id: args.id } }") },
    medium: { header: requesting("{ headers: { note: args.id } }") },
  });
});

test("a client encodes for its subclass too, and a check of the answer is no use", async () => {
  const head = `import { api, MonthsApi } from "ynab";
import { Client } from "other-kit";
class Counting extends api {}
class Other extends Client {}
const Answer = z.object({ data: z.any() });`;
  const low = {
    subclass: "await new Counting().months.getMonths(args.id);",
    resource: "await new MonthsApi().getMonths(args.id);",
    answered: "await new MonthsApi().getMonths(args.id); return Answer.parse({ data: { id: args.id } });",
  };
  await expectSeverities({ low, medium: { other: "await new Other().months.getMonths(args.id);" } }, head);
});

test("an ID is encoded by a client from a cache, and by a serialiser with a branch for other types", async () => {
  const head = `class Api { read(id) { return fetch("https://api.example/a?" + new URLSearchParams({ id })); } }
const pool = new Map();
function apiFor(site) {
  if (!pool.has(site)) pool.set(site, new Api());
  return pool.get(site);
}
const part = (value, type) => (typeof value === type ? value.toString() : encodeURIComponent(value));`;
  await expectSeverities(
    {
      low: {
        cached: "await apiFor(args.kind).read(args.id);",
        objects: 'await fetch("https://api.example/a/" + part(args.id, "object"));',
      },
      medium: { texts: 'await fetch("https://api.example/a/" + part(args.id, "string"));' },
    },
    head,
  );
});
