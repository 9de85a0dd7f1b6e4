/** Holds each outcome, and then every retained snapshot, against the model. */

import assert from "node:assert/strict";
import { layoutsIn } from "../../src/archive/layouts.js";
import { zonesIn } from "../../src/archive/time-zones.js";
import type { Catalog } from "../../src/catalog/catalog.js";
import { encodeCheckpoint, readCheckpoint } from "../../src/catalog/checkpoints/checkpoint.js";
import { summaryVersions } from "../../src/catalog/checkpoints/log-summary.js";
import { FEATURES } from "../../src/catalog/features/index.js";
import { hasFeature } from "../../src/catalog/format.js";
import { decodeSlot } from "../../src/catalog/log/log.js";
import { loadVersion } from "../../src/catalog/log/replay.js";
import { savedPattern } from "../../src/catalog/saved-patterns.js";
import { setsAt } from "../../src/catalog/sets/lineage.js";
import { setsAsOf } from "../../src/catalog/sets/lookup.js";
import {
  applyCommit,
  BEFORE_CREATION,
  filesOf,
  type Snapshot,
} from "../../src/catalog/snapshot.js";
import { vacuum } from "../../src/compaction/vacuum/vacuum.js";
import { auditLog } from "../../src/compaction/verify/log.js";
import { faultInRemainingRuns } from "../../src/compaction/verify/runs.js";
import { queryRows } from "../../src/engine/duckdb.js";
import { relationSql } from "../../src/engine/relation.js";
import type { ErrorCode } from "../../src/errors.js";
import { coordKey, pathAttrKey } from "../../src/model/keys.js";
import { listCommits } from "../../src/read/listings/commits.js";
import { type Attempt, FIRST_VERSION, FOREIGN_FILE, type History } from "./history.js";
import { type Model, retains, rowsIn, verdict } from "./model.js";
import { effectOf, isFrozen, pathsIn, type Step } from "./scan-model.js";
import { HOUR_NS, isScan, PATTERN_NAMES, type Scan } from "./schedule.js";
import type { World } from "./world.js";

const MINUTE_NS = HOUR_NS / 60n;

export function checkAttempt(attempt: Attempt): void {
  const { operation, commits, error, from, to, history } = attempt;
  const what = `${attempt.mark} (${operation.kind}, ${error?.message ?? "acknowledged"})`;
  checkCommits(attempt, what);
  assert.ok(error || !attempt.strayed, `${what} went to another index`);
  if (attempt.disturbed) return;

  const states = history.models.slice(from, to + 1);
  const verdicts = states.map((model) => verdict(model, attempt));
  if (isScan(operation)) checkScan(attempt, operation, what);
  else if (verdicts[0] !== "either") {
    assert.ok(commits.length <= 1, `${what} landed twice`);
    if (!error) assert.ok(commits.length || verdicts.includes("nothing"), `${what} was lost`);
    else if (error.code !== "unknown-outcome") assert.ok(!commits.length, `${what} landed`);
  }

  if (!error || attempt.faulted) return;
  const excuses: Partial<Record<ErrorCode, boolean>> = {
    "invalid-input": verdicts.includes("refuse"),
    // Parts may vanish under a reader, but only with the snapshot that listed them.
    conflict: operation.kind === "read" ? verdicts.includes("refuse") : to > from,
  };
  assert.ok(excuses[error.code], `${what} failed for no reason`);
}

function checkCommits(attempt: Attempt, what: string): void {
  const { operation } = attempt;
  for (const { history, version, json, atNs } of attempt.commits) {
    const { models, times } = history;
    const before = models[version - 1]!;
    const isUpkeep = json.operation === "compact";
    const isAllowed = isUpkeep || ["commit", "either"].includes(verdict(before, attempt));
    assert.ok(isAllowed, `${what} should not have landed`);
    assert.ok(times[version]! > times[version - 1]!, `${what} went back in time`);
    assert.equal(json.format_version, 2, `${what} is in the wrong format`);
    assert.ok(before.format === 2 || json.operation === "upgrade", `${what} skipped the upgrade`);
    if (operation.kind === "invalidate-set") {
      assert.ok(times[version]! >= attempt.startNs, `${what} is backdated`);
    }
    if (operation.kind === "vacuum" && (json.oldest_version ?? 0) > before.oldestVersion) {
      const ageNs = atNs + MINUTE_NS - times[Number(json.oldest_version)]!;
      const keepNs = BigInt(operation.keepHours) * HOUR_NS;
      assert.ok(keepNs === 0n || ageNs >= keepNs, `${what} gave up recent history`);
    }
  }
}

/** Each step lands at most once, and is left out only if each of its sources was at some moment a rival's. */
function checkScan(attempt: Attempt, scan: Scan, what: string): void {
  const { history, version, to, mark } = attempt;
  const states = history.models.slice(version, to + 1);
  for (const step of ["drop", "scan"] as Step[]) {
    const landed = attempt.commits.filter(
      (each) => each.step === step && each.json.operation !== "compact",
    );
    assert.ok(landed.length <= 1, `${what} landed twice`);
    if (attempt.error || landed.length > 0) continue;
    const due = states.map((now) => pathsIn(effectOf(states[0]!, now, scan, step, mark)));
    const lost = due[0]!.filter((path) => due.every((paths) => paths.includes(path)));
    assert.deepEqual(lost, [], `${what} lost its step "${step}"`);
  }
}

const DISTANCE = coordKey("distance", "numeric", "min");
const PATH_KEYS = PATTERN_NAMES.map(pathAttrKey);

