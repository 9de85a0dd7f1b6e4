/** Runs a schedule against the real catalog, and holds each outcome against the model. */

import "./blocking-files.js";
import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { Catalog } from "../../src/catalog/catalog.js";
import { commitKey, commitVersion, INDEX_FOLDER, isManifest } from "../../src/catalog/layout.js";
import { upgrade } from "../../src/catalog/upgrade.js";
import { compact } from "../../src/compaction/compact/compact.js";
import { vacuum } from "../../src/compaction/vacuum/vacuum.js";
import { queryRows } from "../../src/engine/duckdb.js";
import { relationSql } from "../../src/engine/relation.js";
import { SpoolhouseError } from "../../src/errors.js";
import { toSelectors } from "../../src/read/selectors/typed.js";
import { FolderStore } from "../../src/store/folder.js";
import { addToSet } from "../../src/write/add-to-set.js";
import { writeBatch } from "../../src/write/batch.js";
import { revertCorrection } from "../../src/write/correct.js";
import { dropDamaged } from "../../src/write/repair.js";
import { createSet, createSets, invalidateSet } from "../../src/write/sets.js";
import { createTag, deleteTag } from "../../src/write/tags.js";
import { toFormat1 } from "../catalog/format-1.js";
import { patchesOf, removing } from "../catalog/patches.js";
import { keysOf } from "../catalog/watched-store.js";
import { checkAttempt, checkHistory, checkPathAttrs, checkRows } from "./checks.js";
import { OWN_COORDS, runCorrection } from "./correction-model.js";
import { type Attempt, FIRST_VERSION, FOREIGN_FILE, type History } from "./history.js";
import { apply, FIRST_MODEL } from "./model.js";
import { runScan, setLayout, setPattern, setZone } from "./scans.js";
import { type Append, HOUR_NS, type Operation, type Schedule } from "./schedule.js";
import { type Seat, World } from "./world.js";

interface Run {
  world: World;
  /** Of the index that is there now. */
  history: History;
  attempts: Attempt[];
  underWay: Set<Attempt>;
}

// With a few rows a query, a disk's syncs and DuckDB's threads only cost time.
const SCRATCH = realpathSync(existsSync("/dev/shm") ? "/dev/shm" : tmpdir());
await queryRows([], "SET threads = 1");

