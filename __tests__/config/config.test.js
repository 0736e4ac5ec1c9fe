import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import addFormats from "ajv-formats";
import { describe, expect, it } from "vitest";
import schema from "../../config.schema.json";
import { parseJson } from "../../src/config/json-file.js";
import { createConfigLoader } from "../../src/config/load-config.js";
import { parseConfig } from "../../src/config/parse-config.js";
import { DEFAULT_CONFIG } from "../../src/model/settings.js";
import { RULES } from "../../src/rules/index.js";
import { ROOT, createProject } from "../support/project.js";

const validate = addFormats(new Ajv()).compile(schema);
const parse = (value) => parseConfig(JSON.stringify(value, null, 2), "config.json");

describe("the published schema", () => {
  it("has the config's keys, its defaults and every rule", () => {
    const { clients, rules, maxStringLength } = schema.properties;
    expect(Object.keys(schema.properties)).toEqual(["$schema", ...Object.keys(DEFAULT_CONFIG)]);
    const defaults = Object.entries(clients.properties).map(([key, node]) => [key, node.default]);
    expect(Object.fromEntries(defaults)).toEqual(DEFAULT_CONFIG.clients);
    expect(maxStringLength.default).toBe(DEFAULT_CONFIG.maxStringLength);
    const names = Object.entries(RULES).flatMap(([id, { code }]) => (code ? [id, code] : [id]));
    expect(Object.keys(rules.properties).sort()).toEqual(names.sort());
  });

  it("accepts the defaults and the manual's example, as the parser does", () => {
    const example = parseJson(/```jsonc\n(.*?)```/s.exec(readFileSync(join(ROOT, "docs/config.md"), "utf8"))[1]);
    for (const config of [DEFAULT_CONFIG, example]) {
      expect(validate(config)).toBe(true);
      expect(parse(config)).toEqual({ ...config, $schema: undefined });
    }
  });

  it.each([
    [[], "config.json:1: the config must be an object."],
    [{ ids: [], exlude: [] }, 'config.json:3: "exlude" is not a key of the config. Did you mean "exclude"?'],
    [{ clients: { null_as_absent: true } }, 'Did you mean "nullAsAbsent"?'],
    [{ clients: { coerce: "yes" } }, "clients.coerce must be true or false."],
    [{ open: [{ tools: "a" }] }, '"tools" is not a key of open[0]. Did you mean "tool"?'],
    [{ constructor: 1 }, "Expected one of:"],
    [{ rules: { "open-objects": "off" } }, 'Did you mean "open-object"?'],
    [{ rules: { "open-object": "hihg" } }, 'Did you mean "high"?'],
    [{ ids: [{ property: "id" }] }, 'ids[0] must be an object with a "pattern".'],
    [{ ids: [{ pattern: "[a-" }] }, "config.json:4: ids[0].pattern must be a JavaScript regular expression"],
    [{ maxStringLength: 0 }, "a whole number above 0"],
    [{ exclude: "dist" }, "exclude must be a list."],
  ])("refuses %j, as the parser does", (config, message) => {
    expect(validate(config)).toBe(false);
    expect(() => parse(config)).toThrow(message);
  });
});

it("refuses an ID pattern that can backtrack badly", () => {
  expect(() => parse({ ids: [{ pattern: "^(\\w+-?)+$" }] })).toThrow("exponential time");
  expect(parse({ ids: [{ pattern: "^\\w+(-\\w+)*$" }] }).ids).toHaveLength(1);
});

it("refuses a key that is given twice", () => {
  expect(() => parseConfig('{ "open": [{ "tool": "a",\n"tool": "b" }] }', "c.json")).toThrow(
    'c.json:2: "tool" is given twice',
  );
});

it("takes a rule's code for its id", () => {
  expect(parse({ rules: { "SA-SKL-STR-002": "low" } }).rules).toEqual({ "unsafe-merge": "low" });
});

describe("finding the config", () => {
  const json = JSON.stringify;
  const layout = () =>
    createProject({
      "toolstrict.config.json": json({ maxStringLength: 1 }),
      "repo/.git/HEAD": "",
      "repo/toolstrict.config.json": json({
        ids: [{ pattern: "^a$" }],
        clients: { coerce: true },
        rules: { "loose-id": "off", "open-object": "low" },
        exclude: ["pkg/old"],
      }),
      "repo/pkg/toolstrict.config.json": json({
        ids: [{ pattern: "^b$" }],
        clients: { nullAsAbsent: true },
        rules: { "loose-id": "high" },
        exclude: ["src/demo.js"],
      }),
    }).root;

  it("lays a package's file over the repository's, and looks no higher", () => {
    const root = layout();
    const { config, isExcluded } = createConfigLoader(root)(join(root, "repo/pkg"));
    expect(config).toMatchObject({
      ids: [{ pattern: "^a$" }, { pattern: "^b$" }],
      clients: { coerce: true, nullAsAbsent: true, ignoreKeys: [] },
      rules: { "loose-id": "high", "open-object": "low" },
      maxStringLength: DEFAULT_CONFIG.maxStringLength,
    });
    const excluded = ["old/a.js", "src/demo.js", "src/a.js"].map((file) => isExcluded(join(root, "repo/pkg", file)));
    expect(excluded).toEqual([true, true, false]);
  });

  it("uses a named file alone", () => {
    const root = layout();
    const { config } = createConfigLoader(root, "toolstrict.config.json")(join(root, "repo/pkg"));
    expect(config).toEqual({ ...DEFAULT_CONFIG, maxStringLength: 1 });
  });
});
