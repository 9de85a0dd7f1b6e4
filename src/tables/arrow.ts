import type * as Arrow from "apache-arrow";
import { arrow, arrowBatch, arrowData } from "../encode/arrow.js";
import { nullVector, type RowBatch } from "../encode/records/rows.js";
import { layoutOf } from "../model/types.js";
import type { ColumnType, Table } from "./table.js";

/** Plain types that every Arrow reader knows. Times are zoneless, in UTC. */
const ARROW_TYPES: Record<ColumnType, () => Arrow.DataType> = {
  str: () => new arrow.Utf8(),
  json: () => new arrow.Utf8(),
  bool: () => new arrow.Bool(),
  int: () => new arrow.Int64(),
  float: () => new arrow.Float64(),
  time: () => new arrow.TimestampNanosecond(),
  duration: () => new arrow.DurationNanosecond(),
};

/** Field metadata that lets `append` tell exactly what a column was. */
export const KEY_METADATA = "spoolhouse.key";

export function arrowSchema(columns: Table["columns"]): Arrow.Schema {
  return new arrow.Schema(
    columns.map(({ name, type, key }) => {
      const metadata = new Map(key === undefined ? [] : [[KEY_METADATA, key]]);
      return new arrow.Field(name, ARROW_TYPES[type](), true, metadata);
    }),
  );
}

/** There is always one, so that an empty table has its schema. */
export async function* arrowBatches({ columns, batches }: Table): AsyncIterable<Arrow.RecordBatch> {
  const schema = arrowSchema(columns);
  let last: { batch: RowBatch; children: Arrow.Data[] } | undefined;
  const convert = (batch: RowBatch): Arrow.RecordBatch => {
    const children = columns.map(({ name, type }, i) => {
      const vector = batch.columns.get(name);
      // Constant and absent columns repeat from batch to batch.
      if (last?.batch.rows === batch.rows && last.batch.columns.get(name) === vector) {
        return last.children[i]!;
      }
      return arrowData(vector ?? nullVector(layoutOf(type), batch.rows), schema.fields[i]!.type);
    });
    last = { batch, children };
    return arrowBatch(schema, batch.rows, children);
  };
  let empty = true;
  for await (const batch of batches) {
    empty = false;
    yield convert(batch);
  }
  if (empty) yield convert({ rows: 0, columns: new Map() });
}
