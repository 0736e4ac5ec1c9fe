import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { isScriptPath, isTypeScriptPath } from "../../workspace/extensions.js";
import { UsageError } from "../../workspace/usage-error.js";

/** A command that can be run from any folder. */
export interface NodeCommand {
  executable: string;
  args: string[];
  script: string;
  usesTsx: boolean;
  /** The flags that this version of Node has, of those that containment needs. */
  knownFlags: string[];
}

const REQUIRES = new Set(["-r", "--require"]);
const IMPORTS = new Set(["--import", "--loader", "--experimental-loader"]);
const TAKES_VALUE = new Set([...REQUIRES, ...IMPORTS, "-C", "--conditions", "--disable-warning", "--title"]);

const REFUSED_FLAGS: [RegExp, string][] = [
  [/^--env-file/, "the server's environment holds only what --env gives it"],
  [/^--(?:no-)?(?:allow-|(?:experimental-)?permission)/, "verify sets the server's permissions itself"],
  [/^--(?:inspect|watch|run$|test$|experimental-(?:default-)?config-file)/, "the server could not be contained"],
  [/^(?:-e|-p|-pe|--eval|--print)$/, "the server must be a file"],
];

const PROBE = `JSON.stringify({
  executable: process.execPath,
  version: process.version,
  isNode: !process.versions.bun && !process.versions.deno,
  knownFlags: ["--permission", "--experimental-permission", "--allow-net", "--disable-warning"]
    .filter((flag) => process.allowedNodeEnvironmentFlags.has(flag)),
})`;

export function readCommand([program, ...words]: string[], cwd: string): NodeCommand {
  if (program === undefined) throw new UsageError("Give the server's command, as in: verify -- node dist/index.js");
  if (!/^node(?:js)?(?:\.exe)?$/i.test(basename(program))) throw notNode(program, words);

  const flags: string[] = [];
  const rest = [...words];
  while (rest[0]?.startsWith("-")) {
    const [name = "", inline] = rest.shift()!.split(/=(.*)/s);
    const why = REFUSED_FLAGS.find(([pattern]) => pattern.test(name.replaceAll("_", "-")))?.[1];
    if (why) throw new UsageError(`Leave out Node's ${name}: ${why}.`);
    const value = inline ?? (TAKES_VALUE.has(name) ? rest.shift() : undefined);
    if (value === undefined) flags.push(name);
    else if (name.startsWith("--")) flags.push(`${name}=${anchored(name, value, cwd)}`);
    else flags.push(name, anchored(name, value, cwd));
  }

  const [file, ...own] = rest;
  if (file === undefined) throw new UsageError("The command names no script. Give one, as in: node dist/index.js");
  const script = resolve(cwd, file);
  if (!existsSync(script) && !existsSync(`${script}.js`)) {
    throw new UsageError(`${file} does not exist. If the server is compiled, build it first.`);
  }
  const usesTsx = flags.some((flag) => /(?:^|[=/\\])tsx(?:[/\\]|$)/.test(flag));
  return { ...probe(program, cwd), args: [...flags, script, ...own], script, usesTsx };
}

/** `--import ./setup.js` must still be found once the server runs in another folder. */
function anchored(flag: string, value: string, cwd: string): string {
  if (!/^\.\.?[/\\]/.test(value)) return value;
  if (IMPORTS.has(flag)) return pathToFileURL(resolve(cwd, value)).href;
  return REQUIRES.has(flag) ? resolve(cwd, value) : value;
}

function notNode(program: string, words: string[]): UsageError {
  const all = [program, ...words];
  const script = all.find(isScriptPath);
  const loader = script && isTypeScriptPath(script) ? "--import tsx " : "";
  return new UsageError(
    `Cannot contain ${program}, so it was not run. verify makes calls that may delete or send things, and only Node ` +
      `can be kept from doing so. Start the server with node itself, as in: node ${loader}${script ?? "dist/index.js"}`,
  );
}

/** Asks the program about itself, as it may be a version manager's shim that needs the user's environment. */
function probe(program: string, cwd: string): Pick<NodeCommand, "executable" | "knownFlags"> {
  const env = { ...process.env, NODE_OPTIONS: "" };
  const { error, stdout, stderr } = spawnSync(program, ["-p", PROBE], { cwd, env, encoding: "utf8", timeout: 30_000 });
  if (error || !stdout.startsWith("{"))
    throw new UsageError(`Cannot run ${program}: ${error?.message ?? stderr.trim()}`);
  const found = JSON.parse(stdout) as { executable: string; version: string; isNode: boolean; knownFlags: string[] };
  if (!found.isNode || !found.knownFlags.includes("--disable-warning")) {
    const what = found.isNode ? `Node ${found.version}` : "not Node";
    throw new UsageError(`Cannot contain ${program}, which is ${what}. The server needs Node 20.19 or later.`);
  }
  return { executable: found.executable, knownFlags: found.knownFlags };
}
