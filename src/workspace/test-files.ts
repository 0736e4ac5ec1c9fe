import { sep } from "node:path";
import { readSource } from "./read.js";

/** Names that only tests bear, such as `a.test.ts`, `a.spec.unit.ts`, `__mocks__/` and `vitest.setup.ts`. */
const TEST_NAME =
  /\/__(?:tests?|mocks|(?:test)?fixtures|snapshots)__\/|\.(?:(?:test|spec)(?:-d|\.(?:unit|int|integration))?|vitest|e2e|e2e-spec|mock|fixture)\.[^./]+$|\/(?:snapshots|e2e[-_][^/]+|[^/]+[-_]e2e)\/.*\.json$|\/scripts\/evals?[-_.][^/]+$|\/(?:vitest|jest|playwright)\.(?:config|setup|workspace)\.[^/]+$/;
const TEST_FOLDER =
  /\/_*(?:tests?|e2e|evals|eval-tests|(?:test[-_]?)?(?:fixtures?|mocks)|test[-_]?(?:data|utils|helpers|snapshots))_*\//i;
/** A tool can be called `run-test.ts` or lie in `tools/tests/`, so these names are not enough. */
const DOUBTFUL_FILE = /[/_-](?:tests?|spec)\.[^./]+$|\/test[-_][^/]+$/;
const USES_TEST_RUNNER =
  /(?:from|import|require) ?\(?["'](?:node:test|bun:test|vitest|mocha|chai|ava|tape?|uvu|@jest\/globals|@playwright\/test)["']|^(?:describe|it|test|Deno\.test)(?:\.\w+)?\(["'`]/m;

/** The way from `base` down to `path`, with forward slashes and one at the start. */
const below = (base: string, path: string): string => `/${path.slice(base.length).replaceAll(sep, "/")}`;

const isSurelyTest = (way: string): boolean => TEST_NAME.test(way) || TEST_FOLDER.test(way.replace(/\/tools\/.*/, "/"));

/** Whether `folder` is, or lies in, a folder of tests, fixtures or mocks. Only the names below `base` count. */
export function isTestFolder(base: string, folder: string): boolean {
  return isSurelyTest(`${below(base, folder)}/`);
}

/** Whether a file is named as a test, fixture or mock is. `isTestFile` has the last word, as it knows the imports. */
export function looksLikeTest(root: string, file: string): boolean {
  const way = below(root, file);
  if (isSurelyTest(way)) return true;
  return (TEST_FOLDER.test(way) || DOUBTFUL_FILE.test(way)) && USES_TEST_RUNNER.test(readSource(file).text);
}
