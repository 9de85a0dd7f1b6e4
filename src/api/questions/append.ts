/** Committing records that other programs have made. */
import { counted, quoted } from "../../wording.js";
import type { AppendOptions } from "../../write/append.js";
import type { BatchResult } from "../../write/batch.js";
import { ACCESS, ENCODINGS, INDEX, TIME_SPELLING } from "./common.js";
import { choice, flag, progress, tableFile, text, WARNINGS } from "./options.js";
import { type OptionsOf, object, type Question } from "./question.js";

const rows = tableFile("<file>", "JSON Lines, JSON, CSV, Parquet or Arrow; - is standard input");

const options = {
  set: text("<name>", "put every patch in this set"),
  id: text("<key>", "do nothing if a batch with this key has been committed"),
  corrected: flag("the records were exported from this index, and hold the corrections they name"),
  encodings: ENCODINGS,
  decimal: choice([".", ","], "<mark>", "for numbers such as 1.234"),
  ...TIME_SPELLING,
  onProgress: progress("Appending", "patch"),
  onWarning: WARNINGS,
} satisfies OptionsOf<AppendOptions>;

export const appendFile = {
  on: "index",
  name: "appendFile",
  help: "Commit a batch of patch records, all or nothing",
  details: "Writing a source again replaces all its patches.",
  arguments: { rows: { ...rows, help: "a frame, an Arrow table, patch records or a file" } },
  options,
  result: object("BatchResult"),
  python: "append",
} as const satisfies Question;

export const appendToIndex = {
  on: () => import("../files.js"),
  name: "appendToIndex",
  help: "Commit a batch of patch records, all or nothing; creates the index",
  arguments: { index: INDEX, rows },
  options: { ...options, ...ACCESS },
  result: object("BatchResult"),
  python: false,
  command: {
    name: "append",
    heading: "Write",
    examples: [
      "append index patches.jsonl --id night-42",
      "append index survey.csv --date-order dmy",
    ],
    says({ skipped, patches, replaced, version }: BatchResult, { id = "" }: AppendOptions) {
      if (skipped)
        return `Wrote nothing: version ${version} already holds the batch ${quoted(id)}.`;
      const counts = `${counted(patches, "patch")} and replaced ${replaced.toLocaleString("en-US")}`;
      return `Wrote ${counts}. The index is at version ${version}.`;
    },
  },
} as const satisfies Question;
