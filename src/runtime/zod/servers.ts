import { z } from "zod";

/** The SDK drops the keys that a raw shape lacks. The tools that `server` is given from here on refuse them instead. */
export function refuseUnknownKeys<T extends object>(server: T): T {
  for (const method of ["tool", "registerTool"]) {
    const original: unknown = Reflect.get(server, method);
    if (typeof original !== "function") continue;
    // A proxy, so that a test's mock is still a mock.
    const closing = new Proxy(original, {
      apply(register, self, args) {
        const added = Reflect.apply(register, self, args) as { inputSchema?: object } | undefined;
        const open = added?.inputSchema as { shape: z.ZodRawShape; strict?(): object } | undefined;
        // A tool that was given a whole Zod object keeps that very object.
        if (!added || !open || open === (args[1] as typeof added | undefined)?.inputSchema) return added;
        // An object of one version of Zod cannot hold the fields of another.
        const fits = (field: object) => "_zod" in field === "_zod" in z.never();
        if (open.strict) added.inputSchema = open.strict();
        else if (Object.values(open.shape).every(fits)) added.inputSchema = z.strictObject(open.shape);
        return added;
      },
    });
    Reflect.set(server, method, closing);
  }
  return server;
}
