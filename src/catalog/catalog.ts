import type { EncodedPart, PartEntry } from "../encode/summary.js";
import { messageOf, SpoolhouseError } from "../errors.js";
import { NS_PER_SECOND } from "../model/time.js";
import { TEMPORARY_KEY } from "../store/folder.js";
import { openStore } from "../store/open.js";
import { explained, explainFailuresOf } from "../store/read-failures.js";
import { type AccessOptions, isS3Url, type Store } from "../store/store.js";
import { VERSION } from "../version.js";
import { type AsOf, checkRetained, resolveAsOf } from "./as-of.js";
import {
  CHECKPOINT_INTERVAL,
  deservesCheckpoint,
  writeCheckpoint,
} from "./checkpoints/checkpoint.js";
import {
  findInTable,
  isCrowded,
  type KeyTable,
  loadKeyTable,
  moveKeys,
  NO_KEYS,
} from "./checkpoints/key-table.js";
import {
  EMPTY_LEDGER,
  type Ledger,
  ledgerInterval,
  loadLedger,
  writeLedger,
} from "./checkpoints/ledger.js";
import { withManifests } from "./checkpoints/manifest-changes.js";
import { openManifests } from "./checkpoints/manifests.js";
import { type Change, type Commit, changesLedger, NO_CHANGE } from "./commit.js";
import { LEAST_BYTES_WITH_TAIL } from "./features/chunk-checksums.js";
import type { GeometryObject } from "./features/geometries.js";
import { featuresChangedBy, featuresOfEntries } from "./features/index.js";
import { checkWritable, hasFeature, isFormat1, newestFormat, withFeatures } from "./format.js";
import { upgradeChange, upgradeNotice } from "./format-1.js";
import {
  geometryKey,
  INDEX_FOLDER,
  type PartFolder,
  PROBE_KEY,
  partKey,
  type SummaryFolder,
  summaryKey,
} from "./layout.js";
import { isDamage, sha256 } from "./log/document.js";
import { type Intervals, indexReplaced, isReplaced, type Log, publish } from "./log/log.js";
import { checkConditionalWrites } from "./log/probe.js";
import { catchUp, type LogEnd, loadLatest, loadVersion } from "./log/replay.js";
import { cannotWriteUnlisted } from "./log/unlisted.js";
import { upload } from "./log/upload.js";
import { blameVacuum, OvertakenByVacuum } from "./retention.js";
import { backOff, latestOf, type Runtime, randomId, systemRuntime } from "./runtime.js";
import {
  applyCommit,
  BEFORE_CREATION,
  outlineOf,
  type Snapshot,
  vacuumedSince,
  validateCommit,
} from "./snapshot.js";

/** Decides what to commit on top of a snapshot, or that there is nothing to commit. */
export type Proposer = (snapshot: Snapshot) => Change | undefined | Promise<Change | undefined>;

export interface OpenOptions extends AccessOptions {
  create?: boolean;
  runtime?: Runtime;
  intervals?: Intervals;
  /** Runs after each commit through this catalog. If it fails, that is only a warning. */
  afterCommit?: (catalog: Catalog, commit: Commit) => Promise<void>;
}

export type OpenCatalog = typeof Catalog.open;

const OVERTAKEN = Symbol("overtaken by a vacuum");
const RACE_MINUTES = 5;
const LONGEST_PAUSE_MS = 500;

/**
 * What a catalog has cached about its index. All of it is dropped if the index is deleted and made
 * again.
 */
interface Known {
  end: LogEnd;
  /** Every snapshot of this index that has been handed out. */
  snapshots: WeakSet<Snapshot>;
  /** The earlier outline that was last asked for. A spool stays on one while others write. */
  earlier?: Snapshot;
  ledger: Ledger;
  keyTable: KeyTable;
  checkpointOverdue: boolean;
}

const knownFrom = (end: LogEnd, checkpointOverdue = false): Known => ({
  end,
  snapshots: new WeakSet([end.snapshot]),
  ledger: EMPTY_LEDGER,
  keyTable: NO_KEYS,
  checkpointOverdue,
});

