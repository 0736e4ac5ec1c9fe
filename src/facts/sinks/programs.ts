import { showHoles } from "../../interpret/holes.js";
import { is, operandsOf, type Value } from "../../interpret/values.js";
import { functionName, sinkOf, type Call, type Sink } from "./sink.js";

const RUNS_FIRST_ARGUMENT =
  /^(?:eval|vm\.(?:runIn\w*Context|Script|compileFunction)|run-applescript\.runAppleScript(?:Sync)?|applescript\.execString)$/;
/** A browser's page, as Playwright and Puppeteer give it. A function that is passed instead has no text to break. */
const RUNS_IN_PAGE = /^evaluate(?:Handle|OnNewDocument)?$/;

const WRITES_FILE = /^(?:fs|fs-extra)\b.*\.writeFile(?:Sync)?$/;
const TEMPORARY_SCRIPT = /te?mp.*\.(?:[cm]?js|py|rb|r|lua|ps1|applescript|scpt|(sh))$/is;
const DEEPEST_PART = 4;

/** The literals and the names that a path is made from, in order. */
function wordsIn(path: Value, depth = 0): string {
  if (typeof path === "string") return showHoles(path);
  if (!is(path, "opaque") || depth > DEEPEST_PART) return "";
  return [path.name, ...operandsOf(path.origin).map((part) => wordsIn(part, depth + 1))].join("");
}

/** A script that is saved in a temporary folder is there to be run. */
function savedScripts(call: Call): Sink[] {
  const [path, text] = call.args;
  const match = TEMPORARY_SCRIPT.exec(wordsIn(path));
  return match ? [sinkOf(match[1] ? "shell" : "code", call, [text])] : [];
}

/** Program text that is evaluated, or saved for an interpreter. */
export function programSinks(call: Call): Sink[] {
  const { callee, method = "", args } = call;
  const name = functionName(callee);
  if (WRITES_FILE.test(name)) return savedScripts(call);
  if (name === "Function") return [sinkOf("code", call, args.slice(-1))];
  return RUNS_FIRST_ARGUMENT.test(name) || RUNS_IN_PAGE.test(method) ? [sinkOf("code", call, args.slice(0, 1))] : [];
}
