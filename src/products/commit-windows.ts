/** Commits many windows at once, each with its results. See "Writing" in spec/products.md. */

import type { Catalog } from "../catalog/catalog.js";
import type { Change } from "../catalog/commit.js";
import { countRuleChanges } from "../catalog/features/corrections.js";
import { featuresOfColumns } from "../catalog/features/index.js";
import {
  type Product,
  productNamed,
  type WindowRecord,
  windowRecordSchema,
} from "../catalog/features/products.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { encodeRecords, encodeRows } from "../encode/parts.js";
import type { PartEntry } from "../encode/summary.js";
import { queryBatches, queryRows } from "../engine/duckdb.js";
import { oneOf } from "../engine/predicate.js";
import { RETRACTION_KEYS } from "../engine/sources.js";
import { SQL } from "../engine/sql.js";
import { SpoolhouseError } from "../errors.js";
import { groupBy } from "../model/group-by.js";
import type { StoredRecord } from "../model/record.js";
import { quoted } from "../wording.js";
import { newBatchNumber } from "../write/batch-numbers.js";
import { lostSources } from "../write/sets/lost-sources.js";
import { checkValidSet } from "../write/sets.js";
import { countPatches, StagedParts } from "../write/staged-parts.js";
import { recipeDigest } from "./digests.js";
import { offspringOf } from "./inputs.js";
import { sourceOfWindow } from "./results.js";
import {
  nearSpans,
  type ProductRows,
  productRowsSql,
  readWindows,
  type StoredWindow,
} from "./stored-windows.js";
import { slotOf, type Verdict } from "./verdicts.js";

/** What is to become of one window. With no record, it is removed. */
export interface WindowUpdate
  extends Pick<Verdict, "id" | "start" | "end" | "line" | "codes" | "siblings"> {
  record?: WindowRecord | undefined;
  error?: string | undefined;
  rows: readonly StoredRecord[];
  /** The time in its files' names. */
  createdNs?: bigint | undefined;
  /** The sets that it was made from. */
  inputs: readonly string[];
}

function rowsOf(name: string, update: WindowUpdate): StoredRecord[] {
  const { id, start, end, codes, record, error, rows } = update;
  if (!record) return [];
  const own: StoredRecord = {
    ...sourceOfWindow(name, id),
    source_status: "window",
    source_error: error,
    window_id: id,
    window_record: JSON.stringify(windowRecordSchema.toJson(record)),
    attrs: codes,
    coords: { time: { kind: "time", min: start, max: end - 1n } },
  };
  return [own, ...rows];
}

/** The product as the snapshot has it. Throws unless that is still the one that was worked on. */
export async function stillSame(catalog: Catalog, snapshot: Snapshot, { name, recipe }: Product) {
  if (snapshot.invalidSets.has(name)) checkValidSet((await catalog.ledger(snapshot)).sets, name);
  const product = productNamed(snapshot, name);
  if (product && recipeDigest(product.recipe) === recipeDigest(recipe)) return product;
  throw new SpoolhouseError(
    "invalid-input",
    `Another job has given the product ${quoted(name)} a new recipe, so this one has stopped.`,
  );
}

/** Whether another job has already done as well or better. `live` are the records of its slot. */
function isOvertaken(
  update: WindowUpdate,
  live: readonly StoredWindow[],
  planned: number,
): boolean {
  const { id, record, siblings } = update;
  const isSame = (other: StoredWindow) =>
    other.id === id &&
    other.recipe === record?.recipe &&
    other.inputs === record.inputs &&
    other.liveFiles === other.files &&
    other.outcome !== "failed";
  const isNewer = (other: StoredWindow) =>
    other.planned > planned && (other.id === id || !siblings.includes(other.id));
  return live.some((other) => isSame(other) || isNewer(other));
}

