import { strictEqual } from "node:assert";
import { existsSync } from "node:fs";
import { type PatchRecord, updateArchive } from "spoolhouse";
import type { Suite } from "../bench.js";
import { cli, here, medians, withIndex } from "../measure.js";
import { copyToMinio, hasMinio, metered } from "../minio.js";
import { python } from "../python.js";
import type { Result } from "../report.js";
import { SECOND } from "../workload.js";

/** `npm run test:peers` makes this environment, which has xdas. */
const XDAS_PYTHON = here("../.cache/judges/bin/python");

async function job(args: (string | number)[], env = {}, program?: string) {
  const output = await python([here("python_samples.py"), ...args.map(String)], env, program);
  return JSON.parse(output.trim().split("\n").at(-1)!) as Record<string, number>;
}

/** The real files, and then records of many more like them. */
function* continued(real: PatchRecord[], base_uri: string, files: number): Iterable<PatchRecord> {
  const first = real[0]!;
  const time = first.coords.time as { kind: "time"; min: bigint; max: bigint };
  for (let n = 0; n < files; n++) {
    const later = BigInt(n) * 10n * SECOND;
    const record = real[n] ?? {
      ...first,
      source_path: `${Math.floor(n / 8640)}/das_${n}.h5`,
      mtime_ns: first.mtime_ns! + later,
      coords: { ...first.coords, time: { ...time, min: time.min + later, max: time.max + later } },
    };
    yield { ...record, base_uri };
  }
}

async function* fromMinio(folder: string, files: number): AsyncIterable<Result> {
  const location = await copyToMinio(folder);
  await updateArchive(location);
  let needed: Record<string, number> = {};
  const traffic = await metered(
    0,
    async (env) => {
      needed = await job(["cuts", location, files, "spoolhouse"], env);
    },
    (url) => url.endsWith(".h5"),
  );
  yield {
    name: "The cuts from MinIO",
    value: traffic.requests,
    unit: "requests",
    baseline: { name: "files touched", value: needed.files },
    target: { atMost: 2 },
  };
  yield {
    name: "The cuts from MinIO",
    value: traffic.bytes / 2 ** 20,
    unit: "MiB",
    baseline: { name: "the rows needed", value: needed.bytes! / 2 ** 20 },
    target: { atMost: 1.2 },
  };
}

const inMs = (name: string, value: number | undefined) =>
  ({ name, value: value!, unit: "ms" }) as const;

async function* oneAtATime(folder: string, files: number, year: string): AsyncIterable<Result> {
  const timesOf = (location: string, reader: string, program?: string) =>
    job(["singly", location, files, reader], {}, program);
  const [small, large] = [await timesOf(folder, "spoolhouse"), await timesOf(year, "spoolhouse")];
  const dascore = { name: "DASCore 0.1.24", value: (await timesOf(folder, "dascore")).spool };
  const ofXdas = existsSync(XDAS_PYTHON) ? await timesOf(folder, "xdas", XDAS_PYTHON) : {};
  for (const [name, key] of [
    ["One event from a spool", "spool"],
    ["Cuts of one event", "event"],
  ] as const) {
    yield { ...inMs(name, small[key]), baseline: dascore, target: { faster: 8 } };
    const xdas = { name: "xdas", value: ofXdas.spool };
    yield { ...inMs(name, small[key]), baseline: xdas, target: { faster: 2 } };
    const baseline = { name: `among ${files} files`, value: small[key] };
    yield { ...inMs(`${name}, in the large index`, large[key]), baseline, target: { atMost: 2 } };
  }
  const inLoop = { name: "one of a loop", value: small.chunkInLoop };
  yield { ...inMs("A chunk by its index", small.chunk), baseline: inLoop, target: { atMost: 3 } };
  const inBulk = { name: "one of a loop", value: small.cutInBulk };
  yield { ...inMs("A cut by its index", small.cut), baseline: inBulk, target: { atMost: 2 } };
}

export const samples: Suite = async function* (bench) {
  const folder = bench.newPlace();
  const files = Math.min(120, Math.max(12, Math.round((120 * bench.total) / 1e6)));
  await job(["write", folder, files]);
  await updateArchive(folder);
  if (hasMinio) yield* fromMinio(folder, files);

  const { DASCORE_PYTHON } = process.env;
  const peers = [
    { name: "DASCore", reader: "dascore", program: DASCORE_PYTHON, runs: Boolean(DASCORE_PYTHON) },
    { name: "DASCore 0.1.24", reader: "dascore", runs: true },
    { name: "xdas", reader: "xdas", program: XDAS_PYTHON, runs: existsSync(XDAS_PYTHON) },
    { name: "the bytes alone", reader: "bytes", runs: true },
  ];
  for (const [task, title, targets] of [
    ["cuts", "event cuts", [{ faster: 30 }, { faster: 15 }, undefined, { atMost: 4 }]],
    ["minutes", "one-minute chunks", [{ faster: 3 }, { faster: 3 }, undefined, { atMost: 1.5 }]],
  ] as const) {
    const { ms, pieces } = await job([task, folder, files, "spoolhouse"]);
    for (const [i, { name, reader, program, runs }] of peers.entries()) {
      const value = runs ? (await job([task, folder, files, reader], {}, program)).ms : undefined;
      const ours = { name: `Read ${pieces} ${title}`, value: ms!, unit: "ms" } as const;
      yield { ...ours, baseline: { name, value }, ...(targets[i] && { target: targets[i] }) };
    }
  }

  const [year, count] = [bench.newPlace(), 3 * bench.total];
  const real = await withIndex(folder, (index) => index.select().toArray());
  await withIndex(year, (index) => index.append(continued(real, folder, count)));
  yield* oneAtATime(folder, files, year);
  const { paths } = await medians(3, {
    async paths() {
      const text = await cli(["select", year, "--format", "paths"]);
      strictEqual(text.endsWith(`das_${count - 1}.h5\n`), true);
    },
  });
  const { ms, peakMiB } = await job(["year", year, count]);
  const name = `Open ${count.toLocaleString("en-US")} files as one array, and read a minute`;
  const baseline = { name: "streaming their paths", value: paths };
  yield { name, value: ms!, unit: "ms", baseline, target: { atMost: 5 } };
  yield {
    name: "Its peak memory, with Node's",
    value: peakMiB!,
    unit: "MiB",
    target: { atMost: 1024 },
  };
};