function advance(known: Known, end: LogEnd): Snapshot {
  if (end.snapshot.version >= known.end.snapshot.version) known.end = end;
  known.snapshots.add(end.snapshot);
  return end.snapshot;
}

/** An open index: its snapshots, and the one way to change it. See spec/log.md. */
export class Catalog {
  readonly store: Store;
  readonly log: Log;
  readonly runtime: Runtime;
  readonly #options: OpenOptions;
  #known = knownFrom({ snapshot: BEFORE_CREATION });
  #lastCommit: Promise<unknown> = Promise.resolve();

  private constructor(store: Store, options: OpenOptions) {
    this.store = store;
    this.log = { store, schemas: new Map(), intervals: options.intervals };
    this.runtime = options.runtime ?? systemRuntime;
    this.#options = options;
    explainFailuresOf(store, (error) => blameVacuum(this.log, error));
  }

  /** `location` is an index, or an archive that holds one. Only `create` ever writes. */
  static async open(location: string | Store, options: OpenOptions = {}): Promise<Catalog> {
    const isNamed = typeof location === "string";
    const catalog = new Catalog(isNamed ? await openStore(location, options) : location, options);
    let opened: Catalog | undefined;
    try {
      if (await catalog.#load()) opened = catalog;
      else if (isNamed) opened = await catalog.#openInside();
      if (!opened && options.create) opened = await catalog.#create();
      if (!opened) throw notAnIndex(catalog.store);
      return opened;
    } finally {
      if (isNamed && opened !== catalog) catalog.close();
    }
  }

  /**
   * The outline that this catalog last read. It makes no request, and just after `open` it is the
   * latest.
   */
  get lastSeen(): Snapshot {
    return this.#known.end.snapshot;
  }

  /** The latest snapshot, or an earlier one that is still retained. */
  async snapshot(asOf?: AsOf): Promise<Snapshot> {
    return this.withParts(await this.outline(asOf));
  }

  /** Replaces these manifests of a snapshot, by default all, with the parts that they list. */
  withParts(snapshot: Snapshot, manifests?: PartEntry[]): Promise<Snapshot> {
    return openManifests(this.log, snapshot, manifests).catch(async (error) => {
      throw await explained(error, [this.store]);
    });
  }

  /**
   * Like `snapshot`, but reads no manifest. Some entries of its `parts` are then manifests, each
   * listing many parts.
   */
  async outline(asOf?: AsOf): Promise<Snapshot> {
    const latest = await this.#refresh();
    if (asOf === undefined) return latest;
    const version = await resolveAsOf(this.log, latest, asOf);
    await checkRetained(this.log, latest, version);
    if (version === latest.version) return latest;
    const known = this.#known;
    if (known.earlier?.version === version) return known.earlier;
    const earlier = await loadVersion(this.log, version).catch(async (error) => {
      // The file may be missing because a vacuum has just removed this snapshot, which is not
      // damage.
      if (isDamage(error)) await checkRetained(this.log, await this.#refresh(), version);
      throw error;
    });
    known.earlier = earlier;
    return earlier;
  }

  async ledger(snapshot: Snapshot): Promise<Ledger> {
    const known = this.#known;
    const ledger = await loadLedger(this.log, snapshot, known.ledger);
    if (known.snapshots.has(outlineOf(snapshot)) && ledger.version > known.ledger.version)
      known.ledger = ledger;
    return ledger;
  }

  /** The version that has this append key, if any has. */
  async versionOfKey(snapshot: Snapshot, key: string): Promise<number | undefined> {
    const known = this.#known;
    this.checkSameIndex(snapshot);
    const { keys, keysAfter } = await this.ledger(snapshot);
    if (keys.has(key) || keysAfter === undefined) return keys.get(key)?.version;
    if (known.keyTable.version < keysAfter) await this.#loadKeyTable(known, snapshot, keysAfter);
    return findInTable(this.log, known.keyTable, key);
  }

  /** Throws "conflict" if the index has been deleted and made again since `start` was read. */
  checkSameIndex(start: Snapshot): void {
    if (!this.#known.snapshots.has(outlineOf(start))) throw indexReplaced(this.store);
  }

  /** Stores a part, which no reader sees until a commit adds it. */
  async storePart(part: EncodedPart, folder: PartFolder = "parts"): Promise<PartEntry> {
    const file = partKey(folder, this.#creationTime(), randomId(this.runtime));
    const { bytes, ...more } =
      part.bytes.length < LEAST_BYTES_WITH_TAIL
        ? { bytes: part.bytes }
        : (await import("../encode/chunks/checksums.js")).withChunkChecksums(part.bytes);
    await upload(this.store, this.runtime, file, bytes);
    return { file, bytes: bytes.length, sha256: sha256(bytes), ...more, ...part.summary };
  }

  /** The same for a geometry's table or document. */
  async storeGeometry(bytes: Uint8Array, extension: "parquet" | "json"): Promise<GeometryObject> {
    const file = geometryKey(this.#creationTime(), randomId(this.runtime), extension);
    await upload(this.store, this.runtime, file, bytes);
    return { file, bytes: bytes.length, sha256: sha256(bytes) };
  }

  /** For the name of a new object. Throws if the index cannot be written. */
  #creationTime(): bigint {
    this.#checkWritable(this.lastSeen);
    // If this machine's clock is slow, it alone could date a new part before vacuum's cut-off.
    return latestOf(this.runtime.now(), this.lastSeen.timeNs + 1n);
  }

  /**
   * Commits what `propose` asks for, asking it again after each lost race. Returns the new outline,
   * or the one for which the proposer had nothing to commit. Throws "conflict" if the change removes a
   * part that is no longer live, or adds one that vacuum may have deleted, or if another index has
   * taken the place since `start`: the latest snapshot when the work for this commit began.
   */
  commit(propose: Proposer, start?: Snapshot): Promise<Snapshot> {
    return this.commitToOutline(async (outline) => propose(await this.withParts(outline)), start);
  }

  /** The same for a proposer that takes an outline, and reads the manifests that it needs. */
  commitToOutline(propose: Proposer, start?: Snapshot): Promise<Snapshot> {
    // Commits through one catalog queue up, rather than race each other.
    const result = this.#lastCommit.then(() => this.#race(propose, start));
    this.#lastCommit = result.catch(() => {});
    return result;
  }

  close(): void {
    this.store.close();
  }

  #checkWritable({ format }: Snapshot): void {
    if (this.#known.end.isUnlisted) throw cannotWriteUnlisted(this.store);
    checkWritable(format, this.store.location);
  }

  async #race(propose: Proposer, start: Snapshot | undefined): Promise<Snapshot> {
    let deadline: bigint | undefined;
    for (let attempt = 0; ; attempt++) {
      const snapshot = await this.#refresh();
      start ??= snapshot;
      this.checkSameIndex(start);
      // Check this first, because a vacuum deletes files even when it has nothing to commit.
      this.#checkWritable(snapshot);
      const change = await this.#ask(propose, snapshot);
      if (!change) return snapshot;
      if (isFormat1(snapshot.format)) {
        // Format 1 is read but never written, so the first write begins with an upgrade.
        const upgraded = await this.#tryCommit(snapshot, await upgradeChange(this.log));
        if (upgraded && change !== OVERTAKEN && change.operation === "upgrade") return upgraded;
        if (upgraded) this.runtime.warn(upgradeNotice(this.store, upgraded.version));
        continue;
      }
      const next = change !== OVERTAKEN && (await this.#tryCommit(snapshot, change));
      if (next) return next;
      deadline ??= this.runtime.now() + BigInt(RACE_MINUTES * 60) * NS_PER_SECOND;
      if (this.runtime.now() > deadline) {
        throw conflict(`Other writers kept the log busy for ${RACE_MINUTES} minutes`);
      }
      await backOff(this.runtime, attempt, LONGEST_PAUSE_MS);
    }
  }

  /**
   * If a vacuum deletes a part while the change is being worked out, treat that as a lost race and
   * try again.
   */
  async #ask(
    propose: Proposer,
    snapshot: Snapshot,
  ): Promise<Change | typeof OVERTAKEN | undefined> {
    try {
      const change = await propose(snapshot);
      if (isFormat1(snapshot.format)) return change;
      return change && (await withManifests(this.log, this.runtime, snapshot, change));
    } catch (error) {
      if (error instanceof OvertakenByVacuum) return OVERTAKEN;
      const isUnreadable = isDamage(error) || (error as SpoolhouseError).code === "unavailable";
      if (isUnreadable && vacuumedSince(snapshot, await this.#refresh())) return OVERTAKEN;
      throw error;
    }
  }

  /** Undefined if a rival took the slot. */
  async #tryCommit(
    snapshot: Snapshot,
    change: Change,
    id = randomId(this.runtime),
  ): Promise<Snapshot | undefined> {
    const known = this.#known;
    this.checkSameIndex(snapshot);
    const features = [...(change.features ?? []), ...featuresChangedBy(change.featureChanges)];
    features.push(
      ...featuresOfEntries([...(change.addParts ?? []), ...(change.addRetractions ?? [])]),
    );
    if (change.key !== undefined && isCrowded(this.log, known.ledger)) features.push("key_tables");
    const draft: Commit = {
      ...NO_CHANGE,
      ...change,
      version: snapshot.version + 1,
      format: withFeatures(change.format ?? snapshot.format, features),
      id,
      parentId: snapshot.id || undefined,
      timeNs: latestOf(this.runtime.now(), snapshot.timeNs + 1n, change.notBeforeNs ?? 0n),
      writer: `spoolhouse ${VERSION}`,
    };
    const fault = validateCommit(draft, snapshot);
    if (fault) throw conflict(`This commit (${change.operation}) ${fault}`);
    const commit = await publish(this.log, this.runtime, draft);
    if (!commit) return undefined;
    const next = advance(known, { snapshot: applyCommit(snapshot, commit) });
    // The commit has landed, so nothing that follows may fail the operation.
    await this.#summarise(known, commit, next);
    await this.#options.afterCommit?.(this, commit).catch((error) => {
      this.runtime.warn(`Version ${commit.version} is committed. ${messageOf(error)}`);
    });
    return next;
  }

  async #summarise(known: Known, commit: Commit, snapshot: Snapshot): Promise<void> {
    const { log, runtime } = this;
    if (known.checkpointOverdue || deservesCheckpoint(commit)) {
      const write = () => writeCheckpoint(log, snapshot);
      known.checkpointOverdue = !(await this.#trySummary("checkpoints", commit, write));
    }
    // A writer reads the ledger just before it changes it, so the cached count is that of the
    // parent commit.
    if (!changesLedger(commit) || (known.ledger.changes + 1) % ledgerInterval(log) !== 0) return;
    if (hasFeature(snapshot.format, "key_tables") && isCrowded(log, known.ledger)) {
      await this.#trySummary("keys", commit, () => this.#moveKeys(known, snapshot));
    }
    await this.#trySummary("ledgers", commit, async () =>
      writeLedger(log, await this.ledger(snapshot), snapshot.format, runtime.now()),
    );
  }

  async #moveKeys(known: Known, snapshot: Snapshot): Promise<void> {
    const ledger = await this.ledger(snapshot);
    // Another writer may already have put most of these keys in a key table.
    const newest = await this.#loadKeyTable(known, snapshot, ledger.keysAfter ?? -1);
    const moved = await moveKeys(this.log, ledger, newest, this.runtime.now());
    if (moved.table.version > known.keyTable.version) known.keyTable = moved.table;
    if (known.ledger.version === ledger.version) known.ledger = moved.ledger;
  }

