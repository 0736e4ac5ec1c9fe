import { defineConfig } from "vitest/config";

/** A test that runs the built command, a server or tsc goes in such a file. */
const END_TO_END = "__tests__/**/*.e2e.test.js";
/** One that calls `vi.mock` needs modules of its own. */
const MOCKED = "__tests__/**/*.mocked.test.js";

export default defineConfig({
  test: {
    testTimeout: 120_000,
    hookTimeout: 300_000,
    // Loading the source anew for each file would take longer than most of the tests do.
    isolate: false,
    unstubEnvs: true,
    projects: [
      { extends: true, test: { name: "unit", include: ["__tests__/**/*.test.js"], exclude: [END_TO_END, MOCKED] } },
      { extends: true, test: { name: "mocked", include: [MOCKED], isolate: true } },
      { extends: true, test: { name: "e2e", include: [END_TO_END] } },
    ],
  },
});
