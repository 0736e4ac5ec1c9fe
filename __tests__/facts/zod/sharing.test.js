import { describe, expect, test } from "vitest";
import { dispatcher, serverProject } from "./support.js";

const USER = "const User = z.object({ name: z.string() });";
const INVITE = "const Invite = z.object({ user: User });";
const fixed = (prelude, tools = { invite: "Invite" }) =>
  serverProject(dispatcher(prelude, tools)).fix({ enforce: "source" });

test("a fragment that only tools use is tightened where it is defined", async () => {
  const text = await fixed(`${USER}\n${INVITE}`);
  expect(text).toContain("const User = z.object({ name: z.string() }).strict();");
  expect(text).toContain("const Invite = z.object({ user: User }).strict();");
});

describe("a fragment that holds other data too is tightened where the tool uses it", () => {
  test.each([
    "export const read = (body) => User.parse(body);",
    "export const read = (body) => User.extend({ age: z.number() }).safeParse(body);",
    "export const read = (body) => z.array(User).parse(body);",
    "export const read = (body) => User.and(z.object({ age: z.number() })).parse(body);",
    'export const read = () => request("/users", User);',
    'export const read = () => request({ url: "/users", schema: User });',
    "const replies = { user: User };\nexport const read = (body) => replies.user.parse(body);",
    "const pageOf = () => z.object({ first: User });\nexport const read = (body) => pageOf().parse(body);",
    "export const definition = { outputSchema: z.object({ user: User }) };",
  ])("%s", async (other) => {
    const text = await fixed(`${USER}\n${INVITE}\n${other}`);
    expect(text).toContain(USER);
    expect(text).toContain("z.object({ user: User.strict() }).strict()");
  });

  test.each([
    'import { User as Account } from "./schemas.js";\nexport const read = (body) => Account.parse(body);',
    'import * as all from "./schemas.js";\nexport const read = (body) => all.User.parse(body);',
    'const { User } = await import("./schemas.js");\nexport const read = (body) => User.parse(body);',
  ])("in another file: %s", async (api) => {
    const text = await serverProject({
      "schemas.js": `import { z } from "zod";\nexport ${USER}\nexport ${INVITE}\n`,
      "server.js": dispatcher('import { Invite } from "./schemas.js";', { invite: "Invite" }),
      "api.js": api,
    }).fix();
    expect(text).toContain(USER);
    expect(text).toContain("user: User.strict()");
  });

  test("in the package's public entry", async () => {
    const files = {
      "server.js": dispatcher(`import { User } from "./schemas.js";\n${INVITE}`, { invite: "Invite" }),
      "schemas.js": `import { z } from "zod";\nexport ${USER}\n`,
      "index.js": 'export * from "./schemas.js";\n',
    };
    const project = serverProject(files, { manifest: { exports: "./index.js" } });
    expect(await project.fix()).toContain("user: User.strict()");
    expect(project.read("schemas.js")).toBe(files["schemas.js"]);
  });
});

test("a root that also parses responses is made strict at the tool's parse", async () => {
  const text = await fixed(`${USER}\nexport const read = (body) => User.parse(body);`, { add: "User" });
  expect(text).toContain(USER);
  expect(text).toContain("reply(User.strict().parse(args))");
});

test("an ID deep in a response's schema is reported and left alone", async () => {
  const team = "const Team = z.object({ id: z.string() }).strict();\nexport const read = (body) => Team.parse(body);";
  const project = serverProject(dispatcher(team, { add: "Team" }));
  expect(await project.findings({ only: ["loose-id"], enforce: "source" })).toMatchObject([
    { field: "id", fixable: false },
  ]);
});

test("a shared string gets the pattern only where it is an ID", async () => {
  const prelude = "const id = z.string();\nconst A = z.object({ id });\nconst B = z.object({ title: id });";
  const text = await fixed(prelude, { a: "A", b: "B" });
  expect(text).toContain("const id = z.string();");
  expect(text).toContain("{ id: id.refine(isId, ID_MESSAGE) }");
  expect(text).toContain("{ title: id }");
});

