import { expect, test } from "vitest";
import { outcomes, severitiesOf, TEXT, zodServer } from "./flow-support.js";

test("a helper that is passed over for its cost does not stop a wrong type", async () => {
  const head = `async function load(url) {
    ${"process.emit('busy', process.pid);".repeat(100)}
    await api.get(url);
  }`;
  const tools = {
    ping: [{}, 'await load("/ping");'],
    list: [{ size: { type: "number" } }, "if (args.size === 0) return; await load(`/a?n=${args.size}`);"],
  };
  expect(await severitiesOf(tools, "unvalidated-input", head)).toMatchObject({ list: "critical" });
});

test("a test that only a text reaches does not refuse another type", async () => {
  const testing = (code) => [{ room: TEXT, id: TEXT }, `${code} await api.get(args.room, args.id);`];
  const refusal = 'if (args.room.startsWith("#")) throw new Error("no name");';
  const tools = { guarded: testing(`if (typeof args.room === "string") { ${refusal} }`), always: testing(refusal) };
  expect(await severitiesOf(tools)).toEqual({ guarded: "critical", always: "high" });
});

test("a switch that refuses other values tests the text that was made of an argument", async () => {
  const switching = (last) => [
    { kind: { type: "string", enum: ["a"] } },
    `const kind = String(args.kind);
    switch (kind) { case "a": break; default: ${last}; }
    await api.get(kind);`,
  ];
  const tools = { refusing: switching('throw new Error("no kind")'), open: switching("break") };
  expect(await severitiesOf(tools)).toEqual({ refusing: "low", open: "critical" });
});

test("one value or a list of them is tested where each is", async () => {
  const ids = { oneOf: [TEXT, { type: "array", items: TEXT }] };
  const looping = (code) => [
    { ids },
    `const ids = Array.isArray(args.ids) ? args.ids : [args.ids];
    for (const id of ids) { ${code} }
    await api.save(ids);`,
  ];
  const tools = { each: looping('if (typeof id !== "string") throw new Error("no text");'), none: looping("") };
  expect(await severitiesOf(tools)).toEqual({ each: "medium", none: "critical" });
});

test("converting an argument in place is no use of it, and moving it to another key is", async () => {
  const writing = (key) => [{ all: TEXT }, `args.${key} = String(args.all); await api.list(!args.all);`];
  expect(await severitiesOf({ same: writing("all"), other: writing("every") })).toEqual({
    same: "medium",
    other: "critical",
  });
});

const ZOD = 'import { z } from "zod";';
const branchOn = (value) => `switch (${value}) { case "a": await api.a(); break; case "b": await api.b(); }`;

test("a branch on what a validator gave is checked, though that came after another use", async () => {
  const parsing = (value) => [
    { kind: { type: "string", enum: ["a", "b"] }, id: TEXT },
    `await api.get(args.id);
    const input = z.object({ kind: z.enum(["a", "b"]) }).parse(args);
    ${branchOn(value)}`,
  ];
  const tools = { parsed: parsing("input.kind"), unparsed: [parsing("")[0], branchOn("args.kind")] };
  expect(await severitiesOf(tools, "unchecked-discriminant", ZOD)).toEqual({ unparsed: "high" });
});

test("a branch on a field of free-form data is low", async () => {
  const project = zodServer(
    {
      free: ["{ node: z.record(z.string(), z.unknown()) }", branchOn("args.node.kind")],
      declared: ["{ node: z.object({ kind: z.string() }) }", branchOn("args.node.kind")],
    },
    'import { api } from "library-kit";',
  );
  expect(await outcomes(project, "unchecked-discriminant")).toEqual({
    free: "low, no fix",
    declared: "high, unsafe fix",
  });
});

test("a path is reported once, and not again as a field that no schema declares", async () => {
  const reading = (shape) => [shape, 'readFileSync(typeof args.file === "string" ? args.file : args.file.full);'];
  const project = zodServer(
    { loose: reading("{ file: z.any() }"), inner: ["{ file: z.any() }", "readFileSync(args.file.full);"] },
    'import { readFileSync } from "node:fs";',
  );
  expect(await outcomes(project, "unchecked-path")).toEqual({ loose: "high, no fix", inner: "high, no fix" });
});

test("a field of an object is reported, where the object itself cannot be a path", async () => {
  const code = 'readFileSync(typeof args.file === "string" ? args.file : args.file.full);';
  const project = zodServer({ read: ["{ file: z.looseObject({}) }", code] }, 'import { readFileSync } from "node:fs";');
  expect(await outcomes(project, "unchecked-path")).toEqual({ read: "high, no fix" });
});

test("branches that each add a part for `all` select nothing for another value", async () => {
  const adding = (also) => [
    { kind: { type: "string", enum: ["all", "a", "b"] } },
    `if (${also} args.kind === "a") await api.a();
    if (${also} args.kind === "b") await api.b();`,
  ];
  const tools = { parts: adding('args.kind === "all" ||'), actions: adding("") };
  expect(await severitiesOf(tools, "unchecked-discriminant")).toEqual({ parts: "low", actions: "high" });
});

test("`new URL` in a `try` refuses an argument that is missing", async () => {
  const parsing = (link) => [
    { link: TEXT },
    `const parse = (text) => { try { return { host: new URL(text).host }; } catch { return null; } };
    const found = parse(${link});
    if (!found) return say("Error: no link");
    await api.get(found.host);`,
    ["link"],
  ];
  const tools = { needed: parsing("args.link"), preset: parsing('args.link ?? "https://example.com"') };
  expect(await severitiesOf(tools)).toEqual({ needed: "low", preset: "medium" });
});

test("a helper that answers false to a filter matches nothing, unless that is negated", async () => {
  const head = `function meets(row, how) {
    switch (how) { case "new": return row.isNew; case "old": return row.isOld; default: return false; }
  }`;
  const filtering = (condition) => [
    { how: { type: "string", enum: ["new", "old"] } },
    `await api.remove((await api.rows()).filter((row) => ${condition}));`,
  ];
  const tools = { kept: filtering("meets(row, args.how)"), negated: filtering("!meets(row, args.how)") };
  expect(await severitiesOf(tools, "unchecked-discriminant", head)).toEqual({ kept: "low", negated: "high" });
});

test("a token that must match a setting is no test of a type", async () => {
  const code = 'if (args.token !== api.token) throw new Error("no access"); await api.ban(args.user);';
  expect(await severitiesOf({ ban: [{ token: TEXT, user: TEXT }, code] })).toEqual({ ban: "critical" });
});

test("a key of an entry that an argument picks is not that argument", async () => {
  const writing = (key) => [
    { kind: TEXT },
    `const [known, target] = [{ links: await api.links() }, { a: {} }];
    Object.assign(target[${key}], await api.extras());`,
  ];
  const tools = { picked: writing("known[args.kind].name"), own: writing("args.kind") };
  expect(await severitiesOf(tools, "unsafe-merge")).toEqual({ own: "high" });
});

test("z.boolean() checks a list that has both of its values", async () => {
  const parsing = (values) => [
    { mode: { enum: values } },
    'await api.set(z.object({ mode: z.union([z.boolean(), z.literal("auto")]).optional() }).parse(args).mode);',
  ];
  const tools = { both: parsing([true, false, "auto"]), one: parsing([true, "auto"]) };
  expect(await severitiesOf(tools, "schema-drift", ZOD)).toEqual({ one: "high" });
});