  async #loadKeyTable(known: Known, snapshot: Snapshot, through: number): Promise<KeyTable> {
    const wanted = { known: known.keyTable, through, nowNs: this.runtime.now() };
    const table = await loadKeyTable(this.log, snapshot, wanted);
    if (table.version > known.keyTable.version) known.keyTable = table;
    return table;
  }

  /** Whether it was written. */
  async #trySummary(folder: SummaryFolder, commit: Commit, write: () => Promise<void>) {
    const key = summaryKey(folder, commit.version);
    try {
      await write();
      // If the index has been made again meanwhile, this file would mislead the new index's
      // readers.
      if (await isReplaced(this.log, commit)) await this.store.delete([key]);
      return true;
    } catch (error) {
      this.runtime.warn(
        `Version ${commit.version} is committed, but ${this.store.location}/${key} could not be ` +
          `written, so the index is slower to open until a later one is. ${messageOf(error)}`,
      );
      return false;
    }
  }

  async #refresh(): Promise<Snapshot> {
    const known = this.#known;
    const end = await catchUp(this.log, known.end).catch((error) => {
      // The index may have been deleted and made anew, or a checkpoint may lead past the damage.
      if (!isDamage(error)) throw error;
    });
    if (end) return advance(known, end);
    if (!(await this.#load(known))) throw notAnIndex(this.store);
    return this.lastSeen;
  }

  async #load(outdated = this.#known): Promise<boolean> {
    const loaded = await loadLatest(this.log);
    const { snapshot } = outdated.end;
    if (loaded && snapshot !== BEFORE_CREATION && !(await isReplaced(this.log, snapshot))) {
      advance(outdated, loaded);
    } else if (loaded && this.#known === outdated) {
      // Several calls may find that the index has been replaced. Keep what the first of them
      // loaded.
      this.#known = knownFrom(loaded, loaded.replayed > CHECKPOINT_INTERVAL);
    }
    return loaded !== undefined;
  }

  async #openInside(): Promise<Catalog | undefined> {
    const store = await openStore(`${this.store.location}/${INDEX_FOLDER}`, this.#options);
    const inner = new Catalog(store, this.#options);
    let isIndex = false;
    try {
      isIndex = await inner.#load();
      return isIndex ? inner : undefined;
    } finally {
      if (!isIndex) inner.close();
    }
  }

  async #create(): Promise<Catalog> {
    const foreignFile = await firstForeignFile(this.store);
    if (foreignFile === undefined) {
      await checkConditionalWrites(this.store, this.runtime);
      const id = randomId(this.runtime);
      const format = newestFormat(id);
      if (await this.#tryCommit(BEFORE_CREATION, { operation: "create", format }, id)) return this;
    }
    // Another process may have been creating the same index at the same time. If so, open that one.
    if (await this.#load()) return this;
    const { location } = this.store;
    throw new SpoolhouseError(
      "not-an-index",
      `${location} is not a Spoolhouse index, and holds other files, such as ${foreignFile}. ` +
        `Create the index in an empty place, such as ${location}/${INDEX_FOLDER}.`,
    );
  }
}

async function firstForeignFile(store: Store): Promise<string | undefined> {
  for await (const { key } of store.list("")) {
    if (!PROBE_KEY.test(key) && !TEMPORARY_KEY.test(key)) return key;
  }
  return undefined;
}

function notAnIndex({ location, hidesMissing }: Store): SpoolhouseError {
  if (hidesMissing) {
    const advice = isS3Url(location)
      ? "the AWS credentials and the bucket's policy, and whether it needs --requester-pays"
      : "that the folder is public";
    return new SpoolhouseError(
      "unavailable",
      `Cannot read ${location}: access was denied, or there is no index there. Check the ` +
        `location, and ${advice}.`,
    );
  }
  return new SpoolhouseError(
    "not-an-index",
    `${location} is not a Spoolhouse index, and holds none. ` +
      "Check the location, or make an index with `spoolhouse update` or `spoolhouse append`.",
  );
}

function conflict(reason: string): SpoolhouseError {
  return new SpoolhouseError("conflict", `${reason}. Nothing was changed; try again.`);
}