test("a fragment stays open for a tool that the config leaves open", async () => {
  const project = serverProject({
    "server.js": dispatcher(`${USER}\n${INVITE}\nconst Ban = z.object({ who: User });`, {
      invite: "Invite",
      ban: "Ban",
    }),
    "toolstrict.config.json": JSON.stringify({ open: [{ tool: "ban", property: "who" }] }),
  });
  const text = await project.fix();
  expect(text).toContain(USER);
  expect(text).toContain("{ user: User.strict() }");
  expect(text).toContain("{ who: User }");
});

test.each([
  ["adds a key before it parses", "return reply(User.parse({ ...args, source: 1 }));"],
  ["reads another key from the raw arguments", "return reply([User.parse(args), args.dryRun]);"],
  ["parses the same arguments with another schema", "return reply([User.parse(args), Paging.parse(args)]);"],
])("a schema is not closed where the handler %s", async (_, handler) => {
  const prelude = `${USER}\nconst Paging = z.object({ page: z.number() });`;
  expect(await fixed(prelude, { add: { listed: "z.toJSONSchema(User)", handler } })).not.toContain("strict");
});

test("a test is imported once, under a free name, and used again by a later run", async () => {
  const prelude =
    "const isId = 7;\nconst A = z.object({\n  aId: z\n    .string()\n    .describe('A'),\n  bId: z.string(),\n});";
  const project = serverProject(dispatcher(prelude, { a: "A" }).replaceAll("\n", "\r\n"));
  project.write("server.js", (await project.fix()).replace("  bId:", "  cId: z.string(),\r\n  bId:"));
  const text = await project.fix();
  expect(text.match(/isId as \w+/g)).toEqual(["isId as isId2"]);
  expect(text).toContain("cId: z.string().refine(isId2, ID_MESSAGE)");
  expect(text).toContain("    .string()\r\n    .refine(isId2, ID_MESSAGE)\r\n    .describe('A')");
  expect(text).not.toMatch(/[^\r]\n/);
});

test("unsafe fixes add an enum and make a field required", async () => {
  const prelude = `const A = z.object({
  mode: z.string().describe("One of: 'fast', 'slow'"),
  title: z.string().optional(),
});`;
  const handler = "const input = A.parse(args);\nreturn reply([input.mode, input.title.trim()]);";
  const project = serverProject(dispatcher(prelude, { a: { listed: "z.toJSONSchema(A)", handler } }));
  const text = await project.fix({ unsafe: true });
  expect(text).toContain('mode: z.enum(["fast", "slow"]).describe(');
  expect(text).toContain("title: z.string(),");
});

test("a schema that is handed to a base class is tightened where it is defined", async () => {
  const prelude = `${USER}
class Tool {
  constructor(schema) { this.schema = schema; }
  run(args) { return reply(this.schema.parse(args)); }
}
const add = new (class extends Tool { constructor() { super(User); } })();`;
  const text = await fixed(prelude, { add: { listed: "z.toJSONSchema(User)", handler: "return add.run(args);" } });
  expect(text).toContain("const User = z.object({ name: z.string() }).strict();");
});

test("an ID in a base that several tools extend gets its pattern there", async () => {
  const prelude = "const Base = z.object({ teamId: z.string() });\nconst More = Base.extend({ page: z.number() });";
  const text = await fixed(prelude, { a: "Base", b: "More" });
  expect(text).toContain("const Base = z.object({ teamId: z.string().refine(isId, ID_MESSAGE) }).strict();");
});

test("an ID that only one of two tools requires gets the pattern that suits both", async () => {
  const prelude = "const Create = z.object({ teamId: z.string() });\nconst Update = Create.partial();";
  const project = serverProject(dispatcher(prelude, { create: "Create", update: "Update" }));
  expect(await project.fix()).toContain("teamId: z.string().refine(orEmpty(isId), ID_MESSAGE)");
  expect(await project.labels("loose-id")).toEqual([]);
});

test("an open branch of a discriminated union is reported and not wrapped", async () => {
  const event = 'z.discriminatedUnion("kind", [z.looseObject({ kind: z.literal("a") })])';
  const project = serverProject(dispatcher(`const A = z.strictObject({ event: ${event} });`, { a: "A" }));
  expect(await project.findings({ only: ["open-object"], enforce: "source" })).toMatchObject([
    { field: "event", fixable: false },
  ]);
});
