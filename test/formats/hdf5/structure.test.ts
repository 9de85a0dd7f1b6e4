import { readFileSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { lookup3 } from "../../../src/hdf5/checksum.js";
import { Hdf5File } from "../../../src/hdf5/file.js";
import { Hdf5Library } from "../../../src/hdf5/library.js";
import { type Group, rootGroup } from "../../../src/hdf5/node.js";
import { MESSAGE } from "../../../src/hdf5/object-header.js";
import type { SourceFile } from "../../../src/model/scanner.js";
import { memoryFile } from "../../fixtures/binary/bytes.js";
import { blank, Data, Fixed, ramp, type Tree } from "../../fixtures/hdf5/tree.js";
import { fileOf } from "./scan.js";

const library = await Hdf5Library.load();
const rootIn = (source: SourceFile): Group => rootGroup(Hdf5File.open(source)!, library);
const rootOf = (...file: Parameters<typeof fileOf>) =>
  rootIn(memoryFile(readFileSync(fileOf(...file))));

const numbered = (count: number, entry: (index: number) => [string, Tree[string]]): Tree =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => entry(index)));

test("the checksum gives lookup3's published values", () => {
  const text = Buffer.from("Four score and seven years ago");
  expect(lookup3(text)).toBe(0x17770551);
});

describe.each(["earliest", "v108", "latest"] as const)(
  "a file for HDF5's %s release",
  (release) => {
    test("attributes of each type come back", () => {
      const root = rootOf(
        {
          "@float": 0.1,
          "@single": Float32Array.of(0.1),
          "@int": -(2n ** 63n),
          "@unsigned": BigUint64Array.of(2n ** 64n - 1n),
          "@shorts": Int16Array.of(-1, 2),
          "@text": "Tromsø 東京",
          "@empty": "",
          "@fixed": new Fixed("Ås"),
          "@texts": ["a", "", "c"],
          "@compound": new Map<string, unknown>([
            ["a", Int8Array.of(-3)],
            ["b", Float64Array.of(2)],
          ]),
        },
        { release },
      );
      expect(Object.fromEntries(root.attributeNames.map((n) => [n, root.attribute(n)]))).toEqual({
        float: 0.1,
        single: [Math.fround(0.1)],
        int: -(2n ** 63n),
        unsigned: [2n ** 64n - 1n],
        shorts: [-1n, 2n],
        text: "Tromsø 東京",
        empty: "",
        fixed: "Ås",
        texts: ["a", "", "c"],
        compound: new Map<string, unknown>([
          ["a", -3n],
          ["b", 2],
        ]),
      });
      expect(root.attribute("absent")).toBeUndefined();
    });

    test("thousands of members and hundreds of attributes, some large, are all found", () => {
      const name = (index: number) => `${String(index).padStart(4, "0")}${"é".repeat(index % 200)}`;
      const large = ramp(0, 1, 3000);
      const root = rootOf(
        {
          ...numbered(3000, (index) => [name(index), index]),
          ...numbered(700, (index) => [`@${name(index)}`, BigInt(index)]),
          "@large": large,
        },
        { release },
      );
      expect(root.datasets().map((dataset) => [dataset.name, dataset.at(0)])).toEqual(
        Array.from(large, (index) => [name(index), index]),
      );
      expect(root.attributeNames.map((name) => root.attribute(name))).toEqual([
        ...Array.from({ length: 700 }, (_, index) => BigInt(index)),
        [...large],
      ]);
    });

    test.each([
      ["contiguous", {}],
      ["in many chunks", { chunks: [2] }],
      ["in compressed chunks", { chunks: [70], gzip: true }],
      ["in one compressed chunk", { chunks: [600], gzip: true }],
      ["with three axes", { shape: [4, 10, 15], chunks: [1, 1, 1] }],
    ])("a dataset that is %s is read whole and by element", (_, options) => {
      const values = ramp(5, 2, 600);
      const dataset = rootOf({ values: new Data(values, options) }, { release }).dataset("values")!;
      expect(dataset.numbers()).toEqual(values);
      expect([0, 347, -1, 600].map((index) => dataset.at(index))).toEqual([
        5,
        699,
        1203,
        undefined,
      ]);
    });

    test("chunked texts and chunks that were never written are read", () => {
      const texts = ["a", "", "ü".repeat(99)];
      const root = rootOf(
        { texts: new Data(texts, { chunks: [2] }), zeros: blank([3]) },
        { release },
      );
      expect(root.dataset("texts")!.values()).toEqual(texts);
      expect([root.dataset("zeros")!.at(2), ...root.dataset("zeros")!.values()]).toEqual([
        0, 0, 0, 0,
      ]);
    });

    test("soft links are followed, but not round a loop or into another file", () => {
      const other = fileOf({ secret: 1 });
      const root = rootOf(
        { a: { b: 7 } },
        {
          release,
          finish(root) {
            root.create_soft_link("/a", "absolute");
            root.create_soft_link("absolute/b", "relative");
            root.create_soft_link("/loop", "loop");
            root.create_soft_link("/nowhere", "dangling");
            root.create_external_link(other, "/secret", "external");
          },
        },
      );
      expect([root.valueAt("absolute/b"), root.valueAt("relative")]).toEqual([7, 7]);
      expect([...root.groups(), ...root.datasets()].map(({ name }) => name)).toEqual([
        "a",
        "absolute",
        "relative",
      ]);
    });
  },
);

