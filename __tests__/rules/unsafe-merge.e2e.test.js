import { expect, test } from "vitest";
import { dispatcher, fixOnce, outcomes, TEXT, typeErrors, zodServer } from "./flow-support.js";

const PATCH = { patch: { type: "object" } };
const walker = (name, screen) => `function ${name}(to, from) {
  for (const key in from) {
    ${screen}
    if (typeof from[key] === "object") ${name}(to[key], from[key]);
    else to[key] = from[key];
  }
}`;

test("finds merges however they are imported or written, and only those", async () => {
  const head = `import _ from "lodash"; import blend from "lodash/merge.js"; import { defaultsDeep } from "lodash-es";
    import deepmerge from "deepmerge"; import $ from "jquery"; import { apply } from "./apply.js";
    const state = {}; ${walker("walk", "")} ${walker("careful", 'if (key === "__proto__") continue;')}`;
  const found = {
    assign: [PATCH, "const { patch } = args; Object.assign(state, patch);"],
    lodash: [PATCH, "_.mergeWith(state, args.patch, () => {});"],
    single: [PATCH, "blend(state, { nested: args.patch });"],
    named: [PATCH, "defaultsDeep(state, args.patch);"],
    deepmerge: [PATCH, "deepmerge(state, args.patch);"],
    jquery: [PATCH, "$.extend(true, state, args.patch);"],
    set: [{ path: TEXT }, "_.set(state, args.path, 1);"],
    recursive: [PATCH, "walk(state, args.patch);"],
    helper: [PATCH, "apply(state, args.patch);"],
  };
  const harmless = {
    spread: [PATCH, "return say({ ...state, ...args.patch });"],
    picked: [{ name: TEXT }, "Object.assign(state, { name: args.name });"],
    screened: [PATCH, "careful(state, args.patch);"],
  };
  const files = { "apply.js": "export const apply = (to, from) => Object.assign(to, from);\n" };
  const project = dispatcher({ ...found, ...harmless }, { head, files });
  expect(await outcomes(project, "unsafe-merge")).toEqual(
    Object.fromEntries(Object.keys(found).map((name) => [name, "high, covered"])),
  );
  await fixOnce(project);
  expect(await outcomes(project, "unsafe-merge")).toEqual({});
  expect(project.read("apply.js"), "other callers may pass functions").toBe(files["apply.js"]);
});

test("the fix keeps what each merge means, and refuses a prototype as the target", async () => {
  const project = dispatcher(
    {
      copy: [PATCH, "return say(merge({}, args.patch));"],
      stored: [PATCH, "const stored = {};\n    Object.assign(stored, args.patch);\n    return say(stored);"],
      defaults: [PATCH, "return say(Object.assign({}, { a: 0, z: 9 }, args.patch));"],
      identity: [PATCH, "return say(Object.assign(store.main, args.patch) === store.main);"],
      callback: [PATCH, "args.patch.done = () => 1; return say(Object.assign({}, args.patch).done());"],
      keyed: [{ key: TEXT, ...PATCH }, 'return say(Object.assign(store[args.key ?? "main"], args.patch));'],
    },
    { head: 'import merge from "lodash/merge.js";\nconst store = { main: {} };' },
  );
  const answers = async (server) => {
    const all = [];
    for (const { name } of await server.list())
      for (const args of [{ patch: { a: { b: 1 } } }, {}]) all.push(await server.call(name, args));
    return all;
  };
  const before = await answers(await project.start("server.js"));
  await fixOnce(project);
  const server = await project.start("server.js");
  expect(await answers(server)).toEqual(before);
  expect(project.read("server.js")).toMatch(/const stored = structuredClone\(\w+\.patch \?\? \{\}\);\n {4}return/);
  expect(project.read("server.js")).not.toContain("lodash");
  for (const key of ["__proto__", "constructor"])
    expect((await server.call("keyed", { key })).text).toContain("must not name");
  expect((await server.call("keyed", { key: "main" })).failed).toBe(false);
});

test("a Node without structuredClone gets the schema alone", async () => {
  const project = dispatcher(
    { copy: [PATCH, "return say(Object.assign({}, args.patch));"] },
    { manifest: { engines: { node: ">=16" } } },
  );
  await fixOnce(project);
  expect(project.read("server.js")).not.toContain("structuredClone");
  expect(await outcomes(project, "unsafe-merge")).toEqual({});
});

test("TypeScript still compiles", async () => {
  const project = dispatcher(
    {
      typed: [PATCH, "const patch = args.patch as { a?: number } | undefined; return say(Object.assign({}, patch).a);"],
      stored: [
        PATCH,
        "const stored = {};\n    Object.assign(stored, args.patch);\n    return say(Object.keys(stored));",
      ],
    },
    { file: "server.ts" },
  );
  await fixOnce(project);
  expect(project.read("server.ts").match(/structuredClone/g)).toHaveLength(2);
  expect(typeErrors(project)).toBe("");
});

test("the finding stays where no schema sees the keys", async () => {
  const project = dispatcher({ text: [{ json: TEXT }, "Object.assign({}, JSON.parse(args.json));"] });
  await fixOnce(project);
  expect(await outcomes(project, "unsafe-merge")).toEqual({ text: "high, no fix" });
});

test("Zod protects only as deep as it looks", async () => {
  const record = "{ patch: z.record(z.string(), z.any()) }";
  const project = zodServer(
    {
      deep: [record, "return say(_.merge({}, args.patch));"],
      shallow: [record, "return say(Object.assign({}, args.patch));"],
      declared: ["{ patch: z.object({ a: z.string() }) }", "return say(_.merge({}, args.patch));"],
    },
    'import _ from "lodash";',
  );
  expect(Object.keys(await outcomes(project, "unsafe-merge"))).toEqual(["deep"]);
});

test("the rule alone still enforces, and an import goes with its last use", async () => {
  const copy = [PATCH, "return say(_.merge({}, args.patch));"];
  const project = dispatcher({ first: copy, second: copy }, { head: 'import _ from "lodash";' });
  await fixOnce(project, { only: ["unsafe-merge"] });
  expect(project.read("server.js")).not.toContain("lodash");
  expect(await outcomes(project, "unvalidated-input")).toEqual({});
});
