// What counts as sending, storing or answering with an argument, and so decides a finding's severity.
import { expect, test } from "vitest";
import { check } from "../../src/index.js";
import { dispatcher, outcomes, severitiesOf, TEXT } from "./flow-support.js";

const HEAD = 'import { api } from "library-kit";';

async function messagesOf(tools, options) {
  const { findings } = await check({ cwd: dispatcher(tools, { head: HEAD, ...options }).root });
  return Object.fromEntries(
    findings
      .filter(({ rule }) => rule === "unvalidated-input")
      .map((one) => [one.tool, `${one.severity}: ${one.message}`]),
  );
}

test("an argument that is compared is not set aside where it is also stored or repeated", async () => {
  const comparing = (code) => [{ state: TEXT }, `const isOpen = args.state === "open"; ${code}`];
  const tools = {
    compared: comparing("return say({ isOpen });"),
    stored: comparing("api.job.state = args.state; return say({ isOpen });"),
    repeated: comparing("return say({ isOpen, state: args.state });"),
    missed: comparing("return say(isOpen ? {} : { message: `No state ${args.state} found` });"),
  };
  expect(await severitiesOf(tools)).toEqual({
    compared: "low",
    stored: "critical",
    repeated: "critical",
    missed: "low",
  });
});

test("a copy that is made key by key uses no other keys, unless it is sent", async () => {
  const head = `function tidy(value) {
    if (typeof value !== "object") return value;
    const copy = {};
    for (const [key, part] of Object.entries(value)) copy[key] = tidy(part);
    return copy;
  }`;
  const sending = (what) => [
    { title: TEXT },
    `const clean = tidy(args);
    if (typeof clean.title !== "string") throw new Error("no title");
    return say(await api.save(${what}));`,
  ];
  const tools = { field: sending("clean.title"), whole: sending("clean") };
  expect(await severitiesOf(tools, "unvalidated-input", head)).toEqual({ field: "low", whole: "medium" });
});

test("a lookup is a check only where a miss is refused", async () => {
  const lookingUp = (code) => [{ fruit: TEXT }, `const price = { apple: 1 }[args.fruit]; ${code}`, ["fruit"]];
  const messages = await messagesOf({
    bare: lookingUp('return say(price ?? "none");'),
    refusing: lookingUp('return price ? say(price) : say({ success: false, error: "none" });'),
    throwing: lookingUp('if (!price) throw new Error("none"); return say(price);'),
  });
  expect(messages.bare).toMatch(/^medium: The arguments are not checked/);
  expect(messages.refusing).not.toMatch(/is sent/);
  expect(messages.throwing).toMatch(/^low/);
});

test("a refusal may be the JSON of `success: false`", async () => {
  const code = `const phone = args.phone?.replace(/\\D/g, "");
    if (!phone) return say({ success: false });
    return say((await api.all()).some((row) => row.text.includes(phone)));`;
  const messages = await messagesOf({ find: [{ phone: TEXT }, code, ["phone"]] });
  expect(messages.find).not.toMatch(/is sent/);
});

test("another module's check of a copy of each argument is medium, and of only some critical", async () => {
  const files = {
    "client.js": `import { z } from "zod";
      const Request = z.object({ title: z.string(), size: z.number() });
      export const save = (raw, note) => fetch("/notes/" + note, { body: JSON.stringify(Request.parse(raw)) });`,
  };
  const saving = (more) => [
    { title: TEXT, size: { type: "number" }, note: TEXT },
    `return say(await save({ title: args.title, size: args.size || 5 }${more}));`,
  ];
  const messages = await messagesOf(
    { each: saving(""), some: saving(", args.note") },
    { files, head: 'import { save } from "./client.js";' },
  );
  expect(messages.each).toMatch(/^medium: .* is given a copy of the arguments/);
  expect(messages.some).toMatch(/^critical: .* a request that the handler built/);
});

test("branches are special cases of a value that is stored", async () => {
  const branching = (code) => [
    { state: TEXT },
    `${code}
    if (args.state === "open") api.job.opened = 1;
    else if (args.state === "shut") api.job.closed = 1;`,
  ];
  const tools = { stored: branching("api.job.state = args.state;"), only: branching("") };
  expect(await severitiesOf(tools, "unchecked-discriminant")).toEqual({ only: "high" });
});

