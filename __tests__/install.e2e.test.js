import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createProgram } from "../src/cli/program.js";
import { writeConnectionGuard } from "../src/generated/connection/write.js";
import { serverWith, strings } from "./rules/schema-support.js";
import { ROOT, createProject } from "./support/project.js";

const ESM = { language: "js", moduleSystem: "esm" };
const SLOW = 600_000;
const SOURCES = [
  "bin",
  "src",
  "transforms",
  "docs",
  "config.schema.json",
  "package.json",
  "package-lock.json",
  "tsconfig.json",
  "scripts",
  ".gitignore",
  ".npmrc",
];
// `npm test` passes its own project's settings down, and they would point a nested npm at the checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([key]) => !/^npm_(?:config_local_prefix|package_|lifecycle_)|^GIT_/i.test(key)),
);

const SERVER = serverWith({
  schema: { properties: { ...strings("note_id"), options: { type: "object" } }, required: ["note_id"] },
  head: "const settings = {};",
  body: "Object.assign(settings, args.options); api(args.note_id);",
});
const ZOD_SERVER = serverWith({
  schema: { properties: strings("note_id"), required: ["note_id"] },
  head: `import { z } from "zod";`,
  body: "api(z.object({ note_id: z.string() }).parse(args).note_id);",
});
const CONSUMER = `import { check, fix, schemaToZod, type Severity } from "toolstrict";
import strictTools from "toolstrict/transforms/strict-tools";

const { findings } = await check({ paths: ["server.js"] });
const severity: Severity | undefined = findings[0]?.severity;
// @ts-expect-error: this fails only while the options have types.
const wrong = () => fix({ dryRun: "yes" });
const { code } = await schemaToZod({ type: "string" }, { zod: 4, language: "ts" });
const text: string = await strictTools({ path: "empty.js", source: "kept" });
export const result = [severity !== undefined, code.includes("z.string()"), text, typeof wrong];
`;

const COMMANDS = createProgram({}, () => {}).commands;
/** What each command is given, its exit code, and a word of its output. A command without a row fails the test. */
const INVOCATIONS = {
  check: { args: [], status: 1, says: "unvalidated-input" },
  fix: { args: ["--dry-run"], status: 1, says: /\S/ },
  trace: { args: ["act"], status: 0, says: "act" },
  verify: { args: ["--", "node", "server.js"], status: 1, says: "act" },
  explain: { args: ["loose-id"], status: 0, says: "# loose-id" },
  convert: { args: ["schema.json"], status: 0, says: "z.string()" },
};
const EVERY_COMMAND_AND_FORMAT = COMMANDS.flatMap((command) => {
  const formats = command.options.find(({ long }) => long === "--format")?.argChoices;
  return (formats?.map((format) => ["--format", format]) ?? [[]]).map((flags) => [command.name(), flags]);
});

let scratch;
let repository;

function run(cwd, command, ...args) {
  const { status, stdout, stderr } = spawnSync(command, args, { cwd, env, encoding: "utf8", timeout: SLOW });
  expect(status, `${command} ${args.join(" ")}\n${stdout}\n${stderr}`).toBe(0);
  return stdout;
}

// Packing builds, so it is done in a copy: other tests are using the checkout's own dist.
beforeAll(() => {
  scratch = realpathSync(mkdtempSync(join(tmpdir(), "toolstrict-install-")));
  repository = join(scratch, "repository");
  for (const name of SOURCES) cpSync(join(ROOT, name), join(repository, name), { recursive: true });
  run(repository, "git", "init", "--quiet");
  run(repository, "git", "add", ".");
  const settings = ["user.name=test", "user.email=test@example.com", "commit.gpgsign=false"].flatMap((one) => [
    "-c",
    one,
  ]);
  run(repository, "git", ...settings, "commit", "--quiet", "--message", "Copy");
});
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

