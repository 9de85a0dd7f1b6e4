import fc from "fast-check";
import { openIndex } from "../../src/index.js";
import { INT64_MAX, INT64_MIN, TIME_MAX, TIME_MIN } from "../../src/model/time.js";
import { scratchLocation } from "./stores.js";

export const int64 = fc.oneof(
  fc.constantFrom(INT64_MIN, INT64_MAX, -1n, 0n, 1n, 2n ** 53n + 1n),
  fc.bigInt({ min: INT64_MIN, max: INT64_MAX }),
);

export const time = fc.oneof(
  fc.constantFrom(TIME_MIN, TIME_MAX, -1n, 0n, 1n),
  fc.bigInt({ min: TIME_MIN, max: TIME_MAX }),
);

const float = fc.oneof(fc.constantFrom(Number.NaN, Infinity, -Infinity, -0, 0, 0.1), fc.double());

export const text = fc.oneof(
  fc.constantFrom("", "007", "it's", "a\0b", "\uffff", "😀", "Ærø", "x".repeat(300), "\ufeffa"),
  fc.string({ unit: "binary", maxLength: 20 }),
);

const name = fc.constantFrom(
  ...["gain", "Gain", "GAIN", "", 'say "hi"', "it's", "a.b", "rate[Hz]", "__proto__", "%41", "Ω"],
  ...["time_min", "source_path", "x@1", "a:b", "7"],
);

const typed = (kind, value) => fc.record({ kind: fc.constant(kind), value });

const attr = fc.oneof(
  text,
  fc.boolean(),
  typed("int", int64),
  typed("float", float),
  typed("time", time),
  typed("duration", int64),
  typed("unit", text),
  fc.record({ kind: fc.constant("quantity"), value: float, units: text }),
);

const byBytes = (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b));
const byValue = (a, b) => (a < b ? -1 : a > b ? 1 : 0);

function coordOf(kind, bound, step, compare = byValue) {
  const optional = {
    dtype: text,
    dims: fc.array(name, { maxLength: 2 }),
    count: fc.maxSafeNat(),
    units: text,
    is_monotonic: fc.boolean(),
    hash: text,
  };
  return fc
    .tuple(fc.tuple(bound, bound), fc.record(optional, { requiredKeys: [] }), fc.option(step))
    .map(([ends, rest, step]) => {
      const [min, max] = [...ends].sort(compare);
      return { kind, min, max, ...rest, ...(kind !== "str" && { step }) };
    });
}

const coord = fc.oneof(
  coordOf("time", time, int64),
  coordOf("duration", int64, int64),
  coordOf("numeric", float, float),
  coordOf("str", text, text, byBytes),
);

const named = (names, value, maxLength) =>
  fc.array(fc.tuple(names, value), { maxLength }).map(Object.fromEntries);

/** Batches of records that use every kind, at its extremes, under awkward names. */
export const awkwardRecords = fc
  .array(
    fc.record(
      {
        attrs: named(name, attr, 5),
        coords: named(fc.oneof(fc.constant("time"), name), coord, 3),
        base_uri: fc.constantFrom("s3://a/b", "/data"),
        source_format: text,
        mtime_ns: time,
        size_bytes: fc.maxSafeNat(),
        dims: fc.array(name, { maxLength: 3 }),
      },
      { requiredKeys: ["attrs", "coords"] },
    ),
    { minLength: 1, maxLength: 12 },
  )
  .map((records) =>
    records.map((record, i) => ({
      source_path: `é/${i >> 1}`,
      source_patch_id: `${i}`,
      ...record,
    })),
  );

/** The sort order of spec/parts.md, worked out apart from the product's code. */
export function inSortOrder(records) {
  const start = ({ coords }) => (coords?.time?.kind === "time" ? coords.time.min : 2n ** 64n);
  return records.toSorted(
    (a, b) =>
      byValue(start(a), start(b)) ||
      byBytes(a.base_uri ?? "", b.base_uri ?? "") ||
      byBytes(a.source_path, b.source_path) ||
      byBytes(a.source_patch_id ?? "0", b.source_patch_id ?? "0"),
  );
}

/** A new index that holds these batches. */
export async function indexOf(...batches) {
  const index = await openIndex(scratchLocation(), { create: true });
  for (const batch of batches) await index.append(batch);
  return index;
}

export const START = 1_704_067_200_000_000_000n;
export const SECOND = 1_000_000_000n;

/** The nth 10-second file of an archive with four arms. */
export function armPatch(n, attrs = {}) {
  const min = START + BigInt(n >> 2) * 10n * SECOND;
  return {
    source_path: `arm_${n % 4}/${String(n >> 2).padStart(7, "0")}.h5`,
    attrs: { station: `ARM${n % 4}`, shot: n >> 2, ...attrs },
    coords: { time: { kind: "time", min, max: min + 10n * SECOND - 1_000_000n, step: 1_000_000n } },
  };
}

export const armPatches = (count) => Array.from({ length: count }, (_, n) => armPatch(n));

export async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}
