import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fingerprint } from "../../src/generated/fingerprint.js";
import { hasGuard, isGuardFunction } from "../../src/generated/read.js";
import { DEFAULT_CONFIG } from "../../src/model/settings.js";
import { harden } from "../../src/schema/harden/harden.js";
import { astOf, format, object, run, stateOf, string, write } from "./support.js";

const address = (more) => object({ street: string, town: string, country: string, ...more });
const TOOLS = {
  ship: object({ to: address(), kg: { type: "number" } }),
  bill: object({ to: address(), user_id: string }),
};
const MOVED = {
  ship: object({ to: address({ floor: string }), kg: { type: "number" } }),
  bill: object({ to: address({ floor: string }), user_id: string }),
};
const sourceOf = (schema, clients) => fingerprint(harden(schema, {}).schema, { ...DEFAULT_CONFIG.clients, ...clients });
const accepts = (text, tool, args) => run(text).parseToolInput(tool, args).success;
const edited = (text) => [...stateOf(text).tools].filter(([, tool]) => tool.isEdited()).map(([key]) => key);

function edit(text, from, to) {
  expect(text).toMatch(from);
  return text.replace(from, to);
}

/** Updates `text`, and checks that a second run changes nothing. */
async function update(text, tools, options) {
  const result = await write(tools, { text, ...options });
  const again = await write(tools, { ...options, text: result.text });
  expect(again).toEqual({ ...result, edits: [] });
  return result;
}

const { text: FIRST } = await write(TOOLS);

test("a fingerprint follows what is enforced", () => {
  const base = sourceOf(object({ a: string, description: string }));
  expect(
    sourceOf({ title: "T", properties: { description: string, a: { ...string, default: "" } }, type: "object" }),
  ).toBe(base);
  expect(sourceOf(object({ a: string }))).not.toBe(base);
  expect(sourceOf(object({ a: string, description: string }), { coerce: true })).not.toBe(base);
});

test("the state is read back", async () => {
  const entries = [{ key: "a", aliases: ["b c"], schema: true, without: ["loose-id", "open-object"] }];
  const { text } = await write({}, { entries, language: "ts", jsonText: true });
  const tool = { source: fingerprint(true, DEFAULT_CONFIG.clients), without: entries[0].without };
  expect([...stateOf(text).tools]).toMatchObject([
    ["a", tool],
    ["b c", tool],
  ]);
  expect(edited(text)).toEqual([]);
  const guards = astOf(text)
    .program.body.map((node) => node.declaration ?? node)
    .filter((node) => isGuardFunction(node, text));
  expect(guards.map((node) => node.id.name)).toEqual(["parseToolInput", "parseToolJson"]);
  expect(hasGuard("function parseToolInput() {}")).toBe(false);
});

test("a later format is left alone", async () => {
  const text = edit(FIRST, "(format 2)", "(format 3)");
  expect(stateOf(text).isNewer).toBe(true);
  await expect(write(TOOLS, { text })).rejects.toThrow("format 3");
});

test.each(["js", "ts"])("a formatter run on %s is no edit", async (language) => {
  const options = { language, jsonText: true, clients: { coerce: true } };
  const style = {
    singleQuote: true,
    semi: false,
    useTabs: true,
    endOfLine: "crlf",
    printWidth: 50,
    trailingComma: "none",
    arrowParens: "avoid",
  };
  const text = await format((await write(TOOLS, options)).text, style);
  expect((await update(text, TOOLS, options)).edits).toEqual([]);
  const after = (await update(text, { ship: MOVED.ship, more: MOVED.bill }, { ...options, clients: {} })).text;
  expect(edited(after)).toEqual([]);
  expect(after).not.toMatch(/[^\r]\n|BillSchema|parseLossless/);
});

