// What version 0.1 wrote into projects. It is needed to know that code again, so none of it may change.

const listed = (digests: string): ReadonlySet<string> => new Set(digests.trim().split(/\s+/));

/** The shapes of the helpers that it pasted into users' files, in JavaScript and in TypeScript. */
export const RELEASED_SHAPES = listed(`
  575f5a47 95b6025d d6c358c7 d2a928ea d9f9ccb8 489f3b89 22a3c5e9 2d599508 ec045ee3 0f849c3b d6882f25 8874ce9a
  25dd2872 84c51359 5451b23e feaf6dff f01eca45 9a7c8606 cbfcfa6c 9199e54f f878ae15 ad528534 142f14b5 6cc1ad2f
  a3f2250f 934d0e71 4180dece 92b09bcd 9d15756c 0970c12b e4b2af8d 439a9a74 70ce3e81 8a16d895 d8c0c1f1 355d9433
  15ca780e 7e5499be b8b72a9c 51db2e94 b9c356e3 baf338c8 8616e31d fda89029 0b2a7f27 2d185d40 7c0e0540 433a74f1
  9f7fee33 5cbcf8f1 03bf0e0b a3bde285 4e18d15d 5f99f40e 1445edd8 086a1a5a bce227c3 2597513c 61df1088 8e4ab7ac
  a6125b3c 0b3772bd 19d6ecca e4fea453 7e731bde 7256fb2d b3924f85 8a373291 b24d00b1 07cc0b3e 6bf03b70 472251dd
  229ad976 043e4e39 6c8e8725 4f353b7f 8b9aed04 7e727bd8 e959daee 0ba91cbc 79b54e3b 1f5c41b6 ff14b23f 1f91f86a
  1c4ff717 22cef4a8 bbc19ee6 c2409c77 5407b493 5a86b224 4dad7547 542c72d8 f54ce765 fbcbe4f6 9df6af5b a475acec
  bb6ac9ec c1e9c77d 00e26f07 07616c98 a398d096 aa17ce27 4a8f6e74 510e6c05 a87b8ddd aefa8b6e 00702fae 06ef2d3f
  6c14dddc 7293db6d 951efd62 9b9dfaf3 0eb2c299 1531c02a e40aaa5f ea89a7f0 087e6649 0efd63da 10d3ef03 1752ec94
  65cf2b64 6c4e28f5 9481662d 70c7cc4c 5c3ca466 c67014f2 7b5a4131
`);

/** The digests of the words of their comments. */
export const RELEASED_COMMENTS = listed(`
  912819b2 3372b430 71bd9f4f e47a59b6 b2558705 e4ec110d f1740772 476ec77a a5e2c2db 32ba25fc 09e7e1f0 7b098b5c
  c08b6998 eea1604a 595e8d35
`);

/** The digests of the patterns that it pasted, by name. */
export const PASTED_PATTERNS: Record<string, string> = {
  ID: "c298fbb2",
  OPTIONAL_ID: "614d60ac",
  BROAD_ID: "32545b9a",
  OPTIONAL_BROAD_ID: "b9d41280",
  ID_OR_NAME: "db3a61b7",
  OPTIONAL_ID_OR_NAME: "d8ed0273",
  NUMERIC_ID: "02d5763b",
  OPTIONAL_NUMERIC_ID: "9f9f3d41",
  UUID: "2100d37c",
  OPTIONAL_UUID: "05047eb2",
  FILE_PATH: "d8ed0273 6f23f3d1",
  SAFE_KEY: "8b025733",
};

const NO_DOT_SEGMENT = String.raw`(?!(?:.*(?:[/\\,]|%2f|%5c))?(?:\.|%2e){2}(?:$|[/\\,?#]|%2f|%5c))`;
const ID_CHARACTERS = String.raw`\w.:/@+=~,%*{}|!$\u00c0-\u1fff\u3041-\ud7ff`;
const PRINTABLE = String.raw`[ -~\u00a0-\u2027\u202a-\uffff]`;
const BODIES: Record<string, [guard: string, body: string]> = {
  ID: [NO_DOT_SEGMENT, `[${ID_CHARACTERS}-]+`],
  BROAD_ID: [NO_DOT_SEGMENT, String.raw`[${ID_CHARACTERS} #&^<>()[\]-]+`],
  ID_OR_NAME: [NO_DOT_SEGMENT, `${PRINTABLE}+`],
  FILE_PATH: [NO_DOT_SEGMENT, `${PRINTABLE}*`],
  NUMERIC_ID: ["", String.raw`-?\d+`],
  UUID: ["", String.raw`\{?[\da-fA-F]{8}(?:-?[\da-fA-F]{4}){3}-?[\da-fA-F]{12}\}?`],
};

/** The pattern that format 1 had in the place of this one of ours. Its IDs never took a semicolon. */
export function releasedPattern(name: string): { source: string; flags: string } | undefined {
  if (name === "SAFE_KEY")
    return { source: String.raw`^(?!(?:[\s\S]*[.['"])?(?:__proto__|constructor|prototype)(?:$|[.[\]'"]))`, flags: "" };
  const [guard, body] = BODIES[name.replace(/^(?:OPTIONAL_)?(?:STRICT_)?/, "")] ?? [];
  if (guard === undefined) return undefined;
  return { source: `^${guard}${name.startsWith("OPTIONAL_") ? `(?:${body})?` : body}$`, flags: guard ? "i" : "" };
}
