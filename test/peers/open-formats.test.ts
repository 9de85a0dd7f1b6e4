/** The formats of public datasets, read by DASPy and xdas as well as by Spoolhouse. */
import { join } from "node:path";
import { expect, test } from "vitest";
import * as formats from "../fixtures/hdf5/open-formats.js";
import { writeHdf5 } from "../fixtures/hdf5/tree.js";
import { patchOf } from "../formats/hdf5/scan.js";
import { scratchFolder } from "../support/scratch.js";
import { judge } from "./judge.js";

interface Judged {
  start: string;
  rate: number;
  rows: number;
  distances: number[];
}

const READERS = `
import os, daspy, xdas, numpy as np
os.chdir(given)
def by_daspy(path):
    section = daspy.read(path, ftype="h5")
    start = np.datetime64(section.start_time.utc().isoformat().split("+")[0], "ns")
    distances = (section.start_distance or 0) + np.arange(section.nch) * section.dx
    return dict(start=str(start.astype("int64")), rate=float(section.fs), rows=section.nsp, distances=distances.tolist())
def by_xdas(path):
    array = xdas.open_dataarray(path, engine="aragon")
    times = array["time"].values.astype("int64")
    rate = 1e9 * (len(times) - 1) / (times[-1] - times[0])
    return dict(start=str(times[0]), rate=rate, rows=len(times), distances=array["distance"].values.tolist())
answer = {path: (by_xdas if path == "hdas3" else by_daspy)(path) for path in os.listdir()}
`;

test("the HDF5 formats of public datasets", async () => {
  const folder = scratchFolder();
  for (const [name, tree] of Object.entries(formats)) writeHdf5(join(folder, name), tree());
  const judged = await judge<Record<string, Judged>>(READERS, folder);
  for (const name of Object.keys(formats)) {
    const { time, distance } = patchOf(join(folder, name)).coords;
    const { start, rate, rows, distances } = judged[name]!;
    expect([time!.min, 1e9 / Number(time!.step), time!.count], name).toEqual([
      BigInt(start),
      expect.closeTo(rate, 3),
      rows,
    ]);
    // DASPy divides Carina's span by the number of channels, which is one more than its steps.
    if (name === "carina") continue;
    expect([distance!.min, distance!.max, distance!.count], name).toEqual([
      distances[0],
      distances.at(-1),
      distances.length,
    ]);
  }
});
