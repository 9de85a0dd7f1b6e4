/** Fitting under `ulimit -v`, which clusters set. It counts what is reserved, not what is used. */
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import type { ResourceLimits } from "node:worker_threads";
import { SpoolhouseError } from "../errors.js";
import { formatBytes } from "../wording.js";

const GIB = 2 ** 30;
const LEAST_BYTES = 1.5 * GIB;
const BYTES_PER_THREAD = GIB;
const WASM_PAGE_BYTES = 65_536;

/** Without it, V8 reserves 10 GiB for each WebAssembly module. With it, they run a little slower. */
const SMALL_WASM = "--disable-wasm-trap-handler";

function readLimit(): number {
  try {
    const limits = readFileSync("/proc/self/limits", "latin1");
    return Number(/^Max address space +(\d+)/m.exec(limits)?.[1] ?? Infinity);
  } catch {
    // Only Linux has that file.
    return Infinity;
  }
}

const LIMIT = readLimit();

/** As many of these threads as there is room for. */
export const threadsThatFit = (wanted: number): number =>
  Math.max(1, Math.min(wanted, Math.floor(LIMIT / 2 / BYTES_PER_THREAD)));

export const usableCores = (): number => threadsThatFit(availableParallelism());

/** DuckDB's defaults follow the machine's cores and memory, and overlook the limit. */
export const duckdbLimits = (): Record<string, string> =>
  LIMIT === Infinity
    ? {}
    : { threads: String(usableCores()), memory_limit: `${Math.floor(LIMIT / 8)}B` };

/** By default each worker reserves far more room for compiled code than ours fills. */
export const WORKER_LIMITS: ResourceLimits = { codeRangeSizeMb: 64 };

/** Under a limit, hands the work to a new Node that reserves less, and exits as that does. */
export async function fitAddressSpace(): Promise<void> {
  if (LIMIT === Infinity || process.execArgv.includes(SMALL_WASM)) return;
  if (LIMIT < LEAST_BYTES) {
    throw new SpoolhouseError(
      "unavailable",
      `This process may reserve only ${formatBytes(LIMIT)} of address space, and needs ` +
        `${formatBytes(LEAST_BYTES)}, though it uses far less memory. Raise \`ulimit -v\` to ` +
        `${LEAST_BYTES / 1024}, or ask the cluster for more.`,
    );
  }
  const { foregroundChild } = await import("foreground-child");
  // A module that states no size would otherwise take 4 GiB.
  const wasmPages = Math.floor(Math.min(LIMIT / 8, 4 * GIB) / WASM_PAGE_BYTES);
  const flags = [...process.execArgv, SMALL_WASM, `--wasm-max-mem-pages=${wasmPages}`];
  // Each of glibc's arenas reserves 64 MiB, and by default each thread gets its own.
  const env = { MALLOC_ARENA_MAX: "2", ...process.env };
  foregroundChild(process.execPath, [...flags, ...process.argv.slice(1)], { env });
  await new Promise(() => {});
}
