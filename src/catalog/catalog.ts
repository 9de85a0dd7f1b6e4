import type { EncodedPart, PartEntry } from "../encode/summary.js";
import { SpoolhouseError } from "../errors.js";
import { NS_PER_SECOND } from "../model/time.js";
import { TEMPORARY_KEY } from "../store/folder.js";
import { openStore } from "../store/open.js";
import type { Store } from "../store/store.js";
import { VERSION } from "../version.js";
import { type AsOf, checkRetained, resolveAsOf } from "./as-of.js";
import { CHECKPOINT_INTERVAL, deservesCheckpoint, writeCheckpoint } from "./checkpoint.js";
import { type Change, type Commit, changesLedger, NO_CHANGE } from "./commit.js";
import { isDamage, sha256 } from "./document.js";
import { INDEX_FOLDER, type PartFolder, PROBE_KEY, partKey, SCRIPT_KEY } from "./layout.js";
import { EMPTY_LEDGER, LEDGER_INTERVAL, type Ledger, loadLedger, writeLedger } from "./ledger.js";
import { type Log, publish } from "./log.js";
import { checkConditionalWrites } from "./probe.js";
import { catchUp, loadLatest, loadVersion } from "./replay.js";
import { backOff, latestOf, type Runtime, randomId, systemRuntime } from "./runtime.js";
import {
  applyCommit,
  BEFORE_CREATION,
  type Snapshot,
  vacuumedSince,
  validateCommit,
} from "./snapshot.js";
import { upload } from "./upload.js";

/** Decides what to commit on top of a snapshot, or that there is nothing to commit. */
export type Plan = (snapshot: Snapshot) => Change | undefined | Promise<Change | undefined>;

const OVERTAKEN = Symbol("overtaken by a vacuum");
const RACE_MINUTES = 5;
const LONGEST_PAUSE_MS = 500;

/** An open index: its snapshots, and the one way to change it. See spec/log.md. */
export class Catalog {
  readonly store: Store;
  readonly log: Log;
  readonly runtime: Runtime;
  #latest = BEFORE_CREATION;
  #ledger = EMPTY_LEDGER;
  #checkpointOverdue = false;
  #lastCommit: Promise<unknown> = Promise.resolve();

  private constructor(store: Store, runtime: Runtime) {
    this.store = store;
    this.log = { store, schemas: new Map() };
    this.runtime = runtime;
  }

