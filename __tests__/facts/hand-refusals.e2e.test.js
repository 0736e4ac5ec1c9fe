import { describe, expect, test } from "vitest";
import { dispatcher, serverProject } from "./zod/support.js";

const PRELUDE = `import assert from "node:assert";
const send = (...parts) => void process.emit("sent", parts);
const fail = (text) => ({ isError: true, content: [{ type: "text", text }] });
function needText(value, name) {
  if (typeof value !== "string") throw new Error(name + " must be a string");
  return value;
}
function conform(args, { properties, required }) {
  for (const key of required) if (args[key] === undefined) throw new Error(key + " is required");
  for (const [key, value] of Object.entries(args)) {
    const property = properties[key];
    if (!property) throw new Error("Unknown key " + key);
    if (typeof value !== property.type) throw new Error(key + " has the wrong type");
    if (property.maximum !== undefined && value > property.maximum) throw new Error(key + " is too large");
  }
}
const Query = z.object({ query: z.string(), limit: z.number().max(50).optional() });
const SCHEMA = {
  type: "object",
  properties: { query: { type: "string" }, limit: { type: "number", maximum: 50 } },
  required: ["query"],
};`;
const QUERY = 'needText(args.query, "query");';
const LIMIT_TYPE = 'if (args.limit !== undefined && typeof args.limit !== "number") return fail("limit");';
const LIMIT = `${LIMIT_TYPE} if (args.limit > 50) return fail("limit");`;
const KEYS = `const unknown = Object.keys(args).filter((key) => !["query", "limit"].includes(key));
if (unknown.length > 0) return fail("Unknown keys: " + unknown.join());`;
const WORK = 'send(args.query, args.limit); return reply("ok");';

const project = (handler) => serverProject(dispatcher(PRELUDE, { search: { listed: "SCHEMA", handler } }));
const severities = async (app) =>
  Object.fromEntries(
    (await app.findings({ only: ["unvalidated-input", "open-object"] })).map(({ rule, severity }) => [rule, severity]),
  );
const OPEN = { "open-object": "medium" };

