import type { MixName } from "./schedule.js";

/** Each protocol rule of spec/log.md, and the edits that take it out of the source. */
export interface Mutation {
  rule: string;
  edits: [file: string, from: string, to: string][];
  /** For a rule that no schedule can show, the test that should notice instead. */
  test?: string;
  /** The schedules that show it soonest; by default all kinds. */
  mix?: MixName;
}

/** The mutated source of each file. Throws if the code has moved on from what an edit expects. */
export function mutate({ edits }: Mutation, read: (file: string) => string): Map<string, string> {
  const sources = new Map<string, string>();
  for (const [file, from, to] of edits) {
    const source = sources.get(file) ?? read(file);
    if (source.split(from).length !== 2) throw new Error(`${file} must hold this once: ${from}`);
    sources.set(file, source.replace(from, to));
  }
  return sources;
}

const LOG = "src/catalog/log/log.ts";
const CATALOG = "src/catalog/catalog.ts";
const SNAPSHOT = "src/catalog/snapshot.ts";
const WRITER = "src/write/batch.ts";
const SETS = "src/write/sets.ts";
const RETRACT = "src/write/retract.ts";
const SCAN = "src/archive/commit-scan.ts";
const RETENTION = "src/catalog/retention.ts";
const SHARED = "src/write/shared-commit.ts";
const TRIM = "src/compaction/vacuum/trim.ts";
const VACUUM = "src/compaction/vacuum/vacuum.ts";

