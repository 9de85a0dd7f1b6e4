/**
 * parquet-wasm decodes a text that fills a whole column once for every row. The footer's statistics
 * give such a text, so its column need not be read.
 */
import { isUtf8 } from "node:buffer";
import type { Data, Field, RecordBatch, Schema } from "apache-arrow";
import { arrow, arrowBatch, arrowData } from "../../encode/arrow.js";
import { type ChunkPlace, chunkPlaces } from "../../encode/chunks/parquet-chunks.js";
import { constantVector } from "../../encode/records/rows.js";
import { widened } from "./blocks/converted.js";

/** Writers shorten longer bounds. */
const MAX_TEXT_BYTES = 31;
const LEAST_ROWS = 4096;

function textIn({ min, max, nulls }: ChunkPlace): string | undefined {
  if (nulls !== 0n || !min || !max || min.length > MAX_TEXT_BYTES) return undefined;
  return Buffer.compare(min, max) === 0 && isUtf8(min) ? Buffer.from(min).toString() : undefined;
}

function repeatedText({ type }: Field, text: string, length: number): Data {
  const { values, valueOffsets } = arrowData(
    constantVector("text", text, length),
    new arrow.Utf8(),
  );
  const offsets = arrow.DataType.isLargeUtf8(type) ? widened(valueOffsets) : valueOffsets;
  return arrow.makeData({ type, length, data: values, valueOffsets: offsets } as never);
}

/** How to read one row group. */
export interface Projection {
  /** The columns to read. */
  columns: string[];
  /** Puts back the others. */
  complete(batch: RecordBatch): RecordBatch;
}

/** Gives the projection of a row group, if it has constant texts. */
export async function projections(
  file: Blob,
  schema: Schema,
): Promise<(group: number, rows: number) => Projection | undefined> {
  const { fields } = schema;
  const names = fields.map(({ name }) => name);
  // Columns are asked for by name, in which a dot means a field of a struct.
  if (new Set(names).size < names.length || names.some((name) => name.includes("."))) {
    return () => undefined;
  }
  const tail = async (bytes: number) => Buffer.from(await file.slice(-bytes).arrayBuffer());
  const groups = chunkPlaces(await tail((await tail(8)).readUInt32LE() + 8));
  return (group, rows) => {
    if (rows < LEAST_ROWS) return undefined;
    const chunks = new Map(groups[group]!.map((chunk) => [chunk.column, chunk]));
    const texts = fields.map(({ name, type }) => {
      const isText = arrow.DataType.isUtf8(type) || arrow.DataType.isLargeUtf8(type);
      return isText ? textIn(chunks.get(name)!) : undefined;
    });
    const columns = names.filter((_, i) => texts[i] === undefined);
    if (columns.length === 0 || columns.length === names.length) return undefined;
    let constants: (Data | undefined)[] = [];
    function complete(batch: RecordBatch): RecordBatch {
      const { numRows } = batch;
      if (!constants.some((data) => data?.length === numRows)) {
        constants = texts.map((text, i) =>
          text === undefined ? undefined : repeatedText(fields[i]!, text, numRows),
        );
      }
      const children = names.map((name, i) => constants[i] ?? batch.getChild(name)!.data[0]!);
      return arrowBatch(schema, numRows, children);
    }
    return { columns, complete };
  };
}