async function retract(catalog: Catalog, rows: ProductRows, ids: readonly string[]) {
  const old = productRowsSql(
    rows,
    [...RETRACTION_KEYS, "source_patch_id"],
    oneOf("window_id", ids),
  );
  if (!old) return { files: [], patches: 0 };
  const sources = SQL`SELECT DISTINCT base_uri, source_path, batch FROM (${old}) ORDER BY source_path`;
  const files: PartEntry[] = [];
  for await (const file of encodeRows(queryBatches(catalog.store, sources))) {
    files.push(await catalog.storePart(file, "retractions"));
  }
  const [counts] = await queryRows(
    catalog.store,
    SQL`SELECT count(source_patch_id) AS patches FROM (${old})`,
  );
  return { files, patches: Number(counts!.patches) };
}

async function stage(catalog: Catalog, snapshot: Snapshot, name: string, updates: WindowUpdate[]) {
  const { runtime } = catalog;
  const staged = new StagedParts(catalog);
  const stamp = {
    batch: newBatchNumber(runtime, true),
    indexedNs: runtime.now(),
    stored: true,
    set: name,
  };
  const records = updates.flatMap((update) => rowsOf(name, update));
  for await (const part of encodeRecords(records, stamp)) await staged.add(part);
  if (countRuleChanges(snapshot) > 0) {
    const { correctStaged } = await import("../write/correct-staged.js");
    await correctStaged(catalog, snapshot, staged, {
      parts: staged.entries,
      isScan: true,
      warn: runtime.warn,
    });
  }
  return staged;
}

function checkNotVacuumed(updates: readonly WindowUpdate[], { cutoffNs }: Snapshot): void {
  if (updates.every(({ createdNs }) => createdNs === undefined || createdNs > cutoffNs)) return;
  throw new SpoolhouseError(
    "conflict",
    "A vacuum may have taken some results for leftovers. Run this again to make them anew, " +
      "and give vacuum a --keep that is longer than the slowest window.",
  );
}

/** `start` is the snapshot in which the windows were planned. Gives whether anything was committed. */
export async function commitWindows(
  catalog: Catalog,
  start: Snapshot,
  asked: Product,
  updates: readonly WindowUpdate[],
): Promise<boolean> {
  const { name } = asked;
  let staging: { conditions: string; staged: StagedParts } | undefined;
  let change: Change | undefined;
  await catalog.commitToOutline(async (snapshot) => {
    change = undefined;
    const product = await stillSame(catalog, snapshot, asked);
    const rows = { store: catalog.store, snapshot, name };
    const slots = groupBy(await readWindows(rows, nearSpans(updates)), slotOf);
    const bySlot = new Map(slots.map((slot) => [slotOf(slot[0]!), slot]));
    const liveOf = (update: WindowUpdate) => bySlot.get(slotOf(update)) ?? [];
    const due = updates.filter((update) => !isOvertaken(update, liveOf(update), start.version));
    checkNotVacuumed(due, snapshot);

    const conditions = `${countRuleChanges(snapshot)} ${due.map(({ id }) => id)}`;
    if (staging?.conditions === conditions) await staging.staged.replaceCutOff(snapshot);
    else staging = { conditions, staged: await stage(catalog, snapshot, name, due) };
    const addParts = staging.staged.entries;
    // A window's own id is retracted even if it has no record, since a repair may have dropped only that.
    const replaced = due.flatMap((update) => [
      update.id,
      ...liveOf(update).flatMap(({ id }) => (update.siblings.includes(id) ? [] : id)),
    ]);
    const old = await retract(catalog, rows, [...new Set(replaced)]);
    if (addParts.length + old.files.length === 0) return undefined;

    const offspring = offspringOf(snapshot, name);
    const used = due.flatMap((update) => update.inputs).filter((set) => !offspring.has(set));
    const inputs = [...new Set([...product.inputs, ...used])];
    const added = { parts: addParts, retractions: old.files };
    change = {
      operation: "derive",
      featureChanges: {
        products: inputs.length > product.inputs.length ? { ...product, inputs } : undefined,
        set_contents:
          old.files.length > 0 ? await lostSources(catalog, snapshot, added) : undefined,
      },
      features: featuresOfColumns(addParts),
      counts: { patches: countPatches(addParts), replaced: 0, removed: old.patches },
      addParts,
      addRetractions: old.files,
    };
    return change;
  }, start);
  return change !== undefined;
}
