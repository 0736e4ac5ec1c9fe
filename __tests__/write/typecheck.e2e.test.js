import { join } from "node:path";
import { expect, test } from "vitest";
import { gainedErrors, typeErrors } from "../../src/write/typecheck.js";
import { ROOT } from "../support/project.js";
import { createTree } from "../workspace/tree.js";

const compilerOptions = { strict: true, lib: ["es5"], types: [], skipLibCheck: true, outDir: "dist" };

function setUp(files) {
  const tree = createTree({ "package.json": { name: "app" }, "src/a.ts": "export {};", ...files });
  tree.link("node_modules/typescript", join(ROOT, "node_modules/typescript"));
  return tree;
}

test("an old error that moved is not gained, and a new one is", async () => {
  const old = 'export const a: number = "a";\n';
  const tree = setUp({ "tsconfig.json": { compilerOptions }, "src/a.ts": old });
  const pkg = tree.package();
  const before = await typeErrors(pkg);
  tree.write("src/a.ts", `export const b: string = 1;\n${old}`);
  const after = await typeErrors(pkg);
  expect(after.errors).toHaveLength(2);
  expect(gainedErrors(before, after)).toMatchObject([{ file: tree.at("src/a.ts"), line: 1, code: "TS2322" }]);
});

test("an old error that names a renamed variable is not gained", () => {
  const check = (...names) => ({
    status: "checked",
    errors: names.map((name) => ({ file: "a.ts", code: "TS18048", message: `'${name}' is possibly 'undefined'.` })),
  });
  expect(gainedErrors(check("args"), check("validated"))).toEqual([]);
  expect(gainedErrors(check("args"), check("validated", "args"))).toEqual(check("validated").errors);
});

test("a solution's composite projects are checked and nothing is written", async () => {
  const tree = setUp({
    "tsconfig.json": { files: [], references: [{ path: "./tsconfig.lib.json" }] },
    "tsconfig.lib.json": {
      compilerOptions: { ...compilerOptions, composite: true, emitDeclarationOnly: true },
      include: ["src"],
    },
    "src/a.ts": "export const a: string = 1;",
  });
  const files = tree.snapshot();
  expect(await typeErrors(tree.package())).toMatchObject({ status: "checked", errors: [{ code: "TS2322" }] });
  expect(tree.snapshot()).toEqual(files);
});

test("says why a package cannot be checked", async () => {
  const statusOf = async (tree) => (await typeErrors(tree.package())).status;
  expect(await statusOf(setUp({}))).toBe("no-tsconfig");
  expect(await statusOf(createTree({ "tsconfig.json": {}, "a.ts": "" }))).toBe("no-typescript");
  expect(
    await statusOf(setUp({ "tsconfig.json": { compilerOptions: { ...compilerOptions, types: ["missing"] } } })),
  ).toBe("failed");

  const tree = setUp({ "tsconfig.json": { compilerOptions } });
  const pkg = tree.package();
  tree.write("package.json", { name: "app", dependencies: { zod: "^4" } });
  expect(await typeErrors(pkg)).toEqual({
    status: "zod-not-installed",
    reason: expect.stringContaining("npm install"),
  });
});
