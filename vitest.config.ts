import { existsSync, statfsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** `npm run test:long` runs these, and `npm test` all the others. */
const LONG = [
  // Many random cases, each with an index of its own.
  "simulation/*",
  "compaction/{flips,remote-flips}",
  "corrections/model",
  "formats/*/fuzz*",
  "plans/{grouping,windows}",
  "products/histories",
  "read/{equivalence,stats,windows}",
  "serve/{pages,part-cache,timeline}",
  "sessions/{doors,model,sql,summaries}",
  "tables/{blocks,round-trip}",
  // Large inputs, waits, and many processes.
  "catalog/{size-limit,vacuum}",
  "corrections/twice",
  "docs/*",
  "overview/overview",
  "provenance/current",
  "read/large",
  "serve/stalls",
  "sessions/week",
  "sql/{command,script,views}",
  "stress/*",
  "tables/limits",
  // These replace modules, and so cannot share a process.
  "compaction/{bit-rot,full-disk}",
  "store/folder",
].map((name) => `test/${name}.test.ts`);

const OTHER_PROJECTS = ["test/peers/**", "test/browser/**"];

/** Every commit syncs several files, which on a disk takes longer than the rest of it. */
function folderInMemory(): string {
  if (!existsSync("/dev/shm")) return "";
  const { bavail, bsize } = statfsSync("/dev/shm");
  return bavail * bsize > 2 ** 31 ? "/dev/shm" : "";
}

const shared = {
  setupFiles: ["test/support/setup.ts"],
  // These catch hangs, and leave room for a busy machine.
  testTimeout: 300_000,
  hookTimeout: 300_000,
  env: { AWS_EC2_METADATA_DISABLED: "true", SPOOLHOUSE_OFFLINE: "1" },
};

/** With no `--mode`, the project `core` has every file, each in a process of its own. */
function coreIn(mode: string) {
  const all = { ...shared, name: "core", include: ["test/**/*.test.ts"], exclude: OTHER_PROJECTS };
  if (mode === "long") return { ...all, include: LONG };
  if (mode !== "quick") return all;
  return {
    ...all,
    exclude: [...OTHER_PROJECTS, ...LONG],
    // Loading the library takes longer than most files' tests, so each worker does it once.
    isolate: false,
    env: { ...shared.env, SPOOLHOUSE_TEST_SCRATCH: folderInMemory() },
  };
}

export default defineConfig(({ mode }) => ({
  test: {
    // By default one core is left idle, which on two cores doubles the time.
    maxWorkers: availableParallelism(),
    projects: [
      { test: coreIn(mode) },
      { test: { ...shared, name: "peers", include: ["test/peers/**/*.test.ts"] } },
      { test: { ...shared, name: "browser", include: ["test/browser/**/*.test.ts"] } },
    ],
  },
}));
