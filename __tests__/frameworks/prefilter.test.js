import fc from "fast-check";
import { expect, test } from "vitest";
import { FRAMEWORKS } from "../../src/frameworks/index.js";
import { KNOWN_LIBRARIES } from "../../src/frameworks/libraries/known.js";
import { hasKeyword, mayHoldTools } from "../../src/frameworks/prefilter.js";
import { SERVES_BY_HAND } from "../../src/frameworks/stray-definitions.js";

const declared = [...new Set([...FRAMEWORKS.flatMap(({ prefilter }) => prefilter), SERVES_BY_HAND])];
// A file that imports a library and has none of its names makes no tool.
const patterns = declared.filter((part) => part instanceof RegExp && !part.source.includes("npm:"));

test.each(patterns)("whatever matches %s passes the prefilter", (pattern) => {
  const texts = fc.sample(fc.stringMatching(new RegExp(`^(?:${pattern.source.replaceAll("\\b", "")})$`)), {
    seed: 5,
    numRuns: 300,
  });
  const matching = texts.filter((text) => pattern.test(text));
  expect(matching.length).toBeGreaterThan(100);
  expect(matching.filter((text) => !mayHoldTools(text))).toEqual([]);
});

test("a declared word passes the prefilter, and a longer one does not", () => {
  const words = declared.filter((part) => typeof part === "string");
  expect(words.filter((word) => !mayHoldTools(`x.${word};`))).toEqual([]);
  expect(words.filter((word) => mayHoldTools(`my${word}Count;`))).toEqual([]);
});

test("an import of any name that makes a tool or a server passes the prefilter, save a bare `Server`", () => {
  const missed = KNOWN_LIBRARIES.flatMap(({ packages, tools = [], servers = [], types = [] }) =>
    [...tools, ...servers, ...types].filter((name) =>
      packages.some((from) => !mayHoldTools(`import { ${name} } from "${from}";`)),
    ),
  );
  expect(missed).toEqual(["Server"]);
});

test("a suppression comment has a keyword, so that an unused one is reported", () => {
  expect(hasKeyword("// toolstrict-ignore open-object: why")).toBe(true);
});
