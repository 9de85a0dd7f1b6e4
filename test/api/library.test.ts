import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  cancellable,
  openIndex,
  recordToJson,
  SpoolhouseError,
  verifyIndex,
} from "../../src/index.js";
import { armPatch, armPatches, collect, indexOf, SECOND, START } from "../support/records.js";
import { scratchFolder } from "../support/scratch.js";
import { scratchLocation } from "../support/stores.js";

test("append takes iterables, async iterables, Arrow tables and files alike", async () => {
  const records = armPatches(12);
  const first = await indexOf(records);
  const expected = await first.select().toArray();
  expect(expected).toHaveLength(12);
  const file = join(scratchFolder(), "batch.jsonl");
  writeFileSync(file, expected.map(recordToJson).join("\n"));

  for (const append of [
    (index) => index.append(new Set(records)),
    (index) => index.append(first.select()),
    async (index) => index.append(await first.select().toArrow()),
    (index) => index.appendFile(file),
  ]) {
    const index = await openIndex(scratchLocation(), { create: true });
    expect(await append(index)).toMatchObject({ patches: 12, replaced: 0 });
    expect(await index.select().toArray()).toEqual(expected);
    await index.close();
  }
});

test.each([[undefined], [null], [7], ["batch.jsonl"], [{ source_path: "a.h5" }]])(
  "append(%j) says what it takes",
  async (input) => {
    const index = await indexOf([]);
    await expect(index.append(input)).rejects.toMatchObject({
      code: "invalid-input",
      message: expect.stringContaining("a list of records"),
    });
  },
);

test("a selection is lazy, and narrowing it leaves it as it was", async () => {
  const index = await indexOf(armPatches(4));
  const all = index.select();
  const one = all.select({ station: "ARM1" });
  await index.append([armPatch(5)]);
  expect([await all.count(), await one.count(), await one.asOf(1).count()]).toEqual([5, 2, 1]);
});

test("also merges other indexes in time order", async () => {
  const records = armPatches(16);
  const [even, odd] = await Promise.all(
    [0, 1].map((parity) => indexOf(records.filter((_, n) => n % 2 === parity))),
  );
  const paths = (await even.select().also(odd).limit(9).toArray()).map((p) => p.source_path);
  expect(paths).toEqual(records.slice(0, 9).map((record) => record.source_path));
});

test("sessions, gaps, overlaps, coverage and chunks", async () => {
  const copy = { ...armPatch(0), source_path: "copy.h5" };
  const index = await indexOf([armPatch(0), copy, armPatch(4), armPatch(12)]);
  const all = index.select();
  const at = (seconds) => START + BigInt(seconds) * SECOND;
  expect(await all.sessions()).toMatchObject([{ end: at(20) }, { start: at(30) }]);
  expect(await all.gaps()).toMatchObject([{ start: at(20), end: at(30) }]);
  expect(await all.overlaps()).toMatchObject([{ start: at(0), duplicate: true }]);
  expect(await all.coverage()).toMatchObject([{ fraction: 0.75 }]);
  expect(await collect(all.chunk({ size: "20s" }))).toMatchObject([{ start: at(0), end: at(20) }]);
});

test("a tag keeps what a paper saw, through invalidation, removal and upkeep", async () => {
  const index = await indexOf([armPatch(0)]);
  await index.createSet({ name: "raw" });
  expect(await index.createSet({ name: "qc", inputs: ["raw"] })).toEqual({ version: 3 });
  await index.append([armPatch(1)], { set: "raw" });
  await index.append([{ source_path: "qc.json", condition: "noise.high" }], { set: "qc" });
  expect(await index.select().conditions()).toMatchObject([{ count: 1 }, { own_count: 1 }]);
  await index.createTag("paper");
  expect(await index.tags()).toEqual([{ name: "paper", version: 5, time: expect.any(BigInt) }]);

  expect((await index.invalidateSet("raw")).invalidated).toEqual(["raw", "qc"]);
  expect((await index.sets()).map(({ status }) => status)).toEqual(["invalid", "invalid"]);
  expect((await index.describeSet("qc")).ancestors).toMatchObject([{ name: "raw" }]);
  expect(await index.select({ station: "ARM0" }).remove()).toMatchObject({ sources: 1 });
  await index.compact({ full: true });
  await index.vacuum({ keep: "0" });

  const count = "SELECT count(*) AS n FROM patches";
  expect(await index.sql(count)).toEqual([{ n: 0n }]);
  expect(await index.sql(count, { asOf: "paper" })).toEqual([{ n: 2n }]);
  expect((await verifyIndex(index.location)).damage).toEqual([]);
  await index.deleteTag("paper");
  await expect(index.select().asOf("paper").count()).rejects.toBeInstanceOf(SpoolhouseError);
});

test("cancellable interrupts a query that would never end", async () => {
  const index = await indexOf([armPatch(0)]);
  const endless = "SELECT sum(hash(i)) FROM range(1e15::BIGINT) t(i)";
  const signal = AbortSignal.timeout(300);
  for (const work of [() => index.sql(endless), () => index.select().count()]) {
    await expect(cancellable(signal, work)).rejects.toMatchObject({ name: "TimeoutError" });
  }
});

test("stats are of the patches that a limit keeps, across indexes and with no time", async () => {
  const untimed = ["b.h5", "a.h5"].map((source_path) => ({
    source_path,
    attrs: { station: source_path },
  }));
  const [first, second] = [
    await indexOf([...armPatches(6), ...untimed]),
    await indexOf(armPatches(3)),
  ];
  for (const all of [first.select(), first.select().also(second)]) {
    for (const limit of [0, 1, 2, 3, 5, 7, 10, 99]) {
      const some = all.limit(limit);
      const counts = await some.stats({ by: ["source_path"] });
      expect(
        counts.flatMap(({ group, count }) => Array(count).fill(group.source_path)).sort(),
      ).toEqual((await some.toArray()).map((patch) => patch.source_path).sort());
    }
  }
});

test("a selection that is given to also keeps its selectors, which narrow no other index", async () => {
  const [first, second] = [await indexOf(armPatches(8)), await indexOf(armPatches(8))];
  const both = first.select().also(second.select("station=ARM1"));
  expect(await both.count()).toBe(8 + 2);
  expect(await both.select("station=ARM2").count()).toBe(2);
  expect(await second.select().also(both).count()).toBe(8 + 8 + 2);
  expect(() => both.also(second.select().limit(1))).toThrow(/only selectors/);
});
