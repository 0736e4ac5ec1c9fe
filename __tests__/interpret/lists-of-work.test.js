import { expect, test } from "vitest";
import { dispatcher, outcomes, reported, TEXT } from "../rules/flow-support.js";

test("middleware that is put together with reduceRight runs from the first to the last", async () => {
  const head = `import { execSync } from "node:child_process";
const refuse = (text, next) => (/^\\w+$/.test(text) ? next(text) : "refused");
const run = (text, next) => next(execSync("ls " + text));
const chain = (steps) => steps.reduceRight((next, step) => (text) => step(text, next), (text) => text);`;
  const bodies = { ahead: "chain([refuse, run])(text);", behind: "chain([run, refuse])(text);" };
  expect(await reported("interpolated-input", bodies, head)).toEqual(["behind"]);
});

test("a queue is worked off for each tool, though another left nothing of note in it", async () => {
  const head = `import { execSync } from "node:child_process";
const jobs = [];
function drain() {
  ${"process.emit('busy', process.pid);".repeat(100)}
  while (jobs.length > 0) jobs.shift()();
}
function queue(command) { jobs.push(() => execSync(command)); drain(); }`;
  const tools = { idle: [{}, 'queue("pwd");'], list: [{ text: TEXT }, 'queue("ls " + args.text);'] };
  expect(Object.keys(await outcomes(dispatcher(tools, { head }), "interpolated-input"))).toEqual(["list"]);
});
