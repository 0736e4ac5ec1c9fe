import { z } from "zod";

/** The SDK drops the keys that a raw shape lacks. The tools that `server` is given from here on refuse them instead. */
export function refuseUnknownKeys<T extends object>(server: T): T {
  for (const method of ["tool", "registerTool"]) {
    const original: unknown = Reflect.get(server, method);
    if (typeof original !== "function") continue;
    // A proxy, so that a test's mock is still a mock.
    const closing = new Proxy(original, {
      apply(register, self, args) {
        const added = Reflect.apply(register, self, args) as { inputSchema?: { shape: z.ZodRawShape } } | undefined;
        // A tool that was given a whole Zod object keeps that very object.
        const given = args[1] as { inputSchema?: unknown } | undefined;
        if (added?.inputSchema && added.inputSchema !== given?.inputSchema) {
          Reflect.set(added, "inputSchema", z.strictObject(added.inputSchema.shape));
        }
        return added;
      },
    });
    Reflect.set(server, method, closing);
  }
  return server;
}
