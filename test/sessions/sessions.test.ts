import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { updateArchive } from "../../src/archive/update.js";
import { Catalog } from "../../src/catalog/catalog.js";
import { listGaps } from "../../src/sessions/gaps.js";
import { listOverlaps } from "../../src/sessions/overlaps.js";
import { listSessions } from "../../src/sessions/sessions.js";
import { writeBatch } from "../../src/write/batch.js";
import { createSet } from "../../src/write/sets.js";
import { writeProdml } from "../fixtures/hdf5/prodml.js";
import { scratchFolder } from "../support/scratch.js";
import {
  asking,
  at,
  chunksOf,
  DISTANCE,
  during,
  indexOf,
  ns,
  patch,
  pathsOf,
  type Recording,
  reading,
  shot,
  spans,
} from "./archive.js";

describe("streams", () => {
  const twoFiles = (second: Recording, first?: Recording) =>
    indexOf([patch("a", 0, 10, first), patch("b", 10, 10, second)]);

  test.each<[string, Recording]>([
    ["station", { attrs: { station: "B" } }],
    ["gauge length", { attrs: { gauge_length: 10 } }],
    ["frequency band", { attrs: { end_frequency: 50 } }],
    ["dims", { dims: ["distance", "time"] }],
    ["sampling", { rate: 1024 }],
    ["direction in time", { time: { step: -ns(0.001) } }],
    ["grid", { distance: { min: 0.5, max: 99.5 } }],
    ["number of channels", { distance: { count: 199, step: 0.5 } }],
    ["direction of the grid", { distance: { step: -1 } }],
    ["units of the grid", { distance: { units: "ft" } }],
    ["coord of text", { coords: { code: { kind: "str", min: "Z", max: "Z" } } }],
  ])("another %s makes another stream", async (_, second) => {
    const sessions = await listSessions((await twoFiles(second))());
    expect(sessions.map(({ stream }) => stream.id)).toEqual([0, 1]);
  });

  const temperature = (min: number) => ({ ...DISTANCE, dims: ["time"], min, max: min + 3 });

  test.each<[string, Recording, Recording?]>([
    ["starts that jitter by 256 ns", { time: { min: at(10) + 256n, max: at(19.999) + 256n } }],
    ["grids that differ by 2e-9 m", { distance: { min: 2e-9, max: 99 + 2e-9, step: 1 + 1e-12 } }],
    [
      "grids rounded to 32 bits",
      { distance: { max: Math.fround(99.1) } },
      { distance: { max: 99.1 } },
    ],
    ["steps that differ by 1 ns", { time: { step: 999_999n } }],
    ["attrs that do not name a stream", { attrs: { operator: "night shift" } }],
    [
      "an int and a float",
      { attrs: { gauge_length: { kind: "float", value: 10 } } },
      { attrs: { gauge_length: 10 } },
    ],
    ["coords along time", { coords: { t: temperature(4) } }, { coords: { t: temperature(9) } }],
  ])("%s still join", async (_, second, first) => {
    const sessions = await listSessions((await twoFiles(second, first))());
    expect(sessions).toMatchObject([{ patches: 2, start: at(0) }]);
  });

  test("sets and attrs from paths tell streams apart, and `by` replaces them", async () => {
    const ask = await indexOf();
    const records = ["1", "2"].map((arm, i) => ({
      ...patch(arm, i * 10, 10),
      path_attrs: { arm },
    }));
    await writeBatch(ask.catalog, { records, stored: true });
    await createSet(ask.catalog, { name: "cleaned" });
    await writeBatch(ask.catalog, { records: [patch("3", 20, 10)], set: "cleaned" });
    const attrs = (await listSessions(ask())).map(({ stream }) => stream.attrs);
    expect(attrs).toEqual(
      [{ arm: "1" }, { arm: "2" }, { set: "cleaned" }].map((own) => ({ station: "A", ...own })),
    );
    expect(await listSessions(ask(), { by: ["station"] })).toMatchObject([{ patches: 3 }]);
    expect(await listSessions(ask(), { by: [] })).toMatchObject([{ patches: 3 }]);
    expect(await listSessions(ask(), { by: ["source_path"] })).toHaveLength(3);
    await expect(listSessions(ask(), { by: ["staton"] })).rejects.toThrow(/nearest.*"station"/);
    await expect(listSessions(ask(), { by: ["distance"] })).rejects.toThrow("is a coord");
  });

  test.runIf(process.env.SPOOLHOUSE_CORPUS)(
    "the five bands of a real file are five streams",
    async () => {
      const index = scratchFolder();
      await updateArchive(join(process.env.SPOOLHOUSE_CORPUS!, "real/das"), { index });
      const ask = asking(await Catalog.open(index));
      const sessions = await listSessions(ask("source_path=prodml_fbe_1.h5"));
      expect(sessions.map(({ stream, patches }) => [stream.id, patches])).toEqual(
        [0, 1, 2, 3, 4].map((id) => [id, 1]),
      );
      expect(await listOverlaps(ask("source_path=prodml_fbe_1.h5"))).toEqual([]);
    },
  );
});

