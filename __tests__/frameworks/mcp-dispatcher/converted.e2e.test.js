import { expect, test } from "vitest";
import { expectRefusal, findingsOf, fixed, IN_SOURCE, serverWith } from "./support.js";

test("converted Zod that is given one more property is enforced with it", async () => {
  const tools = `import { z } from "zod/v4";
const json = z.toJSONSchema(z.object({ who: z.string(), times: z.number().optional() }));
const tools = [{ name: "greet", inputSchema: { ...json, properties: { ...json.properties, loud: { type: "boolean" } } } }];
`;
  const handler = `server.setRequestHandler(CallToolRequestSchema, async (request) => {
  const { name, arguments: args } = request.params;
  if (name === "greet") return say([args.who, args.times, args.loud].join());
});`;
  const project = await fixed(serverWith(handler, tools), IN_SOURCE);
  expect(findingsOf(await project.check(), "unresolved-tool")).toEqual([]);
  const server = await project.start("server.js");
  expect(await server.call("greet", { who: "Ada", times: 2, loud: true })).toEqual({
    failed: false,
    text: "Ada,2,true",
  });
  await expectRefusal(server, "greet", { loud: true }, "who");
  await expectRefusal(server, "greet", { who: "Ada", times: "2x" }, "times");
  await expectRefusal(server, "greet", { who: "Ada", loud: [] }, "loud");
});
