import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { planPublishedFile, planZodDependency, zodTargetOf } from "../../src/workspace/zod.js";
import { createTree } from "./tree.js";

const SDK = "@modelcontextprotocol/sdk";

function plan(manifest, others = {}) {
  const pkg = createTree({ "app/package.json": manifest, "app/a.js": "", ...others }).package("app");
  const { changes, install } = planZodDependency(pkg, (file) => readFileSync(file, "utf8"));
  const text = changes[0]?.after;
  return { text, install, spec: text && JSON.parse(text.trim()).dependencies.zod, ...zodTargetOf(pkg) };
}

describe("which Zod", () => {
  test.each([
    [{ [SDK]: "0.6.0" }, "^3.25.76", 3],
    [{ [SDK]: "^1.22.0" }, "^3.25.76", 3],
    [{ [SDK]: "^1.23.0" }, "^4.2.0", 4],
    [{ "@modelcontextprotocol/server": "^2.0.0-alpha.1" }, "^4.2.0", 4],
    [{ [SDK]: "^1.30.0", openai: "^4.70.0" }, "^3.25.76", 3],
    [{ ai: "^4.0.0" }, "^3.25.76", 3],
    [{ ai: "^6.0.0", openai: "^6.0.0" }, "^4.2.0", 4],
    [{}, "^4.2.0", 4],
  ])("%j gets %s", (dependencies, spec, major) => {
    expect(plan({ dependencies })).toMatchObject({ spec, major, install: "npm install" });
  });

  test("the SDK's own copy is preferred to a hoisted one", () => {
    const result = plan(
      { dependencies: { [SDK]: "^1.0.0" } },
      {
        [`app/node_modules/${SDK}/package.json`]: { version: "1.25.0", peerDependencies: { zod: "^3.25 || ^4.0" } },
        [`app/node_modules/${SDK}/node_modules/zod/package.json`]: { version: "3.25.67" },
        "app/node_modules/zod/package.json": { version: "4.1.0" },
      },
    );
    expect(result).toMatchObject({ spec: "^3.25.67", major: 3 });
  });

  test.each([
    [
      "package-lock.json",
      {
        packages: {
          "node_modules/zod": { version: "4.1.0" },
          "node_modules/x/node_modules/zod": { version: "3.24.1" },
        },
      },
    ],
    ["pnpm-lock.yaml", "packages:\n\n  zod@3.24.1:\n    resolution: {}\n\n  zod@4.1.0:\n    resolution: {}\n"],
    ["yarn.lock", 'zod@^3.23.8:\n  version "3.24.1"\n\nzod@^4:\n  version "4.1.0"\n'],
    ["bun.lock", { packages: { zod: ["zod@4.1.0"], [`${SDK}/zod`]: ["zod@3.24.1"] } }],
  ])("the range fits the copy in %s that the SDK accepts", (name, content) => {
    expect(plan({ dependencies: { [SDK]: "1.0.1" } }, { [`app/${name}`]: content }).spec).toBe("^3.24.1");
  });

  test("a catalog is used where it fits", () => {
    const pnpm = {
      "pnpm-workspace.yaml": "packages: [app]\ncatalog:\n  zod: ^4.1.0\ncatalogs:\n  old:\n    zod: ^3.24.0\n",
    };
    expect(plan({ dependencies: { [SDK]: "^1.25.0" } }, pnpm)).toMatchObject({
      spec: "catalog:",
      major: 4,
      install: "pnpm install",
    });
    expect(plan({ dependencies: { [SDK]: "1.4.0" } }, pnpm)).toMatchObject({ spec: "catalog:old", major: 3 });
    const bun = { "package.json": { workspaces: { packages: ["app"], catalog: { zod: "^4.1.0" } } }, "bun.lock": "{}" };
    expect(plan({ dependencies: { [SDK]: "^1.25.0" } }, bun)).toMatchObject({
      spec: "catalog:",
      install: "bun install",
    });
    expect(plan({ dependencies: { [SDK]: "1.4.0" } }, bun).spec).toBe("^3.25.76");
  });

  test("a declared Zod is used as it is, or is an obstacle when too old", () => {
    expect(plan({ dependencies: { [SDK]: "^1.30.0", zod: "^3.22.0" } })).toEqual({ major: 3 });
    expect(plan({ peerDependencies: { zod: "^4" } })).toEqual({ major: 4 });
    expect(plan({ dependencies: { zod: "3.21.4" } }).obstacle).toMatch(/3\.21\.4/);
    expect(plan("{ nope").obstacle).toMatch(/not valid JSON/);
  });

  test("a devDependency moves to where the SDK is", () => {
    const moved = (devDependencies) => JSON.parse(plan({ dependencies: { [SDK]: "1.4.0" }, devDependencies }).text);
    const dependencies = { [SDK]: "1.4.0", zod: "~3.24.0" };
    expect(moved({ zod: "~3.24.0" })).toEqual({ dependencies });
    expect(moved({ zod: "~3.24.0", zx: "1" })).toEqual({ dependencies, devDependencies: { zx: "1" } });
    expect(moved({ tsx: "1", zod: "~3.24.0" })).toEqual({ dependencies, devDependencies: { tsx: "1" } });
    expect(plan({ devDependencies: dependencies }).text).toBeUndefined();
  });

  test("with no manifest there is only a command", () => {
    const pkg = createTree({ "a.js": "" }).package();
    expect(planZodDependency(pkg, () => "")).toEqual({ changes: [], install: "npm install zod@4" });
  });
});

