import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { RULES } from "../../src/rules/catalogue.js";
import { ROOT } from "../support/project.js";

const read = (path) => readFileSync(join(ROOT, "docs", path), "utf8");

test("every rule has a page, and every page a rule", () => {
  const pages = Object.keys(RULES).map((id) => `${id}.md`);
  expect(readdirSync(join(ROOT, "docs/rules")).sort()).toEqual(pages.sort());
});

test.each(Object.entries(RULES))(
  "%s heads its page, and the table has its severity and code",
  (id, { severity, code = "" }) => {
    expect(read(`rules/${id}.md`).split("\n")[0]).toBe(`# ${id}`);
    const rows = read("rules.md")
      .split("\n")
      .map((line) =>
        line
          .split("|")
          .slice(1, 4)
          .map((cell) => cell.trim()),
      );
    expect(rows).toContainEqual([`[${id}](rules/${id}.md)`, severity, code]);
  },
);
