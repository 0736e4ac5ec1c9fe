import { expect, test } from "vitest";
import { outcomes, reported, zodServer } from "./flow-support.js";

const head = `import fs from "node:fs"; import path from "node:path"; import { execSync, execFileSync } from "node:child_process";
import { quote } from "shell-quote"; import isPathInside from "is-path-inside"; import pg from "pg";
const db = new pg.Pool(); const ROOT = path.resolve(process.env.ROOT); const ROOTS = process.argv.slice(2).map((one) => path.resolve(one));
const inside = (one) => one.startsWith(ROOT + path.sep);
const NAMES = ["a", "b"]; const no = () => { throw new Error("no"); };`;

async function expectOnly(rule, open, closed) {
  expect(await reported(rule, { ...open, ...closed }, head)).toEqual(Object.keys(open).sort());
}

test("a shell needs quoting or a narrow form", () => {
  const run = "execSync(`du ${text}`);";
  return expectOnly(
    "interpolated-input",
    {
      contained:
        'const full = path.resolve(ROOT, text); if (!full.startsWith(ROOT + "/")) no(); execSync(`du "${full}"`);',
      containedByLibrary: `if (!isPathInside(text, ROOT)) no(); ${run}`,
      baseName: "execSync(`du ${path.basename(text)}`);",
      exists: `if (!fs.existsSync(text)) no(); ${run}`,
      dots: `if (text.includes("..")) no(); ${run}`,
      denyList: `if (/[;&|]/.test(text)) no(); ${run}`,
      denyListOfWords: `if ([";", "&&", "|"].some((bad) => text.includes(bad))) no(); ${run}`,
      denyLoop: `for (const bad of [";", "|", "&"]) if (text.includes(bad)) no(); ${run}`,
      stripped: 'execSync(`du ${text.replace(/[;&|$`]/g, "")}`);',
      json: "execSync(`du ${JSON.stringify(text)}`);",
      quotesOnly: 'execSync(`du "${text.replace(/"/g, \'\\\\"\')}"`);',
      firstQuoteOnly: 'execSync(`du \'${text.replace("\'", "")}\'`);',
      unanchored: `if (!/[a-z]+/.test(text)) no(); ${run}`,
      anchoredAtStart: `if (!/^[a-z]+/.test(text)) no(); ${run}`,
      anyCharacters: `if (!/^.{1,80}$/.test(text)) no(); ${run}`,
      filled: `if (text.length < 1) no(); ${run}`,
      withExtension: `if (path.extname(text).length < 1) no(); ${run}`,
      twoParts: `if (text.split("/").length !== 2) no(); ${run}`,
      address: `if (text.indexOf("@") < 1) no(); ${run}`,
      aliasedOnly: 'execSync(`du ${{ a: "b" }[text] ?? text}`);',
      scheme: `if (!text.startsWith("https://")) no(); ${run}`,
      parsedAsUrl: `new URL(text); ${run}`,
      onlyLogged: `if (!/^\\w+$/.test(text)) console.error("odd"); ${run}`,
      afterwards: `${run} if (!/^\\w+$/.test(text)) no();`,
      otherBranch: `if (list.length > 0) { if (!/^\\w+$/.test(text)) no(); } ${run}`,
      caught: `try { if (!/^\\w+$/.test(text)) no(); } catch {} ${run}`,
      wrongSide: `if (!NAMES.includes(text)) ${run}`,
      optIn: `if (process.env.STRICT && !/^\\w+$/.test(text)) no(); ${run}`,
      callersList: `if (list.includes(text)) ${run}`,
    },
    {
      narrow: `if (!/^[\\w.]+$/.test(text)) no(); ${run}`,
      optOut: `if (process.env.ALLOW_UNSAFE !== "true" && !/^\\w+$/.test(text)) no(); ${run}`,
      matched: `if (!text.match(/^\\w+$/)) return say("no"); ${run}`,
      listed: `if (NAMES.includes(text)) ${run}`,
      listedByIndex: `if (NAMES.indexOf(text) === -1) no(); ${run}`,
      inSet: `if (!new Set(NAMES).has(text)) no(); ${run}`,
      switched: `switch (text) { case "a": case "b": break; default: no(); } ${run}`,
      listedOwner:
        'const [owner, name] = text.split("/"); if (!name || !["a", "b"].includes(owner)) no(); execSync(`du ${owner}`);',
      narrowParts: `const parts = text.split("/"); if (parts.length !== 2 || !parts.every((one) => /^\\w+$/.test(one))) no(); ${run}`,
      rawOnlyIfMarked: "class Raw {} execSync(`du ${text instanceof Raw ? text : JSON.stringify(text.length)}`);",
      listOrLength: 'execSync(`du ${Array.isArray(text) ? text.map((one) => `x${one}`).join(" ") : text.length}`);',
      positive: `if (!(+text > 0)) no(); ${run}`,
      nothingElse: `if (text.replace(/\\w/g, "").length > 0) no(); ${run}`,
      aliased: 'const dir = { a: "b" }[text] ?? text; if (!/^\\w+$/.test(dir)) no(); execSync(`du ${dir}`);',
      numeric: `if (Number.isNaN(Number(text))) no(); ${run}`,
      singleQuoted: "execSync(`du '${text.replace(/'/g, \"'\\\\''\")}'`);",
      doubleQuoted: 'execSync(`du "${text.replace(/(["$`\\\\])/g, "\\\\$1")}"`);',
      kept: 'execSync(`du ${text.replace(/[^\\w.]/g, "")}`);',
      library: "execSync(`du ${quote([text])}`);",
      whereGiven: "let word = text; if (word) word = quote([word]); execSync(`du ${word}`);",
      everyItem: 'if (!list.every((one) => /^\\w+$/.test(one))) no(); execSync(`du ${list.join(" ")}`);',
      eachItem: 'for (const one of list) if (!/^\\w+$/.test(one)) no(); execSync(`du ${list.join(" ")}`);',
      answer: "const { dir } = await (await fetch(`https://api.example/?q=${text}`)).json(); execSync(`du ${dir}`);",
      row: 'const { rows } = await db.query("SELECT dir FROM t WHERE a = $1", [text]); execSync(`du ${rows[0].dir}`);',
    },
  );
});

