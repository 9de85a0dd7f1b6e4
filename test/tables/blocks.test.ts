import * as arrow from "apache-arrow";
import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeRecords } from "../../src/encode/parts.js";
import { checkedRows, RecordBlock } from "../../src/encode/records/record-block.js";
import { INT64_MAX, TIME_MAX } from "../../src/model/time.js";
import { KEY_METADATA } from "../../src/tables/arrow.js";
import { readArrow } from "../../src/tables/read/arrow.js";
import { collect } from "../support/records.js";

const ROWS = 96;
const STAMP = { batch: 1n, indexedNs: 0n };

const built = (type) => (values) => arrow.vectorFromArray(values, type).data[0];
const int64s = (type) => (values) =>
  arrow.makeData({
    type,
    data: new type.ArrayType(values.map((value) => value ?? 7n)),
    nullBitmap: arrow.util.packBools(values.map((value) => value !== null)),
  });
const listOf = (type) => built(new arrow.List(new arrow.Field("item", type, true)));
const TEXTS = [
  built(new arrow.Utf8()),
  built(new arrow.LargeUtf8()),
  built(new arrow.Dictionary(new arrow.Utf8(), new arrow.Int32())),
];
const INTS = [int64s(new arrow.Int64())];
const FLOATS = [built(new arrow.Float64()), built(new arrow.Float32())];
const TIMES = [int64s(new arrow.TimestampNanosecond()), int64s(new arrow.TimestampSecond())];
const SPANS = [int64s(new arrow.DurationNanosecond()), int64s(new arrow.DurationMillisecond())];

/** By name: the ways to store it, its usual value, and values that are refused or read otherwise. */
const COLUMNS = {
  source_path: [TEXTS, (n) => `a/${n >> 1}.h5`, ["", "total", "s3://a:b@c/d", "é", "a/0.h5"]],
  source_patch_id: [TEXTS, (n) => `${n}`, ["", "0"]],
  base_uri: [TEXTS, (n) => `s3://${n % 2}`, ["", "http://a:b@c"]],
  mtime_ns: [[...INTS, ...TIMES], (n) => BigInt(20240101 + n), [INT64_MAX, -1n]],
  size_bytes: [INTS, BigInt, [-1n, 2n ** 53n]],
  condition: [TEXTS, (n) => `qc.${n % 2}`, ["a b"]],
  set: [TEXTS, () => "s", ["", "t"]],
  dims: [[listOf(new arrow.Utf8())], (n) => (n % 2 ? ["a"] : ["b"]), [[], ["a", "b"], [null]]],
  shape: [[listOf(new arrow.Int32())], (n) => [n % 3], [[-1], [1, 2]]],
  station: [TEXTS, (n) => `N${n % 4}`, ["", "NA", " a "]],
  data_units: [TEXTS, (n) => (n % 2 ? "m" : "1 m / s"), ["", "nan"]],
  shot: [[...INTS, int64s(new arrow.Uint64())], BigInt, [INT64_MAX, -1n]],
  shot_units: [TEXTS, () => "m", ["", "s"]],
  gain: [FLOATS, (n) => n / 4, [Number.NaN, -0, Infinity]],
  gain_units: [TEXTS, () => "dB", ["", "nan"]],
  "attr:gain:int": [INTS, BigInt, [0n]],
  flag: [[built(new arrow.Bool())], (n) => n % 3 === 0, [true]],
  seen: [TIMES, BigInt, [TIME_MAX + 1n, INT64_MAX]],
  time_min: [[...TIMES, ...SPANS], BigInt, [10_000n, TIME_MAX + 1n]],
  time_max: [TIMES, (n) => BigInt(n + 100), [-1n]],
  time_step: [SPANS, (n) => BigInt(n % 5), [INT64_MAX]],
  time_count: [INTS, BigInt, [-1n]],
  time_hash: [TEXTS, (n) => `h${n}`, [""]],
  distance_min: [FLOATS, (n) => n, [Number.NaN, 1e9, -0]],
  distance_max: [FLOATS, (n) => n + 100, [Number.NaN, 2 ** 60]],
  depth_min: [INTS, BigInt, [2n ** 53n + 1n, -5n]],
  depth_max: [INTS, (n) => BigInt(n + 100), [INT64_MAX]],
  "attr:when:time": [TEXTS, (n) => `2024-01-01 00:${10 + (n % 50)}`, ["NaT", "soon", "3000-01-01"]],
  channel: [INTS, BigInt, [-1n]],
  fibre_min: [TEXTS, (n) => `a${n}`, ["z", "12"]],
  fibre_max: [TEXTS, (n) => `b${n}`, ["A"]],
};

