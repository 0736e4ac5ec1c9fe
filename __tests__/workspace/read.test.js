import { expect, test } from "vitest";
import { MAX_FILE_BYTES, readSource } from "../../src/workspace/read.js";
import { createTree } from "./tree.js";

const read = (content) => readSource(createTree({ "a.js": content }).at("a.js"));

test.each([
  ["nothing", ""],
  ["a BOM and CRLF", "\uFEFFa\r\n"],
  ["two BOMs", "\uFEFF\uFEFFa"],
  ["a replacement character", "é \uFFFD"],
])("reads %s exactly", (_, text) => {
  expect(read(text)).toEqual({ text });
});

test.each([
  ["not-utf-8", Buffer.from("inputSchema // é", "latin1")],
  ["utf-16", Buffer.from("\uFEFFinputSchema", "utf16le")],
  ["utf-16", Buffer.from("\uFEFFinputSchema", "utf16le").swap16()],
  ["too-large", `${" ".repeat(MAX_FILE_BYTES)}inputSchema`],
])("a %s file is marked and can still be searched", (kind, content) => {
  const { text, problem } = read(content);
  expect([problem.kind, text.includes("inputSchema")]).toEqual([kind, true]);
});

test("an unreadable file gives the cause", () => {
  const { problem } = readSource(createTree({}).at("gone.js"));
  expect(problem).toEqual({ kind: "unreadable", message: "cannot be read: no such file or directory" });
});
