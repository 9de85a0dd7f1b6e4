/** A log as a live array leaves it, written straight to a folder, since months of real appends take too long. */
import { randomBytes } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Catalog } from "../src/catalog/catalog.js";
import { writeCheckpoint } from "../src/catalog/checkpoints/checkpoint.js";
import { extendTable, NO_KEYS, writeKeyTable } from "../src/catalog/checkpoints/key-table.js";
import { type Moment, writeLedger } from "../src/catalog/checkpoints/ledger.js";
import { type Commit, encodeCommit, NO_CHANGE } from "../src/catalog/commit.js";
import { withFeatures } from "../src/catalog/format.js";
import { commitKey, partKey } from "../src/catalog/layout.js";
import { systemRuntime } from "../src/catalog/runtime.js";
import { applyCommit } from "../src/catalog/snapshot.js";
import { encodeRecords } from "../src/encode/parts.js";
import { patchAt, SECOND } from "./workload.js";

const hex = (bytes: number) => randomBytes(bytes).toString("hex");

const keyOf = (version: number): string => `arm-${version % 4}/das_${1_704_067_200 + version * 10}`;

/**
 * Makes an index of `count` keyed commits, 10 s apart and ending now. Those of the second thousand
 * list a part, which is not stored, in place of the one before. With `isBare`, only the last ten
 * commits are written.
 */
export async function writeLongLog(folder: string, count: number, isBare = false): Promise<void> {
  const nowNs = BigInt(Date.now()) * 1_000_000n;
  const startNs = nowNs - BigInt(count) * 10n * SECOND;
  const runtime = { ...systemRuntime, now: () => startNs };
  const catalog = await Catalog.open(folder, { create: true, runtime });
  let snapshot = catalog.lastSeen;
  const format = withFeatures(snapshot.format, ["key_tables", "run_summaries"], folder);
  const keys: [string, Moment][] = [];
  for (let version = 1; version <= count; version++) {
    const timeNs =
      startNs + BigInt(version) * 10n * SECOND - BigInt(randomBytes(1)[0]!) * 1_000_000n;
    keys.push([keyOf(version), { version, timeNs }]);
    if (isBare && version <= count - 10) continue;
    const commit: Commit = {
      ...NO_CHANGE,
      ...{ version, format, timeNs, id: hex(16), parentId: snapshot.id, key: keyOf(version) },
      ...{ writer: snapshot.writer, operation: "append" },
      counts: { patches: 1, replaced: 0, removed: 0 },
      addParts: version >= 1000 && version < 2000 ? [await entryAt(version, timeNs)] : [],
      removeParts: snapshot.parts.map(({ file }) => file),
    };
    const path = join(folder, commitKey(version));
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, encodeCommit(commit));
    snapshot = applyCommit(snapshot, commit);
    if (version % 100 === 0 || version === count) await writeCheckpoint(catalog.log, snapshot);
  }
  await writeKeyTable(catalog.log, extendTable(NO_KEYS, keys, { version: count, nowNs }));
  const ledger = { version: count, changes: count, keys: new Map(), sets: new Map() };
  await writeLedger(catalog.log, { ...ledger, keysAfter: count }, format, nowNs);
}

async function entryAt(version: number, timeNs: bigint) {
  const options = { batch: randomBytes(8).readBigUInt64BE() >> 1n, indexedNs: timeNs };
  for await (const { bytes, summary } of encodeRecords([patchAt(version)], options)) {
    return {
      file: partKey("parts", timeNs, hex(16)),
      bytes: bytes.length,
      sha256: hex(32),
      ...summary,
    };
  }
  throw new Error("A record made no part.");
}
