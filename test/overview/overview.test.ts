import { readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { reconcileArchive, type Selection, verifyIndex } from "../../src/index.js";
import { writeDasdae } from "../fixtures/hdf5/dasdae.js";
import { Data } from "../fixtures/hdf5/tree.js";
import { collect, SECOND } from "../support/records.js";
import { scratchFolder } from "../support/scratch.js";
import {
  archiveWith,
  at,
  CHANNELS,
  differences,
  dueDeviations,
  RATE,
  secondsOf,
  usual,
  writeSeconds,
} from "./recording.js";

const HOUR = 3600;

/** Runs `work` while the raw files are away, so that it can only have read the overview. */
async function withoutRaw<T>(archive: string, work: () => Promise<T>): Promise<T> {
  const [here, away] = [join(archive, "station=A"), join(archive, ".away")];
  renameSync(here, away);
  return work().finally(() => renameSync(away, here));
}

const found = async (selection: Selection) =>
  (await selection.toArray()).map(({ condition, coords: { time, distance } }) => [
    condition,
    secondsOf(time.min as bigint),
    secondsOf((time.max as bigint) + 1n),
    distance.min,
    distance.max,
  ]);

test("each level gives what the samples give, through late files, rewrites and corrections", async () => {
  // Two files share a second, and the last is in chunks.
  const { archive, index, update } = await archiveWith((archive) => {
    writeSeconds(archive, 5, 1000.5);
    writeSeconds(archive, 1000.5, 4 * HOUR);
    writeSeconds(archive, 4.5 * HOUR, 7.5 * HOUR, { gzip: true });
  });
  const spans = [
    [5, 4 * HOUR],
    [4.5 * HOUR, 7.5 * HOUR],
  ];
  const raw = index.select();
  async function check(width: number, level: string, sample = usual) {
    const picture = await raw.waterfall({ width });
    expect(picture).toMatchObject({ level, statistic: "std", rows: CHANNELS, pending: [] });
    expect(picture.columns).toBeLessThanOrEqual(width);
    expect(picture.columns).toBeGreaterThanOrEqual(width / 2);
    expect(differences(picture.values, dueDeviations(picture, spans, sample))).toEqual([]);
  }
  await check(200, "raw");
  expect(await raw.overview()).toMatchObject({ name: "overview", made: 42, failed: 0 });
  expect((await index.products()).map(({ name }) => name)).toEqual([
    "overview",
    "overview.10s",
    "overview.1m",
  ]);
  await withoutRaw(archive, async () => {
    for (const [width, level] of [
      [8000, "1s"],
      [1200, "10s"],
      [200, "1m"],
      [7, "1m"],
    ] as const)
      await check(width, level);
  });
  expect(await raw.overview()).toMatchObject({ made: 0, current: 42 });
  expect(await raw.count()).toBe(3);

  writeSeconds(archive, 4 * HOUR, 4 * HOUR + 90);
  spans[0][1] += 90;
  const louder = (row: number, channel: number) =>
    usual(row, channel) * (row < 1000.5 * RATE ? 3 : 1);
  writeSeconds(archive, 5, 1000.5, { sample: louder });
  await update();
  await check(200, "1m", louder);
  const warnings: string[] = [];
  const lagging = await withoutRaw(archive, () =>
    raw.waterfall({ width: 450, onWarning: (text) => warnings.push(text) }),
  );
  expect(
    lagging.pending.flatMap(({ start, end }) => [secondsOf(start), Math.ceil(secondsOf(end))]),
  ).toEqual([5, 1001, 1000.5, 1200, 4 * HOUR, 4 * HOUR + 90]);
  expect(lagging.values.subarray(0, 20 * CHANNELS).every(Number.isNaN)).toBe(true);
  expect(warnings).toEqual([expect.stringContaining("has gone since it was indexed")]);
  expect(await raw.overview()).toMatchObject({ made: 3, current: 40 });
  await withoutRaw(archive, () => check(200, "1m", louder));

  const { version } = await index.snapshot();
  await raw.select("station=A").correct({
    attrs: { data_units: "count", strain_factor: "2 nanostrain/s" },
    reason: "From the maker",
  });
  const scaled = (row: number, channel: number) => 2 * louder(row, channel);
  await check(200, "raw", scaled);
  await raw.overview();
  await withoutRaw(archive, async () => {
    await check(200, "1m", scaled);
    const [now, micro, before] = await Promise.all(
      [raw, raw.inUnits("microstrain/s"), raw.asOf(version)].map((one) =>
        one.waterfall({ width: 20 }),
      ),
    );
    expect([now.units, micro.units, before.units]).toEqual(["nϵ/s", "μϵ/s", "1/s"]);
    expect(
      differences(
        micro.values,
        now.values.map((value) => value / 1000),
      ),
    ).toEqual([]);
    expect(
      differences(
        before.values,
        now.values.map((value) => value / 2),
      ),
    ).toEqual([]);
  });
  expect(await verifyIndex(archive)).toMatchObject({ damage: [] });
});

test("a channel that is dead across windows and gaps is one observation, which masking blanks", async () => {
  const sample = (row: number, channel: number) => {
    const second = row / RATE;
    if (channel >= 4 && second >= 595) return 7;
    // Too short to be dead.
    if (channel === 0 && second >= 597 && second < 603) return 0;
    return channel === 1 && second === 700.25 ? 32_767 : usual(row, channel);
  };
  const { archive, index } = await archiveWith((archive) => {
    for (const [from, to] of [
      [0, 900],
      [950, 1300],
      [5000, 5100],
    ])
      writeSeconds(archive, from, to, { sample, spacing: 2 });
    const holed = (row: number, channel: number) =>
      channel === 2 && row === 41 ? Number.NaN : usual(row, channel);
    writeSeconds(archive, 0, 30, { station: "B", sample: holed, Typed: Float32Array });
  });
  await index.select().overview();
  const qc = index.select("condition=qc.**");
  expect(await found(qc.select("station=A"))).toEqual([
    ["qc.dead", 595, 5100, 8, 10],
    ["qc.clipped", 700, 701, 2, 2],
  ]);
  expect(await found(qc.select("station=B"))).toEqual([["qc.nan", 10, 11, 2, 2]]);

  const clean = index.select("station=A", { time: [at(590), at(710)] }).masking("qc.**");
  const picture = await clean.waterfall({ width: 12 });
  const blank = [...picture.values.keys()].filter((cell) => Number.isNaN(picture.values[cell]));
  const dead = Array.from({ length: 12 }, (_, column) => [column * 6 + 4, column * 6 + 5]).flat();
  expect(blank).toEqual([...dead, 11 * 6 + 1].sort((a, b) => a - b));
  const [array] = await collect(clean.samples());
  const close = await clean.waterfall();
  expect([...close.values]).toEqual([...array.data.subarray(0, close.values.length)]);

  rmSync(join(archive, "station=A/5000.h5"));
  await reconcileArchive(archive, { workers: 1 });
  expect(await index.select().overview()).toMatchObject({ removed: 1 });
  expect(await found(qc.select("condition=qc.dead"))).toEqual([["qc.dead", 595, 1300, 8, 10]]);
});

test("shards share the work, the last makes the coarser levels, and other selectors leave it be", async () => {
  const { archive, index } = await archiveWith((archive) => {
    writeSeconds(archive, 0, 1.5 * HOUR);
    writeSeconds(archive, 0, 60, { station: "B" });
  });
  const [own, out] = [index.select("station=A"), scratchFolder()];
  const names = async () => (await index.products()).map(({ name }) => name);
  const first = await own.overview({ out, shard: { index: 1, count: 2 } });
  expect(await names()).toEqual(["overview"]);
  const second = await own.overview({ out, shard: { index: 0, count: 2 } });
  expect([first.made, second.made].sort()).toEqual([4, 5]);
  expect(await index.select("station=B").overview()).toMatchObject({ name: "overview-2", made: 1 });
  expect(await names()).toEqual(["overview", "overview.10s", "overview-2"]);
  expect(readdirSync(out).sort()).toEqual(["overview", "overview.10s"]);
  const picture = await withoutRaw(archive, () => own.waterfall({ width: 100 }));
  expect(differences(picture.values, dueDeviations(picture, [[0, 1.5 * HOUR]]))).toEqual([]);

  rmSync(join(out, "overview.10s"), { recursive: true });
  expect(await own.waterfall({ width: 100 })).toMatchObject({ level: "1s", pending: [] });
});

test("it watches, and can be stopped", async () => {
  const { archive, index, update } = await archiveWith((archive) => writeSeconds(archive, 0, 600));
  const stop = new AbortController();
  const watching = index.select().overview({ watch: "20ms", signal: stop.signal });
  const made = () =>
    index
      .select("set=overview")
      .count()
      .catch(() => 0);
  await expect.poll(made, { timeout: 120_000 }).toBe(1);
  writeSeconds(archive, 600, 1200);
  await update();
  await expect.poll(made, { timeout: 120_000 }).toBe(2);
  stop.abort();
  expect(await watching).toMatchObject({ made: 2 });
});

test("slow data keep their means, on uneven distances, beside a copy at another rate", async () => {
  const distance = { values: [0, 1, 2.1, 3], units: "m" };
  const { index } = await archiveWith((archive) => {
    for (const seconds of [30, 120]) {
      const count = (2 * HOUR) / seconds;
      const time = { kind: "time" as const, first: at(0), step: BigInt(seconds) * SECOND, count };
      const values = Float64Array.from(
        { length: 4 * count },
        (_, n) => seconds * (n % count) - 1000 * Math.floor(n / count),
      );
      const extra = { data: new Data(values, { shape: [4, count] }) };
      writeDasdae(join(archive, `${seconds}.h5`), [{ coords: { distance, time }, extra }]);
    }
  });
  await index.select().overview();
  for (const seconds of [30, 120]) {
    const lane = `step=${seconds === 30 ? "30s" : "2m"}`;
    const picture = await index.select().waterfall({ lane, width: 12 });
    expect(picture).toMatchObject({ statistic: "mean", level: "10s", columns: 12, rows: 4 });
    const due = picture.values.map((_, n) => 600 * (n >> 2) + (600 - seconds) / 2 - 1000 * (n & 3));
    expect(differences(picture.values, due)).toEqual([]);
  }
  const [level] = await collect(index.select("set=overview").samples());
  expect([...level.coords.distance.values]).toEqual(distance.values);
});

test("it takes under 0.5% of an archive of int16 at 500 Hz, and threads give the same values", async () => {
  const sample = (row: number, channel: number) => (row % 2 ? 1 : -1) * (channel + 1);
  let path = "";
  const { archive, index } = await archiveWith((archive) => {
    path = writeSeconds(archive, 0, 200, { rate: 500, channels: 101, sample });
  });
  await index.select().overview();
  const folder = join(archive, ".spoolhouse/products");
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) =>
    name.endsWith(".npy"),
  );
  expect(files).toHaveLength(1);
  expect(statSync(join(folder, files[0])).size).toBeLessThan(0.005 * 200 * 500 * 101 * 2);
  rmSync(path);
  const [{ data, shape }] = await collect(index.select("set=overview").samples());
  expect(shape).toEqual([200, 101]);
  expect(
    differences(
      data,
      data.map((_, n) => (n % 101) + 1),
    ),
  ).toEqual([]);
});
