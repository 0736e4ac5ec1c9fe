import { expect, test } from "vitest";
import { dispatcher, fixOnce, outcomes, TEXT } from "./flow-support.js";

const EITHER = { type: ["string", "number"] };
const FLAG = { flag: { anyOf: [{ type: "boolean" }, TEXT] } };

test("narrows what the handler treats as one type, and good calls answer as before", async () => {
  const project = dispatcher({
    parsed: [{ id: { oneOf: [TEXT, { type: "number" }] } }, "return say(parseInt(args.id, 10));"],
    echoed: [{ id: EITHER }, "return say([args.id, Number(args.id)]);"],
    price: [{ price: EITHER }, "return say(Number(args.price) * 2);"],
    flag: [FLAG, "return say(!args.flag ? 0 : 1);"],
    passed: [{ id: EITHER }, "return say(args.id);"],
    asked: [{ id: EITHER }, 'return say(typeof args.id === "string" ? args.id : Number(args.id));'],
    slug: [{ id: EITHER }, "return say(Number(args.id) || args.id);"],
    spelt: [FLAG, 'return say(args.flag === true || args.flag === "true");'],
    anything: [{ value: { type: ["string", "number", "boolean"] } }, "return say(args.value);"],
  });
  const fixable = { parsed: "medium, fix", echoed: "medium, fix", price: "medium, fix", flag: "medium, fix" };
  expect(await outcomes(project, "permissive-union")).toEqual({ ...fixable, passed: "low, unsafe fix" });
  await fixOnce(project);
  expect(await outcomes(project, "permissive-union")).toEqual({ passed: "low, unsafe fix" });
  expect(await outcomes(project, "schema-drift")).toEqual({});
  expect(project.read("server.schemas.js").match(/transform\(digitsToNumber\)/g)).toHaveLength(1);

  const server = await project.start("server.js");
  const good = [
    ["parsed", { id: "012" }, "12"],
    ["echoed", { id: "007" }, '["007",7]'],
    ["price", { price: "1.5" }, "3"],
    ["price", { price: 1.5 }, "3"],
    ["flag", { flag: true }, "1"],
    ["passed", { id: "a" }, '"a"'],
  ];
  for (const [tool, args, text] of good) expect(await server.call(tool, args)).toEqual({ failed: false, text });
  const bad = [
    ["parsed", { id: "1x" }],
    ["parsed", { id: 1.5 }],
    ["price", { price: "free" }],
    ["flag", { flag: "false" }],
  ];
  for (const [tool, args] of bad) expect((await server.call(tool, args)).failed, tool).toBe(true);
  const advertised = (await server.list()).find(({ name }) => name === "flag");
  expect(advertised.inputSchema.properties.flag).toEqual({ type: "boolean" });
});
