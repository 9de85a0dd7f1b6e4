/** Finds the rows in which two snapshots differ, reading only the parts that the commits between them touched. */
import type { Catalog } from "../catalog/catalog.js";
import { isManifest } from "../catalog/layout.js";
import { outlineOf, type Snapshot } from "../catalog/snapshot.js";
import { overlapping } from "../encode/paths.js";
import { distinctSchemas } from "../encode/schema.js";
import type { PartEntry } from "../encode/summary.js";
import { allOf, anyOf, oneOf, type Predicate, prune, within } from "../engine/predicate.js";
import { relationSql, unionAll } from "../engine/relation.js";
import type { FilteredParts } from "../engine/sorted.js";
import { SQL, type Sql, sqlName } from "../engine/sql.js";
import { roleOf } from "../model/keys.js";
import type { Store } from "../store/store.js";

/** Every row that only one of two snapshots has is among these. Rows that upkeep rewrote are on both sides. */
export interface Suspects {
  before: FilteredParts[];
  after: FilteredParts[];
}

function onlyIn(some: readonly PartEntry[], others: readonly PartEntry[]): PartEntry[] {
  const files = new Set(others.map(({ file }) => file));
  return some.filter(({ file }) => !files.has(file));
}

/** The two snapshots, with only those manifests opened that may hold a row in which they differ. */
export function openDiffering(catalog: Catalog, before: Snapshot, after: Snapshot) {
  const [a, b] = [outlineOf(before), outlineOf(after)];
  const retractions = [
    ...onlyIn(a.retractions, b.retractions),
    ...onlyIn(b.retractions, a.retractions),
  ];
  const sets = oneOf("set", invalidatedBetween(a, b));
  const open = (own: Snapshot, other: Snapshot) => {
    const manifests = own.parts.filter(isManifest);
    const touched = [
      ...onlyIn(manifests, other.parts),
      ...overlapping(manifests, retractions),
      ...prune(manifests, sets),
    ];
    return catalog.withParts(own, [...new Set(touched)]);
  };
  return Promise.all([open(a, b), open(b, a)]);
}

const invalidatedBetween = (before: Snapshot, after: Snapshot): string[] =>
  [...after.invalidSets].filter((set) => !before.invalidSets.has(set));

/** The snapshots come from `openDiffering`. `where` gives the rows of each that are of interest. */
export function suspectRows(
  store: Store,
  [before, after]: readonly [Snapshot, Snapshot],
  where: (snapshot: Snapshot) => Predicate,
): Suspects {
  const retractions = [
    ...onlyIn(before.retractions, after.retractions),
    ...onlyIn(after.retractions, before.retractions),
  ];
  const paths = relationSql(
    store,
    { parts: retractions, retractions: [] },
    { columns: ["source_path"] },
  );
  const isRetracted = allOf([
    anyOf(
      retractions.flatMap((file) =>
        file.paths.map(([first, last]) => within("source_path", first, last)),
      ),
    ),
    { op: "sql", key: "source_path", sql: (column) => SQL`${column("source_path")} IN (${paths})` },
  ]);
  const isTouched = anyOf([isRetracted, oneOf("set", invalidatedBetween(before, after))]);
  const side = (own: Snapshot, other: Snapshot): FilteredParts[] => {
    const alone = onlyIn(own.parts, other.parts);
    const groups = [
      { parts: alone, where: where(own) },
      { parts: onlyIn(own.parts, alone), where: allOf([where(own), isTouched]) },
    ];
    return groups
      .map(({ parts, where }) => ({
        store,
        parts: prune(parts, where),
        retractions: own.retractions,
        where,
      }))
      .filter(({ parts }) => parts.length > 0);
  };
  return { before: side(before, after), after: side(after, before) };
}

export const IDENTITY = ["base_uri", "source_path", "source_patch_id"];

/** The other fixed columns say how a row was written, and nothing about its patch. */
const COMPARED_FIELDS = [
  ...["source_path", "source_format", "format_version", "size_bytes", "fingerprint"],
  ...["set", "condition", "dims", "shape", "correction_ids"],
];

/**
 * A SELECT of the suspects, each with these columns, `is_after`, and a `content` that is equal for a
 * patch that has not changed. Undefined if there are no suspects.
 */
export function suspectsSql(
  { before, after }: Suspects,
  columns: readonly string[],
): Sql | undefined {
  const all = [...before, ...after];
  if (all.length === 0) return undefined;
  const stored = distinctSchemas(all.flatMap(({ parts }) => parts)).flatMap((schema) => [
    ...schema.keys(),
  ]);
  const compared = [...new Set(stored)].filter(
    (key) => roleOf(key).scope !== "fixed" || COMPARED_FIELDS.includes(key),
  );
  // A copy has new mtimes, which say nothing where the content is known.
  const content = `hash(${compared.map(sqlName).join(", ")}, if(fingerprint IS NULL, mtime_ns, NULL))`;
  const isCompared = before.length > 0 && after.length > 0;
  const read = [
    ...new Set([...columns, ...(isCompared ? [...compared, "fingerprint", "mtime_ns"] : [])]),
  ];
  return unionAll(
    all.map(
      (rows) => SQL`SELECT ${columns.map(sqlName).join(", ")}, ${after.includes(rows)} AS is_after,
        ${isCompared ? content : 0} AS content
        FROM (${relationSql(rows.store, rows, { columns: read, where: rows.where })})`,
    ),
  );
}
