import { expect, test } from "vitest";
import { createProject, CURRENT } from "../../support/project.js";
import { dispatcher, ZOD_3, ZOD_4 } from "../zod/support.js";

const object = (properties, required = []) => JSON.stringify({ type: "object", properties, required });
const statusesOf = ({ tools }) => Object.fromEntries(tools.map(({ name, status }) => [name, status]));
const WITH_AJV = { dependencies: { ...CURRENT, ajv: "ajv" } };

/** Each tool's status, and whether the running server refuses `bad`. It must take `good`. */
async function outcomesOf(project, cases, command = "check") {
  const [statuses, server] = [statusesOf(project.report(command)), await project.start("server.js")];
  const outcomes = {};
  for (const [name, { good, bad }] of Object.entries(cases)) {
    expect((await server.call(name, good)).failed, name).toBe(false);
    outcomes[name] = `${statuses[name]}, ${(await server.call(name, bad)).failed ? "refused" : "answered"}`;
  }
  return outcomes;
}

function ajvCase(options, field, [good, bad], { given = "args", used = "args" } = {}) {
  const listed = object({ value: field }, ["value"]);
  const handler = `const copy = { ...args };
    if (!new Ajv(${options}).compile(${listed})(${given})) throw new Error("no");
    return reply(${used}.value);`;
  return { listed, handler, good: { value: good }, bad: { value: bad } };
}

test("Ajv's coerceTypes leaves a tool enforced only where nothing is lost", async () => {
  const coercing = (...rest) => ajvCase("{ coerceTypes: true }", ...rest);
  const filled = { type: "string", minLength: 1 };
  const cases = {
    plain: ajvCase("{ coerceTypes: false }", { type: "integer" }, [2, true]),
    number: coercing({ type: "integer" }, ["2", true]),
    large: coercing({ type: "integer", minimum: 2 }, ["2", true]),
    text: coercing({ type: "string" }, [12, null]),
    filled: coercing(filled, [12, null]),
    flag: coercing({ type: "boolean" }, ["true", null]),
    items: coercing({ type: "array", items: { type: "number" } }, [["2"], [true]]),
    copyUsed: coercing(filled, [12, null], { given: "copy", used: "copy" }),
    copyIgnored: coercing(filled, ["a", true], { given: "copy" }),
  };
  const project = createProject({ "server.js": dispatcher('import Ajv from "ajv";', cases) }, WITH_AJV);
  const expected = {
    plain: "enforced, refused",
    number: "unenforced, answered",
    large: "enforced, refused",
    text: "unenforced, answered",
    filled: "enforced, refused",
    flag: "unenforced, answered",
    items: "unenforced, answered",
    copyUsed: "enforced, refused",
    copyIgnored: "unresolved, answered",
  };
  expect(await outcomesOf(project, cases)).toEqual(expected);
  expect(project.report("check").findings).toContainEqual(
    expect.objectContaining({
      rule: "schema-drift",
      severity: "medium",
      message: "`value[]` takes a value of another type, as Ajv's `coerceTypes` turns true into 1.",
    }),
  );
  // What Ajv converted without loss is still taken.
  expect(await outcomesOf(project, cases, "fix")).toMatchObject({ filled: "enforced, refused" });
});

test("a schema that start-up may compile again is read, and one of two is not", async () => {
  const listed = object({ size: { type: "integer" } });
  const head = `import Ajv from "ajv";
    const Listed = ${listed};
    const checks = new Map();
    const prepare = (name, schema) => checks.set(name, new Ajv().compile(schema));
    prepare("again", Listed);
    prepare("other", Listed);
    if (!process.env.ONCE) {
      prepare("again", Listed);
      prepare("other", { type: "object" });
    }`;
  const checking = (name) => ({
    listed,
    handler: `if (!checks.get("${name}")(args)) throw new Error("no"); return reply(args.size);`,
    good: { size: 1 },
    bad: { size: "large" },
  });
  const cases = { again: checking("again"), other: checking("other") };
  const project = createProject({ "server.js": dispatcher(head, cases) }, WITH_AJV);
  expect(await outcomesOf(project, cases)).toEqual({ again: "enforced, refused", other: "unresolved, answered" });
});

