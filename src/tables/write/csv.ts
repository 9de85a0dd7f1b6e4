import { stringify } from "csv-stringify/sync";
import { formatDuration, formatTime } from "../../encode/time.js";
import { mapCells, type Table } from "../table.js";

export async function* csvLines({ columns, batches }: Table): AsyncIterable<string> {
  const options = { escape_formulas: true };
  yield stringify([columns.map(({ name }) => name)], options);
  for await (const batch of batches) {
    const rows = mapCells(columns, batch, (value, { type }) => {
      if (type === "time") return formatTime(value as bigint);
      if (type === "duration") return formatDuration(value as bigint);
      return type === "bool" ? String(value) : value;
    });
    yield stringify(rows, options);
  }
}
