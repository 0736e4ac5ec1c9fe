import fc from "fast-check";

const FIELDS = [
  '{ type: "string" }',
  '{ type: "integer", maximum: limits.max }',
  '{ type: "string", enum: modes }',
  '{ type: "string", enum: [...projects.keys()] }',
  '{ type: "string", enum: Object.keys(table) }',
  '{ type: "string", enum: [...modes].sort().slice(0, 1) }',
  '{ ...{ type: "integer", maximum: 5 }, minimum: 1 }',
  '{ type: "integer", maximum: size }',
];

/** Ways to add a tool that the source alone tells. `t` makes the tool, and `n` is unique. */
const ADDING = [
  (t) => `tools.push(${t});`,
  (t) => `tools.unshift(${t});`,
  (t) => `tools = [...tools, ${t}];`,
  (t) => `tools = tools.concat([${t}]);`,
  (t) => `tools.splice(1, 0, ${t});`,
  (t) => `tools[tools.length] = ${t};`,
  (t) => `Array.prototype.push.apply(tools, [${t}]);`,
  (t) => `tools.push(...(function* () { yield ${t}; })());`,
  (t) => `for (const one of (function* () { yield* [${t}]; })()) tools.push(one);`,
  (t) => `for await (const one of (async function* () { yield ${t}; })()) tools.push(one);`,
  (t) => `tools.push(...new Map([["k", ${t}]]).values());`,
  (t) => `tools.push(...Object.values({ k: ${t} }));`,
  (t) => `tools.push(structuredClone(${t}));`,
  (t) => `tools.push(await Promise.resolve(${t}));`,
  (t) => `{ const log = (one) => tools.push(one); log(${t}); }`,
  (t) => `new (class { constructor(one) { tools.push(one); } })(${t});`,
  (t) => `if (process.env.ON) tools.push(${t});`,
  (t, n) => `for (let i = 0; i < 2; i++) tools.push({ ...${t}, name: "loop${n}_" + i });`,
];

/** Changes that the source alone tells. */
const CHANGING = [
  "tools.reverse();",
  "tools.sort((a, b) => b.name.localeCompare(a.name));",
  "if (tools.length > 1) tools.pop();",
  "tools = tools.slice(0, 3);",
  'tools[0].inputSchema.required = ["x"];',
  'tools.at(-1).inputSchema.properties.x = { type: "boolean" };',
  'modes.push("c");',
  'projects.set("q", {});',
  "limits.max = 50;",
  "size *= 2;",
  "console.error(tools, JSON.stringify(limits), Object.isFrozen(modes));",
];

/** What only running would tell. `library` is a package, and `later` runs when a tool is called. */
const HIDING = [
  (t) => `tools.push(...{ [Symbol.iterator]: () => [${t}].values() });`,
  (t) => `tools.push(...Array.from({ length: 1 }, () => ${t}));`,
  (t) => `Reflect.set(tools, tools.length, ${t});`,
  (t) => `library.append(tools, ${t});`,
  (t) => `later.push(() => tools.push(${t}));`,
  (t) => `later.push(() => (tools = [...tools, ${t}]));`,
  (t) => `try { JSON.parse(process.env.ON ? "{" : "1"); } catch { tools.push(${t}); }`,
  (t) => `tools.push(...(await Promise.reject(new Error()).catch(() => [${t}])));`,
  (t, n) => `for (let i = 0; i < Number(process.env.COUNT); i++) tools.push({ ...${t}, name: "count${n}_" + i });`,
  () => "library.loosen(tools[0].inputSchema);",
  () => "limits = { ...limits, ...JSON.parse(process.env.LIMITS) };",
  () => "Object.assign(limits, JSON.parse(process.env.LIMITS));",
  () => "for (const [key, value] of Object.entries(JSON.parse(process.env.LIMITS))) limits[key] = value;",
  () => "(() => { if (process.env.ON) return; size = 1; })();",
  () => 'try { JSON.parse(process.env.ON ? "{" : "1"); size = 1; } catch {}',
  () => "modes.push(process.env.MODE);",
  () => "later.push((args) => projects.set(args.x, {}));",
  () => "later.push((args) => (table[args.x] = true));",
  () => 'later.push(() => modes.push("late"));',
  () => "later.push(() => (limits.max = 500));",
  () => "later.push(() => (size = 500));",
  () => "later.push(() => delete tools[0].inputSchema.properties.x.maximum);",
];

export const LIBRARY = `export const append = (list, item) => list.push(item);
export const loosen = (schema) => (schema.properties.x = { type: ["string", "integer"] });
`;

/** The settings under which each program is run. */
export const ENVIRONMENTS = [
  { COUNT: "1", LIMITS: "{}", MODE: "a" },
  { ON: "1", COUNT: "2", LIMITS: '{"max":500}', MODE: "late" },
];

const field = fc.constantFrom(...FIELDS);
const step = fc.tuple(
  fc.oneof(
    { weight: 5, arbitrary: fc.constantFrom(...ADDING) },
    { weight: 3, arbitrary: fc.constantFrom(...CHANGING.map((code) => () => code)) },
    { weight: 2, arbitrary: fc.constantFrom(...HIDING) },
  ),
  field,
);

/** A module that exports `list()` and `call(args)`. Its last tool is made anew for each listing. */
export const listProgram = fc.tuple(field, field, fc.array(step, { minLength: 1, maxLength: 5, size: "max" })).map(
  ([first, live, steps]) => `import * as library from "library";
const make = (name, x) => ({ name, inputSchema: { type: "object", properties: { x } } });
const modes = ["b", "a"], projects = new Map([["p", {}]]), table = { k: true }, later = [];
let limits = { max: 10 }, size = 3;
let tools = [make("first", ${first})];
${steps.map(([write, x], n) => write(`make("tool${n}", ${x})`, n)).join("\n")}
export const list = () => [...tools, make("live", ${live})];
export const call = (args) => later.forEach((run) => run(args));
`,
);