describe("the manifest's layout", () => {
  const zod = "^4.2.0";
  describe.each([
    ["two spaces", (data) => `${JSON.stringify(data, null, 2)}\n`],
    ["tabs, CRLF and a BOM", (data) => `\uFEFF${JSON.stringify(data, null, "\t").replaceAll("\n", "\r\n")}`],
    ["one line", (data) => JSON.stringify(data)],
  ])("%s", (_, print) => {
    test.each([
      [{ dependencies: { a: "1", zx: "1" } }, { dependencies: { a: "1", zod, zx: "1" } }],
      [{ dependencies: { zx: "1" } }, { dependencies: { zod, zx: "1" } }],
      [{ dependencies: { zx: "1", a: "1" } }, { dependencies: { zx: "1", a: "1", zod } }],
      [{ dependencies: {} }, { dependencies: { zod } }],
      [{ name: "a" }, { name: "a", dependencies: { zod } }],
      [
        { name: "a", devDependencies: { b: "1" } },
        { name: "a", dependencies: { zod }, devDependencies: { b: "1" } },
      ],
    ])("%j", (before, after) => {
      expect(plan(print(before)).text).toBe(print(after));
    });
  });

  test("one spaced line, and an empty manifest", () => {
    expect(plan('{ "dependencies": { "a": "1" } }').text).toBe('{ "dependencies": { "a": "1", "zod": "^4.2.0" } }');
    expect(plan("{}\n").text).toBe(`${JSON.stringify({ dependencies: { zod } }, null, 2)}\n`);
  });
});

test.each([
  [{ files: ["lib/server.js"] }, true],
  [{ files: ["lib/*.js", "!lib/*.schemas.js"] }, true],
  [{ files: ["README.md"], bin: { app: "./lib/server.js" } }, true],
  [{ files: [], main: "lib/server.js" }, true],
  [{ files: ["./lib/"] }, false],
  [{ files: ["**/*.js"] }, false],
  [{ files: ["dist"] }, false],
  [{ name: "app" }, false],
])("a new module is added to the files of %j: %s", (manifest, isAdded) => {
  const tree = createTree({ "package.json": manifest, "lib/server.js": "" });
  const text = planPublishedFile(
    tree.package(),
    tree.read("package.json"),
    tree.at("lib/server.js"),
    tree.at("lib/server.schemas.js"),
  );
  expect(JSON.parse(text)).toEqual(
    isAdded ? { ...manifest, files: [...manifest.files, "lib/server.schemas.js"] } : manifest,
  );
});
