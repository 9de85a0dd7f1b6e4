import fc from "fast-check";
import { expect, test } from "vitest";
import { openIndex } from "../../src/index.js";
import { planLines } from "../../src/plans/plan.js";
import { fewPatches, groupIndexed } from "../../src/plans/streams/in-index.js";
import { pinQuery } from "../../src/read/pin-query.js";
import { ABSOLUTE_TIME } from "../../src/sessions/streams/axis.js";
import { writeBatch } from "../../src/write/batch.js";
import { at, indexOf, patch } from "../sessions/archive.js";
import { collect } from "../support/records.js";

async function bothWays(query, options) {
  const { names, filter } = await pinQuery(query);
  const perIndex = await filter(query.selectors);
  const few = await fewPatches(perIndex);
  expect(few).toBeDefined();
  const answerOf = async (patches) => {
    const grouped = await groupIndexed(perIndex, patches, {
      axis: ABSOLUTE_TIME,
      names,
      ...options,
    });
    const orders = [];
    for (const order of ["sessions", "streams", "time"]) {
      const all = (await collect(grouped.patches(order))).flat();
      orders.push(all.map(({ patch, stream }) => [stream.id, patch.record]));
    }
    return { streams: grouped.streams, ends: [...grouped.ends.values()], orders };
  };
  return [await answerOf(few), await answerOf(undefined)];
}

test("patches are grouped in memory just as DuckDB groups them", async () => {
  const files = fc.array(
    fc.record({
      start: fc.integer({ min: 0, max: 12 }),
      length: fc.constantFrom(1, 1, 2),
      rate: fc.constantFrom(10, 10, 10, 20),
      station: fc.constantFrom("A", "A", "B"),
      gauge_length: fc.constantFrom(10, 10, 8),
      acquisition_id: fc.constantFrom("x", "y", undefined),
      set: fc.constantFrom(undefined, undefined, "later"),
    }),
    { minLength: 1, maxLength: 20 },
  );
  const rules = fc.constantFrom({}, {}, { by: ["station"] }, { maxGap: "150s" });
  await fc.assert(
    fc.asyncProperty(files, rules, async (files, rules) => {
      const ask = await indexOf();
      await (await openIndex(ask.location)).createSet({ name: "later" });
      const records = files.map(({ start, length, rate, set, ...attrs }, i) =>
        patch(`${i}`, start * 100, length * 100, { rate, set, attrs }),
      );
      await writeBatch(ask.catalog, { records });
      const [inMemory, byDuckdb] = await bothWays(ask(), rules);
      expect(inMemory).toEqual(byDuckdb);
    }),
    { numRuns: 20 },
  );
});

test("members have the attrs that are too rare for a column of their own", async () => {
  const rare = (i) => Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`a${i}_${n}`, n]));
  const ask = await indexOf([0, 1].map((i) => patch(`${i}`, i, 1, { attrs: rare(i) })));
  const [inMemory, byDuckdb] = await bothWays(ask(), {});
  expect(Object.keys(byDuckdb.orders[0][1][1].attrs)).toHaveLength(201);
  expect(inMemory).toEqual(byDuckdb);
});

test("a second event of a large selection is planned from memory, with the same members", async () => {
  const files = (station, rate) =>
    Array.from({ length: 1100 }, (_, i) =>
      patch(`${station}${i}`, i, 1.2, { rate, attrs: { station } }),
    );
  const ask = await indexOf([
    ...files("A", 10),
    ...files("B", 20),
    patch("C", 700, 1, { attrs: { station: "C" } }),
  ]);
  const cut = async (lines, time) => {
    const pieces = await collect(lines.cut([{ id: "1", start: at(time), end: at(time + 2) }]));
    return pieces
      .flat()
      .map(({ stream, members }) => [
        stream.id,
        members.map((one) => [one.patch.record, one.ranges]),
      ]);
  };
  const kept = await planLines(ask(), {});
  for (const time of [5.5, 300.1, 699.5, 699.7, 5000]) {
    expect(await cut(kept, time)).toEqual(await cut(await planLines(ask(), {}), time));
  }
});
