import { expect, test, vi } from "vitest";
import { serverWith } from "../frameworks/mcp-dispatcher/support.js";
import { createProject } from "./project.js";

test("a server's refusal is a failed call, and its death is not", async () => {
  const handler = `server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
  if (params.name === "ping") process.exit(1);
  throw new Error("No");
});`;
  const server = await createProject({ "server.js": serverWith(handler) }).start("server.js");
  expect(await server.call("greet", {})).toEqual({ failed: true, text: expect.stringContaining("No") });
  await expect(server.call("ping", {})).rejects.toThrow("Connection closed");
  await expect(server.call("greet", {})).rejects.toThrow("Not connected");
});

test("a tsc that crashes has not found the types sound", () => {
  const project = createProject({ "a.ts": "export {};\n", "crash.cjs": 'throw new Error("Out of order");' });
  vi.stubEnv("NODE_OPTIONS", "--require ./crash.cjs");
  expect(() => project.typeErrors("a.ts")).toThrow("Out of order");
});
