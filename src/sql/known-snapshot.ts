/** Hands the views a snapshot that the catalog has read already, in place of `replay.ts`. */

import { type Ledger, setRecordSchema } from "../catalog/checkpoints/ledger.js";
import { correctionSchema, correctionsOf } from "../catalog/features/corrections.js";
import { geometries, geometriesOf } from "../catalog/features/geometries.js";
import { products, productsOf } from "../catalog/features/products.js";
import { setLossesSchema } from "../catalog/features/sets.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { distinctSchemas, type SchemaColumn } from "../encode/schema.js";
import type { PartEntry } from "../encode/summary.js";
import { filesSql, joinSql, SQL, type Sql, sqlText } from "../engine/sql.js";
import type { Store } from "../store/store.js";
import { SET_RECORD, SNAPSHOT, shapeSql } from "./shapes.js";

const fromJson = (value: unknown, shape: object): string =>
  `from_json(${sqlText(JSON.stringify(value))}, ${shapeSql(shape)})`;

/** `paths` are SQL for the lists of files that the views read. */
export function knownSnapshot(
  store: Store,
  snapshot: Snapshot,
  paths: { parts: Sql; retractions: Sql; geometries?: Sql },
  isNeeded: (column: SchemaColumn) => boolean = () => true,
): Sql {
  const files = (parts: readonly PartEntry[]) => ({
    rows: parts.reduce((sum, part) => sum + part.rows, 0),
  });
  const columns = distinctSchemas([...snapshot.parts, ...snapshot.retractions])
    .flatMap((schema) => [...schema.values()])
    .filter(isNeeded)
    .map(({ stored: { name, type, overflow } }) => ({ name, type, overflow }));
  const json = {
    location: store.location,
    version: snapshot.version,
    format_version: snapshot.format.formatVersion,
    time_ns: String(snapshot.timeNs),
    writer: snapshot.writer,
    archive_root: snapshot.archiveRoot,
    parts: files(snapshot.parts),
    retractions: files(snapshot.retractions),
    columns: [...new Map(columns.map((column) => [JSON.stringify(column), column])).values()],
    invalid_sets: [...snapshot.invalidSets],
    products: products.state.toJson(productsOf(snapshot)),
    geometries: geometries.state.toJson(geometriesOf(snapshot)),
    matching_sets: snapshot.featureState?.matching_sets ?? [],
    rescans: snapshot.featureState?.rescans ?? [],
    set_contents: setLossesSchema.toJson(snapshot.featureState?.set_contents ?? []),
    corrections: correctionsOf(snapshot).map(correctionSchema.toJson),
  };
  const listed = (name: "parts" | "retractions") =>
    SQL`${name} := struct_update(known.${name}, paths := ${paths[name]}::VARCHAR[])`;
  return SQL`SET VARIABLE spoolhouse_snapshot = (
    SELECT struct_update(known, ${listed("parts")}, ${listed("retractions")},
      geometry_paths := (${paths.geometries ?? "[]"})::VARCHAR[])
    FROM (SELECT ${fromJson(json, SNAPSHOT)} AS known))`;
}

export function knownSets(sets: Ledger["sets"]): string {
  const records = [...sets.values()].map(setRecordSchema.toJson);
  return `CREATE OR REPLACE TEMP TABLE spoolhouse_sets AS
    SELECT unnest(${fromJson(records, [SET_RECORD])}, max_depth := 2)`;
}

/** The paths of the geometries' tables, by id. They are checked, and fetched, as parts are. */
export function geometryPaths(store: Store, snapshot: Snapshot): Sql {
  const lists = geometriesOf(snapshot).map(({ definition: { table, rows }, reverted }) => {
    const part = { ...table, rows, columns: [], counts: [], min: [], max: [], paths: [] };
    return reverted ? "['']" : filesSql({ store, parts: [part] });
  });
  return SQL`flatten([${joinSql(["[]::VARCHAR[]", ...lists], ", ")}])`;
}
