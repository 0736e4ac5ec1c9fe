import { chmodSync, statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { format } from "prettier";
import { describe, expect, test } from "vitest";
import { fix } from "../../../src/index.js";
import { createProject, STACKS } from "../../support/project.js";
import { expectProtected, fixed, serverWith, SWITCH } from "./support.js";

const withBody = (body) =>
  serverWith(`server.setRequestHandler(CallToolRequestSchema, async (request) => {
  let args = request.params.arguments ?? {};
  if (request.params.name === "ping") return say("pong");
${body}
});`);

describe("references", () => {
  test("shorthand and destructuring move, and a shadowing name stays", async () => {
    const project = await fixed(
      withBody(`  const box = { args };
  const { times } = args;
  const [who] = [box.args.who].map((args) => args.trim());
  {
    const args = { who, times };
    return greet(args);
  }`),
    );
    const text = project.read("server.js");
    expect(text).toContain("{ args: validated }");
    expect(text).toContain("{ times } = validated");
    expect(text).toContain("(args) => args.trim()");
    expect(text).toContain("return greet(args);");
    await expectProtected(await project.start("server.js"));
  });

  test("a variable that is assigned to keeps its name", async () => {
    const project = await fixed(withBody("  args = { ...args, who: args.who.trim() };\n  return greet(args);"));
    expect(project.read("server.js")).not.toContain("validated");
    await expectProtected(await project.start("server.js"));
  });

  test("names that are taken are avoided", async () => {
    const source = withBody("  const input = args, validated = parseToolInput(input);\n  return greet(validated);");
    const project = await fixed({
      "server.js": `${source}function parseToolInput(value) { return value; }\n`,
      "server.schemas.js": "// Mine.\n",
    });
    expect(project.read("server.schemas.js")).toBe("// Mine.\n");
    await expectProtected(await project.start("server.js"));
  });
});

describe("bytes", () => {
  test("only the edits change: shebang, directive, CRLF, tabs, a template's text and the mode stay", async () => {
    const source =
      `#!/usr/bin/env node\n// A header.\n"use strict";\n${serverWith(SWITCH)}export const text = \`a\n  b\`;\n`
        .replace(/^(?: {2})+(?!b)/gm, (indent) => "\t".repeat(indent.length / 2))
        .replaceAll("\n", "\r\n");
    const project = createProject({ "server.js": source });
    chmodSync(join(project.root, "server.js"), 0o755);
    await fix({ cwd: project.root });
    const undone = project
      .read("server.js")
      .replace(/^.*(?:parseToolInput|input\.).*\r\n/gm, "")
      .replaceAll(", additionalProperties: false", "")
      .replace("greet(validated)", "greet(args)");
    expect(undone).toBe(source);
    expect(statSync(join(project.root, "server.js")).mode & 0o777).toBe(0o755);
    expect(project.read("server.schemas.js")).not.toMatch(/(?<!\r)\n|^ {2}/m);
  });

  test("any layout of one server gets the same behaviour", async () => {
    const layout = fc.record({
      singleQuote: fc.boolean(),
      semi: fc.boolean(),
      useTabs: fc.boolean(),
      bracketSpacing: fc.boolean(),
      trailingComma: fc.constantFrom("all", "none"),
      quoteProps: fc.constantFrom("as-needed", "preserve"),
      printWidth: fc.constantFrom(20, 80, 400),
      endOfLine: fc.constantFrom("lf", "crlf"),
    });
    const comments = fc.array(fc.tuple(fc.nat(), fc.constantFrom("/* a, } */", "// b, {\n", "/*\n c */")), {
      minLength: 5,
      maxLength: 40,
    });
    await fc.assert(
      fc.asyncProperty(layout, comments, fc.boolean(), async (options, notes, hasBom) => {
        let source = await format(serverWith(SWITCH), { parser: "babel", ...options });
        const gaps = [...source.matchAll(/[{[,](?=\s)|\((?!\))|[\]}](?=,|\s*})/g)].map(({ index }) => index + 1);
        const placed = notes.map(([seed, text]) => [gaps[seed % gaps.length], text]).sort(([a], [b]) => b - a);
        for (const [offset, text] of placed) source = `${source.slice(0, offset)} ${text}${source.slice(offset)}`;
        const project = await fixed((hasBom ? "\uFEFF" : "") + source);
        for (const [, text] of notes) expect(project.read("server.js")).toContain(text);
        const server = await project.start("server.js");
        await expectProtected(server);
        expect((await server.list())[0].inputSchema.additionalProperties).toBe(false);
      }),
      { seed: 20, numRuns: Number(process.env.LAYOUT_RUNS ?? 12), endOnFailure: true },
    );
  });
});

describe("TypeScript", () => {
  const files = {
    "tsconfig.json": JSON.stringify({
      compilerOptions: {
        strict: true,
        module: "nodenext",
        target: "es2022",
        outDir: "build",
        skipLibCheck: true,
        noUnusedLocals: true,
      },
      include: ["src"],
    }),
    "src/types.ts": `export interface Definition {
  name: string;
  inputSchema: {
    type: "object";
    properties: Record<string, { type: string }>;
    required?: string[];
  };
}
`,
    "src/server.ts": serverWith(SWITCH)
      .replace("const server", 'import type { Definition } from "./types.js";\n\nconst server')
      .replace('(text) => ({ content: [{ type: "text",', '(text: string) => ({ content: [{ type: "text" as const,')
      .replace("const tools", "const tools: Definition[]")
      .replace("greet = (args)", "greet = (args: { who: string; times?: number })")
      .replace("greet(args)", "greet(args as { who: string })"),
  };

  test.each(["SDK 1.0, Zod 3.25", "SDK 1.32, Zod 4"])(
    "compiles with a schema type of the project's own on %s",
    async (stack) => {
      const project = await fixed(files, { dependencies: STACKS[stack] });
      expect(project.typeErrors()).toBe("");
      expect(project.read("src/types.ts")).toContain("    additionalProperties?: boolean;\n");
      await expectProtected(await project.start("build/server.js"));
    },
  );
});
