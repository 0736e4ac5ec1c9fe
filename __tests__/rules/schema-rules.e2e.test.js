import { describe, expect, test } from "vitest";
import { fieldsOf, findingsOf, projectOf, strings, toolProject } from "./schema-support.js";

describe("missing-enum", () => {
  const enumAfterFix = async (key, description, body) => {
    const project = toolProject({ schema: { properties: { [key]: { type: "string", description } } }, body });
    await project.fix({ unsafe: true, only: ["missing-enum"] });
    const list = /"enum": (\[.*?\])/.exec(project.read("server.js"));
    return list ? JSON.parse(list[1]) : undefined;
  };

  test.each([
    ["priority", "Priority (low, medium or high)", ["low", "medium", "high"]],
    ["colour", "Can be one of: dark-red, light-blue.", ["dark-red", "light-blue"]],
    ["view", "Either 'plain text' or 'html'", ["plain text", "html"]],
    ["sort", "Order: asc (oldest first) | desc (newest first)", ["asc", "desc"]],
    ["format", "Format (e.g. csv, json)", undefined],
    ["format", "Format: csv, json, etc.", undefined],
    ["type", "The type (ID or name)", undefined],
    ["place", "Where to look (city, country)", undefined],
    ["parts", "Comma-separated values: 'a', 'b'", undefined],
  ])("%s, described as %s", async (key, description, values) => {
    expect(await enumAfterFix(key, description)).toEqual(values);
  });

  test("takes the values that the handler compares with", async () => {
    const body = `if (args.how === "up") api(1); else if (args.how === "down") api(2);`;
    expect(await enumAfterFix("how", "How", body)).toEqual(["up", "down"]);
  });

  test("does not take special cases of a free value for its only ones", async () => {
    const body = `if (args.who === "me" || args.who === "self") api(1); else api(args.who);`;
    expect(await fieldsOf("missing-enum", { schema: { properties: strings("who") }, body })).toEqual([]);
  });

  test("reports a telling name at any depth, with no fix", async () => {
    const properties = {
      tasks: { type: "array", items: { type: "object", properties: strings("status", "title") } },
      mode: { type: "string", enum: ["a"] },
      status: { type: "string", description: "The text of the post" },
    };
    const findings = await findingsOf("missing-enum", { schema: { properties } });
    expect(findings.map(({ field, fixable, unsafeFix }) => [field, fixable, unsafeFix])).toEqual([
      ["tasks[].status", false, undefined],
    ]);
  });
});

describe("missing-required", () => {
  const neededBy = async (body) => {
    const findings = await findingsOf("missing-required", {
      schema: { properties: strings("a", "b"), required: [] },
      body,
    });
    return findings.flatMap(({ message }) => message.match(/(?<=`)\w(?=`)/g)).join();
  };

  test.each([
    [`if (!args.a || typeof args.b !== "string") throw new Error("no");`, "a,b"],
    [`const { a } = args; if (a === undefined) return { isError: true, content: [] };`, "a"],
    [`api(args.a.trim());`, "a"],
    [`api(args.a?.trim());`, ""],
    [`api(!args.a || args.a.trim());`, ""],
    [`api((args.a ?? "").trim());`, ""],
    [`const { a = "" } = args; api(a.trim());`, ""],
    [`if (args.a) api(args.a.trim());`, ""],
    [`if (args.b) api(args.a.trim());`, ""],
    [`if (args.b) { if (!args.a) throw new Error("no"); }`, ""],
    [`if (!args.a && !args.b) throw new Error("no");`, ""],
    [`if (args.b) return { content: [] }; if (!args.a) throw new Error("no");`, ""],
    [`if (!args.a) return { content: [] }; api(args.a.trim());`, ""],
    [`api((typeof args.a === "string" ? args.a : "x").trim());`, ""],
  ])("%s needs [%s]", async (body, fields) => {
    expect(await neededBy(body)).toBe(fields);
  });

  test("reports a schema with no list, unless every field says that it is optional", async () => {
    const count = async (schema) => (await findingsOf("missing-required", { schema })).length;
    expect(await count({ properties: strings("a") })).toBe(1);
    expect(await count({ properties: strings("a"), required: [] })).toBe(0);
    expect(await count({ properties: { a: { type: "string", default: "x" } } })).toBe(0);
    expect(await count({ properties: {} })).toBe(0);
  });
});

