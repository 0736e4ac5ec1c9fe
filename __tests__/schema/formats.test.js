import Ajv from "ajv";
import addFormats from "ajv-formats";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compile, ZODS } from "./support/compile.js";

const ajv = addFormats(new Ajv());

/** Each is [good values, bad values]. */
const SAMPLES = {
  date: [
    ["2024-02-29", "0000-12-31"],
    ["2023-02-29", "2024-13-01", "2024-1-1"],
  ],
  time: [
    ["10:00:00Z", "23:59:60z", "00:59:60.5+0100", "10:00:00-02"],
    ["10:00:00", "10:00:60Z", "24:00:00Z"],
  ],
  "date-time": [
    ["2025-03-01T10:00:00+02:00", "2025-03-01 10:00:00.123z"],
    ["2025-03-01", "2025-03-01T10:00:00"],
  ],
  "iso-time": [["10:00:00", "10:00:00Z"], ["10:00"]],
  "iso-date-time": [["2025-03-01T10:00:00"], ["2025-03-01T10"]],
  duration: [
    ["P1Y2M3DT4H5M6S", "P2W", "PT1M"],
    ["P", "PT", "P1W2D"],
  ],
  email: [
    ["a=b@x.com", "A.b+c@x-y.co.uk"],
    ["a@b", "a..b@x.com", "a b@x.com", "a@x.com@y.com"],
  ],
  hostname: [
    ["a-b.example.", "localhost"],
    ["-a.example", "a..b", "a".repeat(64)],
  ],
  ipv4: [["192.0.2.1"], ["256.0.0.1", "01.2.3.4", "1.2.3"]],
  ipv6: [
    ["::", "2001:db8::1", "::ffff:192.0.2.1", "1:2:3:4:5:6:7:8", "1:2:3:4:5:6:7::"],
    ["1::2::3", ":1", "12345::"],
  ],
  uri: [
    ["https://u:p@example.com:80/a%20b?q=1#f", "mailto:a@example.com", "x://[2001:db8::1]/"],
    ["/a", " x:a", "x:%zz", "x:a b"],
  ],
  "uri-reference": [
    ["../a?b#c", "", "//[::1]:8/"],
    ["a b", "#a#b", "a\\b"],
  ],
  url: [
    ["https://example.com/é?x", "ftp://u@example.org:21"],
    ["example.com", "x://example.com"],
  ],
  uuid: [["04776764-62c7-053b-097e-302f60395CEB", "urn:uuid:00000000-0000-0000-0000-000000000000"], ["04776764"]],
  regex: [["^a(b|c)+$"], ["("]],
  "json-pointer": [
    ["", "/a~0/b"],
    ["a", "/~2"],
  ],
  "relative-json-pointer": [
    ["0#", "12/a"],
    ["/a", "01"],
  ],
  byte: [
    ["aGk=", "aGVsbG8h", ""],
    ["aGk", "a=Gk"],
  ],
};
/** These accept a little more than ajv-formats does. */
const LENIENT = new Set(["uri", "uri-reference", "url", "regex"]);

const edit = fc.tuple(fc.nat(50), fc.nat(2), fc.constantFrom("", ..."0126 9aZT:.-+@/%#[]=~\n"));
const applyEdits = (text, edits) =>
  edits.reduce(
    (result, [at, cut, insert]) =>
      result.slice(0, at % (result.length + 1)) + insert + result.slice((at % (result.length + 1)) + cut),
    text,
  );

describe.each(Object.keys(SAMPLES))("%s", (format) => {
  const [good, bad] = SAMPLES[format];
  const raw = { type: "string", format };
  const oracle = ajv.compile(raw);

  test.each(ZODS)("on Zod $version", (target) => {
    for (const advertised of [false, true]) {
      const schema = compile(raw, target, { advertised });
      for (const value of good) expect([oracle(value), schema.parse(value)]).toEqual([true, value]);
      for (const value of bad) expect(schema.safeParse(value).success, value).toBe(false);
    }
  });

  test("agrees with ajv-formats on near misses", () => {
    const schema = compile(raw, ZODS[1]);
    const nearMiss = fc
      .tuple(fc.constantFrom(...good), fc.array(edit, { maxLength: 3 }))
      .map((args) => applyEdits(...args));
    const agrees = (text) => schema.safeParse(text).success === oracle(text) || (LENIENT.has(format) && !oracle(text));
    fc.assert(fc.property(nearMiss, agrees), { seed: 1, numRuns: 2000 });
  });

  test("gives a verdict on 10 MB", () => {
    const schema = compile(raw, ZODS[1]);
    for (const unit of ["1", "a.", "/"]) {
      expect(schema.safeParse(`${good[0]}${unit.repeat(1e7 / unit.length)} ~(`).success).toBe(false);
    }
  });
});

test("a format is an annotation when formats are off, and so is an unknown one", () => {
  expect(compile({ type: "string", format: "email" }, ZODS[2], { formats: false }).parse("x")).toBe("x");
  expect(compile({ type: "string", format: "constructor" }, ZODS[2]).parse("x")).toBe("x");
});