function column(name) {
  const [stores, usual, odd] = COLUMNS[name];
  const oddCell = fc.tuple(fc.nat(ROWS - 1), fc.constantFrom(null, ...odd));
  return fc
    .record({
      name: fc.constant(name),
      store: fc.oneof({ arbitrary: fc.constant(0), weight: 4 }, fc.nat(stores.length - 1)),
      isConstant: name === "source_path" ? fc.constant(false) : fc.boolean(),
      hasGaps: /path|_m[ia]/.test(name) ? fc.constant(false) : fc.nat(5).map((n) => n === 0),
      oddCells: fc.oneof(
        { arbitrary: fc.constant([]), weight: 5 },
        fc.array(oddCell, { maxLength: 2 }),
      ),
    })
    .map(({ store, isConstant, hasGaps, oddCells }) => {
      const values = Array.from({ length: ROWS }, (_, n) =>
        hasGaps && n % 2 ? null : usual(isConstant ? 0 : n),
      );
      for (const [row, value] of oddCells) values[row] = value;
      return { name, store, values };
    });
}

const optional = Object.keys(COLUMNS).filter((name) => !/path|_max/.test(name));
const tables = fc
  .tuple(fc.shuffledSubarray(optional, { maxLength: 7 }), fc.boolean())
  .chain(([names, isOurs]) => {
    const ends = names
      .filter((name) => /_min/.test(name))
      .map((name) => name.replace("min", "max"));
    const columns = fc.tuple(...["source_path", ...names, ...ends].map(column));
    return fc.record({ columns, isOurs: fc.constant(isOurs) });
  });

function tableOf({ columns, isOurs }) {
  const children = columns.map(({ name, store, values }) => COLUMNS[name][0][store](values));
  const fields = columns.map(({ name }, i) => {
    const metadata = new Map(isOurs ? [[KEY_METADATA, name]] : []);
    return new arrow.Field(name, children[i].type, true, metadata);
  });
  const data = arrow.makeData({ type: new arrow.Struct(fields), length: ROWS, children });
  return new arrow.RecordBatch(new arrow.Schema(fields), data);
}

const cut = (batch, rows) =>
  Array.from({ length: ROWS / rows }, (_, i) => batch.slice(i * rows, (i + 1) * rows));

async function outcome(batches) {
  try {
    const { groups, locate } = readArrow(batches);
    const parts = await collect(encodeRecords(groups, { ...STAMP, locate }));
    return parts.map(({ bytes, summary }) => [Buffer.from(bytes).toString("base64"), summary]);
  } catch (error) {
    expect(error).toMatchObject({ code: "invalid-input" });
    return error.message;
  }
}

test("a table taken by the column gives the parts, or the refusal, that its records give", async () => {
  const seen = { byColumn: 0, refused: 0 };
  await fc.assert(
    fc.asyncProperty(tables, async (table) => {
      const batch = tableOf(table);
      // Batches of three rows are too short to be taken by the column.
      const expected = await outcome(cut(batch, 3));
      const actual = await outcome(cut(batch, ROWS / 2));
      expect(actual).toEqual(expected);
      if (typeof expected === "string") seen.refused++;
      else {
        const groups = await collect(readArrow([batch]).groups);
        const block = groups.find((group) => group instanceof RecordBlock);
        if (block && checkedRows(block.columns, STAMP)) seen.byColumn++;
      }
    }),
    { numRuns: 250 },
  );
  expect(seen.byColumn).toBeGreaterThan(50);
  expect(seen.refused).toBeGreaterThan(25);
});
