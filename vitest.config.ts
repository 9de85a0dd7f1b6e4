import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const shared = {
  setupFiles: ["test/support/setup.ts"],
  // These catch hangs, and leave room for a busy machine.
  testTimeout: 300_000,
  hookTimeout: 300_000,
  env: { AWS_EC2_METADATA_DISABLED: "true", SPOOLHOUSE_OFFLINE: "1" },
};

export default defineConfig({
  test: {
    // By default one core is left idle, which on two cores doubles the time.
    maxWorkers: availableParallelism(),
    projects: [
      {
        test: {
          ...shared,
          name: "core",
          include: ["test/**/*.test.ts"],
          exclude: ["test/peers/**", "test/browser/**"],
        },
      },
      { test: { ...shared, name: "peers", include: ["test/peers/**/*.test.ts"] } },
      { test: { ...shared, name: "browser", include: ["test/browser/**/*.test.ts"] } },
    ],
  },
});
