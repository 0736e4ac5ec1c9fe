import { spawnSync } from "node:child_process";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ErrorCode, McpError } from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BIN = join(ROOT, "dist/bin/toolstrict.js");

const SDK = "@modelcontextprotocol/sdk";
const VALIDATOR = "@cfworker/json-schema";

/** Sets of dependencies, each as { the name that the project imports: its folder in our node_modules }. */
export const STACKS = {
  "SDK 0.6, Zod 3.22": { [SDK]: "sdk-0.6", zod: "zod-3.22" },
  "SDK 1.0, Zod 3.25": { [SDK]: "sdk-1.0", zod: "zod-3.25" },
  "SDK 1.17, Zod 3.25": { [SDK]: "sdk-1.17", zod: "sdk-1.17/node_modules/zod" },
  "SDK 1.32, Zod 3.25": { [SDK]: SDK, zod: "zod-3.25" },
  "SDK 1.32, Zod 4": { [SDK]: SDK, zod: "zod" },
  "SDK 2, Zod 4": { "@modelcontextprotocol/server": "@modelcontextprotocol/server", zod: "zod" },
};
export const CURRENT = STACKS["SDK 1.32, Zod 4"];

/** Keeps the unit suite quick, and free of the build. */
function nodePath() {
  if (!expect.getState().testPath.endsWith(".e2e.test.js"))
    throw new Error("A test that starts a process belongs in a file named *.e2e.test.js.");
  return process.execPath;
}

/**
 * Lays out a project in a temporary folder that goes when the test ends.
 * `files` is { path: text }, or the name of a folder in __testfixtures__.
 */
export function createProject(files, { dependencies = CURRENT, manifest = {} } = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "toolstrict-test-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));

  const read = (path) => readFileSync(join(root, path), "utf8");
  const write = (path, text) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  };
  const node = (...args) => spawnSync(nodePath(), args, { cwd: root, encoding: "utf8", maxBuffer: 2 ** 28 });

  const versions = {};
  for (const [name, folder] of Object.entries({ "@types/node": "@types/node", ...dependencies })) {
    const link = join(root, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(realpathSync(join(ROOT, "node_modules", folder)), link);
    versions[name] = JSON.parse(readFileSync(join(link, "package.json"), "utf8")).version;
  }
  // It stands in for the install that follows a fix which adds the connection guard.
  if (!(VALIDATOR in dependencies)) {
    mkdirSync(dirname(join(root, "node_modules", VALIDATOR)), { recursive: true });
    symlinkSync(realpathSync(join(ROOT, "node_modules", VALIDATOR)), join(root, "node_modules", VALIDATOR));
  }
  write(
    "package.json",
    `${JSON.stringify({ name: "app", type: "module", dependencies: versions, ...manifest }, null, 2)}\n`,
  );
  if (typeof files === "string") cpSync(join(ROOT, "__testfixtures__", files), root, { recursive: true });
  else for (const [path, text] of Object.entries(files)) write(path, text);

  return {
    root,
    read,
    write,
    node,
    toolstrict: (...args) => node(BIN, ...args),
    /** Runs the command and returns its JSON report. */
    report: (...args) => JSON.parse(node(BIN, ...args, "--format", "json").stdout),
    /** What tsc finds wrong, which is "" only if it ran to its end and found nothing. */
    typeErrors(...args) {
      const { status, signal, stdout, stderr } = node(join(ROOT, "node_modules/typescript/bin/tsc"), ...args);
      if (status !== 0 && !stdout.includes("error TS"))
        throw new Error(`tsc ended with ${status ?? signal}:\n${stderr}`);
      return stdout;
    },
    start: (entry, env) => startServer(root, entry, env),
  };
}

/** The client makes these up when the server has died or hangs. */
const isSilence = ({ code, message }) =>
  code === ErrorCode.RequestTimeout || (code === ErrorCode.ConnectionClosed && message.endsWith("Connection closed"));

/** The message of a protocol error that a server sent. Any other error is thrown again. */
export function messageOfAnswer(error) {
  if (!(error instanceof McpError) || isSilence(error)) throw error;
  return error.message;
}

/** Starts a server over stdio and connects the SDK's own client to it. */
async function startServer(root, entry, env = {}) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: nodePath(), args: [entry], cwd: root, env, stderr: "ignore" }),
  );
  onTestFinished(() => client.close());
  return {
    list: async () => (await client.listTools()).tools,
    /** Gives { failed, text }, whether the server answers with a result or with a protocol error. No answer throws. */
    call: (name, args) =>
      client.callTool({ name, arguments: args }).then(
        (result) => ({ failed: Boolean(result.isError), text: result.content?.[0]?.text ?? "" }),
        (error) => ({ failed: true, text: messageOfAnswer(error) }),
      ),
  };
}
