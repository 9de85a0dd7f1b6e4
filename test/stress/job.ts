/** One process of the stress test: `job.ts INDEX ROLE NUMBER FIRST`. It works until it is killed. */
import { writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Catalog } from "../../src/catalog/catalog.js";
import { history } from "../../src/catalog/history.js";
import { compact } from "../../src/compaction/compact/compact.js";
import { vacuum } from "../../src/compaction/vacuum/vacuum.js";
import { SpoolhouseError } from "../../src/errors.js";
import { NS_PER_SECOND } from "../../src/model/time.js";
import { writeBatch } from "../../src/write/batch.js";
import { batchId, batchOf } from "./batches.js";

const [location, role, number, first] = process.argv.slice(2);
const catalog = await Catalog.open(location!, { create: true });

const STEPS = {
  writer(sequence: number) {
    const id = batchId(Number(number), sequence);
    return writeBatch(catalog, { id, records: batchOf(id) });
  },
  compactor: () => compact(catalog, { full: number === "0" }),
  // Short enough to overtake writers and compactors.
  vacuum: () => vacuum(catalog, { keepNs: NS_PER_SECOND }),
};

async function hasCompacted(): Promise<boolean> {
  for await (const { operation } of history(catalog)) if (operation === "compact") return true;
  return false;
}

// On a slow machine, vacuum would overtake every compaction, and none would ever be tested.
while (role === "vacuum" && !(await hasCompacted())) await sleep(500);

/** Unbuffered, so that a kill loses no acknowledgement. */
const say = (line: string) => writeSync(1, `${line}\n`);

for (let sequence = Number(first); ; await sleep(20)) {
  try {
    say(String((await STEPS[role as keyof typeof STEPS](sequence)).version));
    sequence++;
  } catch (error) {
    const code = error instanceof SpoolhouseError && error.code;
    if (code !== "conflict" && code !== "unknown-outcome") throw error;
  }
}
