import { createHash } from "node:crypto";
import RandExp from "randexp";
import { isIdName } from "../../schema/policy/ids.js";
import { getOwn } from "../../schema/json.js";
import { compilePattern } from "../../schema/patterns.js";
import type { SchemaObject } from "../../schema/types.js";
import { SAMPLE_FILE } from "../sandbox/scratch.js";

const UUID = "3f2b8c1e-7a4d-4e9b-a6c5-0d1e2f3a4b5c";
const URL = "https://example.com/page";

const BY_FORMAT: Record<string, string> = {
  date: "2024-03-15",
  time: "09:30:00Z",
  "date-time": "2024-03-15T09:30:00Z",
  "iso-time": "09:30:00",
  "iso-date-time": "2024-03-15T09:30:00",
  duration: "P1D",
  email: "ada@example.com",
  hostname: "example.com",
  ipv4: "192.0.2.7",
  ipv6: "2001:db8::7",
  uri: URL,
  url: URL,
  uuid: UUID,
  "json-pointer": "/a",
  "relative-json-pointer": "0/a",
  byte: "c2FtcGxl",
};

const BY_NAME: [RegExp, string][] = [
  [/ur[il]s?$|link$/i, URL],
  [/e_?mails?$|^(?:to|b?cc|recipients?)$/i, BY_FORMAT.email!],
  [/(?:^|_)dates?$|Dates?$/, BY_FORMAT.date!],
  [/(?:path|file|filename)s?$/i, SAMPLE_FILE],
];

/** Forms of real IDs, which a pattern that is too tight would refuse. */
const IDS = ["1234", "team/app-7", UUID, "12:345", "ada@example.com", "aGk_x-Z9=="];
const TEXTS = ["sample", "Zoë's 2nd draft, 50% done"];
const TRIES = 30;

/** A string that fits the shape, if one can be found. Each `variant` prefers another. */
export function sampleString(shape: SchemaObject, name: string, variant: number): string {
  const { minLength = 0, maxLength = Infinity } = shape;
  const patterns = [
    ...[shape.pattern === undefined ? undefined : compilePattern(shape.pattern)].filter((one) => one !== undefined),
    ...(shape["x-patterns"] ?? []).map(({ source, flags }) => new RegExp(source, flags)),
  ];
  const fits = (text: string): boolean =>
    text.length >= minLength && text.length <= maxLength && patterns.every((pattern) => pattern.test(text));

  const usual = isIdName(name) ? IDS : TEXTS;
  const plain = [usual[variant % usual.length]!, "sample", "1234", UUID];
  const candidates = [
    getOwn(BY_FORMAT, shape.format ?? ""),
    ...[shape.examples ?? [], shape.default].flat().filter((example) => typeof example === "string" && example !== ""),
    BY_NAME.find(([pattern]) => pattern.test(name))?.[1],
    ...plain.map((text) => text.padEnd(minLength, text).slice(0, maxLength)),
  ];
  const found = candidates.find((text): text is string => typeof text === "string" && fits(text));
  return found ?? (patterns[0] && matching(patterns[0], `${name} ${variant}`, minLength, fits)) ?? "sample";
}

function matching(
  pattern: RegExp,
  seed: string,
  minLength: number,
  fits: (text: string) => boolean,
): string | undefined {
  let draws = 0;
  try {
    const generator = new RandExp(pattern);
    generator.max = Math.max(6, minLength * 2);
    generator.randInt = (from, to) =>
      from + (createHash("sha256").update(`${seed} ${draws++}`).digest().readUInt32BE() % (to - from + 1));
    return Array.from({ length: TRIES }, () => generator.gen()).find(fits);
  } catch {
    // It cannot read every pattern. The field then gets no good value, and the report says so.
    return undefined;
  }
}
