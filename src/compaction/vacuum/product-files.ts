/** Finds the files of derived products that no kept snapshot needs. See "Vacuum" in spec/products.md. */

import { openManifests, withPartsOf } from "../../catalog/checkpoints/manifests.js";
import { productsOf } from "../../catalog/features/products.js";
import { type Log, readCommits, versionRange } from "../../catalog/log/log.js";
import { loadVersion } from "../../catalog/log/replay.js";
import { folderLocation, ownerMark, parseProductFile } from "../../catalog/product-files.js";
import type { Snapshot } from "../../catalog/snapshot.js";
import { valueAt } from "../../encode/records/rows.js";
import { present, prune } from "../../engine/predicate.js";
import { type LiveRows, relationSql } from "../../engine/relation.js";
import { SpoolhouseError } from "../../errors.js";
import type { Nanoseconds } from "../../model/record.js";
import { withStore } from "../../store/open.js";
import type { StoredObject } from "../../store/store.js";
import { quoted } from "../../wording.js";

interface ProductFile extends StoredObject {
  /** The location that its key starts from. */
  folder: string;
  createdNs: Nanoseconds;
}

const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);

export class ProductGarbage {
  readonly #log: Log;
  readonly #oldest: number;
  /** By file name, which is unique. */
  readonly #files = new Map<string, ProductFile>();
  readonly #sparedSnapshots = new Set<number>();
  #sparedThrough: number;

  /** `oldest` is the first version to keep. */
  constructor(log: Log, oldest: number) {
    this.#log = log;
    this.#oldest = oldest;
    this.#sparedThrough = oldest;
  }

  /** Starts with every file that this index wrote at or before the horizon. */
  async list(snapshot: Snapshot, horizonNs: Nanoseconds, warn: (message: string) => void) {
    const index = { id: snapshot.format.indexId!, location: this.#log.store.location };
    for (const { name, folders } of productsOf(snapshot)) {
      for (const stored of folders) {
        const folder = folderLocation(stored, index.location);
        if (folder === undefined) continue;
        const mark = ownerMark(stored, index);
        await withStore(folder, async (store) => {
          for await (const object of store.list(`${name}/`)) {
            const file = parseProductFile(object.key);
            if (file?.owner !== mark || file.createdNs > horizonNs) continue;
            this.#files.set(nameOf(object.key), { ...object, folder, createdNs: file.createdNs });
          }
        }).catch((error) => {
          // The index can still be vacuumed on a machine that cannot reach its products.
          if (!(error instanceof SpoolhouseError)) throw error;
          warn(`The files of the product ${quoted(name)} were not vacuumed. ${error.message}`);
        });
      }
    }
  }

  /** Keeps the files of the tagged snapshots, and of those from the oldest to `latest`. */
  async spare(latest: Snapshot): Promise<void> {
    if (this.#files.size === 0) return;
    const log = this.#log;
    const oldest = Math.max(this.#oldest, latest.oldestVersion);
    for (const version of [oldest, ...latest.tags.values()]) {
      if (version > oldest || this.#sparedSnapshots.has(version)) continue;
      await this.#spareRows(await openManifests(log, await loadVersion(log, version)));
      this.#sparedSnapshots.add(version);
    }
    // A part's rows are all live when it is added, since a rewrite drops the cancelled ones.
    const parts = [];
    const unread = versionRange(Math.max(this.#sparedThrough, oldest) + 1, latest.version);
    for await (const commit of readCommits(log, unread)) parts.push(...commit.addParts);
    await this.#spareRows({ parts: await withPartsOf(log, parts), retractions: [] });
    this.#sparedThrough = latest.version;
  }

  async #spareRows({ parts, retractions }: LiveRows): Promise<void> {
    const rows = { parts: prune(parts, present("window_id")), retractions };
    if (rows.parts.length === 0) return;
    const { store } = this.#log;
    const { queryBatches } = await import("../../engine/duckdb.js");
    const sql = relationSql(store, rows, { columns: ["source_path"] });
    for await (const { rows, columns } of queryBatches(store, sql)) {
      const paths = columns.get("source_path");
      for (let row = 0; row < rows; row++) this.#files.delete(nameOf(String(valueAt(paths, row))));
    }
  }

  get creationTimes(): Nanoseconds[] {
    return [...this.#files.values()].map(({ createdNs }) => createdNs);
  }

  /** Each with its whole location as its key. */
  get objects(): StoredObject[] {
    return [...this.#files.values()].map((file) => ({
      ...file,
      key: `${file.folder}/${file.key}`,
    }));
  }

  async delete(): Promise<void> {
    const files = [...this.#files.values()];
    for (const folder of new Set(files.map((file) => file.folder))) {
      const keys = files.flatMap((file) => (file.folder === folder ? file.key : []));
      await withStore(folder, (store) => store.delete(keys));
    }
  }
}
