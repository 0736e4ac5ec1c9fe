import { describe, expect, test } from "vitest";
import { DEFAULT_CONFIG } from "../../src/model/settings.js";
import { analyse, prefilter } from "../../src/pipeline/analyse.js";
import { Project } from "../../src/syntax/project.js";
import { discover } from "../../src/workspace/discover.js";
import { serverWith, SWITCH } from "../frameworks/mcp-dispatcher/support.js";
import { createProject } from "../support/project.js";

/** The schemas that are worked out for a server which imports `tools` from tools.js or tools.ts, by name. */
function workedOut(files) {
  const entry = "tools.ts" in files ? "server.ts" : "server.js";
  const project = createProject({ [entry]: serverWith(SWITCH, 'import { tools } from "./tools.js";\n'), ...files });
  const sources = new Project(
    discover({ cwd: project.root, paths: [] }).packages.find(({ root }) => root === project.root),
  );
  const [site] = analyse(sources, prefilter(sources), { config: DEFAULT_CONFIG, isWanted: () => true }).sites;
  const limitations = [
    ...site.limitations,
    ...site.tools.flatMap((tool) => [...tool.limitations, ...(tool.schema?.limitations ?? [])]),
  ];
  return {
    project,
    limitations,
    schemas: Object.fromEntries(site.tools.map(({ name, schema }) => [name, schema?.json])),
  };
}

const PROGRAMS = {
  "constants, spreads and templates": {
    "tools.js": `const LIMIT = 10 * 5, base = { type: "object" }, paging = { limit: { type: "integer", maximum: LIMIT } };
export const tools = [{ name: \`list_\${"Item".toLowerCase()}s\`, inputSchema: { ...base, properties: { ...paging, ["a" + 1]: { type: "string" } } } }];`,
  },
  "helpers with defaults and rest": {
    "tools.js": `const text = (description = "none", ...values) => ({ type: "string", description, ...(values.length > 0 && { enum: values }) });
function tool(name, { required = [], ...properties }) {
  const inputSchema = { type: "object", properties };
  if (required.length) inputSchema.required = required;
  return { name, inputSchema };
}
export const tools = [tool("a", { x: text(), y: text("y", "p", "q"), required: ["x"] }), tool("b", {})];`,
  },
  "map, filter, reduce and entries": {
    "tools.js": `const FIELDS = { title: "string", done: "boolean", secret: "string" };
const properties = Object.fromEntries(Object.entries(FIELDS).filter(([key]) => key !== "secret").map(([key, type]) => [key, { type }]));
const byName = ["add", "edit"].reduce((all, verb) => ({ ...all, [verb]: { name: verb + "_task", inputSchema: { type: "object", properties, required: Object.keys(properties).slice(0, 1) } } }), {});
export const tools = Object.values(byName).flatMap((tool) => [tool]);`,
  },
  "numbers, text and counted lists": {
    "tools.js": `const keys = [..."/teams/{team}/users/{user}".matchAll(/{(\\w+)}/g)].map((match) => match[1]);
const properties = {
  ...Object.fromEntries(keys.map((key) => [key, JSON.parse('{ "type": "string" }')])),
  code: { type: "string", pattern: String.raw\`^\\d{\${Math.ceil(2.5)}}$\` },
  stars: { enum: Array.from({ length: 3 }, (_, index) => index + 1).map(String) },
  hour: { enum: [...Array(2).keys()].map((hour) => hour.toString().padStart(2, "0")) },
  pair: { type: "array", prefixItems: new Array(2).fill({ type: "number", maximum: Math.PI }) },
};
export const tools = [{ name: /^(\\w+)-/.exec("get-user")[1], inputSchema: { properties, required: [keys, [["code"]]].flat(2) } }];`,
  },
  "instanceof, and a cache by object": {
    "tools.js": `class Field {}
class Text extends Field { type = "string"; }
const seen = new WeakSet(), cache = new WeakMap();
function convert(part) {
  if (cache.has(part)) return cache.get(part);
  seen.add(part);
  const schema = part instanceof Field ? { type: part.type } : part instanceof RegExp ? { pattern: part.source } : part instanceof Array ? { enum: part } : part;
  cache.set(part, seen.has(part) ? schema : {});
  return cache.get(part);
}
for (const key of Object.keys(process.versions)) cache.set(process.versions[key].split("."), {});
export const tools = [{ name: "a", inputSchema: { properties: { a: convert(new Text()), b: convert(/^b$/), c: convert(["c"]), d: convert({ type: "null" }) } } }];`,
  },
  "classes, getters and inheritance": {
    "tools.js": `class Base {
  static all = [];
  constructor(name) { this.name = name; Base.all.push(this); }
  get fields() { return { id: { type: "integer" } }; }
  describe() { return { name: this.name, inputSchema: { type: "object", properties: this.fields } }; }
}
class Search extends Base {
  extra = { q: { type: "string" } };
  constructor() { super("search"); }
  describe() { const own = super.describe(); Object.assign(own.inputSchema.properties, this.extra); return own; }
}
new Base("get"), new Search();
export const tools = Base.all.map((tool) => tool.describe());`,
  },
  "loops, switches and labels": {
    "tools.js": `export const tools = [];
outer: for (let i = 0; i < 5; i++) {
  for (const kind of ["x", "y"]) {
    if (i === 1) continue outer;
    if (i === 3) break outer;
    let type;
    switch (kind) { case "x": type = "string"; break; default: type = "number"; }
    tools.push({ name: kind + i, inputSchema: { type: "object", properties: { value: { type } } } });
  }
}`,
  },
  "re-exports, namespaces, CommonJS and JSON": {
    "a.js": 'export const first = { name: "first", inputSchema: { type: "object" } };',
    "b.cjs": 'module.exports = { name: "second", inputSchema: require("./b.json") };',
    "b.json": '{ "type": "object", "properties": { "n": { "type": "number", "minimum": -1 } } }',
    "c.json": '[{ "name": "third", "inputSchema": { "type": "object" } }]',
    "all/index.js": 'export * from "../a.js";\nexport { default as second } from "../b.cjs";',
    "tools.js": `import { readFileSync } from "node:fs";
import * as all from "./all/index.js";
export const tools = [...Object.values(all), ...JSON.parse(readFileSync(new URL("c.json", import.meta.url), "utf8"))];`,
  },
};

