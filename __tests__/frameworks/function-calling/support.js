import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { check, fix } from "../../../src/index.js";
import { createProject, ROOT } from "../../support/project.js";

const FIXTURES = join(ROOT, "__testfixtures__/function-calling");
export const AGENTS = readdirSync(FIXTURES).filter((name) => !name.endsWith(".ts"));

const PACKAGES = ["openai", "@anthropic-ai/sdk", "@google/genai", "ai", "zod"];

export function createApp(files) {
  const project = createProject(files, { dependencies: Object.fromEntries(PACKAGES.map((name) => [name, name])) });
  const options = (folder = "") => ({ cwd: project.root, paths: [join(project.root, folder)] });
  return { ...project, check: (folder) => check(options(folder)), fix: (folder) => fix(options(folder)) };
}

/** Copies an agent into a folder of an app, with the shared files that it imports. */
export function addAgent(app, agent, folder) {
  cpSync(join(FIXTURES, agent), join(app.root, folder), { recursive: true });
  const shared = app.read(`${folder}/agent.ts`).includes("./definitions.js") ? ["definitions.ts"] : [];
  for (const file of ["notes.ts", ...shared]) cpSync(join(FIXTURES, file), join(app.root, folder, file));
}