describe("sessions", () => {
  test("a short file inside a long one makes no false gap", async () => {
    const ask = await indexOf([patch("long", 0, 60), patch("short", 10, 5), patch("next", 60, 10)]);
    expect(await listSessions(ask())).toMatchObject([
      { start: at(0), end: at(70), length: ns(70), patches: 3, gap_before: null, gap_after: null },
    ]);
    expect(await listGaps(ask())).toEqual([]);
  });

  test("a patch joins at up to 1.5 steps, or as the options say", async () => {
    const ask = await indexOf([
      patch("a", 0, 1),
      patch("b", 1.0005, 1),
      patch("c", 2.001000001, 1),
      patch("d", 8.001000001, 1),
    ]);
    const patches = async (options = {}) =>
      (await listSessions(ask(), options)).map((row) => row.patches);
    expect(await patches()).toEqual([2, 1, 1]);
    expect(await patches({ tolerance: 1 })).toEqual([1, 1, 1, 1]);
    expect(await patches({ tolerance: 2 })).toEqual([3, 1]);
    expect(await patches({ maxGap: "4.999999999s" })).toEqual([3, 1]);
    expect(await patches({ maxGap: "5s" })).toEqual([4]);
    await expect(patches({ tolerance: 0.5 })).rejects.toThrow("steps from 1");
    await expect(patches({ maxGap: "5" })).rejects.toThrow("length of time");
  });

  test("30 kHz files scanned from disk are one session, cut without loss", async () => {
    const archive = scratchFolder();
    for (let file = 0; file < 7; file++) {
      writeProdml(join(archive, `${file}.h5`), {
        rate: 30_000,
        samples: 10_000,
        startIndex: file * 10_000,
      });
    }
    await updateArchive(archive);
    const ask = asking(await Catalog.open(archive));
    expect(await listSessions(ask())).toMatchObject([{ start: at(0), patches: 7 }]);
    expect(await listOverlaps(ask())).toEqual([]);
    const chunks = await chunksOf(ask(), { size: "1s", keepPartial: true });
    expect(chunks.map(({ samples }) => samples)).toEqual([30_000, 30_000, 10_000]);
  });

  test("one-sample patches form sessions with a maximum gap", async () => {
    const ask = await indexOf([0, 60, 125, 900].map((start) => reading(`r${start}`, start)));
    expect(await listSessions(ask())).toHaveLength(4);
    expect(spans(await listSessions(ask(), { maxGap: "2m" }))).toEqual([
      [0, 125],
      [900, 900],
    ]);
  });

  test("uneven patches go by their mean step", async () => {
    const uneven = { rate: 1, time: { step: null } };
    const ask = await indexOf([
      patch("a", 0, 10, uneven),
      patch("b", 10.4, 10, uneven),
      patch("c", 30, 5, uneven),
    ]);
    expect(spans(await listSessions(ask()))).toEqual([
      [0, 20.4],
      [30, 35],
    ]);
  });

  test("patches in relative time never join, and those with no time are left out", async () => {
    const ask = await indexOf([shot("a"), shot("b"), patch("c", 0, 1), { source_path: "d" }]);
    const alone = {
      stream: { kind: "duration" },
      start: 0n,
      end: ns(2),
      patches: 1,
      gap_after: null,
    };
    expect(await listSessions(ask())).toMatchObject([{ stream: { kind: "time" } }, alone, alone]);
    expect(await listSessions(ask("time=0s..1s"))).toMatchObject([alone, alone]);
    expect(await listOverlaps(ask())).toEqual([]);
  });

  test("replaced sources and other indexes count as they do in select", async () => {
    const ask = await indexOf([patch("a", 0, 10), patch("b", 10, 10)], [patch("b", 20, 10)]);
    expect(spans(await listGaps(ask()))).toEqual([[10, 20]]);
    expect(await listGaps({ ...ask(), asOf: 1 })).toEqual([]);
    const other = await indexOf([patch("c", 10, 10)]);
    expect(await listGaps({ ...ask(), catalogs: [ask.catalog, other.catalog] })).toEqual([]);
    await expect(listGaps({ ...ask(), limit: 1 })).rejects.toThrow("false gaps");
  });

  test("an empty index has none", async () => {
    expect(await listSessions((await indexOf())())).toEqual([]);
  });
});

