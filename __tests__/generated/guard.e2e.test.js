import { execFileSync } from "node:child_process";
import { beforeAll, describe, expect, test } from "vitest";
import { ZODS, object, project, run, string, write } from "./support.js";

const shape = (kind, size) =>
  object({ kind: { const: kind }, [size]: { type: "number" } }, { required: ["kind", size] });
const TOOLS = {
  note: object(
    {
      note_id: string,
      view: { enum: ["plain", "html"] },
      limit: { type: "integer", default: 10 },
      pinned: { type: "boolean" },
      day: { ...string, format: "date" },
      tags: { type: "array", items: object({ label: string, weight: { type: "number" } }) },
      extra: { type: "object" },
      size: { type: ["string", "number"] },
      shape: { anyOf: [shape("circle", "radius"), shape("square", "side"), { type: "null" }] },
    },
    { required: ["note_id"] },
  ),
  ping: { type: "object" },
  tree: object({ child: { $ref: "#" } }),
  contact: object({ phone: string, mail: string }, { oneOf: [{ required: ["phone"] }, { required: ["mail"] }] }),
};
const note = (rest) => ({ note_id: "n", ...rest });
const nest = (key) => JSON.parse(`${`{"${key}":`.repeat(1e5)}{"__proto__":1}${"}".repeat(1e5)}`);

describe.each(ZODS)("on $name", ({ name, zod }) => {
  const load = async (tools, options) => run((await write(tools, { zod, ...options })).text, name);
  let guard;
  beforeAll(async () => {
    guard = await load(TOOLS, { aliases: { note: ["memo"] }, madeNames: true, jsonText: true });
  });

  test("a good call gets its own value back", () => {
    const args = Object.freeze({ view: "html", note_id: "a/b" });
    expect(guard.parseToolInput("note", args).data).toBe(args);
    expect(guard.parseToolInput("ping", undefined)).toStrictEqual({ success: true, data: undefined });
  });

  test.each(["other", "constructor", "__proto__", undefined])("the name %s passes through", (tool) => {
    expect(guard.parseToolInput(tool, 7)).toEqual({ success: true, data: 7 });
  });

  test.each([
    ["note", undefined, /note_id: missing/],
    ["memo", { note_id: "../a" }, /note_id: must be an ID/],
    ["note", note({ view: "pdf" }), /view: .*plain.*html/],
    ["note", note({ tags: [{}, { lable: "" }] }), /tags\.1: unknown key "lable" \(allowed: label, weight\)/],
    ["note", note({ size: true }), /size: .*string.*\n- or size: .*number/],
    ["note", note({ shape: { kind: "square" } }), /shape\.side: missing/],
    ["note", note({ shape: { kind: "square", side: 1, x: 1 } }), /shape: unknown key "x"/],
    ["note", JSON.parse('{"note_id":"n","extra":{"a":[{"__proto__":{}}]}}'), /extra.*__proto__/],
    ["ping", JSON.parse('{"__proto__":{}}'), /unknown key "__proto__"/],
    ["ping", null, /arguments: .*object/],
    ["contact", {}, /phone.*mail/],
    ["contact", { phone: "1", fax: "2" }, /unknown key "fax"/],
  ])("%s refuses %j", (tool, args, expected) => {
    const { success, refusal, message } = guard.parseToolInput(tool, args);
    expect(success).toBe(false);
    expect(message).toMatch(expected);
    expect(refusal).toEqual({ isError: true, content: [{ type: "text", text: message }] });
  });

  test.each([
    ["deep recursion", "tree", () => nest("child"), /nested/],
    ["deep free-form data", "note", () => note({ extra: nest("a") }), /__proto__/],
    ["a huge ID", "note", () => ({ note_id: "a".repeat(1e7) }), /note_id/],
    ["a huge enum value", "note", () => note({ view: "a".repeat(1e7) }), /view/],
    ["a huge key", "ping", () => ({ ["k".repeat(1e7)]: 1 }), /unknown key "k+"/],
    ["many keys", "ping", () => Object.fromEntries(Array.from({ length: 1e5 }, (_, n) => [`k${n}`, 1])), /"k0"/],
    ["many bad items", "note", () => note({ tags: Array(2e5).fill(1) }), /tags\.0/],
  ])("%s gets a short refusal", (_, tool, make, expected) => {
    const { message } = guard.parseToolInput(tool, make());
    expect(message).toMatch(expected);
    expect(message.length).toBeLessThan(600);
  });

  test("names made at run time", () => {
    expect(guard.parseToolInput("my_note", {}, { my_note: "note" }).message).toMatch(/my_note:\n- note_id/);
    expect(guard.parseToolInput("constructor", {}, { my_note: "note" }).success).toBe(true);
  });

  test("JSON text", () => {
    expect(guard.parseToolJson("note", '{"note_id":"n"}').data).toEqual(note());
    expect(guard.parseToolJson("ping", "").data).toEqual({});
    expect(guard.parseToolJson("note", "{").message).toMatch(/not valid JSON/);
    expect(guard.parseToolJson("x", "{}", { x: "note" }).message).toMatch(/note_id: missing/);
  });

  test("digits become numbers in the caller's object, once the call is accepted", async () => {
    const digits = { type: ["string", "integer"], pattern: "^\\d+$", "x-digits-to-number": true };
    const { parseToolInput } = await load({
      load: object({ n: digits, all: { type: "array", items: digits }, s: string }),
    });
    const good = { n: "12", all: ["1", 2], s: "3" };
    const bad = { n: "12", s: 3 };
    expect([good, bad].map((args) => parseToolInput("load", args).success)).toEqual([true, false]);
    expect([good, bad]).toEqual([
      { n: 12, all: [1, 2], s: "3" },
      { n: "12", s: 3 },
    ]);
  });

  test("an empty string is absent only where it would be refused", async () => {
    const { parseToolInput } = await load(TOOLS, { clients: { emptyAsAbsent: true } });
    const sent = note({ view: "", limit: "", size: "", tags: [{ label: "", weight: "" }] });
    expect(parseToolInput("note", sent).data).toEqual(note({ size: "", tags: [{ label: "" }] }));
    expect(parseToolInput("note", { note_id: "" }).message).toMatch(/note_id: missing/);
    expect(parseToolInput("note", note({ tags: [""] })).success).toBe(false);
  });

  test("an error that is not of the call's making is thrown", () => {
    const args = Object.defineProperty({}, "note_id", { enumerable: true, get: () => JSON.parse("{") });
    expect(() => guard.parseToolInput("note", args)).toThrow(SyntaxError);
  });

  test("the client switches mend what they can without loss", async () => {
    const clients = { ignoreKeys: ["callId", "view", "z"], nullAsAbsent: true, coerce: true };
    const { parseToolInput } = await load(TOOLS, { clients });
    const sent = {
      callId: 1,
      note_id: "12",
      view: "html",
      limit: "5",
      pinned: "true",
      size: null,
      shape: null,
      tags: '[{"label":null,"weight":"0.5"}]',
    };
    const bad = { ...sent, other: 1 };
    const before = JSON.stringify(bad);
    expect(parseToolInput("note", bad).message).toMatch(/^[^\n]+\n- arguments: unknown key "other"[^\n]+$/);
    expect(JSON.stringify(bad)).toBe(before);
    expect(parseToolInput("note", sent).data).toBe(sent);
    expect(sent).toEqual({ note_id: "12", view: "html", limit: 5, pinned: true, shape: null, tags: [{ weight: 0.5 }] });

    const lossy = [
      { limit: "9007199254740993" },
      { limit: "" },
      { limit: "1.5" },
      { extra: '{"n":1e999}' },
      { extra: '{"__proto__":{}}' },
      { tags: [null] },
      { tags: [{ callId: 1 }] },
      { note_id: null },
    ];
    expect(lossy.filter((rest) => parseToolInput("note", note(rest)).success)).toEqual([]);
    expect(parseToolInput("note", note({ day: "20250301" })).message).toMatch(/day: .*date/);
    expect(parseToolInput("tree", nest("child")).success).toBe(false);
  });
});

test("only what is used is written", async () => {
  const { text } = await write({ ping: TOOLS.ping });
  expect(text).not.toMatch(/parseToolJson|allowing|copyNumbers|names|isId|closest/);
});

test("keys are only ever text", async () => {
  const keys = ["__proto__", 'a"\n*/ b', "1", "«x»", "a-b", "a_b"];
  const { parseToolInput } = run((await write(Object.fromEntries(keys.map((key) => [key, TOOLS.ping])))).text);
  expect(keys.filter((key) => parseToolInput(key, { a: 1 }).success)).toEqual([]);
});

test("the ES module runs", async () => {
  const folder = project({ "guard.js": (await write(TOOLS, { moduleSystem: "esm" })).text }, "zod");
  const script = 'import { parseToolInput } from "./guard.js"; console.log(parseToolInput("note", {}).message);';
  const output = execFileSync(process.execPath, ["--input-type=module", "-e", script], { cwd: folder });
  expect(String(output)).toContain("note_id: missing");
});
