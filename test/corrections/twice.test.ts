/** No patch is moved twice, and none slips past a rule. */
import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { applyAfresh } from "../../src/corrections/apply.js";
import { repeated, textVector } from "../../src/encode/records/rows.js";
import {
  openIndex,
  rebuildArchive,
  reconcileArchive,
  updateArchive,
  verifyIndex,
} from "../../src/index.js";
import { archiveOf, TOY, toy, writeFiles } from "../scan/archives.js";
import { indexOf, patch, patches, SECOND, START, startsOf } from "./indexes.js";

const reason = "GPS time";
const shift = { time: "-18s" };

test("1,000 rules leave no more texts in a batch than its rows use", async () => {
  const rows = 1000;
  const columns = new Map([
    ["source_path", textVector(rows, (row) => `${row}.h5`)],
    ["attr:station:str", repeated("attr:station:str", "A", rows)],
  ]);
  const rules = Array.from({ length: rows }, (_, at) => ({
    id: at + 1,
    rule: {
      selectors: [`source_path=${at}.h5`],
      attrs: [{ name: "station", kind: "str", value: `S${at}` }],
      drop: [],
      scale: [],
      shift: [],
    },
  }));
  const corrected = await applyAfresh(rules, { rows, columns }, expect.unreachable);
  const sizes = [...corrected.columns].map(([key, { dictionary }]) => [key, dictionary.length]);
  expect(Object.fromEntries(sizes)).toEqual({
    source_path: rows,
    "attr:station:str": rows,
    "own:attr:station:str": 1,
    correction_ids: rows,
    "own:correction_ids": 0,
    own_keys: 1,
  });
});

test("the same shift of the same patch needs force, however it is spelt", async () => {
  const index = await indexOf(patches(2));
  await index.select("station=A").correct({ shift, reason });
  await expect(
    index.select("station=A").correct({ shift, reason: "Leap seconds" }),
  ).rejects.toThrow(/Correction 1 \("GPS time"\) has the same selectors.*--force/);
  const north = index.select("source_path=north/*");
  await expect(north.correct({ shift: { time: "-18000ms" }, reason })).rejects.toThrow(
    /has taken "north\/0.h5" already/,
  );
  expect(await startsOf(index.select())).toEqual([-18, -8]);
  await north.correct({ shift, reason, force: true });
  expect(await north.correct({ shift, reason, force: true })).toMatchObject({ skipped: true });
  expect(await startsOf(index.select())).toEqual([-36, -8]);
});

test("an attr can be set back to what an earlier correction made it", async () => {
  const index = await indexOf(patches(1));
  for (const station of ["B", "C", "B"]) {
    await index.select("source_path=*").correct({ attrs: { station }, reason });
  }
  expect(await index.select("station=B").count()).toBe(1);
});

test.each([{}, { station: "N1" }])(
  "an export without correction_ids is known: %o",
  async (attrs) => {
    const index = await indexOf(patches(2));
    await index.select("station=A").correct({ shift, attrs, reason });
    const before = await index.select().toArray();
    const bare = before.map(({ correction_ids, ...record }) => record);
    await index.append(bare, { onWarning: expect.unreachable });
    expect(await index.select().toArray()).toEqual(before);
    await index.revertCorrection(1);
    expect(await index.select().toArray()).toEqual(patches(2));
  },
);

test("an export whose times were rounded, or that predates a second shift, is moved once", async () => {
  const index = await indexOf(patches(2));
  await index.select("station=A").correct({ shift, reason });
  const bare = (await index.select().toArray()).map(({ correction_ids, ...record }) => record);
  bare[0].coords.time.max += 1000n;
  await index.select("station=A").correct({ shift: { time: "3s" }, reason });
  for (const _ of [1, 2]) {
    await index.append(bare, { onWarning() {} });
    expect(await startsOf(index.select())).toEqual([-15, -5]);
  }
  expect((await verifyIndex(index.location)).damage).toEqual([]);
});