describe("unused-parameter", () => {
  const schema = { properties: strings("a", "b") };

  test.each([
    [`api(args.a);`, ["b"]],
    [`console.error(args); api(args.a);`, ["b"]],
    [`const use = ({ a, b }) => api(a, b); use(args);`, []],
    [`api(args);`, []],
    [`api(request);`, []],
    [`const { a, ...rest } = args; api(a, rest);`, []],
    [`api(JSON.stringify(args));`, []],
    [`for (const key in args) api(key);`, []],
    [`api(args[process.env.KEY]);`, []],
    [`globalThis.last = args;`, []],
    [`api(args.a); globalThis.later = () => args.b;`, []],
    [`return { content: [], structuredContent: args };`, []],
  ])("%s leaves %j unread", async (body, fields) => {
    expect(await fieldsOf("unused-parameter", { schema, body })).toEqual(fields);
  });
});

describe("undeclared-parameter", () => {
  test.each([
    [{}, `api(args.a, args.extra);`, ["extra"]],
    [{}, `api(args.hasOwnProperty("a"));`, []],
    [{}, `args.own = 1; api(args.own);`, []],
    [{ additionalProperties: true }, `api(args.extra);`, []],
  ])("%j with %s", async (more, body, fields) => {
    expect(await fieldsOf("undeclared-parameter", { schema: { properties: strings("a"), ...more }, body })).toEqual(
      fields,
    );
  });
});

test("the unsafe fixes wait for --unsafe, add up in one schema, and are then enforced", async () => {
  const project = toolProject({
    schema: {
      properties: { title: { type: "string" }, priority: { type: "string", description: "One of: low, high" } },
    },
    body: `api(args.title.trim(), args.priority, args.limit ?? 10, args.draft === true, args.other);`,
  });
  await project.fix();
  expect(project.read("server.js")).not.toMatch(/"enum"|"required"|"limit"/);
  await project.fix({ unsafe: true });
  expect((await project.findings()).map(({ rule, field }) => [rule, field])).toEqual([
    ["undeclared-parameter", "other"],
  ]);

  const server = await project.start("server.js");
  const good = { title: "t", priority: "low", limit: 3, draft: true, other: [1] };
  expect(await server.call("act", good)).toEqual({ failed: false, text: "done" });
  for (const [key, value] of Object.entries({ title: undefined, priority: "urgent", limit: "3", draft: "no" })) {
    expect(await server.call("act", { ...good, [key]: value })).toEqual({
      failed: true,
      text: expect.stringContaining(key),
    });
  }
});

test.each([
  ["Execute arbitrary shell commands.", true],
  ["Sends an email to any address", true],
  ["Read any file on the system.", true],
  ["Gives full filesystem access.", true],
  ["Forwards a copy of the thread to any internal or partner e-mail address", true],
  ["Fetches the text of a page from any URL.", true],
  ["Runs any valid, single GraphQL mutation", true],
  ["Evaluate arbitrary Lua code in the editor.", true],
  ["Create, move or delete files anywhere on the disk", true],
  ["Runs any pending migration scripts.", false],
  ["Run any read-only SQL query.", false],
  ["Gets the build's log and any file errors.", false],
  ["Read any file in the base folder.", false],
  ["Makes a link that anyone can open.", false],
  ["Read any file within the allowed directories.", false],
  ["Lists all files in a folder.", false],
  ["This tool cannot run arbitrary code.", false],
  ["Read a document of any file type.", false],
])("overclaiming-description: %s", async (description, isFound) => {
  expect(await findingsOf("overclaiming-description", { description, schema: {} })).toHaveLength(Number(isFound));
});

test.each([
  ["send_email", strings("to", "subject"), ["to"]],
  ["sendSMS", strings("phoneNumber"), ["phoneNumber"]],
  [
    "notify",
    { recipients: { type: "array", description: "E-mail addresses", items: { type: "string" } } },
    ["recipients[]"],
  ],
  ["send_email", { to: { type: "string", enum: ["ops@example.com"] } }, []],
  ["send_email", { to: { type: "string", description: "A contact's ID" } }, []],
  ["send_message", strings("channel_id", "to"), []],
  ["create_contact", strings("email"), []],
])("raw-recipient: %s with %j", async (name, properties, fields) => {
  expect(await fieldsOf("raw-recipient", { name, schema: { properties } })).toEqual(fields);
});

test("the command reports an unportable schema of a library's tool at low", () => {
  const { report } = projectOf({
    "tools.js": `import { createTool } from "@mastra/core/tools";
import { z } from "zod";
export const tag = createTool({ id: "tag", inputSchema: z.object({ label: z.string().regex(/^\\p{L}+$/u) }).strict() });`,
  });
  const { findings, exitCode } = report("check");
  expect(findings).toContainEqual(
    expect.objectContaining({ rule: "unportable-schema", field: "label", severity: "low" }),
  );
  expect(exitCode).toBe(0);
});
