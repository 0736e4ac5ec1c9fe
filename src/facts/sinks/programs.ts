import { functionName, sinkOf, type Call, type Sink } from "./sink.js";

const RUNS_FIRST_ARGUMENT =
  /^(?:eval|vm\.(?:runIn\w*Context|Script|compileFunction)|run-applescript\.runAppleScript(?:Sync)?|applescript\.execString)$/;
/** A browser's page, as Playwright and Puppeteer give it. A function that is passed instead has no text to break. */
const RUNS_IN_PAGE = /^evaluate(?:Handle|OnNewDocument)?$/;

/** Program text that is run without a child process. */
export function programSinks(call: Call): Sink[] {
  const { callee, method = "", args } = call;
  const name = functionName(callee);
  if (name === "Function") return [sinkOf("code", call, args.slice(-1))];
  return RUNS_FIRST_ARGUMENT.test(name) || RUNS_IN_PAGE.test(method) ? [sinkOf("code", call, args.slice(0, 1))] : [];
}
