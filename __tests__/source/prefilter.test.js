import fc from "fast-check";
import { expect, test } from "vitest";
import { HINTS, mayHoldTools } from "../../src/frameworks/prefilter.js";
import { CLUE } from "../../src/syntax/skim.js";

test.each(HINTS.map((hint) => [hint.source.slice(0, 40), hint]))("the clues cover the hint %s", (_, hint) => {
  const texts = fc.sample(fc.stringMatching(new RegExp(`^(?:${hint.source.replaceAll("\\b", "")})$`)), {
    seed: 5,
    numRuns: 2000,
  });
  const matching = texts.filter((text) => hint.test(text));
  expect(matching.length).toBeGreaterThan(1000);
  expect(matching.filter((text) => !mayHoldTools(text))).toEqual([]);
});

test("a suppression comment is a clue, so that an unused one is reported", () => {
  expect(CLUE.test("// toolstrict-ignore open-object: why")).toBe(true);
});
