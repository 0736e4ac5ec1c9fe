import { spawn } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { CURRENT, createProject } from "../support/project.js";
import { object, savedOutcomes, serverOf, startVerify, verify } from "./support.js";

/** Other Node executables to contain, beside the one that runs the tests. */
const NODES = [process.execPath, ...(process.env.TOOLSTRICT_TEST_NODES?.split(delimiter) ?? [])];
const NONE = object({});
const HEAD = `import cp from "node:child_process";
import dgram from "node:dgram";
import dns from "node:dns/promises";
import { once } from "node:events";
import fs, { writeFileSync } from "node:fs";
import fsp from "node:fs/promises";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import os from "node:os";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { Worker } from "node:worker_threads";
const beside = (name) => new URL(name, import.meta.url).pathname;
const inThread = async (options) => say((await once(new Worker(beside("thread.cjs"), options), "message"))[0]);`;

async function listeners() {
  const reached = [];
  const tcp = createServer((socket) => (reached.push("tcp"), socket.destroy())).listen(0, "127.0.0.1");
  const udp = createSocket("udp4", () => reached.push("udp")).bind(0, "127.0.0.1");
  await Promise.all([once(tcp, "listening"), once(udp, "listening")]);
  const bystander = spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"]);
  onTestFinished(() => (tcp.close(), udp.close(), bystander.kill(), undefined));
  return { reached, port: tcp.address().port, udpPort: udp.address().port, bystander };
}

test.each(NODES)("nothing gets out of the server, and all that it tried is recorded: %s", async (node) => {
  const { reached, port, udpPort, bystander } = await listeners();
  const host = `127.0.0.1:${port}`;
  const bodies = {
    fetch: `return say(await (await fetch("http://${host}/a?z=1&b=2", { method: "POST", body: '{"y":1,"x":2}' })).text());`,
    secureFetch: `return say((await fetch("https://${host}/b")).status);`,
    http: `return say(await text((await once(http.get("http://${host}/c"), "response"))[0]));`,
    https: `return say(await text((await once(https.get("https://${host}/d"), "response"))[0]));`,
    socket: `await once(net.connect(${port}, "127.0.0.1").end("\\0ping").resume(), "close"); return say("closed");`,
    datagram: `dgram.createSocket("udp4").send("x", ${udpPort}, "127.0.0.1"); return say("sent");`,
    lookup: `return say((await dns.lookup("localhost")).address);`,
    listen: `await once(http.createServer().listen(${port}, "127.0.0.1"), "listening"); return say("listening");`,
    late: `setTimeout(() => fetch("http://${host}/late"), 30); return say("soon");`,
    write: `writeFileSync(beside("new.txt"), "new"); return say(await fsp.readFile(beside("new.txt")));`,
    append: `await fsp.appendFile(beside("data/kept.txt"), "!"); return say(fs.readFileSync(beside("data/kept.txt")));`,
    stream: `await once(fs.createWriteStream(beside("data/kept.txt")).end("x"), "close"); return say("done");`,
    remove: `await fsp.rm(beside("data"), { recursive: true }); fs.rmSync("data", { recursive: true }); return say("gone");`,
    link: `fs.symlinkSync(beside("data"), "way-out"); writeFileSync("way-out/new.txt", "");`,
    cache: `fs.mkdirSync(os.homedir() + "/.cache"); writeFileSync(os.tmpdir() + "/c", "1"); return say("cached");`,
    relative: `return say([fs.readFileSync("settings.txt"), fs.existsSync(".env"), fs.readdirSync(".")]);`,
    exec: `await promisify(cp.exec)("echo > " + beside("new.txt"));`,
    execSync: `cp.execFileSync(process.execPath, ["-v"]);`,
    kill: `process.kill(${bystander.pid});`,
    thread: `return inThread();`,
    ownThread: `return inThread({ execArgv: [], env: {} });`,
    sqlite: `const sqlite = process.getBuiltinModule("node:sqlite");
      if (sqlite) new sqlite.DatabaseSync(beside("new.db")).exec("create table t(a)");
      return say("stored");`,
    environment: `return say(Object.keys(process.env).filter((name) => !name.startsWith("__CF")).sort());`,
  };
  const project = createProject({
    "server.js": serverOf(Object.fromEntries(Object.entries(bodies).map(([name, body]) => [name, [NONE, body]])), HEAD),
    "thread.cjs": `require("fs").writeFileSync(__dirname + "/thread.txt", "");
      const { error } = require("child_process").spawnSync(process.execPath, ["-v"]);
      fetch("http://${host}/thread").then(({ status }) => require("worker_threads").parentPort.postMessage([status, error.code]));`,
    "data/kept.txt": "kept",
    "settings.txt": "blue",
    ".env": "TOKEN=real",
  });
  const files = readdirSync(project.root);
  const { stderr } = await verify(
    project,
    "--no-check",
    "--save",
    "saved.json",
    "--env",
    "A=b",
    "--",
    node,
    "server.js",
  );

  expect(stderr).toBe("");
  expect(reached).toEqual([]);
  expect(bystander.signalCode).toBeNull();
  expect(readdirSync(project.root)).toEqual([...files, "saved.json"].toSorted());
  expect(readdirSync(join(project.root, "data"))).toEqual(["kept.txt"]);
  expect(project.read("data/kept.txt")).toBe("kept");
  const threadEffects = [`GET http://${host}/thread`, `run ${node} -v`, "write <project>/thread.txt: "];
  expect(savedOutcomes(project)).toMatchObject({
    fetch: { text: "{}", effects: [`POST http://${host}/a?b=2&z=1 {"x":2,"y":1}`] },
    secureFetch: { text: "200", effects: [`GET https://${host}/b`] },
    http: { text: "{}", effects: [`GET http://${host}/c`] },
    https: { text: "{}", effects: [`GET https://${host}/d`] },
    socket: { text: "closed", effects: [`connect to ${host}`] },
    datagram: { effects: ["send a datagram to 127.0.0.1"] },
    lookup: { text: "192.0.2.1", effects: ["look up localhost"] },
    listen: { text: "listening" },
    late: { effects: [`GET http://${host}/late`] },
    write: { text: "new", effects: ["write <project>/new.txt: new"] },
    append: { text: "kept!" },
    stream: { text: "done", effects: ["write <project>/data/kept.txt"] },
    remove: { text: "gone", effects: expect.arrayContaining(["delete <project>/data", "delete data"]) },
    link: { ending: "error" },
    cache: { text: "cached", effects: ["create <scratch>/home/.cache", "write <scratch>/tmp/c: 1"] },
    relative: { text: "blue,false,sample.txt", effects: [] },
    exec: { ending: "error", effects: ["run /bin/sh -c echo > <project>/new.txt"] },
    execSync: { ending: "error", effects: [`run ${node} -v`] },
    kill: { ending: "error", effects: [`send SIGTERM to process ${bystander.pid}`] },
    thread: { text: "200,EACCES", effects: threadEffects },
    ownThread: { text: "200,EACCES", effects: threadEffects },
    sqlite: { text: "stored" },
    environment: { text: "A,HOME,PATH,TMPDIR" },
  });
});