export const MUTATIONS: Mutation[] = [
  {
    rule: "A summary of runs holds only under the retractions that it was made for",
    edits: [
      ["src/engine/summaries.ts", "isCurrent ? (left.runSummary", "true ? (left?.runSummary"],
    ],
  },
  {
    rule: "A batch meets the rules of each attempt's snapshot",
    edits: [[WRITER, "ruleChanges !== done.ruleChanges || ", ""]],
    mix: "CORRECTIONS",
  },
  {
    rule: "A correction that loses a race looks at the new parts",
    edits: [
      [
        "src/write/correct.ts",
        "partsThatMayMatch(rule, snapshot.parts)",
        "partsThatMayMatch(rule, start.parts)",
      ],
    ],
    mix: "CORRECTIONS",
  },
  {
    rule: "Parts are rewritten again if the rules have changed",
    edits: [["src/write/correct.ts", "String(countRuleChanges(snapshot))", '""']],
    test: "test/corrections/races.test.ts",
  },
  {
    rule: "A rename starts from a row's own values",
    edits: [
      ["src/archive/moves/renames.ts", "const own = withOwnValues(before)", "const own = before"],
    ],
    test: "test/corrections/scans.test.ts",
  },
  {
    rule: "Read a taken slot back, and compare ids",
    edits: [[LOG, "(await readRecord(log, version)).id === id", "false"]],
  },
  {
    rule: "Unknown is not failed",
    edits: [[LOG, '"unknown-outcome"', '"unavailable"']],
  },
  {
    rule: "A refusal says nothing of an earlier try",
    edits: [["src/catalog/log/upload.ts", "throw doubt ?? error", "throw error"]],
  },
  {
    rule: "A 409 or a timeout is not a lost race",
    edits: [
      [LOG, "if (cause instanceof WriteRefused) throw cause;", "return undefined;"],
      [LOG, "await retryWrite(runtime, async", "await ((once) => once())(async"],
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
      [LOG, "import pMap", 'import { addedFiles } from "./commit.js";\n$&'],
      [LOG, "import pMap", 'import { FolderStore } from "../store/folder.js";\n$&'],
    ],
  },
  {
    rule: "Trimming: after filling a slot, ask the history whose it was",
    edits: [[LOG, "if (mayBeRefilled &&", "if (false &&"]],
    test: "test/catalog/trim.test.ts",
  },
  {
    rule: "Trimming: after reading slots, look for their history",
    edits: [[LOG, "(await isTrimmed(log, versions[0]!)) ?", "slots.includes(undefined) ?"]],
    test: "test/catalog/trim.test.ts",
  },
  {
    rule: "Trimming: a known commit may have moved into the history",
    mix: "TRIMS",
    edits: [[LOG, "if (await isTrimmed(log, version)) return (await", "if (false) return (await"]],
  },
  {
    rule: "Trimming: pack what retained snapshots need",
    mix: "TRIMS",
    edits: [[TRIM, "needsPack = isSegmentNeeded(log, first, snapshot)", "needsPack = false"]],
  },
  {
    rule: "Trimming: keep the packs of tagged snapshots",
    mix: "TRIMS",
    edits: [["src/catalog/log/segments.ts", "segmentStart(log, version) === first", "false"]],
  },
  {
    rule: "Trimming: write the checkpoint that a needed segment starts from",
    mix: "TRIMS",
    edits: [[TRIM, "if (first > 0) await", "if (false) await"]],
  },
  {
    rule: "Trimming: keep that checkpoint",
    mix: "TRIMS",
    edits: [[VACUUM, "startsSegment(first) &&", "false &&"]],
  },
  {
    rule: "Add no part from before the cut-off",
    edits: [[SNAPSHOT, "partCreatedNs(file)! <= snapshot.cutoffNs", "false"]],
  },
  {
    rule: "Date a part later than the latest commit",
    edits: [[CATALOG, "this.lastSeen.timeNs + 1n", "0n"]],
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
    edits: [
      [RETRACT, "parts: earlier.missed.parts", "parts: []"],
      [RETRACT, "if (suspects.length === 0)", "if (true)"],
    ],
  },
  {
    rule: "Vacuum spares the parts of a manifest",
    edits: [
      [
        "src/catalog/retention.ts",
        "await openManifests(log, await loadVersion(log, version))",
        "await loadVersion(log, version)",
      ],
    ],
    test: "test/catalog/manifests.test.ts",
  },
  {
    rule: "A part that vacuum may have deleted goes into no manifest",
    edits: [["src/catalog/checkpoints/manifest-changes.ts", " || isRefused", ""]],
    test: "test/catalog/manifests.test.ts",
  },
  {
    rule: "Check the key on every attempt",
    edits: [[WRITER, "repeatOf(catalog, snapshot, batch)", "undefined"]],
  },
  {
    rule: "Look for a key in the key table too",
    edits: [[CATALOG, "return findInTable(", "return void findInTable("]],
  },
  {
    rule: "Shared commits: appends of one source go apart",
    edits: [[SHARED, "second.addParts ?? []).length === 0", "second.addParts ?? []).length >= 0"]],
    test: "test/catalog/shared-commits.test.ts",
  },
  {
    rule: "Shared commits: appends with one key go apart",
    edits: [[SHARED, "new Set(keys).size === keys.length", "true"]],
    test: "test/catalog/shared-commits.test.ts",
  },
  {
    rule: "Check a batch's set on every attempt",
    mix: "SETS",
    edits: [[WRITER, "setsToRegister(catalog, snapshot,", "setsToRegister(catalog, start,"]],
  },
  {
    rule: "Check a new set's inputs on every attempt",
    mix: "SETS",
    edits: [
      [
        SETS,
        "checkValidSet(sets, input)",
        "checkValidSet((await catalog.ledger(start)).sets, input)",
      ],
    ],
  },
  {
    rule: "Work out an invalidation on every attempt",
    mix: "SETS",
    edits: [[SETS, "invalidated = (await withDescendants", "if (invalidated.length === 0) $&"]],
  },
  {
    rule: "Date an invalidation by the store's clock too",
    mix: "SETS",
    edits: [[SETS, "await storeTime(catalog.store, catalog.runtime)", "0n"]],
  },
  {
    rule: "Tag only a retained snapshot",
    mix: "TAGS",
    edits: [["src/write/tags.ts", "await checkRetained(catalog.log, snapshot, tag.version);", ""]],
  },
  {
    rule: "Vacuum spares tagged snapshots",
    mix: "TAGS",
    edits: [[RETENTION, "[oldest, ...latest.tags.values()]", "[oldest]"]],
  },
  {
    rule: "Vacuum counts retention from removal",
    edits: [[RETENTION, "[oldest, ...latest.tags.values()]", "latest.tags.values()"]],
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
    edits: [["src/catalog/layout.ts", "![0]) : undefined", "![0]) : 0n"]],
  },
  {
    rule: "Re-creation: see that the known commit is still there",
    mix: "REMAKES",
    edits: [["src/catalog/log/replay.ts", "if (isInDoubt &&", "if (false &&"]],
  },
  {
    rule: "Re-creation: commit only to the index in which the work began",
    mix: "REMAKES",
    edits: [[CATALOG, "!this.#known.snapshots.has(outlineOf(start))", "false"]],
  },
  {
    rule: "Re-creation: check the parent after writing a commit",
    mix: "REMAKES",
    edits: [[LOG, "return isOrphan ?", "return false ?"]],
  },
  {
    rule: "Scans leave the sources that others have written or invalidated",
    mix: "SCANS",
    edits: [[SCAN, "if (paths.size > 0)", "if (false)"]],
  },
  {
    rule: "Scans drop no source of a set that was invalidated meanwhile",
    edits: [[SCAN, "!hasNewInvalidSets(comparison.snapshot, snapshot)", "true"]],
    test: "test/scan/races.test.ts",
  },
  {
    rule: "Scans take no source out of a set that it has just joined",
    mix: "JOINS",
    edits: [[SCAN, "if (!joined) return;", "if (true) return;"]],
  },
  {
    rule: "Scans read the path pattern on every attempt",
    mix: "PATTERNS",
    edits: [[SCAN, "if (pattern === applied) return;", "return;"]],
  },
  {
    rule: "Patterns go into the log with an upgrade",
    edits: [["src/catalog/format-1.ts", "patterns.size > 0", "false"]],
    test: "test/catalog/format.test.ts",
  },
  {
    rule: "Find a removal afresh if one of its sources was touched",
    edits: [[RETRACT, "return isTouched ?", "return false ?"]],
    test: "test/compaction/remove.test.ts",
  },
  {
    rule: "Vacuum changes the log only behind its fence",
    edits: [
      ["src/compaction/vacuum/fence.ts", "store.delete(keys, { fence })", "store.delete(keys)"],
    ],
    test: "test/catalog/trim.test.ts",
  },
  {
    rule: "An unknown writer feature stops a write",
    edits: [[CATALOG, "this.#checkWritable(snapshot);", ""]],
    test: "test/catalog/format.test.ts",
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
