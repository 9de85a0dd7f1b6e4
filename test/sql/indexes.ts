import { onTestFinished } from "vitest";
import { openCatalog } from "../../src/api/open-catalog.js";
import type { Catalog } from "../../src/catalog/catalog.js";
import type { StoredRecord } from "../../src/model/record.js";
import { NS_PER_SECOND } from "../../src/model/time.js";
import { writeBatch } from "../../src/write/batch.js";
import { createSet, invalidateSet } from "../../src/write/sets.js";
import { scratchLocation } from "../support/stores.js";

/** A nanosecond past the start of 2024, so that any rounding shows. */
export const START = 1_704_067_200_000_000_001n;

/** A quote, a semicolon, and what Spark takes for a variable. */
export const AWKWARD_SET = `it's \${x}; bad`;

export const range = (length: number): number[] => Array.from({ length }, (_, i) => i);

/** The ith ten-second file of a recording. */
export function patch(i: number, fields: Partial<StoredRecord> = {}): StoredRecord {
  const min = START + BigInt(i) * 10n * NS_PER_SECOND;
  const time = { min, max: min + 9n * NS_PER_SECOND, step: NS_PER_SECOND, count: 10 };
  return {
    source_path: `${i}.h5`,
    dims: ["time", "distance"],
    shape: [10, 4],
    coords: {
      time: { kind: "time", dims: ["time"], ...time },
      distance: { kind: "numeric", min: 0, max: 3, step: 1, count: 4, units: "m" },
    },
    ...fields,
  };
}

export async function newIndex(location = scratchLocation()): Promise<Catalog> {
  const catalog = await openCatalog(location, { create: true });
  onTestFinished(() => catalog.close());
  return catalog;
}

export const write = (catalog: Catalog, records: StoredRecord[], version = 1) =>
  writeBatch(catalog, { records, stored: true, encodings: { time: version, duration: version } });

export const int = (value: number | bigint) => ({ kind: "int", value: BigInt(value) }) as const;

/** Has a checkpoint, later commits, and something of everything that a reader must handle. */
export async function eventfulIndex(location?: string): Promise<Catalog> {
  const catalog = await newIndex(location);
  for (const i of range(9)) {
    const attrs = {
      station: `ARM${i % 2}`,
      channel: i % 2 ? int(3) : "7",
      shot: int(i),
      origin: { kind: "time", value: -1n - BigInt(i) },
      window: { kind: "duration", value: -(2n ** 63n) + BigInt(i) },
      pulse: { kind: "quantity", value: 20.5, units: "ns" },
    } as const;
    await write(catalog, [patch(i % 6, { attrs })], i % 2);
  }
  await createSet(catalog, { name: "raw", analyser: { name: "cut", parameters: { size: 2 } } });
  await createSet(catalog, { name: AWKWARD_SET, inputs: ["raw"] });
  await createSet(catalog, { name: "qc", sources: [{ sourcePath: "5.h5" }] });
  await write(catalog, [
    patch(5, { attrs: { shot: int(99) }, path_attrs: { shot: "five", arm: "north" } }),
    patch(5, {
      base_uri: "s3://other/é",
      attrs: { Gain: true, gain: { kind: "float", value: 0.5 } },
    }),
    patch(6, { set: AWKWARD_SET }),
    patch(7, { set: "qc", condition: "qc.noise.high" }),
    patch(8, { set: "qc", condition: "qc.noise" }),
    { source_path: "broken.h5", source_status: "failed", source_error: "truncated" },
  ]);
  await invalidateSet(catalog, "raw", { reason: "clock" });
  return catalog;
}