function packed() {
  symlinkSync(realpathSync(join(ROOT, "node_modules")), join(repository, "node_modules"));
  return join(
    scratch,
    run(repository, "npm", "pack", "--silent", "--pack-destination", scratch).trim().split("\n").at(-1),
  );
}

describe.each([
  ["tarball", packed],
  ["git URL", () => `git+${pathToFileURL(repository)}`],
])("installed from a %s", (kind, specifier) => {
  let home;
  const installed = (path) => join(home, "node_modules", path);

  beforeAll(() => {
    home = join(scratch, kind);
    mkdirSync(home);
    writeFileSync(join(home, "package.json"), `{ "name": "consumer", "private": true, "type": "module" }`);
    run(home, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", specifier());
  }, SLOW);

  test("the command fixes a server and explains a rule", async () => {
    const project = createProject({ "server.js": SERVER });
    run(project.root, installed(".bin/toolstrict"), "fix");
    const server = await project.start("server.js");
    expect((await server.call("act", { note_id: "1" })).failed).toBe(false);
    expect((await server.call("act", { note_id: 1 })).failed).toBe(true);
    expect(run(home, installed(".bin/toolstrict"), "explain", "loose-id")).toContain("# loose-id");
    expect(existsSync(installed("toolstrict/config.schema.json"))).toBe(true);
  });

  test("the sources of the connection guard are shipped", () => {
    const writer = pathToFileURL(installed("toolstrict/dist/src/generated/connection/write.js"));
    const script = `process.stdout.write((await import("${writer}")).writeConnectionGuard(${JSON.stringify(ESM)}))`;
    expect(run(home, process.execPath, "--input-type=module", "-e", script)).toBe(writeConnectionGuard(ESM));
  });

  test.runIf(kind === "tarball").each(EVERY_COMMAND_AND_FORMAT)("%s %j runs", (name, flags) => {
    const { args, status, says } = INVOCATIONS[name];
    const { root } = createProject({ "server.js": SERVER, "schema.json": `{ "type": "string" }` });
    const bin = installed(".bin/toolstrict");
    const result = spawnSync(bin, [name, ...flags, ...args], { cwd: root, env, encoding: "utf8" });
    expect(result.stderr).not.toMatch(/^error/m);
    expect(result.status).toBe(status);
    expect(result.stdout).toMatch(says);
  });

  test("the API has types that pass without skipLibCheck, and runs", () => {
    writeFileSync(join(home, "server.js"), SERVER);
    writeFileSync(join(home, "consumer.ts"), CONSUMER);
    const flags = ["--strict", "--module", "nodenext", "--target", "es2022", "--lib", "es2022"];
    run(home, process.execPath, join(ROOT, "node_modules/typescript/bin/tsc"), ...flags, "consumer.ts");
    const script = `console.log(JSON.stringify((await import("./consumer.js")).result))`;
    expect(JSON.parse(run(home, process.execPath, "--input-type=module", "-e", script))).toEqual([
      true,
      true,
      "kept",
      "function",
    ]);
  });

  test.each([
    ["strict-tools", "--parser=babel", SERVER, { note_id: "../1" }],
    ["validate-input", "--parser=tsx", SERVER, { note_id: 1 }],
    ["safe-merge", "--no-babel", SERVER, { note_id: "1", options: JSON.parse(`{"__proto__": {}}`) }],
    ["tighten-zod", "--run-in-band", ZOD_SERVER, { note_id: "1", extra: 1 }],
  ])("%s runs under jscodeshift %s", async (name, flag, source, bad) => {
    const project = createProject({ "server.js": source });
    const transform = `node_modules/toolstrict/dist/transforms/${name}.js`;
    run(home, installed(".bin/jscodeshift"), "--fail-on-error", flag, "-t", transform, join(project.root, "server.js"));
    const server = await project.start("server.js");
    expect(await server.call("act", { note_id: "1" })).toEqual({ failed: false, text: "done" });
    expect((await server.call("act", bad)).failed).toBe(true);
  });
});
