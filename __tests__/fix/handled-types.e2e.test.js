import { expect, test } from "vitest";
import { dispatcher, TEXT } from "../rules/flow-support.js";

test("a type that a handler copes with and the guard refuses is listed for review", async () => {
  const [NUMBER, LIST] = [{ type: "number" }, { type: "array", items: TEXT }];
  const lost = {
    digits: [NUMBER, 'typeof args.value === "string" ? parseInt(args.value, 10) : args.value', "3"],
    flag: [{ type: "boolean" }, 'args.value === true || args.value === "true"', "true"],
    single: [LIST, "Array.isArray(args.value) ? args.value : [args.value]", "a"],
    cleared: [TEXT, 'args.value === null ? "cleared" : args.value', null],
  };
  const kept = {
    declared: [{ type: ["string", "null"] }, 'args.value === null ? "cleared" : args.value', null],
    split: [LIST, 'Array.isArray(args.value) ? args.value : [args.value.split(",")]', "a,b"],
    present: [TEXT, "args.value === undefined || args.value === null", "a"],
  };
  const cases = Object.entries({ ...lost, ...kept });
  const project = dispatcher(
    Object.fromEntries(cases.map(([name, [value, code]]) => [name, [{ value }, `return say(${code});`]])),
  );
  const { stdout } = project.toolstrict("fix");
  const server = await project.start("server.js");
  for (const [name, [, , value]] of cases) {
    const { failed } = await server.call(name, { value });
    expect(failed, name).toBe(name in lost);
    expect(new RegExp(`\\b${name}\\b`).test(stdout.split("Check before merging")[1]), name).toBe(failed);
  }
  expect(stdout).toContain("The handler also takes `value` as null.");
});
