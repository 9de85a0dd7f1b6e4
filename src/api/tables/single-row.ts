import { type ColumnTypes, tableOf } from "../../tables/table.js";
import { jsonRows } from "../../tables/write/json.js";
import { ResultTable } from "../result-table.js";

interface SingleRow<Row> {
  row: Row;
  columns: ColumnTypes<Row>;
  /** How a terminal shows it; by default a line for each column. */
  lines?(): Promise<Iterable<string>>;
}

/** An answer that is one object: in JSON it is no list, and a terminal shows it as labelled lines. */
export function singleRowTable<Row extends object>(
  read: () => Promise<SingleRow<Row>>,
): ResultTable {
  const open = async () => {
    const { row, columns } = await read();
    return tableOf(columns, [row]);
  };
  async function* indentedJson(): AsyncIterable<string> {
    for await (const [row] of jsonRows(await open())) yield `${JSON.stringify(row, null, 2)}\n`;
  }
  return new ResultTable(open, {
    json: async () => indentedJson(),
    async table() {
      const { row, columns, lines } = await read();
      return (
        lines?.() ?? (await import("../../render/labelled-lines.js")).labelledLines(columns, row)
      );
    },
  });
}