test("a validator that is compiled on first use enforces, unless a schema that fails to compile is let through", async () => {
  const head = `import Ajv from "ajv";
    const [lenient, strict] = [new Ajv({ strict: false }), new Ajv()];
    const compiled = new Map();
    function passes(name, ajv, schema, args) {
      let validate = compiled.get(name);
      if (!validate) {
        try { validate = ajv.compile(schema); } catch { return true; }
        compiled.set(name, validate);
      }
      return validate(args);
    }`;
  const listed = object({ size: { type: "integer", unit: "cm" } });
  const later = JSON.stringify({ ...JSON.parse(listed), $schema: "https://json-schema.org/draft/2020-12/schema" });
  const checking = (ajv, schema = listed, name = ajv) => ({
    listed: schema,
    handler: `if (!passes("${name}", ${ajv}, ${schema}, args)) throw new Error("no");
      process.emit("sized", args.size);
      return reply(args.size);`,
    good: { size: 1 },
    bad: { size: "large" },
  });
  const cases = {
    lenient: checking("lenient"),
    strict: checking("strict"),
    later: checking("lenient", later, "later"),
  };
  const project = createProject({ "server.js": dispatcher(head, cases) }, WITH_AJV);
  expect(await outcomesOf(project, cases)).toEqual({
    lenient: "enforced, refused",
    strict: "unenforced, answered",
    later: "unenforced, answered",
  });
});

test("Ajv keeps a prototype key out of a merge only where the object is closed", async () => {
  const merging = (more) => {
    const listed = object({ changes: { type: "object", properties: { tone: { type: "string" } }, ...more } });
    const handler = `if (!new Ajv().validate(${listed}, args)) throw new Error("no");
      return reply(Object.assign({}, args.changes).isAdmin ?? false);`;
    return { listed, handler };
  };
  const cases = { open: merging({}), closed: merging({ additionalProperties: false }) };
  const project = createProject({ "server.js": dispatcher('import Ajv from "ajv";', cases) }, WITH_AJV);
  const merges = project.report("check").findings.filter(({ rule }) => rule === "unsafe-merge");
  expect(merges.map(({ tool }) => tool)).toEqual(["open"]);
  const server = await project.start("server.js");
  const sent = JSON.parse('{ "changes": { "__proto__": { "isAdmin": true } } }');
  expect([(await server.call("open", sent)).failed, (await server.call("closed", sent)).failed]).toEqual([false, true]);
});

test("Ajv's removeAdditional refuses no unknown key", async () => {
  const closing = (options, additionalProperties) => {
    const listed = JSON.stringify({ type: "object", properties: { dry: { type: "boolean" } }, additionalProperties });
    const handler = `if (!new Ajv(${options}).validate(${listed}, args)) throw new Error("no"); return reply(args.dry ?? false);`;
    return { listed, handler, good: { dry: true }, bad: { dyr: true } };
  };
  const cases = {
    off: closing("{ removeAdditional: false }", false),
    closed: closing("{ removeAdditional: true }", false),
    open: closing('{ removeAdditional: "all" }'),
  };
  const project = createProject({ "server.js": dispatcher('import Ajv from "ajv";', cases) }, WITH_AJV);
  const strictOnes = () => project.report("check").tools.flatMap(({ name, strict }) => (strict ? name : []));
  const refused = "enforced, refused";
  const answered = "enforced, answered";
  expect(await outcomesOf(project, cases)).toEqual({ off: refused, closed: answered, open: answered });
  expect(strictOnes()).toEqual(["off"]);
  expect(await outcomesOf(project, cases, "fix")).toEqual({ off: refused, closed: refused, open: refused });
  expect(strictOnes()).toEqual(["off", "closed", "open"]);
});

test("a format that Ajv does not know is not enforced", async () => {
  const email = (options) => ajvCase(options, { type: "string", format: "email" }, ["a@example.com", "a"]);
  const cases = { lax: email("{ strict: false }"), off: email("{ validateFormats: false }") };
  const project = createProject({ "server.js": dispatcher('import Ajv from "ajv";', cases) }, WITH_AJV);
  expect(await outcomesOf(project, cases)).toEqual({ lax: "unenforced, answered", off: "unenforced, answered" });
  expect(await outcomesOf(project, cases, "fix")).toEqual({ lax: "enforced, refused", off: "enforced, refused" });
});