describe("windows and session fields", async () => {
  const ask = await indexOf([
    ...[0, 10, 20, 100, 200, 210].map((start) => patch(`a${start}`, start, 10)),
    patch("b", 0, 300, { attrs: { station: "B" } }),
    shot("shot"),
  ]);

  test("a window inside one file finds its whole session, with its true gaps", async () => {
    expect(await listSessions(ask("station=A", during(203, 204)))).toMatchObject([
      { start: at(200), end: at(220), patches: 2, gap_before: ns(90), gap_after: null },
    ]);
  });

  test("clipped sessions report only the gaps that lie in the window", async () => {
    expect(await listSessions(ask("station=A", during(25, 150)), { clip: true })).toMatchObject([
      { start: at(25), end: at(30), patches: 1, gap_before: null, gap_after: ns(70) },
      { start: at(100), end: at(110), gap_before: ns(70), gap_after: null },
    ]);
  });

  test("a window inside a gap finds the gap", async () => {
    expect(spans(await listGaps(ask(during(40, 50))))).toEqual([[30, 100]]);
    expect(spans(await listGaps(ask(), { min: "90s" }))).toEqual([[110, 200]]);
  });

  test("clipped gaps are all that the window lacks", async () => {
    const gaps = await listGaps(ask("station=A", during(50, 250)), { clip: true });
    expect(spans(gaps)).toEqual([
      [50, 100],
      [110, 200],
      [220, 250],
    ]);
  });

  test.each([
    [["session.length=20s..1m"], "a0 a10 a20 a200 a210"],
    [["session.length=30s", during(11, 12)], "a10"],
    [["session.length=30s", "source_path=a20"], "a20"],
    [["session.length=..10s"], "a100 shot"],
    [["session.patches=1", "station=A"], "a100 shot"],
    [["session.patches!=1"], "a0 a10 a20 a200 a210"],
    [["session.gap_before=80s.."], "a200 a210"],
    [["session.gap_after!=70s"], "a100"],
    [["session.start=2024-01-01T00:01..", "session.end=..2024-01-01T00:02"], "a100"],
    [["session.length=1d.."], ""],
  ])("%j selects %j", async (selectors, paths) => {
    expect((await pathsOf(ask(...selectors))).join(" ")).toBe(paths);
  });

  test("fields choose among sessions without changing their gaps", async () => {
    expect(await listSessions(ask("session.length=20s"))).toMatchObject([{ gap_before: ns(90) }]);
  });

  test("a wrong field is explained", async () => {
    await expect(pathsOf(ask("session.size=1"))).rejects.toThrow("session.length");
    await expect(pathsOf(ask("session.length=3"))).rejects.toThrow("holds durations");
  });

  test("many separate sessions can match", async () => {
    const many = await indexOf(
      Array.from({ length: 600 }, (_, i) => patch(`${i}`, i * 10, 1 + (i % 2))),
    );
    const paths = await pathsOf(many("session.length=2s"));
    expect(paths).toEqual(Array.from({ length: 300 }, (_, i) => `${2 * i + 1}`).sort());
  });

  test("so can all, some or none of the sessions of many streams", async () => {
    const sessions = Array.from({ length: 64 * 3 }, (_, i) => {
      const [station, turn] = [i % 64, i >> 6];
      return { path: `${i}`, station, start: turn * 10, length: 1 + ((station >> turn) & 1) };
    });
    const many = await indexOf(
      sessions.map(({ path, station, start, length }) =>
        patch(path, start, length, { attrs: { station: `S${station}` } }),
      ),
    );
    const long = sessions.filter(({ length }) => length === 2).map(({ path }) => path);
    expect(await pathsOf(many("session.length=2s"))).toEqual(long.sort());
  });
});

test("overlaps and duplicates name both patches", async () => {
  const ask = await indexOf([
    patch("long", 0, 60),
    patch("short", 10, 5),
    patch("twice", 10, 5),
    patch("late", 58, 10),
    patch("next", 68, 10),
  ]);
  const overlaps = await listOverlaps(ask());
  expect(spans(overlaps)).toEqual([
    [10, 15],
    [10, 15],
    [58, 60],
  ]);
  expect(overlaps.map((row) => [row.source_path, row.other_path, row.duplicate])).toEqual([
    ["short", "long", false],
    ["twice", "short", true],
    ["late", "long", false],
  ]);
  expect(await listOverlaps(ask(), { min: "3s" })).toHaveLength(2);
  expect(spans(await listOverlaps(ask(during(59, 100)), { clip: true }))).toEqual([[59, 60]]);
});