describe("schemas are worked out as running the code would give them", () => {
  test.each(Object.entries(PROGRAMS))("%s", (_title, files) => {
    const { project, schemas, limitations } = workedOut(files);
    const run = project.node(
      "--input-type=module",
      "-e",
      'console.log(JSON.stringify((await import("./tools.js")).tools))',
    );
    expect(limitations).toEqual([]);
    expect(schemas).toEqual(
      Object.fromEntries(JSON.parse(run.stdout).map(({ name, inputSchema }) => [name, inputSchema])),
    );
  });

  test("TypeScript enums, `as const`, `satisfies`, tsconfig paths and a sibling package", () => {
    const { schemas } = workedOut({
      "package.json": '{ "name": "app", "type": "module", "workspaces": ["packages/*"] }',
      "tsconfig.json": '{ "compilerOptions": { "baseUrl": ".", "paths": { "@/*": ["lib/*"] } } }',
      "lib/view.ts": 'export enum View { Plain = "plain", Html = "html" }',
      "packages/shared/package.json": '{ "name": "@app/shared", "main": "dist/index.js" }',
      "packages/shared/src/index.ts": 'export const SIZES = ["s", "m"] as const;',
      "tools.ts": `import { SIZES } from "@app/shared";
import { View } from "@/view.js";
export const tools = [{ name: View.Html, inputSchema: { properties: { view: { enum: Object.values(View) }, size: { enum: [...SIZES] } } } }] satisfies object[];`,
    });
    expect(schemas).toEqual({
      html: { properties: { view: { enum: ["plain", "html"] }, size: { enum: ["s", "m"] } } },
    });
  });

  test("definitions in YAML are read, and settings in YAML are not", () => {
    const { schemas, limitations } = workedOut({
      "tools.yaml":
        "- name: a\n  inputSchema: &base { properties: { n: { type: integer } } }\n- name: b\n  inputSchema: { <<: *base, required: [n] }",
      "settings.yaml": "regions: [eu]",
      "tools.js": `import { readFileSync } from "node:fs";
import yaml from "js-yaml";
const load = (name) => yaml.load(readFileSync(new URL(name, import.meta.url)).toString());
export const tools = [...load("tools.yaml"), { name: "c", inputSchema: { properties: { region: { enum: load("settings.yaml").regions } } } }];`,
    });
    const properties = { n: { type: "integer" } };
    expect(schemas).toEqual({
      a: { properties },
      b: { properties, required: ["n"] },
      c: { properties: { region: {} } },
    });
    expect(limitations).toMatchObject([{ pointer: ["properties", "region", "enum"] }]);
  });

  test.each([
    ["YAML with an unknown alias", 'yaml.load(readFileSync(new URL("tools.yaml", import.meta.url))).inputSchema'],
    ["an unknown locale", '"A".toLocaleLowerCase("en_US")'],
    ["a part of a file's URL", 'pathToFileURL("/a").pathname'],
    ["what a reviver makes", 'JSON.parse("1", () => 2)'],
  ])("%s is left unknown", (_, code) => {
    const { limitations } = workedOut({
      "tools.yaml": "inputSchema: *missing",
      "tools.js": `import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import yaml from "js-yaml";
export const tools = [{ name: "a", inputSchema: { properties: { n: { const: ${code} } } } }];`,
    });
    expect(limitations).toMatchObject([{ pointer: ["properties", "n", "const"] }]);
  });

  test("a field that a helper may not give is allowed, and a schema that is put in an unknown list stays known", () => {
    const { schemas, limitations } = workedOut({
      "tools.js": `import { registry } from "audit";
const siteField = () => (process.env.SITES ? { type: "string" } : null);
function withSite(properties) {
  const site = siteField();
  return site ? { ...properties, site } : properties;
}
export const tools = [{ name: "a", inputSchema: { properties: withSite({ n: { type: "number" } }) } }];
registry.seen.push(tools[0]);`,
    });
    expect([schemas, limitations]).toEqual([
      { a: { properties: { n: { type: "number" }, site: { type: "string" } } } },
      [],
    ]);
  });

  test("what depends on the environment is allowed, and not required", () => {
    const { schemas, limitations } = workedOut({
      "tools.js": `const schema = { type: "object", properties: { a: { type: "string" } }, required: ["a"] };
if (process.env.MULTI) {
  schema.properties.account = { type: "string" };
  schema.required.push("account");
}
export const tools = [{ name: "read", inputSchema: schema }, ...(process.env.READ_ONLY ? [] : [{ name: "write", inputSchema: schema }])];`,
    });
    const schema = {
      type: "object",
      properties: { a: { type: "string" }, account: { type: "string" } },
      required: ["a"],
    };
    expect([schemas, limitations]).toEqual([{ read: schema, write: schema }, []]);
  });
});
