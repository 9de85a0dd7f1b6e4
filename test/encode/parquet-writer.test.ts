import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { arrow } from "../../src/encode/arrow.js";
import { ParquetWriter, parquet, wholeFile } from "../../src/encode/parquet-writer.js";
import { nullVector, setValue } from "../../src/encode/records/rows.js";
import { queryRows } from "../../src/engine/duckdb.js";
import { parseTag } from "../../src/model/types.js";
import { int64, text } from "../support/records.js";
import { scratchFolder } from "../support/scratch.js";

const TYPES = [
  ["sh.str.0", new arrow.Utf8(), text],
  ["sh.bool.0", new arrow.Bool(), fc.boolean()],
  ["sh.float.0", new arrow.Float64(), fc.constantFrom(0, -0, Number.NaN, 1.5)],
  ["sh.int.0", new arrow.Int64(), int64],
  ["sh.time.1", new arrow.FixedSizeBinary(8), int64],
];
const ROWS = 10;

const layout = {
  columns: TYPES.map(([tag, type], i) => ({
    field: new arrow.Field(`c${i}`, type, true, new Map([["tag", tag]])),
    type: parseTag(tag),
    variedEncoding: parquet.Encoding.PLAIN,
  })),
  rowGroupRows: 4,
  footerKeys: new Map([["key", "value"]]),
};

const vectors = TYPES.map(([tag, , value]) =>
  fc.array(fc.option(value), { minLength: 1, maxLength: 2 }).map((values) => {
    const vector = nullVector(parseTag(tag).layout, ROWS);
    for (let row = 0; row < ROWS; row++) {
      const one = values[row % values.length];
      if (one !== null) setValue(vector, row, one);
    }
    if (vector.layout === "text" && values.length === 1) vector.codes.fill(vector.codes[0]);
    return vector;
  }),
);

async function content(bytes) {
  const file = join(scratchFolder(), "file.parquet");
  writeFileSync(file, bytes);
  return [
    await queryRows([], `FROM '${file}'`),
    await queryRows(
      [],
      `SELECT row_group_id, row_group_num_rows, path_in_schema, num_values, compression,
         stats_min_value, stats_max_value, stats_null_count FROM parquet_metadata('${file}')`,
    ),
    await queryRows([], `SELECT key, value FROM parquet_kv_metadata('${file}')`),
    parquet.readParquet(bytes).intoIPCStream(),
  ];
}

test("a file joined from chunks reads as one that is written whole", async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(...vectors), { minLength: 1, maxLength: 2 }),
      async (pieces) => {
        const writer = new ParquetWriter(layout);
        const joined = Buffer.concat([writer.start(), ...writer.rowGroups(pieces), writer.end()]);
        expect(await content(joined)).toEqual(await content(wholeFile(layout, pieces)));
      },
    ),
    { numRuns: 30 },
  );
});
