// Rules run here on tools that are written out by hand, with no source code behind them.
import { describe, expect, test } from "vitest";
import { Planner } from "../../src/fix/planner.js";
import { DEFAULT_CONFIG } from "../../src/model/settings.js";
import { emptySite, skipped } from "../../src/model/site.js";
import { argument, issuesOf, objectWith, place, schemaOf, toolWith, validated } from "./hand-built.js";

const TEXT = { type: "string" };
const ENFORCE = { do: "enforce" };
const amending = (pointer, keywords) => ({ do: "amend", changes: [{ pointer, keywords }] });

describe("a tool that nothing checks", () => {
  const json = objectWith({ note_id: TEXT });

  test("is to be enforced, which covers its open object and its loose ID", () => {
    expect(issuesOf("unvalidated-input", toolWith(json))).toMatchObject([{ fix: { intent: ENFORCE } }]);
    const covered = [{ fix: { intent: ENFORCE }, coveredBy: "unvalidated-input" }];
    expect(issuesOf("open-object", toolWith(json))).toMatchObject(covered);
    expect(issuesOf("loose-id", toolWith(json))).toMatchObject(covered);
  });

  test("is a low finding where its handler tests everything by hand", () => {
    const tool = toolWith(json, { refusedByHand: { unknownKeys: false, unchecked: [] } });
    expect(issuesOf("unvalidated-input", tool)).toMatchObject([{ severity: "low" }]);
  });

  test("is only unresolved once it is skipped", () => {
    const tool = toolWith(json, {}, { limitations: [skipped(place(), "It is lost.", "Find it.")] });
    expect(issuesOf("unvalidated-input", tool)).toEqual([]);
    expect(issuesOf("unresolved-tool", tool)).toMatchObject([{ message: "It is lost.", advice: "Find it." }]);
  });

  test("has a merged argument cloned as well", () => {
    const call = { at: place(), index: 1, copies: true, helpers: [] };
    const tool = toolWith(objectWith({ changes: { type: "object" } }), { merges: [argument("changes", { call })] });
    expect(issuesOf("unsafe-merge", tool)).toMatchObject([
      { field: "changes", fix: { intent: ENFORCE, also: { do: "clone-merge", isObject: true, mayBeAbsent: true } } },
    ]);
  });
});

describe("a tool that a library checks", () => {
  test("has its own schema closed, unless the handler reads other keys", () => {
    const json = objectWith({ text: TEXT });
    expect(issuesOf("open-object", validated(toolWith(json)))).toMatchObject([
      { fix: { intent: amending([], { additionalProperties: false }) } },
    ]);
    const leniency = { undeclared: [argument("force")], aliases: [], extraTypes: [] };
    const [issue] = issuesOf("open-object", validated(toolWith(json, { leniency })));
    expect([issue.fix, issue.advice]).toEqual([undefined, expect.stringContaining("reads keys that the schema lacks")]);
  });

  test("gets the config's limit on a string that reaches a query, as an unsafe fix", () => {
    const tool = validated(toolWith(objectWith({ name: TEXT }), { sinks: [{ kind: "sql", path: ["name"] }] }));
    expect(issuesOf("unbounded-string", tool, { maxStringLength: 80 })).toMatchObject([
      { fix: { intent: amending(["properties", "name"], { maxLength: 80 }), unsafe: true } },
    ]);
  });

  test("is spared a key that Zod drops only where the handler gets what Zod parsed, whatever the library's name", () => {
    const schema = schemaOf(objectWith({ text: TEXT }), { language: "zod" });
    const tool = toolWith(schema.json, { filePaths: [argument("file", { textPath: ["file"] })] }, { schema });
    expect(issuesOf("unchecked-path", validated(tool, { library: "the SDK" }))).toHaveLength(1);
    expect(issuesOf("unchecked-path", validated(tool, { replacesArguments: true }))).toEqual([]);
  });
});

describe("missing-enum", () => {
  const json = objectWith({ status: TEXT });
  const withLimitation = (limitation) =>
    toolWith(
      json,
      {},
      { schema: schemaOf(json, { limitations: [{ at: place(), effect: "part-open", ...limitation }] }) },
    );

  test("lists the values that the handler only compares with", () => {
    const comparisons = [{ path: ["status"], values: ["open", "done"], isOnlyCompared: true }];
    expect(issuesOf("missing-enum", toolWith(json, { comparisons }))).toMatchObject([
      { fix: { intent: amending(["properties", "status"], { enum: ["open", "done"] }), unsafe: true } },
    ]);
  });

  test("goes by where a limitation is, and not by its words", () => {
    const here = withLimitation({ pointer: ["properties", "status", "enum"], message: "Unknown." });
    const elsewhere = withLimitation({
      pointer: ["properties", "kind", "enum"],
      message: "`config.status` is unknown.",
    });
    expect(issuesOf("missing-enum", here)).toEqual([]);
    expect(issuesOf("missing-enum", elsewhere)).toMatchObject([{ field: "status" }]);
  });
});

describe("an intent that cannot be carried out", () => {
  const site = { ...emptySite("test", place()), enforcement: { kind: "none", why: "Validate in the loop." } };
  const plan = (rule, tool) => new Planner({}, DEFAULT_CONFIG, {}).plan(issuesOf(rule, tool)[0], site, tool);

  test("gives the site's advice in the place of enforcing", () => {
    const remedy = { advice: "Validate in the loop.", coveredBy: "unvalidated-input" };
    expect(plan("loose-id", toolWith(objectWith({ id: TEXT })))).toEqual(remedy);
  });

  test("gives the step to take by hand, with the reason", () => {
    expect(plan("open-object", validated(toolWith(objectWith({ text: TEXT }))))).toEqual({
      advice:
        "Add `additionalProperties: false` by hand, for this tool's input alone. Its source cannot be changed safely: it is not written out as an object literal.",
    });
  });

  test("gives way to the next remedy", () => {
    const usage = {
      unions: [{ path: ["limit"], other: "number", treatment: "number" }],
      injections: [argument("limit", { kind: "shell", textPath: ["limit"], samples: ["a|id"] })],
    };
    const tool = validated(toolWith(objectWith({ limit: { type: ["string", "number"] } }), usage));
    expect(issuesOf("interpolated-input", tool)).toMatchObject([{ coveredBy: "permissive-union" }]);
    expect(plan("interpolated-input", tool)).toEqual({ advice: expect.stringContaining("Call `execFile`") });
  });
});
