/** Finds all damage to an index, and changes nothing. See "Verification" in spec/compaction.md. */

import pMap from "p-map";
import { Catalog } from "../../catalog/catalog.js";
import { objectsOf } from "../../catalog/features/geometries.js";
import { featuresOfColumns } from "../../catalog/features/index.js";
import { type Format, hasFeature } from "../../catalog/format.js";
import { INDEX_FOLDER, isManifest } from "../../catalog/layout.js";
import { isDamage } from "../../catalog/log/document.js";
import { loadLatest } from "../../catalog/log/replay.js";
import type { Snapshot } from "../../catalog/snapshot.js";
import type { PartEntry } from "../../encode/summary.js";
import { compareText } from "../../model/text-order.js";
import { openStore } from "../../store/open.js";
import type { AccessOptions, Store } from "../../store/store.js";
import { faultInBytes } from "./checksums.js";
import { damageInGeometries, neededGeometries } from "./geometries.js";
import { auditLog, type Damage } from "./log.js";
import { faultInProductRows } from "./products.js";
import { faultInRows } from "./rows.js";
import { faultInRemainingRuns, faultInRuns } from "./runs.js";

export type { Damage };

export interface VerifyOptions extends AccessOptions {
  onProgress?: (partsChecked: number, parts: number) => void;
}

export interface VerifyResult {
  version: number;
  /** The parts and files of retractions, in every snapshot that may still be read. */
  parts: number;
  rows: number;
  /** Empty if the index is sound. */
  damage: Damage[];
}

const PARTS_AT_ONCE = 4;

/** A check of the latest snapshot's parts that only a higher layer can make. */
type LiveCheck = (store: Store, latest: Snapshot, part: PartEntry) => Promise<string | undefined>;

/** Given a location, it also checks an index that is too damaged to open. */
export async function verify(
  index: Catalog | string,
  options: VerifyOptions = {},
  faultInLive?: LiveCheck,
): Promise<VerifyResult> {
  if (index instanceof Catalog) return verifyStore(index.store, options, faultInLive);
  const store = await findIndex(index, options);
  try {
    return await verifyStore(store, options, faultInLive);
  } finally {
    store.close();
  }
}

async function findIndex(location: string, access: AccessOptions): Promise<Store> {
  try {
    return (await Catalog.open(location, access)).store;
  } catch (error) {
    if (!isDamage(error)) throw error;
  }
  const outer = await openStore(location, access);
  // Report the damage at this location, unless it is an archive that has no log of its own.
  const isIndex = await loadLatest({ store: outer, schemas: new Map() }).then(Boolean, () => true);
  if (isIndex) return outer;
  outer.close();
  return openStore(`${outer.location}/${INDEX_FOLDER}`, access);
}

function faultInFeatures(part: PartEntry, format: Format): string | undefined {
  const lacking = featuresOfColumns([part]).find((name) => !hasFeature(format, name));
  return lacking && `holds a column of a later feature, but the log lacks the feature ${lacking}`;
}

async function verifyStore(
  store: Store,
  { onProgress }: VerifyOptions,
  faultInLive?: LiveCheck,
): Promise<VerifyResult> {
  const log = { store, schemas: new Map() };
  const { latest, needed, damage: inLog } = await auditLog(log);
  const damage = inLog.filter((found) => !isManifest(found));
  let checked = 0;
  const check = async (part: PartEntry): Promise<Damage[]> => {
    const fault =
      (await faultInBytes(store, part)) ??
      faultInFeatures(part, latest.format) ??
      (await faultInRows(store, part)) ??
      (await faultInRuns(store, part)) ??
      (await faultInProductRows(store, part, latest));
    onProgress?.(++checked, needed.length);
    return fault ? [{ file: part.file, fault }] : [];
  };
  const faulty = (await pMap(needed, check, { concurrency: PARTS_AT_ONCE })).flat();
  const checkRemaining = async (part: PartEntry): Promise<void> => {
    const fault =
      (await faultInRemainingRuns(store, part, latest.retractions)) ??
      (await faultInLive?.(store, latest, part));
    if (fault) faulty.push({ file: part.file, fault });
  };
  if (faulty.length === 0) await pMap(latest.parts, checkRemaining, { concurrency: PARTS_AT_ONCE });

  // A vacuum that ran meanwhile was right to delete what only older snapshots held.
  faulty.push(...inLog.filter(isManifest), ...(await damageInGeometries(store, latest)));
  const now = faulty.length > 0 ? await auditLog(log) : { needed: [], manifests: [], latest };
  const objects = neededGeometries(now.latest).flatMap(({ definition }) => objectsOf(definition));
  const files = new Set([...[...now.needed, ...objects].map(({ file }) => file), ...now.manifests]);
  return {
    version: latest.version,
    parts: needed.length,
    rows: needed.reduce((sum, part) => sum + part.rows, 0),
    damage: [...damage, ...faulty.filter(({ file }) => files.has(file))].sort((a, b) =>
      compareText(a.file, b.file),
    ),
  };
}
