/** The older append keys, hashed, so that a ledger need not repeat them. See "Key tables" in spec/log.md. */
import { createHash } from "node:crypto";
import type { Nanoseconds } from "../../model/record.js";
import { NS_PER_SECOND } from "../../model/time.js";
import { versionAt } from "../as-of.js";
import { keysOf } from "../commit.js";
import { summaryKey } from "../layout.js";
import { damaged, MAX_DOCUMENT_BYTES } from "../log/document.js";
import { type Log, readRecord, readRecords, versionRange } from "../log/log.js";
import type { Snapshot } from "../snapshot.js";
import { KEY_LIFE_NS, type Ledger, type Moment } from "./ledger.js";
import { newestSummary } from "./log-summary.js";

/** The unexpired keys of the commits up to `version`, oldest first. */
export interface KeyTable {
  version: number;
  entries: Buffer;
}

export const NO_KEYS: KeyTable = { version: -1, entries: Buffer.alloc(0) };

const KEYS_PER_TABLE = 1000;

export const isCrowded = (log: Log, { keys }: Ledger) =>
  keys.size >= (log.intervals?.keyTable ?? KEYS_PER_TABLE);

const HASH_BYTES = 4;
const VERSION_BYTES = 6;
const DAY_AT = HASH_BYTES + VERSION_BYTES;
const ENTRY_BYTES = DAY_AT + 2;
const SEAL_BYTES = 32;

const sha256 = (data: Uint8Array | string) => createHash("sha256").update(data).digest();
const hashOf = (key: string) => sha256(key).subarray(0, HASH_BYTES);
const dayOf = (timeNs: Nanoseconds) => Math.min(Number(timeNs / (86_400n * NS_PER_SECOND)), 0xffff);

/**
 * The version that has this key. Short hashes can collide, so a match is confirmed by reading the
 * commit.
 */
export async function findInTable(log: Log, { entries }: KeyTable, key: string) {
  const hash = hashOf(key);
  for (let at = entries.indexOf(hash); at >= 0; at = entries.indexOf(hash, at + 1)) {
    if (at % ENTRY_BYTES !== 0) continue;
    const version = entries.readUIntBE(at + HASH_BYTES, VERSION_BYTES);
    if (keysOf(await readRecord(log, version)).includes(key)) return version;
  }
  return undefined;
}

/** With `keys` added, as of `version`, and without those that have expired by `nowNs`. */
export function extendTable(
  { entries }: KeyTable,
  keys: readonly (readonly [string, Moment])[],
  { version, nowNs }: { version: number; nowNs: Nanoseconds },
): KeyTable {
  const added = Buffer.alloc(keys.length * ENTRY_BYTES);
  for (const [i, [key, moment]] of keys.entries()) {
    hashOf(key).copy(added, i * ENTRY_BYTES);
    added.writeUIntBE(moment.version, i * ENTRY_BYTES + HASH_BYTES, VERSION_BYTES);
    added.writeUInt16BE(dayOf(moment.timeNs), i * ENTRY_BYTES + DAY_AT);
  }
  const all = Buffer.concat([entries, added]);
  const firstDay = dayOf(nowNs - KEY_LIFE_NS);
  let start = 0;
  while (start < all.length && all.readUInt16BE(start + DAY_AT) < firstDay) start += ENTRY_BYTES;
  return { version, entries: all.subarray(start) };
}

/**
 * The newest key table of `snapshot`. If no table reaches version `through`, the keys are read from
 * the log.
 */
export async function loadKeyTable(
  log: Log,
  snapshot: Snapshot,
  { known, through, nowNs }: { known: KeyTable; through: number; nowNs: Nanoseconds },
): Promise<KeyTable> {
  const range = { after: known.version, atMost: snapshot.version };
  const read = (version: number) => readKeyTable(log, version);
  const table = (await newestSummary(log.store, "keys", range, read)) ?? known;
  if (table.version >= through) return table;
  const expired = await versionAt(log, snapshot, nowNs - KEY_LIFE_NS);
  const unread = versionRange(Math.max(table.version, expired) + 1, through);
  const keys: [string, Moment][] = [];
  for await (const record of readRecords(log, unread)) {
    const moment = { version: record.version, timeNs: record.timeNs };
    for (const key of keysOf(record)) keys.push([key, moment]);
  }
  return extendTable(table, keys, { version: through, nowNs });
}

/**
 * Writes a table if the ledger has enough keys that `newest` lacks. Returns the ledger without the
 * keys that a table has.
 */
export async function moveKeys(log: Log, ledger: Ledger, newest: KeyTable, nowNs: Nanoseconds) {
  const keys = [...ledger.keys].filter(([, { version }]) => version > newest.version);
  const keysAfter = newest === NO_KEYS ? undefined : Math.min(newest.version, ledger.version);
  const rest: Ledger = { ...ledger, keys: new Map(keys), keysAfter };
  if (!isCrowded(log, rest)) return { ledger: rest, table: newest };
  const table = extendTable(newest, keys, { version: ledger.version, nowNs });
  await writeKeyTable(log, table);
  return { ledger: { ...rest, keys: new Map(), keysAfter: table.version }, table };
}

export async function writeKeyTable({ store }: Log, { version, entries }: KeyTable) {
  await store.create(summaryKey("keys", version), Buffer.concat([entries, sha256(entries)]));
}

/** Undefined if there is none at that version. Throws if it is damaged. */
export async function readKeyTable({ store }: Log, version: number): Promise<KeyTable | undefined> {
  const key = summaryKey("keys", version);
  const found = await store.get(key, { maxBytes: MAX_DOCUMENT_BYTES });
  if (!found) return undefined;
  const bytes = Buffer.from(found.buffer, found.byteOffset, found.length);
  const entries = bytes.subarray(0, -SEAL_BYTES);
  if (!sha256(entries).equals(bytes.subarray(-SEAL_BYTES))) {
    throw damaged(`${store.location}/${key}`, "does not match its checksum");
  }
  return { version, entries };
}
