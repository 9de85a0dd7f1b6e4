import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { lookup3 } from "../../src/hdf5/checksum.js";
import { findLinked } from "../../src/samples/links.js";
import { SourceReader } from "../../src/sources/source-reader.js";
import { packed } from "../fixtures/binary/bytes.js";
import { Data, ramp, type Tree, writeHdf5 } from "../fixtures/hdf5/tree.js";
import * as vendors from "../fixtures/hdf5/vendors.js";
import { scan } from "../formats/binary/scan.js";
import { archiveOf } from "../scan/archives.js";
import { scratchFolder } from "../support/scratch.js";
import { webServer } from "../support/web-server.js";
import { patchAt, reader, scanned, valuesOf } from "./patches.js";

test("an uneven coord has an address, which gives what a scan does", async () => {
  const folder = scratchFolder();
  writeHdf5(join(folder, "optodas"), vendors.optodas(Int32Array.of(0, 4, 200)));
  const offsets = [0, 10, 45.5, 47];
  const Time = new Data(
    Float64Array.from(offsets, (offset) => vendors.START + offset),
    { shape: [4, 1] },
  );
  writeHdf5(join(folder, "t1"), { Data: { ...(vendors.febusT1(offsets).Data as Tree), Time } });
  const { optodas, t1 } = await scanned(folder);
  for (const [{ record, path }, name] of [
    [optodas![0]!, "distance"],
    [t1![0]!, "time"],
  ] as const) {
    expect(Object.keys(record.array_address!.coords!)).toEqual([name]);
    const values = await reader.readCoord({ record, path }, name);
    const unaddressed = { ...record, array_address: undefined };
    expect(await reader.readCoord({ record: unaddressed, path }, name)).toEqual(values);
    const since = Array.from(values as Float64Array, (value) =>
      Number(value - (values[0] as number)),
    );
    expect(since.map((value) => value / since[1]!)).toEqual(
      name === "time" ? [0, 1, 4.55, 4.7] : [0, 1, 50],
    );
  }
});

test("a dataset of many chunks is read in pieces that join up", async () => {
  const path = join(scratchFolder(), "a");
  writeHdf5(path, {
    a: new Data(ramp(0, 1, 4000), { shape: [2000, 2], chunks: [3, 1], gzip: true }),
  });
  const array_address = { dtype: "<f8", dataset: "/a" };
  const patch = patchAt(path, { dims: ["time", "distance"], shape: [2000, 2], array_address });
  expect(await valuesOf(patch, { time: { from: 5, to: 1999 } })).toEqual([...ramp(10, 1, 3988)]);
});

test("a chunk that its filter cannot unpack is an error, and later reads still work", async () => {
  const sound = readFileSync(new URL("../../spec/vectors/samples/datasets.h5", import.meta.url));
  const broken = Buffer.from(
    sound.toString("latin1").replaceAll("\x28\xb5\x2f\xfd", "junk"),
    "latin1",
  );
  const folder = archiveOf({ sound, broken });
  const array_address = { dtype: "<f4", dataset: "/zstandard" };
  const read = (name: string) =>
    valuesOf(patchAt(join(folder, name), { dims: ["time", "x"], shape: [1, 3], array_address }));
  await expect(read("broken")).rejects.toThrow(/broken: \/zstandard cannot be read/);
  expect(await read("sound")).toEqual([0, 1, 2]);
});

test("a file with a metadata cache image is refused", () => {
  const path = join(scratchFolder(), "a");
  writeHdf5(path, vendors.h5Simple(), { release: "latest" });
  const bytes = readFileSync(path);
  // The superblock's extension: a header of version 1, with the one message.
  const extension = packed(48, [
    [0, "u8", 1],
    [2, "u16", 1],
    [8, "u32", 32],
    [16, "u16", 0x18],
    [18, "u16", 24],
  ]);
  bytes.writeBigUInt64LE(BigInt(bytes.length), 20);
  bytes.writeUInt32LE(lookup3(bytes.subarray(0, 44)), 44);
  expect(() => scan([bytes, extension])).toThrow(/metadata cache image; `h5clear -m`/);
});

test("a virtual dataset's source is where it says or beside the file, and a remote one's never on the disk", async () => {
  const folder = archiveOf({ "parts/a b": "12", "all/moved": "123", "all/virtual": "" });
  const files = new SourceReader();
  onTestFinished(() => files.close());
  const find = (root: string, name: string, roots?: string[]) =>
    findLinked(files, { name, from: `${root}/all/virtual` }, roots);
  expect(await find(folder, "../parts/a b")).toEqual({ location: `${folder}/parts/a b`, size: 2 });
  expect(await find(folder, "/mnt/gone/moved")).toEqual({
    location: `${folder}/all/moved`,
    size: 3,
  });

  symlinkSync(`${folder}/parts/a b`, `${folder}/all/link`);
  for (const name of ["../parts/a b", "link"]) {
    expect(await find(folder, name, [`${folder}/all`])).toEqual({
      fault: expect.stringContaining("outside"),
    });
  }
  const { url } = await webServer(folder);
  expect(await find(url, "../parts/a b")).toEqual({ location: `${url}/parts/a%20b`, size: 2 });
  expect(await find(url, `${folder}/parts/a b`)).toEqual({ fault: "that file is missing" });
});