/** Throws if the index ever departs from the model. Returns the outcome of each operation. */
export async function outcomesOf(schedule: Schedule): Promise<string[]> {
  const folder = mkdtempSync(`${SCRATCH}/spoolhouse-simulation-`);
  try {
    return await simulate(schedule, folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

async function simulate(schedule: Schedule, archive: string): Promise<string[]> {
  const world = new World(new FolderStore(`${archive}/${INDEX_FOLDER}`), schedule);
  const history = await createIndex(world, schedule.format, FIRST_VERSION);
  const run: Run = { world, history, attempts: [], underWay: new Set() };

  await world.run(
    schedule.processes.map(({ skewHours, operations }, index) => {
      const name = `process-${index}`;
      return () => runProcess(run, name, world.seat(name, skewHours), operations);
    }),
  );
  for (const attempt of run.attempts) checkAttempt(attempt);
  const { store, runtime, intervals } = world.seat("observer");
  const catalog = await Catalog.open(store, { runtime, intervals });
  await checkPathAttrs(run.history.models.at(-1)!, catalog);
  await checkHistory(world, run.history, catalog);
  const isShared = (attempt: Attempt) =>
    run.attempts.some(
      (other) =>
        other !== attempt && other.commits.some(({ json }) => json === attempt.commits[0]?.json),
    );
  return run.attempts.map((attempt) => {
    const { operation, error, commits, strayed } = attempt;
    return [
      isShared(attempt) ? "shared-append" : operation.kind,
      error?.code ?? "ok",
      strayed ? "strayed" : commits.length > 0 ? "landed" : "none",
    ].join(" ");
  });
}

/** With the first sets, and then commits that change nothing, up to `version`. */
async function createIndex(world: World, formatVersion: number, version: number): Promise<History> {
  const { store, runtime } = world.seat("creator");
  const catalog = await Catalog.open(store, { create: true, runtime });
  const times = [catalog.lastSeen.timeNs];
  const sets = Object.entries(FIRST_MODEL.sets).map(([name, { inputs }]) => ({ name, inputs }));
  await createSets(catalog, sets);
  times.push(catalog.lastSeen.timeNs);
  while (times.length <= version)
    times.push((await catalog.commit(() => ({ operation: "pad" }))).timeNs);
  if (formatVersion === 1) {
    await store.delete([
      ...(await keysOf(store, "checkpoints/")),
      ...(await keysOf(store, "ledgers/")),
    ]);
    await toFormat1(store);
  }
  const slots = times.map((_, each) => readFileSync(`${store.location}/${commitKey(each)}`));
  await store.create(FOREIGN_FILE, Buffer.from("not ours"));
  const models = times.map(() => ({ ...FIRST_MODEL, format: formatVersion }));
  return { models, times, slots, listed: new Set(), lastId: catalog.lastSeen.id };
}

const isSettled = (run: Run) => [...run.underWay].every(({ history }) => history === run.history);

/** Between two store calls of the other processes, deletes the index and makes another as long. */
async function remake(
  run: Run,
  location: string,
  { format, longer }: Operation & { kind: "remake" },
) {
  if (!isSettled(run)) return;
  rmSync(location, { recursive: true });
  run.world.forgetLateWrites();
  for (const attempt of run.underWay) attempt.disturbed = true;
  const creating = createIndex(run.world, format, run.history.models.length - 1 + longer);
  run.world.pause = creating;
  run.history = await creating;
  run.world.pause = undefined;
  // A writer that fails between a stray write and taking it back is beyond the guarantees.
  run.world.isCalm = true;
}

async function runProcess(run: Run, name: string, seat: Seat, operations: Operation[]) {
  let catalog: Catalog | undefined;
  for (const [index, operation] of operations.entries()) {
    while (run.world.pause) await run.world.pause;
    const { history } = run;
    const from = history.models.length - 1;
    const steps = operation.kind === "append-together" ? operation.appends : [operation];
    const attempts = steps.map(
      (step, i): Attempt => ({
        operation: step,
        mark: `${name}.${index}${steps.length > 1 ? `.${i}` : ""}`,
        version: Math.max(FIRST_VERSION, from - ("back" in step ? step.back : 0)),
        history,
        startNs: run.world.nowNs,
        from,
        to: from,
        commits: [],
        faulted: false,
        disturbed: !isSettled(run),
        strayed: false,
      }),
    );
    run.attempts.push(...attempts);
    for (const attempt of attempts) run.underWay.add(attempt);
    seat.begin((key, bytes) => recordCommit(run, attempts, key, bytes));
    try {
      if (operation.kind === "remake") await remake(run, seat.store.location, operation);
      if (operation.kind === "reopen") catalog = undefined;
      catalog ??= await Catalog.open(seat.store, {
        runtime: seat.runtime,
        intervals: seat.intervals,
      });
      if (attempts.length === 1) await perform(catalog, attempts[0]!);
      else await performTogether(catalog, attempts);
    } catch (error) {
      for (const attempt of attempts) noteFailure(attempt, error);
    }
    for (const attempt of attempts) {
      attempt.to = history.models.length - 1;
      attempt.faulted = seat.faulted();
      run.underWay.delete(attempt);
    }
    run.world.isCalm = !isSettled(run);
  }
}

function noteFailure(attempt: Attempt, error: unknown): void {
  if (!(error instanceof SpoolhouseError)) throw error;
  attempt.error = error;
}

/** Holds the catalog's queue until each append, in turn, has stored its part or has ended. */
async function performTogether(catalog: Catalog, attempts: Attempt[]): Promise<void> {
  const running: Promise<unknown>[] = [];
  const { storePart } = catalog;
  await catalog.commitToOutline(async () => {
    for (const attempt of attempts) {
      await new Promise((next) => {
        catalog.storePart = (...args) =>
          storePart.apply(catalog, args).then((entry) => {
            setImmediate(next);
            return entry;
          });
        running.push(
          perform(catalog, attempt)
            .catch((error) => noteFailure(attempt, error))
            .finally(() => next(undefined)),
        );
      });
    }
    catalog.storePart = storePart;
    return undefined;
  });
  await Promise.all(running);
}

/** Of the parts that no earlier commit listed, since a new manifest holds older parts too. */
function newPaths(location: string, { listed }: History, entries): string[] {
  const partsIn = ({ file }) => JSON.parse(readFileSync(`${location}/${file}`, "utf8")).parts;
  const parts = entries
    .flatMap((entry) => (isManifest(entry) ? partsIn(entry) : entry))
    .filter(({ file }) => !listed.has(file));
  for (const { file } of parts) listed.add(file);
  // With so few paths, each is an end of some range.
  return parts.flatMap((part) => part.paths.flat());
}

function recordCommit(
  { history, world }: Run,
  attempts: Attempt[],
  key: string,
  bytes: Uint8Array,
) {
  const version = commitVersion(key);
  if (version === undefined) return;
  const json = JSON.parse(Buffer.from(bytes).toString());
  const first = attempts[0]!;
  if (first.disturbed && json.parent_id !== history.lastId) {
    first.strayed = true;
    return;
  }
  // It has filled a slot that vacuum emptied, which commits nothing.
  if (version < history.models.length) return;
  const step = first.isScanning ? "scan" : "drop";
  const paths = newPaths(world.location, history, json.add_parts);
  // Any writer upgrades an index in format 1 before its own commit.
  const isUpgrade = json.operation === "upgrade";
  if (isUpgrade) assert.equal(history.models.at(-1)!.format, 1, "only format 1 is upgraded");
  const isAuthor = ({ operation }: Attempt) => {
    if (isUpgrade) return operation.kind === "upgrade";
    return attempts.length === 1 || paths.includes((operation as Append).paths[0]!);
  };
  let model = history.models.at(-1)!;
  for (const attempt of attempts.filter(isAuthor)) {
    attempt.commits.push({ history, version, json, atNs: world.nowNs, step });
    // A scan compacts by itself when small parts pile up.
    if (json.operation === "compact") continue;
    model = apply([...history.models.slice(0, -1), model], attempt, step, paths);
  }
  // Vacuum chooses how much history to give up; `checkAttempt` holds it to its promise.
  history.models.push({
    ...model,
    format: 2,
    oldestVersion: json.oldest_version ?? model.oldestVersion,
  });
  history.times.push(BigInt(json.time_ns));
  history.slots.push(Buffer.from(bytes));
  history.lastId = json.id;
}

async function perform(catalog: Catalog, attempt: Attempt): Promise<unknown> {
  const { operation, mark, version, history } = attempt;
  switch (operation.kind) {
    case "append": {
      const condition = operation.observes ? "qc" : undefined;
      const records = operation.paths.flatMap((path) =>
        patchesOf(path, mark, operation.patches).map((record) => ({
          ...record,
          condition,
          coords: OWN_COORDS,
        })),
      );
      return writeBatch(catalog, { records, id: operation.key, set: operation.set });
    }
    case "remove":
      return writeBatch(catalog, { retract: removing(catalog, operation.paths) });
    case "update":
    case "reconcile":
    case "rebuild":
      return runScan(catalog, operation, attempt);
    case "repair": {
      const snapshot = await catalog.snapshot();
      const part = snapshot.parts[operation.part % snapshot.parts.length];
      if (!part) return;
      const live = relationSql(
        catalog.store,
        { ...snapshot, parts: [part] },
        { columns: ["source_path"] },
      );
      attempt.version = snapshot.version;
      attempt.lost = (await queryRows(catalog.store, live)).map((row) => row.source_path as string);
      return dropDamaged(catalog, new Set([part.file]));
    }
    case "set-pattern":
      await catalog.snapshot();
      return setPattern(catalog, operation.pattern, attempt);
    case "set-layout":
      await catalog.snapshot();
      return setLayout(catalog, operation.description, attempt);
    case "set-zone":
      await catalog.snapshot();
      return setZone(catalog, operation.zone, attempt);
    case "add-to-set": {
      const selectors = toSelectors([`source_path=${operation.paths}`]);
      return addToSet({ catalogs: [catalog], selectors }, operation.name);
    }
    case "correct":
      return runCorrection(catalog, operation, mark);
    case "revert":
      return revertCorrection(catalog, operation.id, { force: true });
    case "upgrade":
      return upgrade(catalog);
    case "compact":
      return compact(catalog, { full: true });
    case "vacuum":
      return vacuum(catalog, { keepNs: BigInt(operation.keepHours) * HOUR_NS });
    case "create-set":
      return createSet(catalog, operation);
    case "create-matching-set":
      return createSet(catalog, {
        name: operation.name,
        matching: [`source_path=${operation.paths}`],
      });
    case "invalidate-set":
      return invalidateSet(catalog, operation.name);
    case "create-tag":
      return createTag(catalog, operation.name, version);
    case "delete-tag":
      return deleteTag(catalog, operation.name);
    case "read": {
      const snapshot = await catalog.snapshot(operation.byTime ? history.times[version] : version);
      if (attempt.disturbed) return;
      assert.equal(snapshot.version, version, "as-of finds the version");
      return checkRows(history.models[version]!, catalog, snapshot);
    }
  }
}
