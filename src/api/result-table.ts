import type * as Arrow from "apache-arrow";
import { invalidInput } from "../errors.js";
import { type Bytes, formatTable, TABLE_FORMATS, type TableFormat } from "../tables/formats.js";
import type { ColumnType, Table } from "../tables/table.js";
import { quoted } from "../wording.js";
import { saveFile } from "./save-file.js";

/** A table in JSON's own types. Times are ISO 8601 text, and durations are nanoseconds as text. */
export interface JsonTable {
  columns: { name: string; type: ColumnType }[];
  rows: Record<string, unknown>[];
}

/** Runs the query. `brief` asks for only what fits a terminal. */
type OpenTable = (options: { brief: boolean }) => Promise<Table & { close?(): Promise<void> }>;

/** The formats in which an answer is not plain rows and columns, such as nested patch records. */
type OwnLayouts = Partial<Record<TableFormat, () => Promise<Bytes | Iterable<string>>>>;

/** An answer with rows and columns. Making one reads nothing, and each use runs its query. */
export class ResultTable {
  readonly #open: OpenTable;
  readonly #layouts: OwnLayouts;

  /** @internal */
  constructor(open: OpenTable, layouts: OwnLayouts = {}) {
    this.#open = open;
    this.#layouts = layouts;
  }

  async *#read<T>(convert: (table: Table) => AsyncIterable<T>, brief = false): AsyncIterable<T> {
    const table = await this.#open({ brief });
    try {
      yield* convert(table);
    } finally {
      await table.close?.();
    }
  }

  /** Streams what the command prints with this `--format`. */
  async *bytes(format: TableFormat): AsyncIterable<string | Uint8Array> {
    if (!TABLE_FORMATS.includes(format)) {
      const known = TABLE_FORMATS.join(", ");
      throw invalidInput(`There is no format ${quoted(String(format))}. Use one of ${known}.`);
    }
    const layout = this.#layouts[format];
    if (layout) yield* await layout();
    else yield* this.#read((table) => formatTable(table, format), format === "table");
  }

  /** The file appears only once it is whole. */
  save(path: string, format: TableFormat): Promise<void> {
    return saveFile(path, this.bytes(format));
  }

  /** There is always one batch, so that an empty table has its schema. Lists are JSON text. */
  async *arrowBatches(): AsyncIterable<Arrow.RecordBatch> {
    const { arrowBatches } = await import("../tables/arrow.js");
    yield* this.#read(arrowBatches);
  }

  async toArrow(): Promise<Arrow.Table> {
    const { arrow } = await import("../encode/arrow.js");
    const batches: Arrow.RecordBatch[] = [];
    for await (const batch of this.arrowBatches()) batches.push(batch);
    return new arrow.Table(batches);
  }

  async toJson(): Promise<JsonTable> {
    const { jsonRows } = await import("../tables/write/json.js");
    const json: JsonTable = { columns: [], rows: [] };
    const groups = this.#read((table) => {
      json.columns = table.columns.map(({ name, type }) => ({ name, type }));
      return jsonRows(table);
    });
    for await (const rows of groups) json.rows.push(...(rows as JsonTable["rows"]));
    return json;
  }
}
