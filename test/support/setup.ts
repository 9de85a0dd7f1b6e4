/** Runs before each test file. Files may share a process, so each leaves it as it found it. */
import fc from "fast-check";
import { afterAll, vi } from "vitest";
import { tidyUpAfterFile } from "./after-each-file.js";

fc.configureGlobal({ seed: Number(process.env.SPOOLHOUSE_SEED ?? 20240101) });

afterAll(async () => {
  await tidyUpAfterFile();
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  vi.useRealTimers();
});
