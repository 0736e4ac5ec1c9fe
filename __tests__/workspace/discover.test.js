import { rmSync } from "node:fs";
import { afterEach, describe, expect, test, vi } from "vitest";
import { uncommittedFiles } from "../../src/workspace/git.js";
import { moduleTypeOf } from "../../src/workspace/manifest.js";
import { UsageError } from "../../src/workspace/usage-error.js";
import { createTree } from "./tree.js";

const empty = (...paths) => Object.fromEntries(paths.map((path) => [path, ""]));
afterEach(() => vi.unstubAllEnvs());

describe("which files count", () => {
  test("source extensions, in folders of any name but node_modules", () => {
    const sources = [".hidden/a.js", "a.cjs", "a.cts", "a.js", "a.jsx", "a.mjs", "a.mts", "a.ts", "a.tsx", "dist/a.js"];
    const tree = createTree({
      ...empty(...sources, "a.d.ts", "a.d.mts", "a.md", "node_modules/x/a.js", "tools.json", "package-lock.json"),
      "package.json": { name: "app" },
      "tsconfig.build.json": {},
    });
    expect(tree.files()).toEqual(sources);
    expect(tree.shorten(tree.package().jsonFiles)).toEqual(["tools.json"]);
    expect(tree.files({ paths: ["node_modules/x"] })).toEqual(["node_modules/x/a.js"]);
  });

  test("overlapping paths give no file twice", () => {
    const tree = createTree(empty("src/a.js", "src/deep/b.js"));
    expect(tree.names({ paths: ["src/deep", "src/a.js", ".", "src"] })).toHaveLength(1);
    expect(tree.files({ paths: ["src/deep", "src/a.js", ".", "src"] })).toEqual(["src/a.js", "src/deep/b.js"]);
  });

  test("a missing path or no source is a usage error, and JSON alone is source", () => {
    const tree = createTree(empty("docs/a.md", "tools/a.json"));
    expect(() => tree.discover({ paths: ["nope"] })).toThrow(new UsageError("nope: no such file or directory"));
    expect(() => tree.discover({ paths: ["docs"] })).toThrow(/No source file .* in docs/);
    expect(() => tree.discover({ paths: ["docs/a.md"] })).toThrow(UsageError);
    for (const path of ["tools", "tools/a.json"])
      expect(tree.package(path).jsonFiles).toEqual([tree.at("tools/a.json")]);
  });

  test("links add what is outside once, and never loop", () => {
    const tree = createTree(empty("app/src/a.js", "shared/b.js", "lone.js"));
    tree.link("app/alias.js", "src/a.js");
    tree.link("app/again", "src");
    tree.link("app/src/up", "../..");
    tree.link("app/self.js", "self.js");
    tree.link("app/gone.js", "nothing.js");
    tree.link("app/lone.js", "../lone.js");
    tree.link("app/one", "../shared");
    tree.link("app/two", "../shared");
    tree.link("shared/loop", ".");
    expect(tree.files({ paths: ["app"] })).toEqual(["app/lone.js", "app/one/b.js", "app/src/a.js"]);
  });

  test.each([
    [["gen"], ["a.test.js", "src/b.js"]],
    [["*.test.js"], ["gen/c.js", "src/b.js", "src/gen/d.js"]],
    [["./gen"], ["a.test.js", "src/b.js", "src/gen/d.js"]],
    [["src/{b.js,gen}", "gen/"], ["a.test.js"]],
    [["src\\gen"], ["a.test.js", "gen/c.js", "src/b.js"]],
    [[".\\gen\\"], ["a.test.js", "src/b.js", "src/gen/d.js"]],
    [["src\\**\\*.js"], ["a.test.js", "gen/c.js"]],
    [["gen\\"], ["a.test.js", "src/b.js"]],
  ])("exclude %j", (exclude, kept) => {
    const tree = createTree(empty("a.test.js", "gen/c.js", "src/b.js", "src/gen/d.js"));
    expect(tree.files({ exclude })).toEqual(kept);
  });

  test("a backslash before a bracket is still an escape", () => {
    const tree = createTree(empty("app/[id]/a.js", "app/b.js"));
    expect(tree.files({ exclude: ["app/\\[id\\]"] })).toEqual(["app/b.js"]);
  });

  test("exclude takes absolute patterns and reaches paths outside the working folder", () => {
    const tree = createTree(empty("here/x.js", "there/a.js", "there/gen/b.js", "there/c.js"));
    const options = { cwd: tree.at("here"), paths: ["../there"] };
    expect(tree.files({ ...options, exclude: ["gen", tree.at("there/c.*")] })).toEqual(["there/a.js"]);
    expect(() => tree.files({ ...options, exclude: ["*.js"] })).toThrow(/is excluded/);
  });
});

