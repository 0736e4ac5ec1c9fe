import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { callValue } from "../../src/interpret/calls.js";
import { stackOf } from "../../src/interpret/events.js";
import { Machine } from "../../src/interpret/machine.js";
import { loadModule } from "../../src/interpret/modules.js";
import { inputsIn } from "../../src/interpret/provenance.js";
import { trace } from "../../src/interpret/trace.js";
import { Project } from "../../src/syntax/project.js";
import { packageAt } from "../../src/workspace/discover.js";
import { createProject } from "../support/project.js";

/** Enough work for a function to be worth a summary. */
const PADDING = "for (let round = 0; round < 10; round++);";
/** A hook that wants to see every expression, so that every call is followed. */
const AFRESH = { expression: () => undefined };

const pathsIn = (value) => inputsIn(value).map(({ path }) => path.join("."));

function describe(event) {
  const values = [event.input, event.value, event.receiver, event.key, ...(event.args ?? [])];
  const places = stackOf(event).map(({ at }) => at.node.start);
  return `${event.kind} ${event.callee?.name ?? ""} ${values.map(pathsIn).join("|")} at ${places} ${event.logging}`;
}

/** Follows each of `handlers` as a tool of its own, and gives what each does and the steps that all took. */
function follow(shared, handlers, hooks) {
  const list = handlers.map((body) => `(args) => { ${body} }`).join(",\n");
  const { root } = createProject({ "tools.js": `${shared}\nexport const handlers = [${list}];` });
  const m = new Machine(new Project(packageAt(root)), () => undefined);
  const { items, at } = loadModule(m, join(root, "tools.js")).exports.get("handlers")();
  const traces = items.map((handler, index) =>
    trace(m, { at, name: `tool${index}`, hooks }, (input) => callValue(m, at, handler, [input])),
  );
  const doings = traces.map(({ events, result }) => [...events.map(describe), `gives ${pathsIn(result)}`]);
  return { doings, steps: m.budget.calls.spent };
}

const eachTool = (count, body) => Array.from({ length: count }, (_, index) => body.replaceAll("FIELD", `f${index}`));

test("more tools add the same steps, however deep the code that they share", () => {
  const stepsOf = (tools, depth) => {
    const layers = Array.from({ length: depth }, (_, index) => {
      return `function layer${index}(id) { ${PADDING} return ${index > 0 ? `layer${index - 1}` : "fetch"}(id); }`;
    });
    return follow(layers.join("\n"), eachTool(tools, `return layer${depth - 1}(args.FIELD);`)).steps;
  };
  expect(stepsOf(40, 50) - stepsOf(10, 50)).toBe(stepsOf(40, 2) - stepsOf(10, 2));
  expect(stepsOf(40, 50)).toBeLessThan(1.2 * stepsOf(1, 50));
});

test.each([
  [
    "text made from an argument",
    `const get = (path) => { PAD return fetch("/v1" + path); };`,
    "return get(`/${args.FIELD}`);",
  ],
  ["a part of a part", `const get = (filter) => { PAD return fetch(filter.owner.id); };`, "get(args.FIELD);"],
  [
    "an object that it fills",
    `const add = (body, id) => { PAD body.id = id; };`,
    "const body = {}; add(body, args.FIELD); fetch(body.id);",
  ],
  ["state that it sets", `let last; const keep = (id) => { PAD last = id; };`, "keep(args.FIELD); fetch(last);"],
  ["a closure that it makes", `const later = (id) => { PAD return () => fetch(id); };`, "later(args.FIELD)();"],
  ["a closure that it is given", `const retry = (run) => { PAD return run(); };`, "return send(args.FIELD);"],
  [
    "a result that the caller changes",
    `const fresh = () => { PAD return []; };`,
    "const ids = fresh(); ids.push(args.FIELD); fetch(ids);",
  ],
])("a summary carries %s", (_title, shared, body) => {
  const code = `${shared.replace("PAD", PADDING)}\nconst send = (id) => retry(() => fetch(id));`;
  const [reused, afresh] = [undefined, AFRESH].map((hooks) => follow(code, eachTool(4, body), hooks));
  expect(reused.doings).toEqual(afresh.doings);
  expect(reused.doings[3].join()).toMatch(/call fetch [^ ]*f3/);
  expect(reused.steps).toBeLessThan(afresh.steps / 2);
});

test("each tool that shares a helper gets the path that it sets on a URL", () => {
  const shared = `const point = (url, id) => { ${PADDING} url.pathname = id; };
const base = () => new URL(process.env.API);`;
  const handlers = eachTool(4, "const url = base(); point(url, args.FIELD); fetch(url);");
  expect(follow(shared, handlers).doings[3].join()).toMatch(/call fetch [^ ]*f3/);
});

const SHARED = `let token = "none";
const state = { seen: [], options: {} };
function sign() { ${PADDING} return token; }
function remember(id) { ${PADDING} state.seen.push(id); }
function flush() { ${PADDING} for (const id of state.seen) fetch(id); }
function configure(options) { ${PADDING} state.options = options; }
function connect() { ${PADDING} const { options: { host } } = state; return fetch(host, sign()); }
function pair(whole, part) { ${PADDING} return fetch(whole.b, part.c); }
function wrap(id) { ${PADDING} return { id, send() { return fetch(this.id); } }; }`;

const STATEMENTS = [
  "token = args.a;",
  "fetch(sign());",
  "remember(args.b);",
  "if (args.c) remember(args.a);",
  "flush();",
  "configure({ host: args.host });",
  "configure(args.options);",
  "connect();",
  "console.log(connect());",
  "pair(args.a, args.a.b);",
  "pair(args.a, args.d.e);",
  "pair(args.a, args.a);",
  "pair(args.a, args.b);",
  "wrap(args.a).send();",
  "wrap(args.b).send();",
];

test("tools do the same with summaries as when every call is followed", () => {
  const handler = fc.shuffledSubarray(STATEMENTS, { maxLength: 4 }).map((statements) => statements.join(" "));
  const property = fc.property(fc.array(handler, { minLength: 8, maxLength: 12 }), (handlers) => {
    expect(follow(SHARED, handlers).doings).toEqual(follow(SHARED, handlers, AFRESH).doings);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test("a long logger is followed a few times, and one that puts the arguments to work every time", () => {
  const logger = (last) => `function log(value) { for (let round = 0; round < 200; round++); ${last}; }
const handle = (args) => { log(args.id); };`;
  const tools = eachTool(6, "handle(args);");
  const idle = follow(logger("console.error(value)"), tools, AFRESH);
  const working = follow(logger("fetch(value)"), tools, AFRESH);
  expect(idle.steps).toBeLessThan(working.steps / 2);
  expect(idle.doings.at(-1).filter((doing) => doing.startsWith("read"))).toHaveLength(1);
  expect(working.doings.at(-1).filter((doing) => doing.startsWith("call fetch"))).toHaveLength(1);
});
