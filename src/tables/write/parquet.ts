import {
  type ParquetColumn,
  ParquetWriter,
  parquet,
  type Slab,
  wholeFile,
} from "../../encode/parquet-writer.js";
import { nullVector } from "../../encode/records/rows.js";
import { versionToWrite } from "../../model/types.js";
import { arrowSchema } from "../arrow.js";
import type { Table } from "../table.js";

/** The writer holds one row group in memory. */
const ROW_GROUP_ROWS = 122_880;

function parquetColumns({ columns }: Table): ParquetColumn[] {
  return arrowSchema(columns).fields.map((field, i) => ({
    field,
    type: versionToWrite(columns[i]!.type, { time: 0, duration: 0 }),
    // Every reader knows it.
    variedEncoding: parquet.Encoding.PLAIN,
  }));
}

export async function* parquetFile(table: Table): AsyncIterable<Uint8Array> {
  const layout = { columns: parquetColumns(table), rowGroupRows: ROW_GROUP_ROWS };
  let writer: ParquetWriter | undefined;
  let slabs: Slab[] = [];
  let rows = 0;
  for await (const batch of table.batches) {
    if (rows > 0 && rows + batch.rows > ROW_GROUP_ROWS) {
      if (!writer) {
        writer = new ParquetWriter(layout);
        yield writer.start();
      }
      yield* writer.rowGroups(slabs);
      [slabs, rows] = [[], 0];
    }
    if (batch.rows === 0) continue;
    rows += batch.rows;
    slabs.push(
      layout.columns.map(
        ({ field, type }) => batch.columns.get(field.name) ?? nullVector(type.layout, batch.rows),
      ),
    );
  }
  if (!writer) return yield wholeFile(layout, slabs);
  yield* writer.rowGroups(slabs);
  yield writer.end();
}
