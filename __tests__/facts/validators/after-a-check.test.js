import { expect, test } from "vitest";
import { check } from "../../../src/index.js";
import { dispatcher, outcomes, TEXT } from "../../rules/flow-support.js";

const head = `import { z } from "zod";
import { api } from "library-kit";
const Note = z.object({ id: z.string() });`;

test("an answer of `success: false` is a refusal, though it quotes an argument", async () => {
  const catching = (answer) => [
    { id: TEXT },
    `async function run() {
      try { return { success: true, note: await api.one(Note.parse(args).id) }; }
      catch { return ${answer}; }
    }
    return say(await run());`,
  ];
  const tools = {
    refused: catching("{ success: false, id: args.id }"),
    answered: catching("{ success: true, id: args.id }"),
    either: catching("{ success: api.isLenient, id: args.id }"),
    posted: catching("{ success: false, sent: await api.post(JSON.stringify({ id: args.id })) }"),
    postedOnly: catching("api.post(JSON.stringify({ id: args.id }))"),
    reported: catching('api.reply(JSON.stringify({ error: "bad", id: args.id }))'),
    acted: catching("{ success: false, near: await api.search(args.id) }"),
  };
  expect(await outcomes(dispatcher(tools, { head }), "unvalidated-input")).toEqual({
    answered: "medium, fix",
    either: "medium, fix",
    posted: "critical, fix",
    postedOnly: "critical, fix",
    acted: "critical, fix",
  });
});

test("an answer that may be such a refusal or something else is none", async () => {
  const code = `try { return say(await api.one(Note.parse(args).id)); }
    catch { return { content: [{ type: "text", text: api.isStrict ? JSON.stringify({ success: false }) : args.id }] }; }`;
  const project = dispatcher({ get: [{ id: TEXT }, code] }, { head });
  expect(await outcomes(project, "unvalidated-input")).toEqual({ get: "medium, fix" });
});

test("the names of the keys, or a report of an error, are no use of a value that was converted", async () => {
  const followedBy = (code) => [
    { size: { type: "number" } },
    `const { size } = z.object({ size: z.coerce.number() }).parse(args);
    ${code};
    return say(await api.list(size));`,
  ];
  const tools = {
    keys: followedBy("await api.note(Object.keys(args))"),
    reported: followedBy("api.captureError(args)"),
    values: followedBy("await api.note(Object.values(args))"),
  };
  const { findings } = await check({ cwd: dispatcher(tools, { head }).root });
  const converted = findings.filter(({ message }) => message.includes("converted form"));
  expect(converted.map(({ tool }) => tool)).toEqual(["values"]);
});

test("a refusal may be written as YAML or picked by a pattern, and a request may be YAML too", async () => {
  const catching = (answer) => [
    { id: TEXT },
    `let outcome;
    try { outcome = { note: await api.one(Note.parse(args).id) }; }
    catch { outcome = ${answer}; }
    return match(outcome).otherwise(() => say("done"));`,
  ];
  const tools = {
    picked: catching('{ error: "bad" }'),
    written: catching('{ error: dump({ error: "bad", id: args.id }) }'),
    posted: catching("await api.post(dump({ id: args.id }))"),
    branched: catching("match(args.id).otherwise((id) => api.one(args.id))"),
  };
  const more = `${head}\nimport { dump } from "js-yaml";\nimport { match } from "ts-pattern";`;
  expect(await outcomes(dispatcher(tools, { head: more }), "unvalidated-input")).toEqual({
    posted: "critical, fix",
    branched: "critical, fix",
  });
});

test("a text that is written to a file ahead of the check is a use, and a key for a cache is none", async () => {
  const before = (code) => [{ id: TEXT }, `${code}; return say(await api.one(Note.parse(args).id));`];
  const tools = {
    json: before('writeFileSync("a", JSON.stringify({ id: args.id }))'),
    yaml: before('writeFileSync("a", dump({ id: args.id }))'),
    key: before("const key = JSON.stringify({ id: args.id })"),
  };
  const more = `${head}\nimport { dump } from "js-yaml";\nimport { writeFileSync } from "node:fs";`;
  expect(await outcomes(dispatcher(tools, { head: more }), "unvalidated-input")).toEqual({
    json: "critical, fix",
    yaml: "critical, fix",
  });
});

test("drift names the limits of the nearest branch, and takes `z.custom()` for no check", async () => {
  const parsing = (field, zod) => [{ size: field }, `return say(z.object({ size: ${zod}.optional() }).parse(args));`];
  const bounded = { type: "number", minimum: 0, maximum: 1 };
  const tools = {
    either: parsing({ oneOf: [bounded, { type: "string" }] }, "z.union([z.number(), z.string()])"),
    custom: parsing({ type: "number" }, "z.custom()"),
  };
  const { findings } = await check({ cwd: dispatcher(tools, { head }).root });
  expect(findings.filter(({ rule }) => rule === "schema-drift").map(({ message }) => message)).toEqual([
    "`size` is advertised with `minimum: 0` and with `maximum: 1`, which the Zod does not check.",
    "`size` is advertised as number, which the Zod does not check.",
  ]);
});
