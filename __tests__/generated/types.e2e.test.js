import { join } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { ZODS, object, project, string, write } from "./support.js";

const TOOLS = {
  a: object({
    id: string,
    any: {},
    n: { type: ["string", "integer"], "x-digits-to-number": true },
    next: { $ref: "#" },
  }),
};
const CALLER = `
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import type { Result } from "sdk-1.0/types.js";
import { parseToolInput, parseToolJson } from "./full.js";
export { parseToolInput as plain } from "./plain.js";
export { parseToolInput as ignoring } from "./ignoring.js";

export function handle(name: string | undefined, args: { id: string }): (CallToolResult & Result) | string {
  const input = parseToolInput(name, args, { [\`x\${name}\`]: "a" });
  if (!input.success) return input.refusal;
  const json = parseToolJson(name, "{}");
  if (!json.success) return json.message;
  return input.data.id + json.data.anything;
}`;
const STRICT = {
  strict: true,
  noUnusedLocals: true,
  noUnusedParameters: true,
  noUncheckedIndexedAccess: true,
  exactOptionalPropertyTypes: true,
  noPropertyAccessFromIndexSignature: true,
  noImplicitReturns: true,
};

test.each([...ZODS.map((each) => ({ ...each, strict: true })), { ...ZODS[1], strict: false }])(
  "tsc accepts it on $name, strict: $strict",
  async ({ name, zod, strict }) => {
    const text = async (options) => (await write(TOOLS, { zod, language: "ts", ...options })).text;
    const clients = { ignoreKeys: ["x"], nullAsAbsent: true, coerce: true };
    const folder = project(
      {
        "full.ts": await text({ clients, madeNames: true, jsonText: true }),
        "ignoring.ts": await text({ clients: { ignoreKeys: ["x"] } }),
        "plain.ts": await text(),
        "caller.ts": CALLER,
      },
      name,
    );
    const program = ts.createProgram([join(folder, "caller.ts")], {
      ...(strict && STRICT),
      target: ts.ScriptTarget.ES2020,
      lib: ["lib.es2020.d.ts"],
      module: ts.ModuleKind.NodeNext,
      types: [],
      declaration: true,
      skipLibCheck: true,
    });
    const errors = ts
      .getPreEmitDiagnostics(program)
      .map(
        (error) =>
          `${error.file?.text.slice(error.start, error.start + 60)}: ${ts.flattenDiagnosticMessageText(error.messageText, "\n")}`,
      );
    expect(errors).toEqual([]);
  },
  60_000,
);
