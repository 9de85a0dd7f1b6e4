import { strictEqual } from "node:assert";
import { existsSync, symlinkSync } from "node:fs";
import { type PatchRecord, updateArchive } from "spoolhouse";
import type { Bench, Suite } from "../bench.js";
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

/** As in `python_samples.py`. */
const REPEATS = 50;

/**
 * Records of many files like the real ones. The real ones come first, and again through a link to
 * their folder every `spacing` files.
 */
function* continued(real: PatchRecord[], links: string[], files: number): Iterable<PatchRecord> {
  const spacing = Math.floor(files / REPEATS);
  const time = real[0]!.coords.time as { kind: "time"; min: bigint; max: bigint };
  for (let n = 0; n < files; n++) {
    const later = BigInt(n) * 10n * SECOND;
    const link = links[Math.floor(n / spacing)];
    const record = (link && real[n % spacing]) || {
      ...real[0]!,
      source_path: `${Math.floor(n / 8640)}/das_${n}.h5`,
      mtime_ns: real[0]!.mtime_ns! + later,
    };
    const moved = { ...time, min: time.min + later, max: time.max + later };
    yield { ...record, base_uri: link ?? links[0]!, coords: { ...record.coords, time: moved } };
  }
}

async function longIndex(bench: Bench, folder: string, count: number): Promise<string> {
  const links = Array.from({ length: REPEATS }, () => bench.newPlace());
  for (const link of links) symlinkSync(folder, link);
  const real = await withIndex(folder, (index) => index.select().toArray());
  const location = bench.newPlace();
  await withIndex(location, (index) => index.append(continued(real, links, count)));
  return location;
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

async function* oneAtATime(
  folder: string,
  files: number,
  long: string,
  count: number,
): AsyncIterable<Result> {
  const timesOf = (location: string, reader: string, program?: string) =>
    job(["singly", location, files, reader], {}, program);
  const [small, large] = [await timesOf(folder, "spoolhouse"), await timesOf(long, "spoolhouse")];
  const scattered = await job(["singly", long, files, "spoolhouse", Math.floor(count / REPEATS)]);
  const among = `among ${count.toLocaleString("en-US")} files`;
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
    const twice = { baseline, target: { atMost: 2 } };
    yield { ...inMs(`${name}, ${among}, close together`, large[key]), ...twice };
    yield { ...inMs(`${name}, ${among}, far apart`, scattered[key]), ...twice };
  }
  const inLoop = { name: "one of a loop", value: small.chunkInLoop };
  yield { ...inMs("A chunk by its index", small.chunk), baseline: inLoop, target: { atMost: 3 } };
  const few = { baseline: { name: `among ${files} files`, value: small.chunk } };
  yield { ...inMs(`A chunk by its index, ${among}`, large.chunk), ...few, target: { atMost: 2 } };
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
    {
      name: "DASCore 0.2",
      reader: "dascore",
      program: DASCORE_PYTHON,
      runs: Boolean(DASCORE_PYTHON),
    },
    { name: "DASCore 0.1.24", reader: "dascore", runs: true },
    { name: "xdas", reader: "xdas", program: XDAS_PYTHON, runs: existsSync(XDAS_PYTHON) },
    { name: "the bytes alone", reader: "bytes", runs: true },
  ];
  for (const [task, title, targets] of [
    ["cuts", "event cuts", [{ faster: 30 }, { faster: 20 }, undefined, { atMost: 4 }]],
    ["minutes", "one-minute chunks", [{ faster: 3 }, { faster: 3 }, undefined, { atMost: 1.5 }]],
  ] as const) {
    const { ms, pieces } = await job([task, folder, files, "spoolhouse"]);
    for (const [i, { name, reader, program, runs }] of peers.entries()) {
      const value = runs ? (await job([task, folder, files, reader], {}, program)).ms : undefined;
      const ours = { name: `Read ${pieces} ${title}`, value: ms!, unit: "ms" } as const;
      yield { ...ours, baseline: { name, value }, ...(targets[i] && { target: targets[i] }) };
    }
  }

  const count = 3 * bench.total;
  const year = await longIndex(bench, folder, count);
  const { large } = bench;
  yield* oneAtATime(
    folder,
    files,
    large ? await longIndex(bench, folder, large) : year,
    large ?? count,
  );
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
