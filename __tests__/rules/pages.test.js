// `npm run update-rules` runs this file with `--update`, which rewrites all that follows from the list of rules.
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { format, resolveConfig } from "prettier";
import { expect, test } from "vitest";
import { SEVERITIES } from "../../src/config/rule-names.js";
import { RULE_IDS } from "../../src/model/rule-ids.js";
import { ALL_RULES, ruleOf } from "../../src/rules/index.js";

const pathOf = (path) => join(import.meta.dirname, "../..", path);
const read = (path) => readFileSync(pathOf(path), "utf8");

const ids = [...new Set([...RULE_IDS.filter(ruleOf), ...ALL_RULES.map(({ id }) => id)])];
const rules = ids.map(ruleOf);

async function expectPart(path, part, text) {
  const filepath = pathOf(path);
  expect(read(path)).toMatch(part);
  const current = read(path).replace(part, () => text);
  await expect(await format(current, { ...(await resolveConfig(filepath)), filepath })).toMatchFileSnapshot(filepath);
}

test("every rule has a page that starts with its id, and every page a rule", () => {
  const pages = readdirSync(pathOf("docs/rules")).map((name) => [name, read(`docs/rules/${name}`).split("\n")[0]]);
  expect(pages.sort()).toEqual(ALL_RULES.map(({ id }) => [`${id}.md`, `# ${id}`]).sort());
});

test("the list of ids is up to date", () =>
  expectPart("src/model/rule-ids.ts", /(?<=RULE_IDS = )\[[^\]]*\]/, JSON.stringify(ids)));

test("the config's schema is up to date", () => {
  const names = [...ids, ...rules.flatMap(({ code }) => code ?? [])];
  const entries = names.map((name) => `"${name}": { "$ref": "#/definitions/level" }`);
  return expectPart("config.schema.json", /(?:"[\w-]+": \{ "\$ref": "#\/definitions\/level" \},?\s*)+/, entries.join());
});

test("the table of rules is up to date", () => {
  const rows = rules
    .toSorted((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity))
    .map(({ id, severity, code, fix }) => [
      `[${id}](rules/${id}.md)`,
      severity,
      code,
      fix?.does ?? "None",
      fix?.safety,
    ]);
  return expectPart("docs/rules.md", /(?:^\| \[.*\n)+/m, rows.map((cells) => `|${cells.join("|")}|\n`).join(""));
});
