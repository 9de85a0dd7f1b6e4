/** The library, the API, the SQL views and FDSN against a plain model of generated archives. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { formatTime, parseTime } from "../../src/model/time.js";
import { listCoverage } from "../../src/sessions/coverage/coverage.js";
import { listGaps } from "../../src/sessions/gaps.js";
import { listSessions } from "../../src/sessions/sessions.js";
import { listStatus } from "../../src/sessions/status.js";
import { sqlRows } from "../../src/sql/query.js";
import { served } from "../serve/server.js";
import { chunksOf, indexOf } from "./archive.js";
import {
  byTrueLine,
  holesIn,
  inOrder,
  lineOf,
  ms,
  observatories,
  type Recording,
  recordOf,
  timeAt,
  trueGaps,
  trueRecorded,
} from "./observatory.js";

const windows = fc
  .tuple(fc.integer({ min: -5, max: 400 }), fc.constantFrom(1, 20, 150, 2000))
  .map(([from, length]) => [from * 1000, (from + length) * 1000] as const);

const indexOfAll = (recordings: readonly Recording[]) =>
  indexOf(
    ...[0, 1]
      .map((half) => recordings.filter((_, i) => i % 2 === half).map(recordOf))
      .filter(({ length }) => length > 0),
  );

const lineIn = ({ stream }) => lineOf(stream.attrs.station, stream.step);

const gapsOf = (rows) =>
  inOrder(
    rows.map((row) => ({
      line: row.stream.attrs ? lineIn(row) : lineOf(row.station, row.step),
      start: ms(parseTime(String(row.start)) ?? row.start),
      end: ms(parseTime(String(row.end)) ?? row.end),
      changed: row.open ? "open" : String(row.changed ?? ""),
    })),
  );

const meeting = (recordings: readonly Recording[], [from, to]: readonly [number, number]) =>
  trueGaps(recordings, to).filter(({ start, end }) => start < to && end > from);

test("the library gives the true outages of each line", async () => {
  const property = fc.asyncProperty(observatories, windows, async (recordings, [from, to]) => {
    const ask = await indexOfAll(recordings);
    const window = ask({ time: [timeAt(from), timeAt(to)] });
    const gaps = trueGaps(recordings);
    expect(gapsOf(await listGaps(ask()))).toEqual(gaps);
    expect(gapsOf(await listGaps(window))).toEqual(meeting(recordings, [from, to]));

    const recorded = trueRecorded(recordings, from, to);
    const coverage = await listCoverage(window);
    expect(
      inOrder(coverage.map((row) => ({ line: lineIn(row), recorded: Number(row.recorded) / 1e6 }))),
    ).toEqual(recorded);

    const clipped = gapsOf(await listGaps(window, { clip: true }));
    const beforeFirst = byTrueLine(recordings).flatMap(([line, [first]]) =>
      from < first!.start && first!.start < to ? [{ line, start: from, end: first!.start }] : [],
    );
    const cut = meeting(recordings, [from, to]).map(({ line, start, end, changed }) => ({
      line,
      start: Math.max(start, from),
      end: Math.min(end, to),
      ...((changed === "open" || (start >= from && end <= to)) && { changed }),
    }));
    expect(clipped).toMatchObject(inOrder([...beforeFirst, ...cut]));
    expect(clipped.filter(({ changed }) => changed === "open")).toHaveLength(
      cut.filter(({ changed }) => changed === "open").length,
    );

    const afterSessions = (await listSessions(ask())).flatMap((row) =>
      row.gap_after
        ? [{ line: lineIn(row), start: ms(row.end), end: ms(row.end + row.gap_after) }]
        : [],
    );
    expect(gaps).toMatchObject(inOrder(afterSessions));

    const status = (await listStatus(ask())).map((row) => ({
      line: lineIn(row),
      last: ms(row.last_sample),
    }));
    expect(inOrder(status)).toEqual(
      byTrueLine(recordings).map(([line, own]) => {
        return { line, last: own.at(-1)!.end - own.at(-1)!.settings.step };
      }),
    );

    const chunks = await chunksOf(ask(), { size: "3s", keepPartial: true });
    const places = chunks.map(({ stream, start }) => [stream.line, ms(start)]);
    expect(places).toEqual(places.toSorted((a, b) => a[0]! - b[0]! || a[1]! - b[1]!));
    expect(new Set(places.map(([line]) => line)).size).toBe(status.length);
  });
  await fc.assert(property, { numRuns: 60 });
});

test("the API, the timeline, the SQL views and FDSN give them too", async () => {
  const property = fc.asyncProperty(observatories, windows, async (recordings, [from, to]) => {
    const { catalog } = await indexOfAll(recordings);
    const api = await served(catalog);
    const select = `select=time=${formatTime(timeAt(from))}..${formatTime(timeAt(to))}`;
    const gaps = meeting(recordings, [from, to]);
    expect(gapsOf((await api.json(`gaps?${select}`)).rows)).toEqual(gaps);

    const until = `SET VARIABLE spoolhouse_until = '${formatTime(timeAt(to))}';`;
    expect(gapsOf(await sqlRows(catalog, `${until} FROM gaps`))).toEqual(trueGaps(recordings, to));

    const fractions = trueRecorded(recordings, from, to).map(
      ({ recorded }) => recorded / (to - from),
    );
    const ends = `start=${formatTime(timeAt(from))}&end=${formatTime(timeAt(to))}`;
    const { lanes } = await api.json(`timeline?${select}&${ends}&bins=4000`);
    const { rows } = await api.json(`coverage?${select}`);
    for (const each of [lanes, rows]) {
      expect(each.map(({ fraction }) => fraction).sort()).toEqual(fractions.sort());
    }
    const drawn = lanes.flatMap((lane) => lane.gaps);
    expect(drawn.map(({ missing, open }) => `${missing / 1e6} ${open}`).sort()).toEqual(
      gaps
        .map(
          ({ start, end, changed }) =>
            `${Math.min(end, to) - Math.max(start, from)} ${changed === "open"}`,
        )
        .sort(),
    );

    const fdsn = await fetch(`${api.url}/fdsnws/availability/1/query?format=json&merge=overlap`);
    const holes = holesIn(await fdsn.json(), (station, rate) => lineOf(station, 1e9 / rate));
    expect(trueGaps(recordings)).toMatchObject(holes);
  });
  await fc.assert(property, { numRuns: 12 });
});
