/** Samples that have to be decoded or copied: miniSEED and gzip in Python, and flat arrays in TypeScript. */
import { strictEqual } from "node:assert";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type SampleOptions, updateArchive } from "spoolhouse";
import type { Bench, Suite } from "../bench.js";
import { here, medians, withIndex } from "../measure.js";
import { python } from "../python.js";
import type { Result } from "../report.js";

async function job(program: string, ...args: (string | number)[]): Promise<number> {
  const output = await python([here(program), ...args.map(String)]);
  return JSON.parse(output.trim().split("\n").at(-1)!)?.ms;
}

const decode = (...args: (string | number)[]) => job("python_decoding.py", ...args);

/** Writes an archive, and times Spoolhouse and a peer on it. Each is deleted, since they are large. */
async function compare(bench: Bench, kind: string, size: number, shape: string, peer: string) {
  const folder = bench.newPlace();
  await decode(`write-${kind}`, folder, size, shape);
  await updateArchive(folder);
  const value = await decode(kind, folder, size, "spoolhouse");
  const baseline = { name: peer, value: await decode(kind, folder, size, peer.toLowerCase()) };
  rmSync(folder, { recursive: true });
  return { value, unit: "ms", baseline } as const;
}

// As python_samples.py writes them.
const [ROWS, CHANNELS] = [5000, 1000];
const sampleAt = (row: number, channel: number): number => ((row * 7) % 30_011) - channel * 13;

function checkRows(data: ArrayLike<unknown>, firstRow: number): void {
  for (let at = 0; at < data.length; at++) {
    if (data[at] !== sampleAt(firstRow + Math.floor(at / CHANNELS), at % CHANNELS)) {
      throw new Error(`Sample ${at} after row ${firstRow} is wrong.`);
    }
  }
}

async function* flatArrays(bench: Bench, files: number): AsyncIterable<Result> {
  const folder = bench.newPlace();
  await job("python_samples.py", "write", folder, files);
  const paths = readdirSync(folder).map((name) => join(folder, name));
  await updateArchive(folder);
  const read = (options: SampleOptions, check?: typeof checkRows) =>
    withIndex(folder, async (index) => {
      let rows = 0;
      for await (const { data } of index.select().samples(options)) {
        check?.(data, rows);
        rows += data.length / CHANNELS;
      }
      strictEqual(rows, files * ROWS);
    });
  for (const [pieces, options] of [
    ["file by file", {}],
    ["in one-minute chunks", { size: "1m" }],
  ] as const) {
    await read(options, checkRows);
    const { ours, bytes } = await medians(5, {
      ours: () => read(options),
      bytes: () => paths.map((path) => readFileSync(path).length),
    });
    const name = `Read ${files} flat arrays in TypeScript, ${pieces}`;
    const baseline = { name: "the bytes alone", value: bytes };
    yield { name, value: ours, unit: "ms", baseline, target: { atMost: 1.5 } };
  }
}

export const decoding: Suite = async function* (bench) {
  const share = Math.min(1, bench.total / 1e6);
  const channels = Math.ceil(1000 * share);
  for (const each of ["channel", "minute"]) {
    yield {
      name: `Read an hour of ${channels.toLocaleString("en-US")} miniSEED channels, a file for each ${each}`,
      ...(await compare(bench, "miniseed", channels, each, "ObsPy")),
      target: { atMost: 1 },
    };
  }
  for (const rows of ["500", "5000"]) {
    yield {
      name: `Read minutes of gzipped PRODML, stored in chunks of ${rows} rows`,
      ...(await compare(bench, "gzip", 6 * Math.ceil(4 * share), rows, "h5py")),
      target: { faster: 1.5 },
    };
  }
  yield* flatArrays(bench, 6 * Math.ceil(20 * share));
};