test("a format that Zod also writes as a pattern is enforced by an Ajv without formats", async () => {
  const listed = 'z.toJSONSchema(z.object({ to: z.email() }), { target: "draft-7" })';
  const handler = `if (!new Ajv({ strict: false }).validate(${listed}, args)) throw new Error("no"); return reply(args);`;
  const cases = { mail: { listed, handler, good: { to: "a@example.com" }, bad: { to: "a" } } };
  const project = createProject({ "server.js": dispatcher('import Ajv from "ajv";', cases) }, WITH_AJV);
  expect(await outcomesOf(project, cases)).toEqual({ mail: "enforced, refused" });
});

test("a keyword is taken out of Ajv also where another file compiles the schema", async () => {
  const listed = object({ id: { type: "string", pattern: "^a" } });
  const handler = `if (!ajv.validate(${listed}, args)) throw new Error("no"); return reply(args);`;
  const cases = { find: { listed, handler, good: { id: "a" }, bad: { id: "b" } } };
  const files = {
    "ajv.js": 'import Ajv from "ajv";\nexport const ajv = new Ajv({ strict: false });\najv.removeKeyword("pattern");',
    "server.js": dispatcher('import { ajv } from "./ajv.js";', cases),
  };
  expect(await outcomesOf(createProject(files, WITH_AJV), cases)).toEqual({ find: "unenforced, answered" });
});

const SCHEMA = "const Input = z.object({ id: z.string().optional() });";

function zodProject(handlers, dependencies = ZOD_4) {
  const listed = object({ id: { type: "string" } });
  const cases = Object.fromEntries(
    Object.entries(handlers).map(([name, handler]) => [name, { listed, handler, good: { id: "a" }, bad: { id: {} } }]),
  );
  return [createProject({ "server.js": dispatcher(SCHEMA, cases) }, { dependencies }), cases];
}

test("a check of a changed copy enforces only where the handler goes on with that copy", async () => {
  const filtered =
    'const copy = Object.fromEntries(Object.entries(args).filter(([, one]) => typeof one !== "object"));';
  const pruned =
    'const copy = { ...args }; for (const key in copy) if (typeof copy[key] === "object") delete copy[key];';
  const checked = (schema, given, used) =>
    `const result = ${schema}.safeParse(${given}); if (!result.success) throw result.error; return reply([${used}.id]);`;
  const cleaned = "z.preprocess(({ id }) => (typeof id === 'string' ? { id } : {}), Input)";
  const [project, cases] = zodProject({
    filtered: filtered + checked("Input", "copy", "args"),
    pruned: pruned + checked("Input", "copy", "args"),
    preprocessed: checked(cleaned, "args", "args"),
    quoted: `const copy = Object.fromEntries(Object.entries(args));
      try { return reply(Input.parse(copy)); } catch { throw new Error(JSON.stringify(args)); }`,
    optional: `const copy = process.env.CLEAN ? Object.fromEntries(Object.entries(args)) : args;
      ${checked("Input", "copy", "copy")}`,
    whole: checked("Input", "{ ...args }", "args"),
    rebuilt: `const copy = Object.fromEntries(Object.entries(args));${checked("Input", "copy", "copy")}`,
  });
  expect(await outcomesOf(project, cases)).toEqual({
    filtered: "unresolved, answered",
    pruned: "unresolved, answered",
    preprocessed: "unresolved, answered",
    quoted: "enforced, refused",
    optional: "enforced, refused",
    whole: "enforced, refused",
    rebuilt: "enforced, refused",
  });
  expect(await outcomesOf(project, cases, "fix")).toMatchObject({
    filtered: "enforced, refused",
    pruned: "enforced, refused",
  });
});

