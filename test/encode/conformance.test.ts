import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tableFromIPC } from "apache-arrow";
import fc from "fast-check";
import { readSchema } from "parquet-wasm";
import { describe, expect, test } from "vitest";
import { encodeRecords } from "../../src/encode/parts.js";
import { queryRows } from "../../src/engine/duckdb.js";
import { packed } from "../../src/model/codecs/packed.js";
import { plain } from "../../src/model/codecs/plain.js";
import { formatTime, parseTime } from "../../src/model/time.js";
import { parseTag } from "../../src/model/types.js";
import { collect, int64 } from "../support/records.js";
import { scratchFolder } from "../support/scratch.js";

const vectors = (name) =>
  JSON.parse(readFileSync(new URL(`../../spec/vectors/${name}.json`, import.meta.url), "utf8"));

const hex = (bytes) => Buffer.from(bytes).toString("hex");

describe("value vectors", () => {
  const { int64: numbers, times } = vectors("values");

  test.each(numbers)("$value", ({ value, version_0, version_1 }) => {
    for (const [codec, bytes] of [
      [plain, version_0],
      [packed, version_1],
    ]) {
      expect(hex(codec.encode(BigInt64Array.of(BigInt(value))))).toBe(bytes);
      expect([...codec.decode(Buffer.from(bytes, "hex"))]).toEqual([BigInt(value)]);
    }
    expect(packed.formatBound(BigInt(value))).toBe(version_1);
  });

  test.each(times)("$text", ({ text, value }) => {
    expect(parseTime(text)).toBe(BigInt(value));
    expect(formatTime(BigInt(value))).toBe(text);
  });
});

test("packed bytes sort as their values do", () => {
  fc.assert(
    fc.property(int64, int64, (a, b) => {
      const bytes = packed.encode(BigInt64Array.of(a, b));
      expect(Buffer.compare(bytes.subarray(0, 8), bytes.subarray(8))).toBe(+(a > b) - +(a < b));
    }),
    { numRuns: 2000 },
  );
});

test.each(["sh.duration.0", "sh.duration.1"])("SQL and TypeScript decode %s alike", async (tag) => {
  const { codec, version } = parseTag(tag);
  const values = fc.array(int64, { minLength: 1, maxLength: 50 });
  await fc.assert(
    fc.asyncProperty(values, async (values) => {
      const records = values.map((value, i) => ({
        source_path: String(i).padStart(3, "0"),
        attrs: { d: { kind: "duration", value } },
      }));
      const { file } = await writePart(records, { encodings: { duration: version } });
      const column = `"attr:d:duration${version ? "@1" : ""}"`;
      const rows = await queryRows(
        [],
        `SELECT ${codec.decodeSql(column)} AS value,
          ${column} >= ${codec.literalSql(values[0])} AS above FROM '${file}'`,
      );
      expect(rows).toEqual(values.map((value) => ({ value, above: value >= values[0] })));
      expect([...codec.decode(codec.encode(BigInt64Array.from(values)))]).toEqual(values);
      expect(values.map((value) => codec.parseBound(codec.formatBound(value)))).toEqual(values);
    }),
    { numRuns: 25 },
  );
});

async function writePart(records, options) {
  const [part] = await collect(encodeRecords(records, { batch: 1n, indexedNs: 0n, ...options }));
  const file = join(scratchFolder(), "part.parquet");
  writeFileSync(file, part.bytes);
  return { file, ...part };
}

describe("the part vector", async () => {
  const { records, batch, indexed_ns, columns } = vectors("part");
  const stamp = { batch: BigInt(batch), indexedNs: BigInt(indexed_ns) };
  const { file, bytes, summary } = await writePart(records, stamp);
  const tags = Object.fromEntries(Object.entries(columns).map(([name, { type }]) => [name, type]));

  test("has each column's tag on its Arrow field and in its summary", () => {
    const { fields } = tableFromIPC(readSchema(bytes).intoIPCStream()).schema;
    const onFields = fields.map(({ name, metadata }) => [
      name,
      metadata.get("ARROW:extension:name"),
    ]);
    expect(Object.fromEntries(onFields)).toEqual(tags);
    expect(Object.fromEntries(summary.columns.map(({ name, type }) => [name, type]))).toEqual(tags);
  });

  test.each(Object.entries(columns))("holds %s", async (name, { type, values }) => {
    const asText = type.endsWith(".1") ? "lower(hex(c))" : /stamp/.test(type) ? "epoch_ns(c)" : "c";
    const sql = `SELECT ${asText}::VARCHAR AS value FROM (SELECT "${name}" AS c FROM '${file}')`;
    expect((await queryRows([], sql)).map((row) => row.value)).toEqual(values);
  });

  test("is compressed, with statistics and a format version", async () => {
    const chunks = `SELECT DISTINCT compression, stats_min_value IS NOT NULL AS bounded
      FROM parquet_metadata('${file}')`;
    expect(await queryRows([], chunks)).toEqual([{ compression: "ZSTD", bounded: true }]);
    const format = `SELECT decode(value) AS format FROM parquet_kv_metadata('${file}')
      WHERE key = 'spoolhouse.part_format'`;
    expect(await queryRows([], format)).toEqual([{ format: "1" }]);
  });
});

test("an unknown tag is named", () => {
  expect(() => parseTag("sh.time.2")).toThrow(/"sh.time.2".*Upgrade/);
});