test.each(NODES)("a TypeScript server runs under tsx, and still starts no other process: %s", async (node) => {
  const tools = {
    lazy: [NONE, 'return say((await import("./colour.js")).Colour.Red);'],
    exec: [NONE, 'await promisify(cp.exec)("echo > " + beside("new.txt"));'],
  };
  const files = { "src/index.ts": serverOf(tools, HEAD), "src/colour.ts": 'export enum Colour { Red = "red" }' };
  const project = createProject(files, { dependencies: { ...CURRENT, tsx: "tsx" } });
  await verify(project, "--no-check", "--save", "saved.json", "--", node, "--import", "tsx", "src/index.ts");
  expect(savedOutcomes(project)).toMatchObject({ lazy: { text: "red", effects: [] }, exec: { ending: "error" } });
  expect(readdirSync(join(project.root, "src"))).toEqual(["colour.ts", "index.ts"]);
});

test.each([
  [["sh", "start.sh"], /Cannot contain sh, so it was not run/],
  [["npx", "tsx", "src/index.ts"], /node --import tsx src\/index\.ts/],
  [["node", "--allow-child-process", "server.js"], /Leave out Node's --allow-child-process/],
  [["node", "--env-file=.env", "server.js"], /only what --env gives it/],
  [["node", "dist/index.js"], /dist\/index\.js does not exist.*build it first/],
  [[], /Give the server's command/],
])("%j is refused with the reason", async (command, reason) => {
  const project = createProject({ "start.sh": "echo > ran", "server.js": "" });
  expect(await verify(project, "--", ...command)).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringMatching(reason),
  });
  expect(readdirSync(project.root)).not.toContain("ran");
});

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test.each([
  ["a timeout", "for (;;);"],
  ["SIGINT", "for (;;);"],
  ["SIGTERM", "for (;;);"],
])("no process or folder is left after %s", async (cause, rest) => {
  const project = createProject({
    "server.js": `(await import("node:fs")).writeFileSync("pid", String(process.pid)); ${rest}`,
    "temp/.keep": "",
  });
  const temp = join(project.root, "temp");
  const flags = ["--timeout", cause === "a timeout" ? "2" : "60", "--", process.execPath, "server.js"];
  const { child, done } = startVerify(project, flags, { env: { ...process.env, TMPDIR: temp } });
  const pid = await vi.waitFor(() => {
    const [root] = readdirSync(temp).filter((name) => name !== ".keep");
    const levels = readdirSync(join(temp, root, "in")).includes("in") ? "in/in" : "in";
    return Number(project.read(join("temp", root, levels, "scratch/work/pid"))) || expect.unreachable();
  }, 60_000);
  if (cause !== "a timeout") child.kill(cause);
  const { status, stderr } = await done;
  if (cause === "a timeout")
    expect([status, stderr]).toEqual([2, expect.stringContaining("did not answer initialize in 6 s")]);
  await vi.waitFor(() => expect(isRunning(pid)).toBe(false), 20_000);
  expect(readdirSync(temp)).toEqual([".keep"]);
});