test("another index's ids get past no rule", async () => {
  const index = await indexOf(patches(1));
  await index.select("station=B").correct({ withdraw: true, reason });
  await index.select("station=A").correct({ attrs: { network: "NO" }, reason });
  await index.select("station=A").correct({ shift, reason });
  const foreign = (number, station, correction_ids) =>
    patch(number, { station }, { correction_ids });
  await index.append([foreign(1, "B", [1]), foreign(2, "A", [2])], { onWarning() {} });
  expect(await startsOf(index.select("network=NO"))).toEqual([-18, 2]);
  expect(await index.select().count()).toBe(2);
  await expect(index.append([foreign(3, "A", [3])])).rejects.toThrow(/--corrected.*leave out/);
  await index.append([foreign(0, "A", [3])]);
  expect(await startsOf(index.select())).toEqual([-18, 2]);
});

test("a revert that changes what later rules take names them, and needs force", async () => {
  const index = await indexOf(patches(4));
  await index.select("station=A").correct({ shift: { time: "1h" }, reason });
  await index.select("source_path=north/*").correct({ attrs: { network: "NO" }, reason });
  await index.select("time=2024-03-01T01:00:30..").correct({ withdraw: true, reason });
  for (const dryRun of [true, false]) {
    await expect(index.revertCorrection(1, { dryRun })).rejects.toThrow(
      /correction 3 would take other patches than now, such as "south\/3.h5".*--force/,
    );
  }
  await index.revertCorrection(2);
  expect(await index.select().count()).toBe(3);
  await index.revertCorrection(1, { force: true });
  expect(await startsOf(index.select())).toEqual([0, 10, 20, 30]);
});

test("a batch keeps the withdrawn patches that it leaves out", async () => {
  const hidden = patch(1, { station: "B" }, { source_patch_id: "1" });
  const index = await indexOf([...patches(2), hidden]);
  await index.select("station=B").correct({ withdraw: true, reason });
  for (const _ of [1, 2]) {
    const done = await index.append(await index.select().toArray(), {
      onWarning: expect.unreachable,
    });
    expect(done).toMatchObject({ patches: 2, replaced: 2 });
    await index.compact();
  }
  expect((await verifyIndex(index.location)).damage).toEqual([]);
  await index.revertCorrection(1);
  expect(await index.select().toArray()).toEqual([...patches(2), hidden]);
});

test("a mended file is not shifted again, through rescans, renames and a revert", async () => {
  const fileAt = (seconds: number) => {
    const [min, max] = [seconds, seconds + 9].map((at) => String(START + BigInt(at) * SECOND));
    return toy({ attrs: { station: "A" }, time: [min, max, String(SECOND)] });
  };
  const archive = archiveOf({ a: fileAt(0), b: fileAt(100) });
  const onWarning = vi.fn();
  const options = { ...TOY, onWarning };
  await updateArchive(archive, options);
  const index = await openIndex(archive);
  onTestFinished(() => index.close());
  await index.select("station=A").correct({ shift, attrs: { network: "NO" }, reason });
  const starts = () => startsOf(index.select("network=NO"));

  writeFiles(archive, { a: fileAt(-18) });
  await updateArchive(archive, options);
  expect(await starts()).toEqual([-18, 82]);
  await rebuildArchive(archive, options);
  renameSync(join(archive, "a"), join(archive, "c"));
  await reconcileArchive(archive, options);
  renameSync(join(archive, "c"), join(archive, "d"));
  await rebuildArchive(archive, options);
  expect(await starts()).toEqual([-18, 82]);
  expect(onWarning.mock.calls).toMatchObject([
    [{ message: expect.stringMatching(/"a", now hold/) }],
  ]);

  writeFiles(archive, { d: fileAt(0), b: fileAt(82) });
  await updateArchive(archive, options);
  expect(await starts()).toEqual([-18, 82]);
  expect((await verifyIndex(archive)).damage).toEqual([]);
  await index.revertCorrection(1);
  expect(await startsOf(index.select())).toEqual([0, 82]);
});
