/** Picks out an archive's rows in the index. */
import type { Snapshot } from "../catalog/snapshot.js";
import { pathRanges } from "../encode/paths.js";
import { allOf, anyOf, not, oneOf, type Predicate, present, within } from "../engine/predicate.js";
import { type LiveRows, relationSql } from "../engine/relation.js";
import { sqlText } from "../engine/sql.js";
import { IS_DERIVED } from "../read/query.js";
import type { Store } from "../store/store.js";

/**
 * Paths that no listing includes: absolute paths, URLs, hidden files and those above the root.
 * Their absence does not mean that they have gone.
 */
export const UNLISTED_PATH = /^\/|:\/\/|^[A-Za-z]:[\\/]|^\..|\/\./;

export const isListable = (path: string): boolean => !UNLISTED_PATH.test(path);

/** The rows of one archive, or of one file or folder in it. */
export function rowsOfArchive(baseUri: string | undefined, under?: string): Predicate {
  return allOf([
    baseUri === undefined ? not(present("base_uri")) : oneOf("base_uri", [baseUri]),
    not(IS_DERIVED),
    under === undefined ||
      anyOf([
        oneOf("source_path", [under]),
        // "0" is the character after "/".
        allOf([
          within("source_path", `${under}/`, `${under}0`),
          not(oneOf("source_path", [`${under}0`])),
        ]),
      ]),
  ]);
}

/** The rows of these sources of one archive. */
export const rowsAt = (baseUri: string | undefined, paths: readonly string[]): Predicate =>
  allOf([
    rowsOfArchive(baseUri),
    // A few ranges rule most parts out far sooner than thousands of paths do.
    anyOf(pathRanges(paths).map(([first, last]) => within("source_path", first, last))),
    oneOf("source_path", paths),
  ]);

/** A scan leaves alone a source with such a row: one of an invalid set, or an analyser's observation. */
export const frozenRows = ({ invalidSets }: Snapshot): Predicate =>
  anyOf([present("condition"), oneOf("set", [...invalidSets])]);

/** The rows that have something to lose if their file is moved. */
export const IN_SET_OR_CORRECTED = anyOf([present("set"), present("correction_ids")]);

export const pathsSql = (store: Store, rows: LiveRows, where: Predicate = true) =>
  relationSql(store, rows, { columns: ["source_path"], where });

export const inSql = (value: string, texts: Iterable<string>) =>
  `${value} IN (${[...texts].map(sqlText).join(", ") || "NULL"})`;
