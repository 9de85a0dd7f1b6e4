/** Each protocol rule of spec/log.md, and the edits that take it out of the source. */
export interface Mutation {
  rule: string;
  edits: [file: string, from: string, to: string][];
  /** For a rule that no schedule can show, the test that should notice instead. */
  test?: string;
}

const LOG = "src/catalog/log.ts";
const CATALOG = "src/catalog/catalog.ts";
const SNAPSHOT = "src/catalog/snapshot.ts";
const WRITER = "src/write/batch.ts";
const SETS = "src/write/sets.ts";
const VACUUM = "src/compaction/vacuum.ts";

export const MUTATIONS: Mutation[] = [
  {
    rule: "Read a taken slot back, and compare ids",
    edits: [[LOG, "(await readCommit(log, version)).id === id ? written : undefined", "undefined"]],
  },
  {
    rule: "Unknown is not failed",
    edits: [[LOG, '"unknown-outcome"', '"unavailable"']],
  },
  {
    rule: "A refusal says nothing of an earlier try",
    edits: [["src/catalog/upload.ts", "throw doubt ?? error", "throw error"]],
  },
  {
    rule: "A 409 or a timeout is not a lost race",
    edits: [
      [LOG, "if (cause instanceof WriteRefused) throw cause;", "return undefined;"],
      [LOG, "return await retryWrite(runtime, async", "return await ((once) => once())(async"],
    ],
  },
  {
    rule: "Leave a doubtful commit's parts to vacuum",
    edits: [
      [
        LOG,
        "} catch (cause) {",
        "} catch (cause) { await new FolderStore(log.store.location).delete(addedFiles(commit));",
      ],
      [LOG, "import { pMapIterable }", 'import { addedFiles } from "./commit.js";\n$&'],
      [LOG, "import { pMapIterable }", 'import { FolderStore } from "../store/folder.js";\n$&'],
    ],
  },
  {
    rule: "Never delete a commit",
    edits: [
      [
        VACUUM,
        "await store.delete(files);",
        "await store.delete([...files, ...versionRange(2, oldest - 1).map(commitKey)]);",
      ],
      [VACUUM, "summaryVersion,", "summaryVersion, commitKey,"],
    ],
  },
  {
    rule: "Add no part from before the cut-off",
    edits: [[SNAPSHOT, "partCreatedNs(file)! <= snapshot.cutoffNs", "false"]],
  },
  {
    rule: "Date a part later than the latest commit",
    edits: [[CATALOG, "this.#latest.timeNs + 1n", "0n"]],
  },
  {
    rule: "Remove only what is live",
    edits: [[SNAPSHOT, "if (gone)", "if (false)"]],
  },
  {
    rule: "Commit times increase",
    edits: [
      [CATALOG, "snapshot.timeNs + 1n", "0n"],
      [SNAPSHOT, "commit.timeNs <= snapshot.timeNs", "false"],
    ],
  },
  {
    rule: "After a lost race, look for sources written meanwhile",
    edits: [["src/write/retract.ts", "if (suspects.length === 0)", "if (true)"]],
  },
  {
    rule: "Check the key on every attempt",
    edits: [[WRITER, "repeatOf(catalog, snapshot, batch)", "undefined"]],
  },
  {
    rule: "Check a batch's set on every attempt",
    edits: [[WRITER, "setsToRegister(catalog, snapshot,", "setsToRegister(catalog, start,"]],
  },
  {
    rule: "Check a new set's inputs on every attempt",
    edits: [
      [SETS, "const live = await findSources(", "const start = catalog.lastSeen;\n$&"],
      [
        SETS,
        "checkValidSet(sets, input)",
        "checkValidSet((await catalog.ledger(start)).sets, input)",
      ],
    ],
  },
  {
    rule: "Work out an invalidation on every attempt",
    edits: [[SETS, "invalidated = withDescendants", "if (invalidated.length === 0) $&"]],
  },
  {
    rule: "Date an invalidation by the store's clock too",
    edits: [[SETS, "await storeTime(catalog.store, catalog.runtime)", "0n"]],
  },
  {
    rule: "Tag only a retained snapshot",
    edits: [["src/write/tags.ts", "await checkRetained(catalog.log, snapshot, tag.version);", ""]],
  },
  {
    rule: "Vacuum spares tagged snapshots",
    edits: [[VACUUM, "[oldest, ...latest.tags.values()]", "[oldest]"]],
  },
  {
    rule: "Vacuum counts retention from removal",
    edits: [[VACUUM, "[oldest, ...latest.tags.values()]", "latest.tags.values()"]],
  },
  {
    rule: "Vacuum spares what it missed in a lost race",
    edits: [[VACUUM, "await spare(snapshot);", "await spare(start);"]],
  },
  {
    rule: "Vacuum distrusts a fast clock",
    edits: [[VACUUM, "await cautiousNow(catalog)", "catalog.runtime.now()"]],
  },
  {
    rule: "Vacuum deletes only our own names",
    edits: [
      ["src/catalog/layout.ts", "digits === undefined ? undefined", "digits === undefined ? 0n"],
    ],
  },
  {
    rule: "Probe the store when creating an index",
    edits: [[CATALOG, "await checkConditionalWrites(this.store, this.runtime);", ""]],
    test: "test/catalog/faults.test.ts",
  },
  {
    rule: "Back off between attempts",
    edits: [[CATALOG, "await backOff(this.runtime, attempt, LONGEST_PAUSE_MS);", ""]],
    test: "test/catalog/faults.test.ts",
  },
];
