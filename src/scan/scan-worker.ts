import { messageOf } from "../errors.js";
import { loadFileScanners } from "../formats/index.js";
import { LateLibrary } from "../hdf5/late-library.js";
import { nameOf } from "../sources/locations.js";
import { type NamedScanner, scanSource } from "./scan-source.js";
import type { Outcome, ScanTask, Target } from "./target.js";

const hdf5 = new LateLibrary();
let loaded: Promise<NamedScanner[]> | undefined;

async function importScanner(url: string): Promise<NamedScanner> {
  try {
    const { default: scanner } = await import(url);
    if (typeof scanner !== "function") throw new Error("its default export is not a function");
    return { scan: scanner, name: nameOf(url) };
  } catch (error) {
    throw new Error(`${url}: ${messageOf(error)}`);
  }
}

/** Users' scanners come first, so that they can stand in for ours. */
async function loadScanners(urls: string[]): Promise<NamedScanner[]> {
  const builtIn = loadFileScanners(hdf5).then((scanners) => scanners.map((scan) => ({ scan })));
  return (await Promise.all([...urls.map(importScanner), builtIn])).flat();
}

async function layoutScanner(
  { layout, path }: NonNullable<Target["described"]>,
  scanners: NamedScanner[],
): Promise<NamedScanner> {
  const { scanWithLayout } = await import("../formats/layouts/scan.js");
  const usual = scanners.map(({ scan }) => scan);
  return { scan: (file) => scanWithLayout(layout, { file, path, library: hdf5, scanners: usual }) };
}

export default async function scanTargets(task: ScanTask): Promise<Outcome[]> {
  const { targets, scannerUrls, position, line } = task;
  loaded ??= loadScanners(scannerUrls);
  const scanners = await loaded;
  const { exit } = process;
  process.exit = refuseToExit;
  const outcomes: Outcome[] = [];
  for (const [at, target] of targets.entries()) {
    Atomics.store(position, 0, at);
    const own = target.described ? [await layoutScanner(target.described, scanners)] : scanners;
    outcomes.push(await hdf5.serve(() => scanSource(target, own, line)));
  }
  process.exit = exit;
  return outcomes;
}

/** If a scanner ended the thread, the pool would wait for it for ever. */
function refuseToExit(code?: unknown): never {
  throw new Error(`a scanner called process.exit(${code ?? ""})`);
}
