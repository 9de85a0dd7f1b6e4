/** Keeping an index small, quick and sound. */

import type { UpgradeResult } from "../../catalog/upgrade.js";
import type { CompactOptions, CompactResult } from "../../compaction/compact/compact.js";
import type { VacuumResult } from "../../compaction/vacuum/vacuum.js";
import type { VerifyOptions } from "../../compaction/verify/verify.js";
import { counted, formatBytes } from "../../wording.js";
import type { RepairOptions } from "../../write/repair.js";
import type { VacuumOptions } from "../options.js";
import { ACCESS, ENCODINGS, INDEX, SNAPSHOT } from "./common.js";
import { duration, flag, progress, SIGNAL, TYPESCRIPT_ONLY, wholeNumber } from "./options.js";
import { type OptionsOf, object, type Question } from "./question.js";

export const compact = {
  on: "index",
  name: "compact",
  help: "Merge small parts, and drop the rows that were replaced or removed",
  options: {
    full: flag("also leave the parts in time order, with no overlap"),
    upgrade: flag(
      "rewrite only the parts with an outdated type, or no summary of runs or chunk checksums",
    ),
    encodings: ENCODINGS,
    partRows: wholeNumber("<n>", "the most rows in a new part", { flag: false }),
    dryRun: flag("say what would be done"),
    signal: SIGNAL,
    onProgress: progress("Compacting", "row"),
  } satisfies OptionsOf<CompactOptions>,
  result: object("CompactResult"),
  command: {
    heading: "Upkeep",
    options: { every: duration("<duration>", "keep compacting, with this pause, until stopped") },
    conflicts: [["every", "dryRun"]],
    examples: ["compact archive", "compact s3://das/index --every 10m"],
    says(result: CompactResult, { dryRun }: CompactOptions) {
      const { version, partsRemoved, partsAdded, retractionsRemoved, rowsCancelled } = result;
      if (partsRemoved + retractionsRemoved === 0) return "Nothing to compact.";
      const parts = counted(partsRemoved, "part");
      const cancelled =
        rowsCancelled > 0 ? `, less ${counted(rowsCancelled, "retracted row")}` : "";
      const rows = counted(result.rowsWritten + rowsCancelled, "row") + cancelled;
      return dryRun
        ? `Would compact ${parts} (${rows}).`
        : `Compacted ${parts} (${rows}) into ${partsAdded} as version ${version}.`;
    },
  },
} as const satisfies Question;

export const vacuum = {
  on: "index",
  name: "vacuum",
  help: "Delete the index's files that no retained or tagged snapshot needs",
  options: {
    keep: duration("<duration>", "how much history to keep (default: 7d)"),
    dryRun: flag("list what would be deleted"),
  } satisfies OptionsOf<VacuumOptions>,
  result: object("VacuumResult"),
  command: {
    heading: "Upkeep",
    examples: ["vacuum archive --keep 30d"],
    says({ files, bytes, oldestVersion }: VacuumResult, { dryRun }: VacuumOptions) {
      const amount = `${counted(files.length, "file")} (${formatBytes(bytes)})`;
      if (!dryRun) return `Deleted ${amount}. The oldest version available is ${oldestVersion}.`;
      const total = `Would delete ${amount}. The oldest version available would be ${oldestVersion}.`;
      return [...files, total].join("\n");
    },
  },
} as const satisfies Question;

const VERIFYING = {
  ...ACCESS,
  onProgress: progress("Verifying", "part"),
} satisfies OptionsOf<VerifyOptions>;

export const verifyIndex = {
  on: () => import("../verify.js"),
  name: "verifyIndex",
  help: "Check the log and every retained part, and name what is damaged",
  details: "It works even on an index that does not open. A sound one has no `damage`.",
  arguments: { location: INDEX },
  options: VERIFYING,
  result: object("VerifyResult"),
  python: "verify",
  command: {
    name: "verify",
    heading: "Upkeep",
    options: {
      repair: flag("drop damaged parts, so that `update` scans their sources again"),
      force: flag("let --repair drop sources whose sets it could not restore"),
      dryRun: flag("say what --repair would drop, and what would be lost"),
    },
    examples: ["verify archive", "verify archive --repair"],
  },
} as const satisfies Question;

export const repairIndex = {
  on: () => import("../verify.js"),
  name: "repairIndex",
  help: "Verify, and drop the damaged parts, so that `update` scans their sources again",
  arguments: { location: INDEX },
  options: {
    dryRun: flag("say what would be dropped, and what would be lost"),
    force: flag("drop even sources whose sets it could not restore"),
    beforeDropping: TYPESCRIPT_ONLY,
    ...VERIFYING,
  } satisfies OptionsOf<VerifyOptions & RepairOptions>,
  result: object("RepairResult"),
  python: "repair",
} as const satisfies Question;

export const upgrade = {
  on: "index",
  name: "upgrade",
  help: "Move an index to the newest format, which older releases will refuse",
  result: object("UpgradeResult"),
  command: {
    heading: "Upkeep",
    examples: ["upgrade archive"],
    says: ({ version, previousFormat, format }: UpgradeResult) =>
      previousFormat === format
        ? `The index is in format ${format} already.`
        : `Upgraded from format ${previousFormat} to format ${format} as version ${version}.`,
  },
} as const satisfies Question;

export const remove = {
  on: "selection",
  name: "remove",
  help: "Take out of the index each whole source that has a matching patch",
  details: "No data file is touched.",
  options: { dryRun: flag("say what would be removed") },
  result: object("RemoveResult"),
  command: {
    heading: "Upkeep",
    options: { includeInvalid: SNAPSHOT.includeInvalid },
    examples: ["remove archive 'source_path=arm_1/*' --dry-run"],
  },
} as const satisfies Question;