test("tools are added, changed and removed, and the rest keeps its bytes", async () => {
  const text = edit(FIRST, "kg: z.number()", "kg:   (z.number())");
  const { text: after, blocked } = await update(text, { ship: TOOLS.ship, track: object({ code: string }) });
  expect(blocked).toEqual([]);
  expect(after).toContain("kg:   (z.number())");
  expect(after).not.toMatch(/Bill|isId|DOT_SEGMENT/);
  expect([accepts(after, "track", { code: 1 }), accepts(after, "bill", { x: 1 })]).toEqual([false, true]);
  expect((await update(FIRST, {}, { keep: ["ship", "bill"] })).edits).toEqual([]);
});

test("an update gives what a first run gives", async () => {
  expect((await update(FIRST, MOVED)).text).toBe((await write(MOVED)).text);
});

test("an alias can be added, become a tool and go", async () => {
  const aliased = (await update(FIRST, TOOLS, { aliases: { ship: ["send"] } })).text;
  expect([accepts(aliased, "send", { kg: "" }), edited(aliased)]).toEqual([false, []]);
  const own = (await update(aliased, { ...TOOLS, send: object({ kg: string }) })).text;
  expect([accepts(own, "send", { kg: "" }), accepts(own, "ship", { kg: "" })]).toEqual([true, false]);
  expect((await update(aliased, TOOLS)).text).toBe(FIRST);
});

describe("the user's edits", () => {
  const tightened = () => edit(FIRST, "kg: z.number()", "kg: z.number().max(5)");

  test("an edited schema is not overwritten, removed, or changed through a fragment", async () => {
    const { text, blocked } = await update(tightened(), MOVED);
    expect(blocked).toEqual(["ship"]);
    expect(stateOf(text).tools.get("ship")).toMatchObject({ source: sourceOf(TOOLS.ship) });
    expect(edited(text)).toContain("ship");
    const to = { floor: "2" };
    expect([accepts(text, "ship", { kg: 6 }), accepts(text, "ship", { to }), accepts(text, "bill", { to })]).toEqual([
      false,
      false,
      true,
    ]);
    expect(accepts((await update(text, {})).text, "ship", { kg: 6 })).toBe(false);
  });

  test("deleting a schema regenerates it, and deleting its stamp ends the upkeep", async () => {
    const deleted = await update(edit(tightened(), /\/\/ toolstrict: schema.*\nconst ShipSchema[^;]+;/, ""), MOVED);
    expect([deleted.blocked, accepts(deleted.text, "ship", { kg: 6, to: { floor: "" } })]).toEqual([[], true]);
    const owned = await update(edit(tightened(), /\/\/ toolstrict: schema.*\n(?=const ShipSchema)/, ""), MOVED);
    expect([owned.blocked, accepts(owned.text, "ship", { kg: 6 })]).toEqual([[], false]);
  });

  test("an edited fragment stays in force", async () => {
    const text = edit(FIRST, "town: z.string()", "town: z.string().max(3)");
    const grown = await update(text, { ...TOOLS, ship: object({ to: address(), note: string }) });
    expect([
      grown.blocked,
      accepts(grown.text, "ship", { note: "" }),
      accepts(grown.text, "ship", { to: { town: "long" } }),
    ]).toEqual([[], true, false]);
    expect(await update(text, MOVED)).toMatchObject({ text, blocked: ["ship", "bill"] });
  });

  test("an edited helper is used by new tools, also by those above it", async () => {
    const text = edit(FIRST, /const ID_TEXT =.*/, "const ID_TEXT = /^u/;");
    const after = (await update(text, { ...TOOLS, ship: object({ to: address(), id: string }) })).text;
    expect([accepts(after, "ship", { id: "u" }), accepts(after, "ship", { id: "x" })]).toEqual([true, false]);
  });

  test("rows, declarations and comments of the user's stay", async () => {
    let text = edit(
      FIRST,
      '["bill", BillSchema],',
      '["bill", BillSchema], // one\n["mine", z.never()],\n["send", ShipSchema],',
    );
    text = edit(text, "kg: z.number()", "/* two */ kg: z.number()");
    text = edit(text, "const BillSchema", "// three\nconst BillSchema");
    text += "const TrackSchema = 4;\n";
    const after = (await update(text, { ship: MOVED.ship, track: object({ code: string }) })).text;
    for (const kept of ["// one", "/* two */", "// three", "const TrackSchema = 4;"]) expect(after).toContain(kept);
    expect(edited(after)).toEqual(["mine", "send"]);
    expect(["mine", "send", "track", "bill"].map((tool) => accepts(after, tool, { x: 1 }))).toEqual([
      false,
      false,
      false,
      true,
    ]);
  });

  test("the guard gains options, unless it is edited", async () => {
    const options = { madeNames: true, jsonText: true, clients: { coerce: true } };
    const grown = await update(FIRST, TOOLS, options);
    expect(run(grown.text).parseToolJson("x", '{"kg":"1"}', { x: "ship" }).data).toEqual({ kg: 1 });
    const kept = run((await update(grown.text, TOOLS)).text);
    expect(kept.parseToolJson("x", '{"kg":"heavy"}', { x: "ship" }).success).toBe(false);

    const frozen = await update(
      edit(FIRST, "return checkCall(", "console.debug;\n  return checkCall("),
      TOOLS,
      options,
    );
    expect(frozen).toMatchObject({ blocked: ["ship", "bill"], text: expect.stringContaining("console.debug") });
    expect(frozen.text).not.toContain("names");
    expect(run(frozen.text).parseToolJson("ship", '{"kg":1}').success).toBe(true);
  });
});