describe("what git ignores", () => {
  const layout = {
    ...empty("app/a.js", "app/dist/b.js", "app/dist/deep/c.js", "app/x.gen.js", "app/keep.gen.js", "app/local.js"),
    ".gitignore": "dist\n*.gen.js\n",
    "app/.gitignore": "!keep.gen.js\n",
  };
  const repository = () => {
    const tree = createTree(layout);
    tree.git("init", "--quiet");
    tree.write(".git/info/exclude", "local.js\n");
    return tree;
  };

  describe.each(["with git", "without git"])("%s", (mode) => {
    test.each([".", "app"])("is skipped from %s", (path) => {
      const tree = repository();
      if (mode === "without git") vi.stubEnv("PATH", "");
      expect(tree.files({ paths: [path] })).toEqual(["app/a.js", "app/keep.gen.js"]);
    });

    test("counts when named", () => {
      const tree = repository();
      if (mode === "without git") vi.stubEnv("PATH", "");
      expect(tree.files({ paths: ["app/x.gen.js"] })).toEqual(["app/x.gen.js"]);
      expect(tree.files({ paths: ["app/dist"] })).toEqual(["app/dist/b.js", "app/dist/deep/c.js"]);
      expect(tree.files({ paths: ["app/dist/deep"] })).toEqual(["app/dist/deep/c.js"]);
      expect(tree.files({ paths: [".", "app/dist"] })).toHaveLength(4);
    });
  });

  test("counts when tracked", () => {
    const tree = repository();
    tree.git("add", "--force", "app/dist/b.js");
    expect(tree.files()).toEqual(["app/a.js", "app/dist/b.js", "app/keep.gen.js"]);
  });

  test("counts outside a repository", () => {
    expect(createTree(layout).files()).toHaveLength(6);
  });

  test("follows the rules of a repository below the given folder", () => {
    const tree = createTree(layout);
    tree.git("init", "--quiet", "app");
    tree.write("app/.gitignore", "dist\n*.gen.js\n");
    expect(tree.files()).toEqual(["app/a.js", "app/local.js"]);
  });
});

describe("a tsconfig's outDir", () => {
  const tsconfig = '{ /* built */ "compilerOptions": { "outDir": "dist", "rootDir": "src" }, }';

  test("is skipped beside its sources, unless named", () => {
    const tree = createTree({
      "package.json": { name: "a" },
      "tsconfig.json": tsconfig,
      ...empty("src/a.ts", "dist/a.js"),
    });
    expect(tree.files()).toEqual(["src/a.ts"]);
    expect(tree.files({ exclude: ["src"], paths: [".", "dist"] })).toEqual(["dist/a.js"]);
    expect(tree.files({ paths: ["dist"] })).toEqual(["dist/a.js"]);
    expect(tree.shorten(tree.package("src").allFiles())).toEqual(["src/a.ts"]);
  });

  test("is the source of a published package", () => {
    const tree = createTree({
      "tsconfig.json": { compilerOptions: { outDir: "dist" } },
      ...empty("dist/a.js", "tsup.config.ts"),
    });
    expect(tree.files()).toContain("dist/a.js");
  });

  test("is inherited, and survives a base that is not installed", () => {
    const tree = createTree({
      "base.json": { compilerOptions: { outDir: "${configDir}/out" } },
      "a/tsconfig.json": { extends: "../base.json" },
      "b/tsconfig.json": { extends: "@acme/missing", compilerOptions: { outDir: "lib" }, include: ["src"] },
      "c/tsconfig.json": "[1, ",
      ...empty("a/x.ts", "a/out/x.js", "b/src/x.ts", "b/lib/x.js", "c/x.js"),
    });
    expect(tree.files()).toEqual(["a/x.ts", "b/src/x.ts", "c/x.js"]);
  });
});

