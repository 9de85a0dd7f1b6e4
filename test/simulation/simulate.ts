/** Runs a schedule against the real catalog, and holds each outcome against the model. */
import assert from "node:assert/strict";
import { Catalog } from "../../src/catalog/catalog.js";
import { commitVersion } from "../../src/catalog/layout.js";
import { setsAt } from "../../src/catalog/lineage.js";
import { setsAsOf } from "../../src/catalog/set-lookup.js";
import { filesOf, type Snapshot } from "../../src/catalog/snapshot.js";
import { compact } from "../../src/compaction/compact.js";
import { vacuum } from "../../src/compaction/vacuum.js";
import { SpoolhouseError } from "../../src/errors.js";
import { FolderStore } from "../../src/store/folder.js";
import { writeBatch } from "../../src/write/batch.js";
import { createSet, createSets, invalidateSet } from "../../src/write/sets.js";
import { createTag, deleteTag } from "../../src/write/tags.js";
import { patchesOf, removing, rowsOf } from "../catalog/patches.js";
import { apply, type Call, FIRST_MODEL, type Model, retains, rowsIn, verdict } from "./model.js";
import { HOUR_NS, type Operation, type Schedule } from "./schedule.js";
import { type Seat, World } from "./world.js";

const FOREIGN_FILE = "parts/notes.parquet";
const FIRST_VERSION = 1;
const MINUTE_NS = HOUR_NS / 60n;

interface Attempt extends Call {
  startNs: bigint;
  /** The latest version when it started, and when it returned. */
  from: number;
  to: number;
  commits: { version: number; json: Record<string, string | number | null>; atNs: bigint }[];
  error?: SpoolhouseError;
  faulted: boolean;
}

/** `models[v]` and `times[v]` follow each commit as it lands, whatever its writer is told. */
interface Run {
  world: World;
  models: Model[];
  times: bigint[];
  attempts: Attempt[];
}

/** Throws if the index ever departs from the model. Returns the outcome of each operation. */
export async function simulate(schedule: Schedule, folder: string): Promise<string[]> {
  const world = new World(new FolderStore(folder), schedule);
  const { store, runtime } = world.seat("observer");
  const first = await Catalog.open(store, { create: true, runtime });
  const sets = Object.entries(FIRST_MODEL.sets).map(([name, { inputs }]) => ({ name, inputs }));
  await createSets(first, sets);
  await store.create(FOREIGN_FILE, Buffer.from("not ours"));
  const times = [0n, first.lastSeen.timeNs];
  const run: Run = { world, models: [FIRST_MODEL, FIRST_MODEL], times, attempts: [] };

  await world.run(
    schedule.processes.map(({ skewHours, operations }, index) => {
      const name = `process-${index}`;
      return () => runProcess(run, name, world.seat(name, skewHours), operations);
    }),
  );
  for (const attempt of run.attempts) checkAttempt(run, attempt);
  await checkHistory(run, await Catalog.open(store, { runtime }));
  return run.attempts.map(({ operation, error, commits }) =>
    [operation.kind, error?.code ?? "ok", commits.length > 0 ? "landed" : "none"].join(" "),
  );
}

async function runProcess(run: Run, name: string, seat: Seat, operations: Operation[]) {
  let catalog: Catalog | undefined;
  for (const [index, operation] of operations.entries()) {
    const from = run.models.length - 1;
    const attempt: Attempt = {
      operation,
      mark: `${name}.${index}`,
      version: Math.max(FIRST_VERSION, from - ("back" in operation ? operation.back : 0)),
      startNs: run.world.nowNs,
      from,
      to: from,
      commits: [],
      faulted: false,
    };
    run.attempts.push(attempt);
    seat.begin((key, bytes) => recordCommit(run, attempt, key, bytes));
    try {
      if (operation.kind === "reopen") catalog = undefined;
      catalog ??= await Catalog.open(seat.store, { runtime: seat.runtime });
      await perform(run, catalog, attempt);
    } catch (error) {
      if (!(error instanceof SpoolhouseError)) throw error;
      attempt.error = error;
    }
    attempt.to = run.models.length - 1;
    attempt.faulted = seat.faulted();
  }
}

function recordCommit(run: Run, attempt: Attempt, key: string, bytes: Uint8Array): void {
  const version = commitVersion(key);
  if (version === undefined) return;
  const json = JSON.parse(Buffer.from(bytes).toString());
  attempt.commits.push({ version, json, atNs: run.world.nowNs });
  const model = apply(run.models.at(-1)!, attempt);
  // Vacuum chooses how much history to give up; `checkAttempt` holds it to its promise.
  model.oldestVersion = json.oldest_version ?? model.oldestVersion;
  run.models.push(model);
  run.times.push(BigInt(json.time_ns));
}

