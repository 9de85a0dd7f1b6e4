/** Picks out the rows that an older scanner gave. */
import { allOf, anyOf, not, oneOf, type Predicate, present, within } from "../engine/predicate.js";
import {
  ALL_SCANNERS_VERSION,
  SCANNER_VERSIONS,
  UNVERSIONED_FORMATS,
} from "../formats/versions.js";
import { groupBy } from "../model/group-by.js";
import { isAppendedSql } from "../write/batch-numbers.js";

/** The rows of sources that no scanner could read. */
export const UNTAKEN = oneOf("source_status", ["failed", "unknown"]);
const before = (version: number) => within("scanner_version", undefined, BigInt(version - 1));

/** The rows that a scan wrote before versions were stored. */
const UNVERSIONED: Predicate = allOf([
  not(present("scanner_version")),
  not(present("scanner")),
  present("mtime_ns"),
  { op: "sql", key: "batch", sql: (column) => `NOT (${isAppendedSql(column("batch"))})` },
]);

export const OLDER_ROWS: Predicate = anyOf([
  allOf([UNVERSIONED, anyOf([UNTAKEN, oneOf("source_format", UNVERSIONED_FORMATS)])]),
  allOf([UNTAKEN, before(ALL_SCANNERS_VERSION)]),
  ...groupBy(Object.entries(SCANNER_VERSIONS), ([, version]) => String(version)).map((formats) =>
    allOf([
      before(formats[0]![1]),
      oneOf(
        "source_format",
        formats.map(([name]) => name),
      ),
    ]),
  ),
]);