test("big-endian numbers are swapped, whoever reads them", () => {
  const values = Int32Array.of(0x01000000, 0x02000000, -1);
  const path = fileOf({
    "@values": values,
    plain: values,
    chunked: new Data(values, { chunks: [2] }),
  });
  const [little, big] = ["10080000040000000000", "10090000040000000000"];
  writeFileSync(path, readFileSync(path, "hex").replaceAll(little, big), "hex");
  const root = rootIn(memoryFile(readFileSync(path)));
  expect(root.attribute("values")).toEqual([1n, 2n, -1n]);
  expect(root.dataset("plain")!.numbers()).toEqual(Int32Array.of(1, 2, -1));
  expect(root.dataset("chunked")!.numbers()).toEqual(Int32Array.of(1, 2, -1));
});

test("a huge array is refused, though its shape and its ends can be had", () => {
  const huge = rootOf({ huge: blank([2 ** 40]) }).dataset("huge")!;
  expect([huge.shape, huge.at(-1)]).toEqual([[2 ** 40], 0]);
  expect(() => huge.numbers()).toThrow("/huge is too large: a scan reads at most 8,388,608 values");
});

test("an array that was declared but never written may not dwarf its file", () => {
  const hollow = rootOf({ hollow: blank([2 ** 22]) }).dataset("hollow")!;
  expect(() => hollow.numbers()).toThrow("/hollow is larger than the file");
});

test("values that are stored in another file are refused", () => {
  const bytes = readFileSync(fileOf({ values: ramp(0, 1, 3) }));
  // h5wasm cannot write a list of external files, so the fill value's message is renamed to one.
  const fillValue = bytes.indexOf(Buffer.from("0500080001000000", "hex"));
  bytes[fillValue] = MESSAGE.externalFiles;
  const values = rootIn(memoryFile(bytes)).dataset("values")!;
  expect(() => values.numbers()).toThrow("/values is stored in another file");
});

test("the library recovers from reads that fail, and passes on the source's own error", () => {
  const values = ramp(0, 1, 10);
  const file = memoryFile(readFileSync(fileOf({ values: new Data(values, { chunks: [2] }) })));
  const slab = { start: [0], lengths: [10] };
  const outage = new Error("the store is away");
  for (let attempt = 0; attempt < 40; attempt++) {
    let reads = attempt % 8;
    const failing = {
      ...file,
      read(offset: number, length: number) {
        if (reads-- === 0) throw outage;
        return file.read(offset, length);
      },
    };
    expect(() => library.read(failing, "/values", slab)).toThrow(outage);
    expect(() => library.read(file, "/absent", slab)).toThrow(/^\/absent cannot be read: [^\n]+$/);
    expect(library.read(file, "/values", slab)).toEqual(Buffer.from(values.buffer));
  }
});
