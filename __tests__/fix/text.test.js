import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { applyEdits, overlaps } from "../../src/fix/text/apply.js";
import { formatGenerated } from "../../src/fix/format/format.js";
import { detectStyle, indentAt, quoted } from "../../src/syntax/style.js";
import { createTree } from "../workspace/tree.js";

const edit = (start, end, text) => ({ file: "a.js", start, end, text });

describe("applyEdits", () => {
  test("merges identical edits and keeps the order of inserts", () => {
    const edits = [edit(1, 3, "X"), edit(1, 1, "<"), edit(1, 3, "X"), edit(1, 1, "("), edit(3, 3, ")"), edit(3, 4, "")];
    expect(applyEdits("abcde", [...edits, edit(5, 5, "$"), edit(0, 0, "^")])).toBe("^a<(X)e$");
    expect(applyEdits("", [edit(0, 0, "a"), edit(0, 0, "b")])).toBe("ab");
  });

  test("throws just where two edits overlap", () => {
    const anyEdit = fc
      .tuple(fc.nat(4), fc.nat(2), fc.constantFrom("", "x"))
      .map(([at, size, text]) => edit(at, at + size, text));
    const property = fc.property(fc.array(anyEdit, { maxLength: 4 }), (edits) => {
      const apply = expect(() => applyEdits("abcdef", edits));
      if (edits.some((a) => edits.some((b) => overlaps(a, b)))) apply.toThrow(/overlap/);
      else apply.not.toThrow();
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
    expect(() => applyEdits("a", [edit(0, 2, "")])).toThrow(/outside/);
  });
});

describe("style", () => {
  test("is read from code, not from comments, templates or patterns", () => {
    const text = [
      '/* "a"; "b"; "c"; {',
      '    "d"; */',
      "import {x} from 'x'",
      "const text = `${x({a: `;`})} {",
      '    "e";',
      '    "f";',
      '    "g";`',
      'const pattern = /["`]"/',
      "const options = {",
      "\ta: 'b'",
      "}",
    ].join("\r\n");
    const style = {
      quote: "'",
      semicolons: false,
      indent: "\t",
      eol: "\r\n",
      trailingCommas: false,
      bracketSpacing: false,
    };
    expect(detectStyle(text)).toMatchObject(style);
  });

  test("has the usual defaults", () => {
    const style = { quote: '"', semicolons: true, indent: "  ", eol: "\n", trailingCommas: true, bracketSpacing: true };
    expect(detectStyle("")).toMatchObject(style);
    expect(detectStyle('const a = f({\n    b: "c",\n})\n    .g();\n')).toMatchObject({ ...style, indent: "    " });
  });

  test("indentAt gives the line's indentation", () => {
    expect([0, 3, 4, 5, 7].map((offset) => indentAt("\uFEFF  a\n\t\tb", offset))).toEqual([
      "  ",
      "  ",
      "  ",
      "\t\t",
      "\t\t",
    ]);
  });

  test("any string survives quoting, on one line", () => {
    const unit = fc.constantFrom("'", '"', "\\", "\n", "\r", "\u2028", "\u202E", "\uD800", "\0", "`", "u", "é");
    const property = fc.property(fc.string({ unit }), fc.constantFrom("'", '"'), (value, quote) => {
      const literal = quoted(value, { quote });
      expect(runInNewContext(literal)).toBe(value);
      expect(literal).toMatch(new RegExp(`^${quote}[ -~é]*${quote}$`));
    });
    fc.assert(property, { seed: 1 });
  });
});

describe("formatGenerated", () => {
  const style = detectStyle("if (a) {\r\n\tb('c')\r\n}\r\n");
  const format = (files, code = 'if (a) { return "b"; }', options) =>
    formatGenerated(code, createTree(files).at("a.ts"), style, options);
  const inFileStyle = "if (a) {\r\n\treturn 'b'\r\n}\r\n";

  test.each([
    ["no config", {}, inFileStyle],
    [
      "a prettier config",
      { ".prettierrc": { tabWidth: 4, endOfLine: "lf", requirePragma: true } },
      'if (a) {\r\n    return "b";\r\n}\r\n',
    ],
    [
      "an override",
      { ".prettierrc": { overrides: [{ files: "*.ts", options: { semi: false } }] } },
      'if (a) {\r\n  return "b"\r\n}\r\n',
    ],
    [
      "an .editorconfig",
      { ".editorconfig": "[*]\nindent_style = space\nindent_size = 3\n" },
      "if (a) {\r\n   return 'b'\r\n}\r\n",
    ],
    ["a missing plugin", { ".prettierrc": { plugins: ["not-installed"] } }, 'if (a) {\r\n  return "b";\r\n}\r\n'],
    ["a config in the manifest", { "package.json": { prettier: {} } }, 'if (a) {\r\n  return "b";\r\n}\r\n'],
    ["a broken config", { ".prettierrc.json": "{ nope" }, inFileStyle],
    ["a config that throws", { "prettier.config.cjs": 'require("not-installed")' }, inFileStyle],
    ["an invalid option", { ".prettierrc": { trailingComma: "sometimes" } }, inFileStyle],
  ])("with %s", async (_, files, expected) => {
    expect(await format(files)).toBe(expected);
  });

  test("indents within the print width and leaves template text alone", async () => {
    const files = { ".prettierrc": { printWidth: 50 } };
    const code = `const a: T = <T>f(${"x".repeat(28)});\n\ng(\`a\nb\`);`;
    expect((await format(files, code)).split("\r\n")[0]).toMatch(/;$/);
    const lines = (await format(files, code, { indent: "    " })).split("\r\n");
    expect(lines[0]).not.toMatch(/;$/);
    expect(lines.slice(-4)).toEqual(["", "    g(`a", "b`);", ""]);
  });
});
