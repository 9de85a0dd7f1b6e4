/** The reader, against spec/addresses.md: its vectors, and its rule worked out one sample at a time. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { expect, test } from "vitest";
import { type ArrayAddress, bytesOfDtype } from "../../src/model/array-address.js";
import { flatReads } from "../../src/model/samples/address-reads.js";
import { lengthsIn, sizeOf } from "../../src/model/samples/samples.js";
import { SampleReader } from "../../src/samples/reader.js";
import { scratchFolder } from "../support/scratch.js";
import { webServer } from "../support/web-server.js";
import { patchAt, reader, valuesOf } from "./patches.js";

const FILES = fileURLToPath(new URL("../../spec/vectors/samples", import.meta.url));
const VECTORS = JSON.parse(readFileSync(`${FILES}.json`, "utf8"));

test.each(["a disk", "a web server", "a web server that ignores ranges"])(
  "the vectors, from %s",
  async (place) => {
    const ignoresRanges = place.endsWith("ranges");
    const root = place === "a disk" ? FILES : (await webServer(FILES, { ignoresRanges })).url;
    for (const { name, file, ranges, dtype, samples, ...fields } of VECTORS) {
      if (!samples) continue;
      const { record } = patchAt(join(FILES, file), fields);
      const found = await reader.read({ record, path: `${root}/${file}` }, ranges);
      const text = Array.from<number | bigint>(found.data);
      const number = dtype.endsWith("int64") ? BigInt : Number;
      expect([name, found.dtype, text]).toEqual([name, dtype, samples.split(" ").map(number)]);
    }
  },
);

test("the vectors of coords", async () => {
  for (const { name, file, values, coords, ...fields } of VECTORS) {
    if (!values) continue;
    const [[coordName, coord]] = Object.entries(coords) as [[string, Record<string, string>]];
    const number = coord.kind === "numeric" ? Number : BigInt;
    const typed = { ...coord, min: number(coord.min!), max: number(coord.max!) };
    const patch = patchAt(join(FILES, file), { ...fields, coords: { [coordName]: typed } });
    const found = await reader.readCoord(patch, coordName);
    expect([name, [...found]]).toEqual([name, values.split(" ").map(number)]);
  }
});

const axis = fc
  .record({
    length: fc.integer({ min: 1, max: 30 }),
    padding: fc.constantFrom(0, 0, 0, 3, 40),
    order: fc.nat(),
    ends: fc.tuple(fc.nat(), fc.nat()),
  })
  .map(({ ends: [a, b], ...rest }) => {
    const from = a % rest.length;
    return { ...rest, range: { from, to: from + 1 + (b % (rest.length - from)) } };
  });

test("any block of any flat array, however its reads are limited", () => {
  const content = Uint8Array.from({ length: 2 ** 21 }, (_, at) => Math.imul(at, 2654435761) >>> 24);
  const layout = fc.record({
    axes: fc.array(axis, { minLength: 1, maxLength: 3 }),
    time: fc.nat(),
    dtype: fc.constantFrom("|u1", "<i2", "<f4", "<f8", "<c16"),
    offset: fc.nat(9),
    blocks: fc.option(fc.record({ length: fc.integer({ min: 1, max: 4 }), skip: fc.nat(2) })),
    limits: fc.constantFrom(
      { longestRead: 2 ** 20, widestGap: 2 ** 15 },
      { longestRead: 64, widestGap: 16 },
      { longestRead: 16, widestGap: 0 },
    ),
  });
  fc.assert(
    fc.property(layout, ({ axes, time, dtype, offset, blocks, limits }) => {
      const dims = axes.map((_, at) => (at === time % axes.length ? "time" : `dim${at}`));
      const [itemBytes, strides] = [bytesOfDtype(dtype), axes.map(() => 0)];
      let stride = itemBytes;
      for (const one of axes.toSorted((a, b) => a.order - b.order)) {
        const at = axes.indexOf(one);
        strides[at] = stride + one.padding;
        stride = strides[at] * (blocks && dims[at] === "time" ? 6 : one.length);
      }
      const address: ArrayAddress = { dtype, offset, strides };
      if (blocks) address.blocks = { ...blocks, stride: stride + 5 };
      const ranges = axes.map(({ range }) => range);

      let starts = [offset];
      for (const [at, { from, to }] of ranges.entries()) {
        const reach = (index: number) =>
          blocks && dims[at] === "time"
            ? Math.floor(index / blocks.length) * (stride + 5) +
              (blocks.skip + (index % blocks.length)) * strides[at]!
            : index * strides[at]!;
        const reaches = Array.from({ length: to - from }, (_, n) => reach(from + n));
        starts = starts.flatMap((start) => reaches.map((more) => start + more));
      }
      fc.pre(starts.every((start) => start + itemBytes <= content.length));

      const result = new Uint8Array(sizeOf(lengthsIn(ranges)) * itemBytes);
      for (const read of flatReads(address, dims, ranges, { result, ...limits })) {
        const bytes = content.subarray(read.offset, read.offset + read.length);
        if (read.into && offset % 2) read.into.set(bytes);
        else read.take(bytes);
      }
      const expected = starts.map((start) => content.subarray(start, start + itemBytes));
      expect(Buffer.concat(expected).equals(result)).toBe(true);
    }),
    { numRuns: 300 },
  );
});

function grid() {
  const path = join(scratchFolder(), "grid");
  writeFileSync(
    path,
    Uint8Array.from({ length: 100 }, (_, at) => at),
  );
  const array_address = { dtype: "|u1", offset: 0, strides: [10, 1] };
  return patchAt(path, { dims: ["time", "distance"], shape: [10, 10], array_address });
}

test("several ranges along a dim are put end to end, and an empty one gives no samples", async () => {
  const [one, two] = [
    { from: 1, to: 2 },
    { from: 7, to: 9 },
  ];
  expect(await valuesOf(grid(), { time: [two, one], distance: [one, two] })).toEqual([
    71, 77, 78, 81, 87, 88, 11, 17, 18,
  ]);
  const none = await reader.read(grid(), { time: { from: 3, to: 3 } });
  expect([none.dtype, none.shape]).toEqual(["uint8", [0, 10]]);
});

test("says what is wrong with a range, an address or a file", async () => {
  const { record, path } = grid();
  const read = (fields: object, ranges = {}) =>
    reader.read({ record: { ...record, ...fields }, path }, ranges);
  await expect(read({}, { time: { from: 5, to: 11 } })).rejects.toThrow(
    /has 10 samples along "time"/,
  );
  await expect(read({}, { depth: { from: 0, to: 1 } })).rejects.toThrow(/no dim "depth"/);
  await expect(read({ shape: [11, 10] })).rejects.toThrow(/grid: it ends before its samples do/);
  const later = { ...record.array_address, codec: "new" };
  await expect(read({ array_address: later })).rejects.toMatchObject({ code: "unreadable" });
  writeFileSync(path, "other");
  await expect(read({})).rejects.toMatchObject({ code: "source-changed" });
});

test("with roots, no file outside them is read", async () => {
  const [inside, outside] = [grid(), grid()];
  const limited = new SampleReader({ roots: [join(inside.path, "..")] });
  expect((await limited.read(inside)).shape).toEqual([10, 10]);
  await expect(limited.read(outside)).rejects.toThrow(/outside the folders/);
  await limited.close();
});
