import { defineConfig } from "vitest/config";

export default defineConfig({
  test: { include: ["__tests__/**/*.test.{js,ts}"], testTimeout: 120_000, hookTimeout: 300_000 },
});