test("a region in the user's file avoids their names and is kept up", async () => {
  const before =
    'const Z = require("zod").z;\nconst ID = 1, valueAt = 2, toolSchemas = 3;\nfunction parseToolInput() {}\n';
  const inline = { taken: new Set(["ID", "valueAt", "toolSchemas", "parseToolInput"]), z: "Z" };
  const region = await write(TOOLS, { inline });
  const after = `\nmodule.exports = { parseToolInput: ${region.parseInput} };\n`;
  const file = before + region.text + after;
  const taken = new Set(file.match(/\w+/g));
  const { text } = await update(
    file,
    { ...MOVED, get: object({ id: string }, { required: ["id"] }) },
    { inline: { taken, z: "Z" } },
  );
  expect(text.startsWith(before) && text.endsWith(after)).toBe(true);
  expect(stateOf(text).functions).toMatchObject([{ name: "parseToolInput2" }]);
  expect(run(text).parseToolInput("get", { id: "a b" }).message).toMatch(/id: must be an ID/);
  expect(accepts(text, "ship", { to: { floor: "" } })).toBe(true);
});

test("any series of updates enforces what a first run would", async () => {
  const tree = (leaf) =>
    object({ t: { $ref: "#/$defs/t" } }, { $defs: { t: object({ t: { $ref: "#/$defs/t" }, to: leaf }) } });
  const pool = [
    ...Object.values(TOOLS),
    ...Object.values(MOVED),
    tree(address()),
    tree(string),
    object({ to: {} }),
    object({ t: object({ to: address(), id: string }) }),
  ];
  const to = { floor: "" };
  const calls = [
    { to },
    { kg: 1 },
    { user_id: "a" },
    { t: { to: {} } },
    { t: { t: { to: "" } } },
    { t: { id: "a" } },
    { t: { to } },
  ];
  const verdicts = (text) => {
    const { parseToolInput } = run(text);
    return ["a", "b", "c"].map((tool) => calls.map((args) => parseToolInput(tool, args).success));
  };
  const series = fc.array(fc.dictionary(fc.constantFrom("a", "b", "c"), fc.constantFrom(...pool)), {
    minLength: 4,
    maxLength: 4,
  });
  const options = { format: async (code) => code };
  const property = fc.asyncProperty(series, async (steps) => {
    let text = FIRST;
    for (const tools of steps) {
      const result = await update(text, tools, options);
      text = result.text;
      expect(result.blocked).toEqual([]);
      expect(verdicts(text)).toEqual(verdicts((await write(tools, options)).text));
    }
  });
  await fc.assert(property, { seed: 3, numRuns: Number(process.env.PROPERTY_RUNS ?? 40) });
}, 60_000);
