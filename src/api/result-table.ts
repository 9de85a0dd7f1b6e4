import type * as Arrow from "apache-arrow";
import { invalidInput } from "../errors.js";
import { type Bytes, formatTable, TABLE_FORMATS, type TableFormat } from "../tables/formats.js";
import { type ColumnType, type Table, tableOf } from "../tables/table.js";
import { type JsonTable, toJsonTable } from "../tables/write/json.js";
import { quoted } from "../wording.js";
import { saveFile } from "./save-file.js";

/** A table's rows, in memory. */
export interface GatheredTable {
  /** How many there are. */
  rows: number;
  /** About how much memory they hold. */
  bytes: number;
  /** The rows from `from` up to, but not including, `to`. */
  slice(from?: number, to?: number): ResultTable;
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

  async *#stream<T>(convert: (table: Table) => AsyncIterable<T>, brief = false): AsyncIterable<T> {
    const table = await this.#open({ brief });
    try {
      yield* convert(table);
    } finally {
      await table.close?.();
    }
  }

  async #consume<T>(work: (table: Table) => Promise<T>): Promise<T> {
    const table = await this.#open({ brief: false });
    try {
      return await work(table);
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
    else yield* this.#stream((table) => formatTable(table, format), format === "table");
  }

  /** The file appears only once it is whole. */
  save(path: string, format: TableFormat): Promise<void> {
    return saveFile(path, this.bytes(format));
  }

  /** There is always one batch, so that an empty table has its schema. Lists are JSON text. */
  async *arrowBatches(): AsyncIterable<Arrow.RecordBatch> {
    const { arrowBatches } = await import("../tables/arrow.js");
    yield* this.#stream(arrowBatches);
  }

  async toArrow(): Promise<Arrow.Table> {
    const { arrow } = await import("../encode/arrow.js");
    const batches: Arrow.RecordBatch[] = [];
    for await (const batch of this.arrowBatches()) batches.push(batch);
    return new arrow.Table(batches);
  }

  toJson(): Promise<JsonTable> {
    return this.#consume(toJsonTable);
  }

  /** Runs the query once and keeps its rows. It fails as soon as there are more than `maxRows`. */
  async gather({ maxRows = Infinity }: { maxRows?: number } = {}): Promise<GatheredTable> {
    const { gatherTable, sliceTable } = await import("../tables/gather.js");
    const gathered = await this.#consume((table) => gatherTable(table, maxRows));
    return {
      rows: gathered.rows,
      bytes: gathered.bytes,
      slice: (from = 0, to = Infinity) =>
        new ResultTable(async () => sliceTable(gathered, from, to)),
    };
  }
}

/** A table of plain objects, with these properties as its columns. */
export function tableFromRows<Row extends object>(
  columns: { [Name in keyof Row]?: ColumnType },
  rows: readonly Row[],
): ResultTable {
  return new ResultTable(async () => tableOf(columns, rows));
}