test("a path needs containment, with a separator after the prefix", () => {
  const [full, read] = ["const full = path.resolve(ROOT, text);", "fs.readFileSync(full);"];
  return expectOnly(
    "unchecked-path",
    {
      prefix: `${full} if (!full.startsWith(ROOT)) no(); ${read}`,
      literalPrefix: `const full = path.join("/srv/a", text); if (full.indexOf("/srv/a") !== 0) no(); ${read}`,
      prefixAndDepth: `${full} if (!full.startsWith(ROOT) || full.split("/").length < 5) no(); ${read}`,
      anyPrefix: `${full} if (!ROOTS.some((root) => full.startsWith(root))) no(); ${read}`,
      unresolved: 'if (!text.startsWith("docs/")) no(); fs.readFileSync(text);',
      onlyAtStart: `if (text.startsWith("..") || path.isAbsolute(text)) no(); ${full} ${read}`,
      strippedOnce: 'fs.readFileSync(path.join(ROOT, text.replace(/\\.\\.\\//g, "")));',
      ending: `if (![".md", ".txt"].includes(path.extname(text))) no(); ${full} ${read}`,
      unrelated: `if (!list.includes(text)) list.push(text); ${full} ${read}`,
      seen: `const seen = new Set(); if (seen.has(text)) return say(1); ${full} ${read}`,
      shellCharacters: `if (/[;&|$]/.test(text)) no(); ${full} ${read}`,
      wideForm: `if (!/^[\\w./-]+$/.test(text)) no(); ${full} ${read}`,
      otherValue: `if (list[0].includes("..")) no(); ${full} ${read}`,
    },
    {
      separator: `${full} if (full !== ROOT && !full.startsWith(ROOT + path.sep)) no(); ${read}`,
      separatorAndDepth: `${full} if (!inside(full) || full.split("/").length < 5) no(); ${read}`,
      anyRoot: `${full} if (!ROOTS.some((root) => full.startsWith(\`\${root}/\`))) no(); ${read}`,
      topOrRoot: `${full} if (!full.startsWith(ROOT === path.sep ? "" : ROOT + path.sep)) no(); ${read}`,
      anyRootByLoop: `${full} let ok = false; for (const root of ROOTS) if (full.startsWith(root + path.sep)) ok = true; if (!ok) no(); ${read}`,
      relative: `${full} const rest = path.relative(ROOT, full); if (rest.startsWith("..") || path.isAbsolute(rest)) no(); ${read}`,
      real: `const full = await fs.promises.realpath(path.join(ROOT, text)); if (!full.startsWith(ROOT + path.sep)) no(); ${read}`,
      segments: `if (text.split(/[\\\\/]/).includes("..") || path.isAbsolute(text)) no(); ${full} ${read}`,
      someSegment: `if (text.split("/").some((part) => part === "..")) no(); ${full} ${read}`,
      isBaseName: `if (path.basename(text) !== text) no(); ${full} ${read}`,
      library: `${full} if (!isPathInside(full, ROOT)) no(); ${read}`,
      expanded: `const full = path.resolve(text.replace(/\\$(\\w+)/g, (_, name) => process.env[name])); if (!full.startsWith(ROOT + path.sep)) no(); ${read}`,
      thirdOfThree: `if (text.startsWith("~")) no(); const fullOf = (one) => path.normalize(path.resolve(ROOT, path.normalize(one).trim()));
        for (const one of [list[0], list[1], text]) if (!inside(fullOf(one))) no(); const full = fullOf(text); ${read}`,
      inFolder: `if (!fs.readdirSync(ROOT).includes(text)) no(); ${full} ${read}`,
      found: `if (!fs.readdirSync(ROOT).find((name) => name === text)) no(); ${full} ${read}`,
      answer: "const { name } = await (await fetch(`https://api.example/?q=${text}`)).json(); fs.readFileSync(name);",
    },
  );
});

