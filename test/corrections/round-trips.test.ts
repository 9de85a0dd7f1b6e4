import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Table } from "apache-arrow";
import { expect, onTestFinished, test, vi } from "vitest";
import { openIndex, updateArchive } from "../../src/index.js";
import { archiveOf, rowsOf, TOY, toy } from "../scan/archives.js";
import { scratchFolder } from "../support/scratch.js";
import { indexOf, patch, patches, startsOf } from "./indexes.js";

const reason = "GPS time";

async function shifted() {
  const index = await indexOf(patches(2));
  await index
    .select("station=A")
    .correct({ shift: { time: "-18s" }, attrs: { station: "N1" }, reason });
  return index;
}

test.each(["jsonl", "csv", "parquet"])(
  "corrected records from %s are not corrected again",
  async (format) => {
    const index = await shifted();
    const before = await index.select().toArray();
    const file = join(scratchFolder(), `patches.${format}`);
    await index.select().tables.patches().save(file, format);
    await index.appendFile(file, { onWarning: expect.unreachable });
    expect(await index.select().toArray()).toEqual(before);
    await index.revertCorrection(1);
    expect(await index.select().toArray()).toEqual(patches(2));

    const other = await indexOf([]);
    await other.appendFile(file);
    expect(await other.select().toArray()).toEqual(
      before.map(({ correction_ids, ...rest }) => rest),
    );
  },
);

test("an export from before a later rule meets only that rule", async () => {
  const index = await shifted();
  const exported = await index.select().toArray();
  await index.select("station=N1").correct({ shift: { time: "1s" }, reason });
  await index.append(exported);
  expect(await startsOf(index.select())).toEqual([-17, -7]);
  expect(await startsOf(index.select().uncorrected())).toEqual([0, 10]);
});

test("corrected records whose own values are gone are refused, unless said to be corrected", async () => {
  const index = await indexOf(patches(2));
  await index.select("station=A").correct({ shift: { time: "-18s" }, reason });
  const exported = await index.select().toArray();
  await index.select("source_path=north/*").remove();
  const onWarning = vi.fn();
  await expect(index.append(exported)).rejects.toThrow(/"north\/0.h5".*--corrected/);
  await index.append(exported, { onWarning, corrected: true });
  expect(await startsOf(index.select())).toEqual([-18, -8]);
  expect(onWarning.mock.calls).toEqual([[expect.stringMatching(/1 patch.*cannot be traced/)]]);
});

test("an append warns of the coords that it loses", async () => {
  const index = await indexOf(patches(2));
  const onWarning = vi.fn();
  await index.append([patch(0, { station: "C" })], { onWarning });
  await index.append([{ source_path: "north/0.h5", coords: { time: patch(0).coords.time } }], {
    onWarning,
  });
  await index.append([patch(1)], { onWarning });
  expect(onWarning.mock.calls.flat()).toEqual([
    expect.stringMatching(/coord "distance" of "north\/0.h5".*spoolhouse correct/),
  ]);
});

test("a round trip that loses kinds, as pandas does, changes no stored attr", async () => {
  const attrs = { gauge_length: { kind: "float", value: 10 }, gauge_length_units: "m", arm: "own" };
  const archive = archiveOf({ "arm=1/a": toy({ attrs }), "arm=1/b": toy({ attrs }) });
  await updateArchive(archive, TOY);
  const index = await openIndex(archive);
  onTestFinished(() => index.close());
  // Appended rows are their writer's, so they name no scanner.
  const before = (await rowsOf(archive)).map(({ scanner, ...row }) => row);
  const table = await index.select().toArrow();
  const bare = table.schema.fields.map(({ name }) => [name, table.getChild(name)]);
  await index.append(new Table(Object.fromEntries(bare)));
  expect(await rowsOf(archive)).toEqual(before);
  await index.append(await index.select().toArray());
  expect(await rowsOf(archive)).toEqual(before);

  const file = join(scratchFolder(), "more.csv");
  writeFileSync(file, "source_path,gauge_length,gauge_length_units\nc,8,m\n");
  await index.appendFile(file);
  expect(await index.sql("SELECT sum(gauge_length) AS sum FROM patches")).toEqual([{ sum: 28 }]);
});