test("a branch that converts a path, or asks if a piece of it is empty, is no check of it", async () => {
  const head = `${HEAD}
  import { readFileSync } from "node:fs";
  import path from "node:path";
  function local(file) {
    const parts = file.split(api.separator).filter(Boolean);
    if (parts.slice(1).join() === "share") return path.resolve(file);
    return file;
  }
  function isNumber(cell) {
    if (!cell) return false;
    return true;
  }`;
  const reading = (code, file = "args.file") => [{ file: TEXT }, `${code} return say(readFileSync(${file}));`];
  const tools = {
    converted: reading("", "local(args.file)"),
    empty: reading("isNumber(args.file.split(api.separator)[0]);"),
    refusing: reading('if (args.file.split(api.separator).join() === api.secret) return say("no");'),
  };
  expect(await outcomes(dispatcher(tools, { head }), "unchecked-path")).toEqual({
    converted: "high, covered",
    empty: "high, covered",
    refusing: "medium, covered",
  });
});

test("a call that is named like telemetry is the tool's work where an arrow function answers with it", async () => {
  const head = "const metricsOf = (id) => api.getMetrics(id);";
  const tools = {
    answered: [{ id: TEXT }, "return say(await metricsOf(args.id));"],
    recorded: [{ id: TEXT }, 'setImmediate(() => api.getMetrics(args.id)); return say("done");'],
  };
  expect(await severitiesOf(tools, "unvalidated-input", head)).toEqual({ answered: "critical", recorded: "medium" });
});

test("a branch that a setting opens for other tools only is not this one's", async () => {
  const asking = (names) => [
    { label: TEXT },
    `if (!args.label) throw new Error("no label");
    if (!process.env.ASK || !${names}.includes(request.params.name)) return say("off");
    return say({ ...args });`,
  ];
  const tools = { logs: asking('["wipe"]'), wipe: asking('["wipe"]') };
  expect(await severitiesOf(tools)).toEqual({ logs: "medium", wipe: "critical" });
});

test("a test of a text says nothing of the type of what was converted for it", async () => {
  const code = `const route = { get: "/notes/{id}" }[args.action].replace("{id}", encodeURIComponent(String(args.id)));
    if (route.match(/[{}]/)) throw new Error("unfilled");
    return say(await api.get(route));`;
  const { one } = await messagesOf({ one: [{ action: TEXT, id: TEXT }, code] });
  expect(one).toMatch(/^high: .* the type of `id`\.$/);
});

test("keys that the schema allows need no check", async () => {
  const source = (open) => ({
    "other.js": `import { Server } from "@modelcontextprotocol/sdk/server/index.js";
    import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
    ${HEAD}
    const server = new Server({ name: "other", version: "1" });
    const inputSchema = { type: "object", properties: { id: { type: "string" } }, ${open} };
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [{ name: "edit", inputSchema }] }));
    server.setRequestHandler(CallToolRequestSchema, ({ params: { arguments: args } }) => {
      if (typeof args.id !== "string") throw new Error("no id");
      return api.edit(args.id, Object.fromEntries(Object.entries(args)));
    });`,
  });
  expect((await messagesOf({}, { files: source("additionalProperties: true") })).edit).toMatch(/^low/);
  expect((await messagesOf({}, { files: source("") })).edit).toMatch(/^medium: .* the schema lacks/);
});

test("what only looks like an error, a list of errors or a copy is sent or stored all the same", async () => {
  const head = "const problems = []; let config = {};";
  const using = (code) => [{ title: TEXT, error: TEXT }, code];
  const tools = {
    body: using('await fetch("/log", { body: JSON.stringify({ error: "down", title: args.title }) });'),
    field: using("return say({ title: args.title, error: args.error });"),
    mayBeAbsent: using("return say({ title: args.title, error: api.task.error });"),
    count: using("return say(`No of items: ${args.title}`);"),
    listed: using("problems.push({ title: args.title });"),
    copied: using("const next = { ...config }; next[args.error] = args.title; config = next;"),
    deep: using("await api.post(JSON.stringify({ calls: [[{ update: { one: { title: args.title } } }]] }));"),
  };
  expect(Object.values(await severitiesOf(tools, "unvalidated-input", head))).toEqual(Array(7).fill("critical"));
});

test("a last branch that acts is reported, though the value is stored", async () => {
  const code = `api.job.last = args.action;
    if (args.action === "start") api.start();
    else if (args.action === "stop") api.stop();
    else api.destroy();`;
  expect(await severitiesOf({ power: [{ action: TEXT }, code] }, "unchecked-discriminant")).toEqual({ power: "high" });
});

test("a loop with a cap is followed to a round that it singles out", async () => {
  const code = `for (let attempt = 0; attempt < 10; attempt++) {
      if ((await api.ping()).ok) break;
      if (attempt === 5) execSync(\`restart \${args.service}\`);
    }`;
  const head = 'import { execSync } from "node:child_process";';
  expect(await severitiesOf({ wait: [{ service: TEXT }, code] }, "interpolated-input", head)).toEqual({ wait: "high" });
});
