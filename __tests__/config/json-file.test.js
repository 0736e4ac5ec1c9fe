import { expect, it } from "vitest";
import { decodeJsonBytes, parseJson } from "../../src/config/json-file.js";

const TEXT = '{\r\n  // note\r\n  "name": "café // 😀",\r\n  "list": [1, 2,],\r\n}';
const read = (bytes) => parseJson(decodeJsonBytes(bytes, "a.json"), "a.json");

it.each([
  ["utf-8", (text) => Buffer.from(text)],
  ["utf-16le", (text) => Buffer.from(text, "utf16le")],
  ["utf-16be", (text) => Buffer.from(text, "utf16le").swap16()],
])("reads %s with a BOM", (_, encode) => {
  expect(read(encode(`\uFEFF${TEXT}`))).toEqual({ name: "café // 😀", list: [1, 2] });
});

it.each(["", "// comment\n"])("keeps __proto__ as an own key (%j)", (lead) => {
  const value = parseJson(`${lead}{ "__proto__": { "polluted": true } }`);
  expect(Object.keys(value)).toEqual(["__proto__"]);
  expect(value.polluted).toBeUndefined();
});

it.each([
  [Buffer.from(" \n"), "a.json: is empty"],
  [Buffer.from('{\r\n"a": 1\r\n"b": 2 }'), "a.json:3: is not valid JSON: expected a comma"],
  [Buffer.from('{ "a": "\\d" }'), "a.json:1: is not valid JSON: unknown escape"],
  [Buffer.from('{\n"a": "café" }', "latin1"), "a.json:2: is not valid UTF-8"],
  [Buffer.from('{ "a": NaN }'), "a.json:1: is not valid JSON: found NaN"],
  [Buffer.from([0xff, 0xfe, 0x7b]), "a.json:1: is not valid JSON"],
  [Buffer.from("{}", "utf16le"), "a.json:1: is not valid JSON"],
  [Buffer.from("[".repeat(200_000)), "a.json: is nested too deeply"],
])("names the file, the line and the cause (%#)", (bytes, message) => {
  expect(() => read(bytes)).toThrow(message);
});