describe("packages", () => {
  test("a stub sets the module type and makes no package", () => {
    const tree = createTree({
      "package.json": { name: "app" },
      "dist/esm/package.json": { type: "module" },
      "inner/package.json": `\uFEFF{"name":"inner","type":"module"}`,
      ...empty("a.js", "dist/esm/a.js", "inner/a.js"),
    });
    const [app, inner] = tree.discover().packages;
    expect([app.type, tree.shorten(app.files)]).toEqual(["commonjs", ["a.js", "dist/esm/a.js"]]);
    expect([inner.name, inner.type]).toEqual(["inner", "module"]);
    const types = ["a.js", "a.mts", "dist/esm/a.js", "dist/esm/a.cjs"].map((path) => moduleTypeOf(tree.at(path)));
    expect(types).toEqual(["commonjs", "module", "module", "commonjs"]);

    const named = tree.package("a.js");
    expect(tree.shorten(named.files)).toEqual(["a.js"]);
    expect(tree.shorten(named.allFiles())).toEqual(["a.js", "dist/esm/a.js"]);
  });

  test("a broken manifest is named and the other packages go on", () => {
    const tree = createTree({
      "a/package.json": "{ nope",
      "b/package.json": { name: "b" },
      ...empty("a/x.js", "b/x.js"),
    });
    const { packages, errors } = tree.discover();
    expect(packages).toHaveLength(2);
    expect(errors).toEqual([{ file: tree.at("a/package.json"), message: expect.stringContaining("not valid JSON") }]);
  });
});

describe("selecting packages", () => {
  const monorepo = () =>
    createTree({
      "package.json": { name: "root", workspaces: ["libs/*", "servers/*"] },
      "libs/core/package.json": { name: "@acme/core" },
      "libs/util/package.json": { name: "@acme/util", dependencies: { "@acme/core": "*" } },
      "servers/mail/package.json": { name: "mail-mcp", dependencies: { "@acme/util": "*" } },
      "servers/notes/package.json": { name: "notes-mcp" },
      ...empty("libs/core/a.js", "libs/core/b.js", "libs/util/a.js", "servers/mail/a.js", "servers/notes/a.js"),
    });

  test.each([
    [["@acme/*"], ["@acme/core", "@acme/util"]],
    [
      ["core", "./servers/mail/"],
      ["@acme/core", "mail-mcp"],
    ],
    [["servers/*", "!mail-*"], ["notes-mcp"]],
    [["!*-mcp"], ["@acme/core", "@acme/util"]],
  ])("filter %j", (filter, names) => {
    expect(monorepo().names({ filter })).toEqual(names);
  });

  test("a filter that matches nothing lists the packages", () => {
    for (const pattern of ["nope", "!"])
      expect(() => monorepo().names({ filter: [pattern] })).toThrow(/matches no .*@acme\/core/);
  });

  test("since takes changed packages and their dependents", () => {
    const tree = monorepo();
    tree.commit();
    expect(tree.names({ since: "HEAD" })).toEqual([]);
    rmSync(tree.at("libs/core/b.js"));
    expect(tree.names({ since: "HEAD" })).toEqual(["@acme/core", "@acme/util", "mail-mcp"]);
    expect(tree.names({ since: "HEAD", cwd: tree.at("servers") })).toEqual(["mail-mcp"]);
    tree.commit();
    tree.write("servers/notes/new é.txt", "");
    expect(tree.names({ since: "HEAD" })).toEqual(["notes-mcp"]);
    expect(tree.names({ since: "HEAD~1" })).toHaveLength(4);
  });

  test("since leaves out what the other branch gained", () => {
    const tree = monorepo();
    tree.commit();
    tree.git("branch", "topic");
    tree.write("servers/mail/a.js", "changed");
    tree.commit();
    tree.git("checkout", "--quiet", "topic");
    tree.write("servers/notes/a.js", "changed");
    expect(tree.names({ since: "main" })).toEqual(["notes-mcp"]);
  });

  test("since needs a repository and a commit", () => {
    const tree = monorepo();
    expect(() => tree.names({ since: "HEAD" })).toThrow(/inside a git repository/);
    tree.commit();
    for (const since of ["nope", "--all", ""]) expect(() => tree.names({ since })).toThrow(/knows no commit/);
  });
});

test("uncommitted files are the modified, staged and untracked ones", () => {
  const tree = createTree(empty("clean.js", "[id] é.js", "staged.js"));
  const files = ["clean.js", "[id] é.js", "staged.js", "new/a.js", "link.js", "absent.js"].map(tree.at);
  expect(uncommittedFiles(files)).toEqual([]);
  tree.link("link.js", "staged.js");
  tree.commit();
  for (const path of ["[id] é.js", "staged.js", "new/a.js"]) tree.write(path, "changed");
  tree.git("add", "staged.js");
  expect(uncommittedFiles(files)).toEqual(files.slice(1, 5));
  const many = Array.from({ length: 200 }, (_, index) => tree.at(`${index}.js`));
  expect(uncommittedFiles([...files, ...many])).toEqual(files.slice(1, 5));
  vi.stubEnv("PATH", "");
  expect(uncommittedFiles(files)).toEqual([]);
});