test("a second parse without the fields that failed does not enforce", async () => {
  const retry = (mend) => `const first = Input.safeParse(args);
    if (first.success) return reply(first.data);
    const { issues } = first.error;
    let copy = { ...args };
    ${mend}
    return reply(Input.parse(copy));`;
  const [project, cases] = zodProject({
    deleted: retry("for (const issue of issues) delete copy[issue.path[0]];"),
    filtered: retry(`const bad = new Set(issues.map((issue) => issue.path[0]));
      copy = Object.fromEntries(Object.entries(args).filter(([key]) => !bad.has(key)));`),
    unknownKeys: retry("for (const issue of issues) for (const key of issue.keys ?? []) delete copy[key];"),
    looped: `const copy = { ...args };
      for (let tries = 0; tries < 3; tries++) {
        const result = Input.safeParse(copy);
        if (result.success) return reply(result.data);
        for (const issue of result.error.issues) delete copy[issue.path[0]];
      }
      throw new Error("no");`,
  });
  expect(await outcomesOf(project, cases)).toEqual({
    deleted: "unenforced, answered",
    filtered: "unenforced, answered",
    unknownKeys: "enforced, refused",
    looped: "unenforced, answered",
  });
});

test.each([
  ["3", ZOD_3, "enforced, refused"],
  ["4", ZOD_4, "unenforced, answered"],
])("a refusal that waits for `error.errors` is judged as Zod %s behaves", async (_, dependencies, outcome) => {
  const guarded = (test) => `const { error } = Input.safeParse(args);
    if (${test}) throw new Error("no");
    return reply(args);`;
  const [project, cases] = zodProject(
    {
      optional: guarded("error?.errors?.length"),
      defaulted: guarded("(error?.errors ?? []).length > 0"),
      throwing: guarded("error && error.errors.length > 0"),
      issues: guarded("error?.issues?.length"),
    },
    dependencies,
  );
  expect(await outcomesOf(project, cases)).toEqual({
    optional: outcome,
    defaulted: outcome,
    throwing: "enforced, refused",
    issues: "enforced, refused",
  });
});

test("a check is followed where each request decorates the tools and looks one up among unknown ones", async () => {
  const fill = Array.from({ length: 60 }, (_, index) => `settings.notes.push(tool.note${index});`).join("\n");
  const server = `import Ajv from "ajv";
    import { Server } from "@modelcontextprotocol/sdk/server/index.js";
    import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
    import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
    import { extras } from "plugin";

    const ajv = new Ajv();
    const say = (value) => ({ content: [{ type: "text", text: String(value) }] });
    function define(name, key, isChecked) {
      const inputSchema = { type: "object", properties: { [key]: { type: "string" } } };
      return { name, inputSchema, check: isChecked ? ajv.compile(inputSchema) : () => true, run: (args) => say(args[key]) };
    }
    const tools = [...extras, define("checked", "id", true), define("lax", "query", false)];

    function providerFor(mode) {
      const providers = { plain: () => ({ clean: (args) => ({ ...args }) }) };
      return providers[mode]?.();
    }
    const provider = providerFor(process.env.MODE);
    function decorate(tool) {
      const settings = { notes: [] };
      ${fill}
      return tool;
    }
    function snapshot() {
      const byName = new Map();
      for (const tool of tools) byName.set(tool.name, decorate(tool));
      return [...byName.values()];
    }

    const server = new Server({ name: "app", version: "1" }, { capabilities: { tools: {} } });
    server.setRequestHandler(ListToolsRequestSchema, () => ({
      tools: snapshot().map(({ name, inputSchema }) => ({ name, inputSchema })),
    }));
    server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
      const tool = snapshot().find(({ name }) => name === params.name);
      const args = provider ? provider.clean(params.arguments) : params.arguments;
      if (!tool.check(args)) throw new Error("no");
      return tool.run(args);
    });
    await server.connect(new StdioServerTransport());`;
  const project = createProject(
    { "node_modules/plugin/index.js": "exports.extras = [];", "server.js": server },
    WITH_AJV,
  );
  const cases = {
    checked: { good: { id: "a" }, bad: { id: {} } },
    lax: { good: { query: "a" }, bad: { query: {} } },
  };
  expect(await outcomesOf(project, cases)).toEqual({ checked: "enforced, refused", lax: "unenforced, answered" });
});
