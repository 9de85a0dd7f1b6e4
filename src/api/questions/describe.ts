/** What an index holds. */
import type { CommitInfo } from "../../read/listings/commits.js";
import type { Failure } from "../../read/listings/failures.js";
import type { Field } from "../../read/listings/fields.js";
import type { IndexInfo } from "../../read/listings/info.js";
import { SNAPSHOT } from "./common.js";
import { flag, when, wholeNumber } from "./options.js";
import { type Question, row, rows } from "./question.js";

export const info = {
  on: "index",
  name: "info",
  help: "Show the index's totals",
  options: SNAPSHOT,
  result: row<IndexInfo>("IndexInfo", {
    location: "str",
    archive: "str",
    version: "int",
    committed: "time",
    sources: "int",
    patches: "int",
    observations: "int",
    empty_sources: "int",
    failed_sources: "int",
    unknown_files: "int",
    time_min: "time",
    time_max: "time",
    parts: "int",
    retraction_parts: "int",
    bytes: "int",
    encodings: "json",
  }),
  command: { heading: "Describe", leads: true, examples: ["info archive --format json"] },
} as const satisfies Question;

export const fields = {
  on: "index",
  name: "fields",
  help: "List the names that selectors can use, with their kinds, units and ranges",
  options: SNAPSHOT,
  result: rows<Field>("Field", {
    name: "str",
    scope: "str",
    kind: "str",
    units: "str",
    patches: "int",
    min: "str",
    max: "str",
  }),
  route: true,
  command: { heading: "Describe", examples: ["fields archive"] },
} as const satisfies Question;

export const failures = {
  on: "index",
  name: "failures",
  help: "List the files that could not be scanned, with the reasons",
  options: { asOf: SNAPSHOT.asOf, unknown: flag("also list the files of no known format") },
  result: rows<Failure>("Failure", {
    base_uri: "str",
    source_path: "str",
    mtime_ns: "time",
    size_bytes: "int",
    reason: "str",
  }),
  route: true,
  command: { heading: "Describe", options: SNAPSHOT, examples: ["failures archive"] },
} as const satisfies Question;

export const log = {
  on: "index",
  name: "log",
  help: "List the commits, newest first",
  options: {
    asOf: when("<when>", "start from this version, time or tag"),
    limit: wholeNumber("<n>", "only the newest n"),
  },
  result: rows<CommitInfo>("CommitInfo", {
    version: "int",
    time: "time",
    operation: "str",
    patches: "int",
    replaced: "int",
    removed: "int",
    parts_added: "int",
    parts_removed: "int",
    id: "str",
    writer: "str",
  }),
  route: true,
  command: { heading: "Describe", examples: ["log archive --limit 10"] },
} as const satisfies Question;