export async function checkRows(model: Model, { store }: Catalog, snapshot: Snapshot) {
  const columns = [
    "source_path",
    "source_patch_id",
    "source_format",
    "set",
    "source_status",
    DISTANCE,
    "array_address",
    "fingerprint",
    "scanner_version",
    ...PATH_KEYS,
  ];
  const rows = await queryRows(store, relationSql(store, snapshot, { columns }));
  const found = rows.map(
    (row) =>
      `${row.source_path}/${row.source_patch_id}=${row.source_format} ${row.set ?? ""} ` +
      `at ${row[DISTANCE]} ${row.source_status ?? ""}`,
  );
  assert.deepEqual(found.sort(), rowsIn(model), `rows of ${snapshot.version}`);
  for (const feature of ["array_addresses", "fingerprints", "scanner_versions"] as const) {
    const isHeld = FEATURES[feature].columns!.some((key) => rows.some((row) => row[key] != null));
    assert.ok(!isHeld || hasFeature(snapshot.format, feature), `undeclared ${feature}`);
  }
  for (const part of snapshot.parts) {
    assert.ok(!part.runSummary || hasFeature(snapshot.format, "run_summaries"), "undeclared runs");
    assert.ok(!part.tail || hasFeature(snapshot.format, "chunk_checksums"), "undeclared checksums");
    assert.equal(await faultInRemainingRuns(store, part, snapshot.retractions), undefined);
  }
  return rows;
}

/** Whichever way scans, upgrades and changes of pattern raced, scanned rows have the last pattern. */
export async function checkPathAttrs(model: Model, catalog: Catalog): Promise<void> {
  const pattern = await savedPattern(catalog.store, catalog.lastSeen);
  for (const row of await checkRows(model, catalog, await catalog.snapshot())) {
    const source = model.sources[row.source_path as string]!;
    if (source.stamp === undefined || isFrozen(model, source)) continue;
    const expected = PATTERN_NAMES.map((name) =>
      pattern === `{${name}}` ? row.source_path : null,
    );
    const found = PATH_KEYS.map((key) => row[key]);
    assert.deepEqual(found, expected, `path attrs of ${row.source_path}`);
  }
}

/** Every retained snapshot still reads as it did, and a last vacuum leaves just what they need. */
export async function checkHistory(world: World, history: History, catalog: Catalog) {
  const { models } = history;
  const latest = models.at(-1)!;
  assert.equal(catalog.lastSeen.version, models.length - 1, "no commit is lost");
  assert.deepEqual(Object.fromEntries(catalog.lastSeen.tags), latest.tags);
  const { sets: allSets } = await setsAsOf(catalog);
  const pinned = new Set([FOREIGN_FILE, ...filesOf(await catalog.snapshot())]);
  let last: string | undefined;

  for await (const snapshot of everySnapshot(catalog, history)) {
    const { version } = snapshot;
    const model = models[version]!;
    const sets = [...setsAt(allSets, version).values()];
    const states = sets.map((set) => [set.name, { inputs: set.inputs, valid: !set.invalidated }]);
    assert.deepEqual(Object.fromEntries(states), model.sets, `sets of ${version}`);
    const invalid = sets.filter((set) => set.invalidated).map((set) => set.name);
    assert.deepEqual(snapshot.invalidSets, new Set(invalid));
    assert.equal(
      zonesIn(snapshot, undefined).of("a")?.name ?? "",
      model.zone,
      `zone of ${version}`,
    );
    const layout = layoutsIn(snapshot, undefined).of("a.raw")?.layout.description ?? "";
    assert.equal(layout, model.layout, `layout of ${version}`);
    if (!retains(latest, version)) continue;
    const loaded = encodeCheckpoint(await loadVersion(catalog.log, version));
    assert.equal(loaded, encodeCheckpoint(snapshot), `snapshot of ${version}`);
    const whole = await catalog.withParts(snapshot);
    if (Object.values(latest.tags).includes(version)) {
      for (const file of filesOf(whole)) pinned.add(file);
    }
    // The same files, expected to hold the same rows, need not be read again.
    const content = JSON.stringify([filesOf(snapshot), model.sources, model.rules]);
    if (content !== last) await checkRows(model, catalog, whole);
    last = content;
  }
  if (!retains(latest, latest.oldestVersion - 1) && latest.oldestVersion > 0) {
    await assert.rejects(catalog.snapshot(latest.oldestVersion - 1), /oldest version available/);
  }

  const times: bigint[] = [];
  for await (const { time } of listCommits(catalog)) times.unshift(time);
  assert.deepEqual(times, history.times, "the log reaches back to the start");

  world.nowNs += 1000n * HOUR_NS;
  await vacuum(catalog);
  const left = new Set<string>();
  for (const folder of ["parts/", "retractions/", "manifests/", "tmp/"]) {
    for await (const { key } of catalog.store.list(folder)) left.add(key);
  }
  assert.deepEqual(left, pinned, "vacuum leaves what is needed, and what is not ours");
  assert.deepEqual((await auditLog(catalog.log)).damage, []);
}

/** Replays the commits as they landed, and checks that the checkpoints lead to the same snapshots. */
async function* everySnapshot(
  { log, store }: Catalog,
  { slots }: History,
): AsyncIterable<Snapshot> {
  const checkpoints = new Set<number>();
  for await (const version of summaryVersions(store, "checkpoints")) checkpoints.add(version);
  let snapshot = BEFORE_CREATION;
  for (const [version, bytes] of slots.entries()) {
    snapshot = applyCommit(snapshot, decodeSlot(log, version, bytes));
    if (checkpoints.has(version)) {
      const checkpoint = encodeCheckpoint((await readCheckpoint(log, version))!);
      assert.equal(checkpoint, encodeCheckpoint(snapshot), `checkpoint of ${version}`);
    }
    if (version >= FIRST_VERSION) yield snapshot;
  }
}