async function perform(run: Run, catalog: Catalog, attempt: Attempt): Promise<unknown> {
  const { operation, mark, version } = attempt;
  switch (operation.kind) {
    case "append": {
      const records = operation.paths.map((path) => patchesOf(path, mark, operation.patches));
      return writeBatch(catalog, { records, id: operation.key, set: operation.set });
    }
    case "remove":
      return writeBatch(catalog, { retract: removing(catalog, operation.paths) });
    case "compact":
      return compact(catalog, { full: true });
    case "vacuum":
      return vacuum(catalog, { keepNs: BigInt(operation.keepHours) * HOUR_NS });
    case "create-set":
      return createSet(catalog, operation);
    case "invalidate-set":
      return invalidateSet(catalog, operation.name);
    case "create-tag":
      return createTag(catalog, operation.name, version);
    case "delete-tag":
      return deleteTag(catalog, operation.name);
    case "read": {
      const snapshot = await catalog.snapshot(operation.byTime ? run.times[version] : version);
      assert.equal(snapshot.version, version, "as-of finds the version");
      return checkRows(run, catalog, snapshot);
    }
  }
}

function checkAttempt(run: Run, attempt: Attempt): void {
  const { operation, commits, error, from, to } = attempt;
  const what = `${attempt.mark} (${operation.kind}, ${error?.message ?? "acknowledged"})`;
  const states = run.models.slice(from, to + 1);
  const verdicts = states.map((model) => verdict(model, attempt));
  const isUpkeep = verdicts[0] === "either";

  for (const { version, json, atNs } of commits) {
    const before = run.models[version - 1]!;
    assert.ok(isUpkeep || verdict(before, attempt) === "commit", `${what} should not have landed`);
    assert.ok(run.times[version]! > run.times[version - 1]!, `${what} went back in time`);
    if (operation.kind === "invalidate-set") {
      assert.ok(run.times[version]! >= attempt.startNs, `${what} is backdated`);
    }
    if (operation.kind === "vacuum" && json.oldest_version !== before.oldestVersion) {
      const ageNs = atNs + MINUTE_NS - run.times[Number(json.oldest_version)]!;
      const keepNs = BigInt(operation.keepHours) * HOUR_NS;
      assert.ok(keepNs === 0n || ageNs >= keepNs, `${what} gave up recent history`);
    }
  }
  if (!isUpkeep) {
    assert.ok(commits.length <= 1, `${what} landed twice`);
    if (!error) assert.ok(commits.length || verdicts.includes("nothing"), `${what} was lost`);
    else if (error.code !== "unknown-outcome") assert.ok(!commits.length, `${what} landed`);
  }

  if (!error || attempt.faulted) return;
  const excuses: Partial<Record<SpoolhouseError["code"], boolean>> = {
    "invalid-input": verdicts.includes("refuse"),
    conflict: to > from,
    // Parts may vanish under a reader or a compactor, but only with the snapshot that listed them.
    damaged:
      operation.kind === "read"
        ? verdicts.includes("refuse")
        : operation.kind === "compact" && states.at(-1)!.oldestVersion > from,
  };
  assert.ok(excuses[error.code], `${what} failed for no reason`);
}

async function checkRows(run: Run, catalog: Catalog, snapshot: Snapshot): Promise<void> {
  const expected = rowsIn(run.models[snapshot.version]!);
  assert.deepEqual(await rowsOf(catalog.store, snapshot), expected, `rows of ${snapshot.version}`);
}

/** Every retained snapshot still reads as it did, and a last vacuum leaves just what they need. */
async function checkHistory(run: Run, catalog: Catalog): Promise<void> {
  const latest = run.models.at(-1)!;
  assert.equal(catalog.lastSeen.version, run.models.length - 1, "no commit is lost");
  assert.deepEqual(Object.fromEntries(catalog.lastSeen.tags), latest.tags);
  const { sets: allSets } = await setsAsOf(catalog);
  const pinned = new Set([FOREIGN_FILE, ...filesOf(catalog.lastSeen)]);
  let last: string | undefined;

  for (let version = FIRST_VERSION; version < run.models.length; version++) {
    const model = run.models[version]!;
    const sets = [...setsAt(allSets, version).values()];
    const states = sets.map((set) => [set.name, { inputs: set.inputs, valid: !set.invalidated }]);
    assert.deepEqual(Object.fromEntries(states), model.sets, `sets of ${version}`);
    if (!retains(latest, version)) {
      await assert.rejects(catalog.snapshot(version), /oldest version available/);
      continue;
    }
    const snapshot = await catalog.snapshot(version);
    const invalid = sets.filter((set) => set.invalidated).map((set) => set.name);
    assert.deepEqual(snapshot.invalidSets, new Set(invalid));
    if (Object.values(latest.tags).includes(version)) {
      for (const file of filesOf(snapshot)) pinned.add(file);
    }
    // The same files, expected to hold the same rows, need not be read again.
    const content = JSON.stringify([filesOf(snapshot), model.sources]);
    if (content !== last) await checkRows(run, catalog, snapshot);
    last = content;
  }

  run.world.nowNs += 1000n * HOUR_NS;
  await vacuum(catalog);
  const left = new Set<string>();
  for (const folder of ["parts/", "retractions/", "tmp/"]) {
    for await (const { key } of catalog.store.list(folder)) left.add(key);
  }
  assert.deepEqual(left, pinned, "vacuum leaves what is needed, and what is not ours");
}
