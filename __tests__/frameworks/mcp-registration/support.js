import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { check, fix } from "../../../src/index.js";
import { createProject, ROOT, STACKS } from "../../support/project.js";

export const V1 = ["SDK 1.17, Zod 3.25", "SDK 1.32, Zod 3.25", "SDK 1.32, Zod 4"];
export const V2 = "SDK 2, Zod 4";

const TSCONFIG = JSON.stringify({
  compilerOptions: {
    strict: true,
    module: "nodenext",
    target: "es2022",
    outDir: "build",
    rootDir: "src",
    skipLibCheck: true,
    // The SDK then sees the project's Zod, as it would after an install.
    preserveSymlinks: true,
    noUnusedLocals: true,
    lib: ["es2022"],
    types: [],
  },
});

const forStack = (text, stack) =>
  stack === V2
    ? text.replaceAll("sdk/server/mcp.js", "server").replaceAll("sdk/server/stdio.js", "server/stdio")
    : text;

/** A project with a fixture's sources, importing the stack's SDK. */
export function projectOf(fixture, stack = "SDK 1.32, Zod 4") {
  const folder = join(ROOT, "__testfixtures__/registration", fixture, "src");
  const files = readdirSync(folder).map((name) => [
    `src/${name}`,
    forStack(readFileSync(join(folder, name), "utf8"), stack),
  ]);
  return createProject({ ...Object.fromEntries(files), "tsconfig.json": TSCONFIG }, { dependencies: STACKS[stack] });
}

/** A project whose `server.js` has `body` between making the server and connecting it. */
export function serverWith(body, stack = "SDK 1.32, Zod 4", files = {}) {
  const text = `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
${/\bz\./.test(body) ? 'import { z } from "zod";\n' : ""}
const server = new McpServer({ name: "app", version: "1.0.0" });
const say = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });

${body}

await server.connect(new StdioServerTransport());
`;
  return createProject({ "server.js": forStack(text, stack), ...files }, { dependencies: STACKS[stack] });
}

export const IN_SOURCE = { enforce: "source" };

export const checked = ({ root }) => check({ cwd: root });

/** Fixes a project, and makes sure that a second run would change nothing. */
export async function fixed({ root }, options) {
  const report = await fix({ cwd: root, ...options });
  expect(report.errors).toEqual([]);
  expect((await fix({ cwd: root, dryRun: true, ...options })).changes).toEqual([]);
  return report;
}

export function compile(project) {
  expect(project.typeErrors()).toBe("");
}

export async function expectAnswers(server, name, args, text) {
  expect(await server.call(name, args)).toEqual({ failed: false, text });
}

export async function expectRefuses(server, name, args, field) {
  expect(await server.call(name, args)).toEqual({ failed: true, text: expect.stringContaining(field) });
}
