import { describe, expect, it } from "vitest";
import { RULE_IDS } from "../../src/model/rule-ids.js";
import { findSuppressions } from "../../src/config/suppressions.js";
import { DEFAULT_CONFIG } from "../../src/model/settings.js";
import { Selection } from "../../src/run/selection.js";

const targets = (text, file = "a.ts") => findSuppressions(file, text).map(({ target }) => target);
const NOTE = "toolstrict-ignore loose-id: any text is an ID here";

describe("a comment's line", () => {
  it.each([
    [`// ${NOTE}\na();`, 2],
    [`\uFEFF// ${NOTE}\r\n\r\n// another\r\na();`, 4],
    [`a(); // ${NOTE}\nb();`, 1],
    [`a(); /* first */ // ${NOTE}\nb();`, 1],
    [`a();\n/* ${NOTE} */ b();\nc();`, 2],
    [`/**\n * ${NOTE}\n */\nconst a = <T>(b: T) => b;`, 4],
    [`a();\n// toolstrict-ignore-file loose-id: legacy`, "file"],
  ])("%j applies to %s", (text, target) => {
    expect(targets(text)).toEqual([target]);
  });

  it("is found in JSON too", () => {
    expect(targets(`{\n// ${NOTE}\n"a": "// ${NOTE}" }`, "tools.json")).toEqual([3]);
  });

  it.each([`a("// ${NOTE}");`, `a(\`\n// ${NOTE}\n\`);`, `<p>\n// ${NOTE}\n</p>;`, `// Do not use ${NOTE}`])(
    "%j holds none",
    (text) => expect(targets(text, "a.jsx")).toEqual([]),
  );
});

describe("applying them", () => {
  const finding = {
    file: "a.js",
    line: 2,
    column: 1,
    rule: "loose-id",
    severity: "medium",
    tool: "t",
    message: "Loose.",
  };
  const apply = (comment, { rules = RULE_IDS, config = {}, errors = [] } = {}) => {
    const text = `// ${comment}\na();`;
    const selection = new Selection({ ...DEFAULT_CONFIG, ...config }, new Set(rules));
    const { findings } = selection.apply({ tools: [], findings: [finding], errors, files: ["a.js"] }, () => text);
    return { isWanted: selection.isWanted(finding, text), messages: findings.map(({ message }) => message) };
  };

  it("keeps a finding from the report and from the fix", () => {
    expect(apply(NOTE)).toEqual({ isWanted: false, messages: [] });
  });

  it.each([
    ["toolstrict-ignore loose-id", "gives no reason"],
    ["toolstrict-ignore loose-id: ", "gives no reason"],
    ["toolstrict-ignore: because", "names no rule"],
    ["toolstrict-ignore lose-id: because", 'Did you mean "loose-id"?'],
    ["toolstrict-ignore-next-line loose-id: because", "is not a directive"],
    ["toolstrict-ignore SA-SKL-STR-002: because", "`unsafe-merge`, which finds nothing"],
  ])("reports %j, which suppresses nothing", (comment, problem) => {
    expect(apply(comment)).toEqual({ isWanted: true, messages: [expect.stringContaining(problem), "Loose."] });
  });

  it("reports an unused rule of a list, unless the run could not have used it", () => {
    const comment = "toolstrict-ignore loose-id, open-object: because";
    expect(apply(comment).messages).toEqual([expect.stringContaining("`open-object`")]);
    expect(apply(comment, { rules: ["loose-id", "unused-suppression"] }).messages).toEqual([]);
    expect(apply(comment, { config: { rules: { "open-object": "off" } } }).messages).toEqual([]);
    expect(apply(comment, { errors: [{ file: "b.js", message: "does not parse" }] }).messages).toEqual([]);
  });
});

it("applies the config's severity, but does not raise a finding that a fix has mitigated", () => {
  const selection = new Selection({ ...DEFAULT_CONFIG, rules: { "unchecked-path": "critical" } }, new Set(RULE_IDS));
  const rated = ["high", "low"].map((severity) => selection.rate({ rule: "unchecked-path", severity }).severity);
  expect(rated).toEqual(["critical", "low"]);
});
