/** Changed bytes mostly stop at HDF5's own checks. Sound files with wrong values reach the formats. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { memoryFile } from "../../fixtures/binary/bytes.js";
import { integerTimes, prodmlWithTimes } from "../../fixtures/hdf5/prodml.js";
import { blank, Data, Fixed, ramp, type Tree, writeHdf5 } from "../../fixtures/hdf5/tree.js";
import * as vendors from "../../fixtures/hdf5/vendors.js";
import { scratchFolder } from "../../support/scratch.js";
import { scanWithAll } from "../binary/scan.js";
import { expectResultOrReason, unlessItHangs } from "../sound-outcome.js";

const RUNS = Number(process.env.SPOOLHOUSE_FUZZ_RUNS ?? 40);

const NUMBERS = [0, -1, 1, 0.5, 1e-300, 1e9, 2 ** 31, 1e18, 1e300, -1e300, Number.NaN, Infinity];
const TEXTS = [
  "",
  "0",
  "1e999",
  "time,time",
  "x: y z",
  "days since 9999-99-99",
  "s since 0001-1-1",
];

/** Each takes a value and a number of its choice, and gives a wrong value, or none. */
const CHANGES: ((value: unknown, pick: number) => unknown)[] = [
  () => undefined,
  (_, pick) => NUMBERS[pick % NUMBERS.length],
  (_, pick) => [0n, -1n, 2n ** 40n, 2n ** 63n - 1n, -(2n ** 63n)][pick % 5],
  (_, pick) => TEXTS[pick % TEXTS.length],
  (value, pick) => (isArray(value) ? value.slice(0, pick % value.length) : new Float64Array()),
  (value) => (isArray(value) ? value.toReversed() : Float64Array.of(1, 2)),
  (value, pick) => withElements(value, pick, false),
  (value, pick) => withElements(value, pick, true),
];

const isArray = (value: unknown): value is Float64Array => ArrayBuffer.isView(value);

/** Overwrites one element, or all from it on. */
function withElements(value: unknown, pick: number, toEnd: boolean): unknown {
  const number = NUMBERS[pick % NUMBERS.length]!;
  if (!isArray(value)) return Float64Array.of(number);
  const at = [0, value.length - 1, value.length >> 1][(pick >> 4) % 3]!;
  const isBig = typeof value[0] === "bigint";
  const element = isBig
    ? BigInt(Math.trunc(Number.isFinite(number) ? number : -(2 ** 63)))
    : number;
  return value.slice().fill(element as number, at, toEnd ? undefined : at + 1);
}

/** A copy of the tree in which `change` has had its say on each attribute and each array. */
function mapped(tree: Tree, change: (value: unknown, isShape?: boolean) => unknown): Tree {
  const entries = Object.entries(tree).map(([name, member]) => {
    if (member?.constructor === Object) return [name, mapped(member as Tree, change)];
    if (!(member instanceof Data))
      return [name, change(member instanceof Fixed ? member.content : member)];
    const attrs = mapped(member.options.attrs ?? {}, change) as Data["options"]["attrs"];
    const { declared, shape } = member.options;
    if (declared) return [name, blank(change(declared, true) as number[], attrs)];
    const values = shape ? member.values : (change(member.values) ?? member.values);
    return [name, new Data(values as Data["values"], { shape, attrs })];
  });
  return Object.fromEntries(entries);
}

function withEdits(tree: Tree, edits: [place: number, change: number, pick: number][]): Tree {
  let places = 0;
  mapped(tree, (value) => {
    places++;
    return value;
  });
  let place = 0;
  return mapped(tree, (value, isShape) => {
    const [, change, pick] = edits.find(([at]) => at % places === place) ?? [];
    place++;
    if (change === undefined) return value;
    if (!isShape) return CHANGES[change]!(value, pick!);
    const shape = value as number[];
    return shape.with(change % shape.length, [0, 1, 2, 99, 2 ** 31, 2 ** 40][pick! % 6]!);
  });
}

const { START } = vendors;
const gapped = (first: number) => ramp(first, 0.01, 40).map((time, row) => time + Number(row > 25));
const since = { units: "milliseconds since 2024-01-01", calendar: "standard" };
const optodas = vendors.optodas();

const xdas = (rows: Tree, attribute: Record<string, string>): Tree => ({
  __values__: blank([100], attribute),
  time: vendors.bareDimension(100),
  time_values: new Data(BigInt64Array.of(0n, 490n, 2000n, 2490n), { attrs: since }),
  ...rows,
});

const FIXTURES: [format: string, tree: Tree, netcdfVariables?: Record<string, string[]>][] = [
  ["PRODML with a gap", prodmlWithTimes(gapped(0))],
  ["DASPy", vendors.daspy(integerTimes(gapped(0), 1e6))],
  ["Terra15 with a gap", vendors.terra15("data_product", gapped(START))],
  [
    "Febus with lost blocks",
    vendors.febusA1(376, { "@BlockOverlap": 50n, "@BlockRate": 1000n }, "Strain", [0, 1, 9, 10]),
  ],
  [
    "OptoDAS with missing samples",
    {
      ...optodas,
      data: blank([498, 3]),
      header: {
        ...(optodas.header as Tree),
        missingSamples: Int32Array.of(1100, 1101),
        dataScale: 0.5,
      },
    },
  ],
  ["GDR", vendors.gdr()],
  ["Uptech with a gap", vendors.uptech(gapped(START))],
  ["Silixa", vendors.silixa({ "ISO8601 Timestamp": "2024-01-02T00:00:01Z" })],
  [
    "H5Simple with units",
    { raw: blank([40, 3]), time: new Data(gapped(0), { attrs: since }), distance: ramp(0, 1, 3) },
  ],
  [
    "NetCDF",
    {
      data: blank([40, 3], { scale_factor: 0.5, add_offset: 1, _FillValue: -1, _Unsigned: "true" }),
      time: new Data(gapped(0), { attrs: { ...since, missing_value: -9, scale_factor: 1000 } }),
      distance: new Data(Int16Array.of(0, 1, 2), { attrs: { _Unsigned: "true", add_offset: 2 } }),
    },
    { data: ["time", "distance"] },
  ],
  [
    "xdas's tie points",
    xdas(
      { time_indices: BigInt64Array.of(0n, 49n, 50n, 99n) },
      { coordinate_interpolation: "time: time_indices time_values" },
    ),
    { __values__: ["time"] },
  ],
];

test.each(FIXTURES)("%s with wrong values gives a result or a reason", (_, tree, variables) => {
  const path = join(scratchFolder(), "file.h5");
  function fileOf(content: Tree) {
    if (variables) vendors.writeNetcdf(path, content, variables);
    else writeHdf5(path, content);
    return memoryFile(readFileSync(path));
  }
  expect(scanWithAll(fileOf(tree))!.patches[0]!.coords.time!.kind).toBe("time");
  const edit = fc.tuple(fc.nat(999), fc.nat(CHANGES.length - 1), fc.nat(999));
  fc.assert(
    fc.property(fc.noBias(fc.array(edit, { minLength: 1, maxLength: 3 })), (edits) => {
      const file = fileOf(withEdits(tree, edits));
      expectResultOrReason(file.size, () => unlessItHangs(() => scanWithAll(file)));
    }),
    { numRuns: RUNS, endOnFailure: true },
  );
});
