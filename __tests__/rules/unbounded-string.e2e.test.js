import { expect, test } from "vitest";
import { dispatcher, fixOnce, outcomes, TEXT } from "./flow-support.js";

test("limits free text that reaches a query, and nothing else", async () => {
  const query = "return say(db.query(`SELECT * FROM t WHERE name = '${args.name}'`));";
  const project = dispatcher(
    {
      free: [{ name: TEXT }, query],
      limited: [{ name: { ...TEXT, maxLength: 40 } }, query],
      listed: [{ name: { ...TEXT, enum: ["a"] } }, query],
      echoed: [{ name: TEXT }, "return say(args.name);"],
    },
    { head: "const db = new Proxy({}, { get: () => () => 1 });" },
  );
  expect(await outcomes(project, "unbounded-string")).toEqual({ free: "low, unsafe fix" });
  await fixOnce(project, { unsafe: true });
  expect(await outcomes(project, "unbounded-string")).toEqual({});
  const server = await project.start("server.js");
  expect((await server.call("free", { name: "a".repeat(1999) })).failed).toBe(false);
  expect((await server.call("free", { name: "a".repeat(2000) })).failed).toBe(true);
});