  /** `location` is an index, or an archive that holds one. Only `create` ever writes. */
  static async open(
    location: string | Store,
    { create = false, runtime = systemRuntime }: { create?: boolean; runtime?: Runtime } = {},
  ): Promise<Catalog> {
    const isNamed = typeof location === "string";
    const catalog = new Catalog(isNamed ? await openStore(location) : location, runtime);
    let opened: Catalog | undefined;
    try {
      if (await catalog.#load()) opened = catalog;
      else if (isNamed) opened = await catalog.#openInside();
      if (!opened && create) opened = await catalog.#create();
      if (!opened) throw notAnIndex(catalog.store);
      return opened;
    } finally {
      if (isNamed && opened !== catalog) catalog.close();
    }
  }

  /** The snapshot that this catalog last saw, at no cost. Just after `open` it is the latest. */
  get lastSeen(): Snapshot {
    return this.#latest;
  }

  /** The latest snapshot, or an earlier one that is still retained. */
  async snapshot(asOf?: AsOf): Promise<Snapshot> {
    const latest = await this.#refresh();
    if (asOf === undefined) return latest;
    const version = await resolveAsOf(this.log, latest, asOf);
    await checkRetained(this.log, latest, version);
    return version === latest.version ? latest : loadVersion(this.log, version);
  }

  async ledger(snapshot: Snapshot): Promise<Ledger> {
    const ledger = await loadLedger(this.log, snapshot, this.#ledger);
    if (ledger.version > this.#ledger.version) this.#ledger = ledger;
    return ledger;
  }

  /** Stores a part, which no reader sees until a commit adds it. */
  async storePart(part: EncodedPart, folder: PartFolder = "parts"): Promise<PartEntry> {
    // With a slow clock alone, a new part could be dated before vacuum's cut-off.
    const createdNs = latestOf(this.runtime.now(), this.#latest.timeNs + 1n);
    const file = partKey(folder, createdNs, randomId(this.runtime));
    await upload(this.store, this.runtime, file, part.bytes);
    return { file, bytes: part.bytes.length, sha256: sha256(part.bytes), ...part.summary };
  }

  /**
   * Commits what `plan` asks for, asking it again after each lost race. Returns the new snapshot,
   * or the one for which the plan had nothing to commit. Throws "conflict" if the change removes a
   * part that is no longer live, or adds one that vacuum may have deleted.
   */
  commit(plan: Plan): Promise<Snapshot> {
    // Commits through one catalog queue up, rather than race each other.
    const result = this.#lastCommit.then(() => this.#race(plan));
    this.#lastCommit = result.catch(() => {});
    return result;
  }

  close(): void {
    this.store.close();
  }

  async #race(plan: Plan): Promise<Snapshot> {
    let deadline: bigint | undefined;
    for (let attempt = 0; ; attempt++) {
      const snapshot = await this.#refresh();
      const change = await this.#ask(plan, snapshot);
      if (!change) return snapshot;
      const next = change !== OVERTAKEN && (await this.#tryCommit(snapshot, change));
      if (next) return next;
      deadline ??= this.runtime.now() + BigInt(RACE_MINUTES * 60) * NS_PER_SECOND;
      if (this.runtime.now() > deadline) {
        throw conflict(`Other writers kept the log busy for ${RACE_MINUTES} minutes`);
      }
      await backOff(this.runtime, attempt, LONGEST_PAUSE_MS);
    }
  }

  /** A plan that reads parts fails if a vacuum deletes them meanwhile, which is just a lost race. */
  async #ask(plan: Plan, snapshot: Snapshot): Promise<Change | typeof OVERTAKEN | undefined> {
    try {
      return await plan(snapshot);
    } catch (error) {
      const isUnreadable = isDamage(error) || (error as SpoolhouseError).code === "unavailable";
      if (isUnreadable && vacuumedSince(snapshot, await this.#refresh())) return OVERTAKEN;
      throw error;
    }
  }

  /** Undefined if a rival took the slot. */
  async #tryCommit(snapshot: Snapshot, change: Change): Promise<Snapshot | undefined> {
    const draft: Commit = {
      ...NO_CHANGE,
      ...change,
      version: snapshot.version + 1,
      id: randomId(this.runtime),
      parentId: snapshot.id,
      timeNs: latestOf(this.runtime.now(), snapshot.timeNs + 1n, change.notBeforeNs ?? 0n),
      writer: `spoolhouse ${VERSION}`,
    };
    const objection = validateCommit(draft, snapshot);
    if (objection) throw conflict(`This commit (${change.operation}) ${objection}`);
    const commit = await publish(this.log, this.runtime, draft);
    if (!commit) return undefined;
    const next = this.#see(applyCommit(snapshot, commit));
    // The commit has landed, so nothing that follows may report a failure.
    await this.#writeDigests(commit, next).catch(() => {});
    return next;
  }

  async #writeDigests(commit: Commit, snapshot: Snapshot): Promise<void> {
    if (this.#checkpointOverdue || deservesCheckpoint(commit)) {
      this.#checkpointOverdue = false;
      await writeCheckpoint(this.log, snapshot);
    }
    // Every plan that changes the ledger has just read it, so the count is that of the parent.
    if (changesLedger(commit) && (this.#ledger.changes + 1) % LEDGER_INTERVAL === 0) {
      await writeLedger(this.log, await this.ledger(snapshot), this.runtime.now());
    }
  }

  async #refresh(): Promise<Snapshot> {
    try {
      return this.#see(await catchUp(this.log, this.#latest));
    } catch (error) {
      // The index may have been deleted and made anew, or a checkpoint may lead past the damage.
      if (!isDamage(error)) throw error;
      if (!(await this.#load())) throw notAnIndex(this.store);
      return this.#latest;
    }
  }

  #see(snapshot: Snapshot): Snapshot {
    if (snapshot.version > this.#latest.version) this.#latest = snapshot;
    return snapshot;
  }

  async #load(): Promise<boolean> {
    const loaded = await loadLatest(this.log);
    if (!loaded) return false;
    this.#latest = loaded.snapshot;
    this.#ledger = EMPTY_LEDGER;
    this.#checkpointOverdue = loaded.replayed > CHECKPOINT_INTERVAL;
    return true;
  }

  async #openInside(): Promise<Catalog | undefined> {
    const store = await openStore(`${this.store.location}/${INDEX_FOLDER}`);
    return Catalog.open(store, { runtime: this.runtime }).catch((error) => {
      store.close();
      if (error.code === "not-an-index") return undefined;
      throw error;
    });
  }

  async #create(): Promise<Catalog> {
    const foreignFile = await firstForeignFile(this.store);
    if (foreignFile === undefined) {
      await checkConditionalWrites(this.store, this.runtime);
      const created = await this.#tryCommit(BEFORE_CREATION, { operation: "create" });
      if (created) {
        // The index is whole without its script, which `sql --init` prints again.
        await this.#keepScript(created).catch(() => {});
        return this;
      }
    }
    // What we found, or lost to, may be the work of another creator.
    if (await this.#load()) return this;
    const { location } = this.store;
    throw new SpoolhouseError(
      "not-an-index",
      `${location} is not a Spoolhouse index, and holds other files, such as ${foreignFile}. ` +
        `Create the index in an empty place, such as ${location}/${INDEX_FOLDER}.`,
    );
  }

  async #keepScript({ id }: Snapshot): Promise<void> {
    const { duckdbScript } = await import("../sql/script.js");
    const script = duckdbScript({ location: this.store.location, id });
    await upload(this.store, this.runtime, SCRIPT_KEY, Buffer.from(script));
  }
}

async function firstForeignFile(store: Store): Promise<string | undefined> {
  for await (const { key } of store.list("")) {
    if (!PROBE_KEY.test(key) && !TEMPORARY_KEY.test(key)) return key;
  }
  return undefined;
}

function notAnIndex({ location }: Store): SpoolhouseError {
  return new SpoolhouseError(
    "not-an-index",
    `${location} is not a Spoolhouse index, and holds none. ` +
      "Check the location, or make an index with `spoolhouse update` or `spoolhouse append`.",
  );
}

function conflict(reason: string): SpoolhouseError {
  return new SpoolhouseError("conflict", `${reason}. Nothing was changed; try again.`);
}