test("SQL needs the quote that it stands in to be escaped", () =>
  expectOnly(
    "interpolated-input",
    {
      otherQuote: 'await db.query(`SELECT * FROM "${text.replace(/\'/g, "\'\'")}"`);',
      noQuote: "await db.query(`SELECT * FROM t ORDER BY ${text.replace(/'/g, \"''\")}`);",
      semicolon: "if (text.includes(';')) no(); await db.query(`SELECT * FROM t WHERE a = '${text}'`);",
      keywords: "if (/drop|delete/i.test(text)) no(); await db.query(`SELECT * FROM t WHERE a = '${text}'`);",
    },
    {
      doubled: "await db.query(`SELECT * FROM t WHERE a = '${text.replaceAll(\"'\", \"''\")}'`);",
      identifier: 'await db.query(`SELECT * FROM "${text.replace(/"/g, \'""\')}"`);',
      rejoined: 'await db.query(`SELECT * FROM "${text.split(\'"\').join(\'""\')}"`);',
      inTable: "if (!Object.hasOwn({ a: 1 }, text)) no(); await db.query(`SELECT * FROM ${text}`);",
      direction:
        'if (!["ASC", "DESC"].includes(text.toUpperCase())) no(); await db.query(`SELECT 1 ORDER BY a ${text}`);',
    },
  ));

test("a refinement in the schema has to fit the sink too", async () => {
  const tool = (check, sink) => [`{ text: z.string().refine((text) => ${check}).optional() }`, sink];
  const [run, read] = ["execSync(`du ${args.text}`);", "fs.readFileSync(path.join(ROOT, args.text));"];
  const project = zodServer(
    {
      dotsToShell: tool('!text.includes("..")', run),
      narrowToShell: tool("/^\\w+$/.test(text)", run),
      dotsToFile: tool('!text.includes("..")', read),
      filledToFile: tool('text.trim() !== ""', read),
      libraryToFile: tool("isPathInside(text, ROOT)", read),
    },
    head,
  );
  expect(await outcomes(project, "interpolated-input")).toEqual({ dotsToShell: "high, no fix" });
  expect(await outcomes(project, "unchecked-path")).toEqual({ filledToFile: "high, fix" });
});

test("the quotes that are picked for Windows are read as cmd.exe reads them", () => {
  const quoted = (forWindows, forOthers = String.raw`"'\\''"`) =>
    `execSync("du " + (process.platform === "win32" ? '"' + text.replace(/"/g, ${forWindows}) + '"' : "'" + text.replace(/'/g, ${forOthers}) + "'"));`;
  return expectOnly(
    "interpolated-input",
    {
      backslash: quoted(String.raw`'\\"'`),
      otherBranch: quoted(`'""'`, String.raw`"\\'"`),
      swapped: quoted(`'""'`).replace("===", "!=="),
      byOtherSetting: quoted(`'""'`).replace('process.platform === "win32"', "process.env.EXPAND"),
    },
    {
      doubled: quoted(`'""'`),
      returnedLast: String.raw`function escaped(word) {
        if (process.platform !== "win32") return "'" + word.replace(/'/g, "'\\''") + "'";
        return '"' + word.replace(/"/g, '""') + '"';
      }
      execSync("du " + escaped(text));`,
    },
  );
});

test("the entries of a folder that stays inside the root stay inside too", () => {
  const walk = "for (const entry of fs.readdirSync(dir)) fs.readFileSync(path.resolve(dir, entry));";
  const dir = 'const dir = path.resolve(ROOT, path.join("docs", text));';
  return expectOnly(
    "unchecked-path",
    { unchecked: `${dir} ${walk}` },
    { contained: `${dir} if (!inside(dir)) no(); if (!fs.realpathSync(dir).startsWith(ROOT)) no(); ${walk}` },
  );
});