describe("a handler that checks by hand", () => {
  test.each([
    ["every field", `${QUERY} ${LIMIT} ${WORK}`, "low", OPEN],
    ["every field and key", `${KEYS} ${QUERY} ${LIMIT} ${WORK}`, "low", {}],
    ["with a validator of its own", `conform(args, SCHEMA); send(args); return reply("ok");`, "low", {}],
    [
      "and logs what it refuses",
      `const safeLog = (data) => console.error(JSON.stringify(data));
try { ${QUERY} ${LIMIT} ${WORK} } catch (error) {
  safeLog({ args }); return fail(error.message);
}`,
      "low",
      OPEN,
    ],
    ["inside a try", `try { ${QUERY} ${LIMIT} ${WORK} } catch (error) { return fail(error.message); }`, "low", OPEN],
    [
      "and gathers its errors",
      `const errors = [];
      if (typeof args.query !== "string") errors.push("query");
      if (args.limit !== undefined && typeof args.limit !== "number") errors.push("limit");
      if (errors.length > 0) return fail(errors.join());
      ${WORK}`,
      "medium",
      OPEN,
    ],
    ["the types, and no bound", `${QUERY} ${LIMIT_TYPE} ${WORK}`, "medium", OPEN],
    ["the fields, and hands on all keys", `${QUERY} ${LIMIT} send(args); return reply("ok");`, "medium", OPEN],
    [
      "with a default for a wrong type",
      `${QUERY} send(args.query, typeof args.limit === "number" ? args.limit : 5); return reply("ok");`,
      "medium",
      OPEN,
    ],
    ["with node:assert", `assert(typeof args.query === "string"); ${LIMIT} ${WORK}`, "low", OPEN],
    [
      "keys by a rest pattern",
      `const { query, limit, ...rest } = args; if (Object.keys(rest).length > 0) return fail("keys"); ${QUERY} ${LIMIT} ${WORK}`,
      "low",
      {},
    ],
    [
      "only how many keys there are",
      `for (const key in args) if (key === "" || Object.keys(args).length > 2) return fail("keys"); ${WORK}`,
      "critical",
      OPEN,
    ],
    [
      "and ignores the verdict",
      `const isGood = typeof args.query === "string" && typeof args.limit === "number";
      send({ body: JSON.stringify({ query: args.query, limit: args.limit }) }); return reply("ok");`,
      "critical",
      OPEN,
    ],
    [
      "in one condition with other tests",
      `if (!args.query || typeof args.query !== "string" || typeof args.limit !== "number" || args.limit > 50) return fail("no"); ${WORK}`,
      "low",
      OPEN,
    ],
    [
      "one field, once another is in use",
      `send(args.query); ${LIMIT} send(args.limit); return reply("ok");`,
      "high",
      OPEN,
    ],
    ["by parsing a URL", `try { new URL(args.query); } catch { return fail("url"); } ${WORK}`, "high", OPEN],
    [
      "behind a copy of its answer",
      `const run = () => { ${QUERY} ${LIMIT} return process.env.A ? reply(args.query + args.limit) : fail("down"); }; return { _meta: {}, ...run() };`,
      "low",
      OPEN,
    ],
    [
      "each field where another calls for it",
      `const isGood = (all) => { if (all.query === "list") { if (typeof all.limit !== "number") return false; } return typeof all.query === "string"; };
      if (!isGood(args)) return fail("no");
      if (args.query === "list") send(args.limit); return reply("ok");`,
      "medium",
      OPEN,
    ],
    ["one field with a validator", `z.string().min(1).parse(args.query); ${WORK}`, "high", OPEN],
    ["a number by converting it", `if (isNaN(Number(args.limit))) throw new Error("limit"); ${WORK}`, "high", OPEN],
    [
      "a text against a list, in any case",
      `if (!["A"].includes(args.query.toUpperCase())) throw new Error("query"); ${WORK}`,
      "high",
      OPEN,
    ],
    [
      "a field by a switch, once it is in use",
      `const text = JSON.stringify({ query: args.query }); switch (args.query) { case "a": break; default: throw new Error(text); } ${WORK}`,
      "high",
      OPEN,
    ],
    [
      "nothing, and takes a list or one",
      `if (Array.isArray(args.query)) send(...args.query); else try { send(args.query); } catch (error) { return fail(error); } ${WORK}`,
      "critical",
      OPEN,
    ],
    [
      "a text by what is made of it",
      `if (![1].some(() => args.query.toLowerCase().startsWith("a"))) throw new Error("query"); ${WORK}`,
      "high",
      OPEN,
    ],
    ["a text for being blank", `if (!args.query?.trim()) throw new Error("query"); ${WORK}`, "high", OPEN],
    [
      "only that a field is there",
      `if (typeof args.query === "undefined") return fail("query"); ${WORK}`,
      "critical",
      OPEN,
    ],
    [
      "only the words of what is a text",
      `if (typeof args.query === "string" && /drop/.test(args.query)) throw new Error("query"); ${WORK}`,
      "critical",
      OPEN,
    ],
    ["the keys alone", `${KEYS} ${WORK}`, "high", {}],
    ["one field of two", `${QUERY} ${WORK}`, "high", OPEN],
    ["after the work", `send(args.query, args.limit); ${KEYS} ${QUERY} ${LIMIT} return reply("ok");`, "critical", OPEN],
    ["and carries on", `try { conform(args, SCHEMA); } catch {} ${WORK}`, "critical", OPEN],
    ["under a setting", `if (process.env.STRICT) conform(args, SCHEMA); ${WORK}`, "critical", OPEN],
  ])("%s", async (_, handler, severity, others) => {
    expect(await severities(project(handler))).toEqual({ "unvalidated-input": severity, ...others });
  });

  test("is recognised where the arguments have a default", async () => {
    const handler = `const { arguments: given = null } = { arguments: args }; conform(given, SCHEMA); send(given); return reply("ok");`;
    expect(await severities(project(handler))).toEqual({ "unvalidated-input": "low" });
  });

  test("is told what it leaves out, is not called enforced, and is still fixed", async () => {
    const app = project(`${KEYS} ${QUERY} ${LIMIT_TYPE} ${WORK}`);
    const { tools, findings } = app.report("check");
    expect(tools).toMatchObject([{ status: "unenforced" }]);
    expect(findings.find(({ rule }) => rule === "unvalidated-input").message).toContain("the `maximum` of `limit`");
    const before = await app.start("server.js");
    expect((await before.call("search", { query: "a", limit: "x" })).failed).toBe(true);
    expect((await before.call("search", { query: "a", limit: 51 })).failed).toBe(false);

    app.toolstrict("fix");
    const after = await app.start("server.js");
    expect((await after.call("search", { query: "a", limit: 51 })).failed).toBe(true);
    expect(await after.call("search", { query: "a", limit: 50 })).toEqual({ failed: false, text: '"ok"' });
  });

  test("needs no `.strict()` where it refuses unknown keys itself", async () => {
    const app = project(`${KEYS} const input = Query.parse(args); send(input.query, input.limit); return reply("ok");`);
    expect(await severities(app)).toEqual({});
    const { call } = await app.start("server.js");
    expect(await call("search", { query: "a", sudo: 1 })).toEqual({ failed: true, text: "Unknown keys: sudo" });
  });
});

test("a test of a type that also allows a boxed string refuses all the same", async () => {
  const query = 'if (typeof args.query !== "string" && !(args.query instanceof String)) return fail("query");';
  expect(await severities(project(`${query} ${LIMIT} ${WORK}`))).toEqual({ ...OPEN, "unvalidated-input": "low" });
});
