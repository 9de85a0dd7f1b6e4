/** Takes Parquet files apart into column chunks, and joins chunks into a file. No page is touched. */
import { deserializeTCompactProtocol } from "hyparquet/src/thrift.js";
import { ByteWriter } from "hyparquet-writer/src/bytewriter.js";
import { serializeTCompactProtocol } from "hyparquet-writer/src/thrift.js";

/** The fields that we use, by their numbers in parquet.thrift. */
const FILE = { rows: "field_3", rowGroups: "field_4" } as const;
const GROUP = {
  chunks: "field_1",
  plainBytes: "field_2",
  rows: "field_3",
  start: "field_5",
  bytes: "field_6",
} as const;
const CHUNK = { unusedOffset: "field_2", column: "field_3" } as const;
const COLUMN = {
  path: "field_3",
  plainBytes: "field_6",
  bytes: "field_7",
  dataStart: "field_9",
  dictionaryStart: "field_11",
  statistics: "field_12",
} as const;
const STATISTICS = { nulls: "field_3", max: "field_5", min: "field_6" } as const;

type Struct = ReturnType<typeof deserializeTCompactProtocol>;

export const MAGIC = Buffer.from("PAR1");
/** A file ends with the length of its footer, and the magic again. */
const TRAILER_BYTES = 8;

/** The pages of one column in one row group, and what the footer says of them. */
export interface ColumnChunk {
  pages: Uint8Array;
  metadata: Struct;
}

const viewOf = ({ buffer, byteOffset, length }: Uint8Array) =>
  new DataView(buffer, byteOffset, length);

/** Where the footer begins in a file, or in some last bytes of one. */
export function footerStart(bytes: Uint8Array): number {
  const end = bytes.length - TRAILER_BYTES;
  return end - viewOf(bytes).getUint32(end, true);
}

const footerOf = (bytes: Uint8Array): Struct =>
  deserializeTCompactProtocol({ view: viewOf(bytes), offset: footerStart(bytes) });

function footerBytes(footer: Struct): Uint8Array {
  const writer = new ByteWriter();
  serializeTCompactProtocol(writer, footer);
  writer.appendUint32(writer.offset);
  writer.appendBytes(MAGIC);
  return writer.getBytes();
}

const startOf = (column: Struct): bigint =>
  column[COLUMN.dictionaryStart] ?? column[COLUMN.dataStart];

/** The chunks of each row group. */
export function columnChunks(file: Uint8Array): ColumnChunk[][] {
  return footerOf(file)[FILE.rowGroups].map((group: Struct) =>
    group[GROUP.chunks].map(({ [CHUNK.column]: metadata }: Struct) => {
      const start = Number(startOf(metadata));
      return { pages: file.subarray(start, start + Number(metadata[COLUMN.bytes])), metadata };
    }),
  );
}

/** Where a chunk lies in its file, and the bounds of its values in Parquet's plain encoding. */
export interface ChunkPlace {
  column: string;
  start: number;
  end: number;
  min: Uint8Array | undefined;
  max: Uint8Array | undefined;
  nulls?: bigint | undefined;
}

/** For each row group. `bytes` need only be the end of the file. */
export function chunkPlaces(bytes: Uint8Array): ChunkPlace[][] {
  return footerOf(bytes)[FILE.rowGroups].map((group: Struct) =>
    group[GROUP.chunks].map(({ [CHUNK.column]: metadata }: Struct): ChunkPlace => {
      const start = Number(startOf(metadata));
      return {
        column: Buffer.from(metadata[COLUMN.path][0]).toString(),
        start,
        end: start + Number(metadata[COLUMN.bytes]),
        min: metadata[COLUMN.statistics]?.[STATISTICS.min],
        max: metadata[COLUMN.statistics]?.[STATISTICS.max],
        nulls: metadata[COLUMN.statistics]?.[STATISTICS.nulls],
      };
    }),
  );
}

/** An end for the same file that lists only the row groups at these positions. */
export function footerWithOnly(bytes: Uint8Array, positions: readonly number[]): Uint8Array {
  const footer = footerOf(bytes);
  const groups: Struct[] = positions.map((position) => footer[FILE.rowGroups][position]);
  const rows = groups.reduce((sum, group) => sum + group[GROUP.rows], 0n);
  return footerBytes({ ...footer, [FILE.rowGroups]: groups, [FILE.rows]: rows });
}

/** Gives the bytes of a file, in order. It keeps nothing but the footer. */
export class ChunkJoiner {
  readonly #footer: Struct;
  #offset = BigInt(MAGIC.length);

  /** `empty` is a file with the schema and no rows. */
  constructor(empty: Uint8Array) {
    this.#footer = footerOf(empty);
  }

  start(): Uint8Array {
    return MAGIC;
  }

  rowGroup(rows: number, chunks: readonly ColumnChunk[]): Uint8Array {
    const start = this.#offset;
    let plainBytes = 0n;
    const placed = chunks.map(({ pages, metadata }) => {
      const moved = { ...metadata };
      for (const field of [COLUMN.dataStart, COLUMN.dictionaryStart]) {
        if (field in moved) moved[field] += this.#offset - startOf(metadata);
      }
      this.#offset += BigInt(pages.length);
      plainBytes += metadata[COLUMN.plainBytes];
      return { [CHUNK.unusedOffset]: 0n, [CHUNK.column]: moved };
    });
    this.#footer[FILE.rows] += BigInt(rows);
    this.#footer[FILE.rowGroups].push({
      [GROUP.chunks]: placed,
      [GROUP.plainBytes]: plainBytes,
      [GROUP.rows]: BigInt(rows),
      [GROUP.start]: start,
      [GROUP.bytes]: this.#offset - start,
    });
    return Buffer.concat(chunks.map(({ pages }) => pages));
  }

  end(): Uint8Array {
    return footerBytes(this.#footer);
  }
}
