import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { type Index, tableFromRows } from "../../src/index.js";
import { armPatch, collect, indexOf, SECOND, START } from "../support/records.js";
import { scratchFolder } from "../support/scratch.js";

let index: Index;

// Each patch is 10 s of one of four stations. ARM0 has patches 0, 4 and 12, and so one gap.
beforeAll(async () => {
  index = await indexOf([0, 1, 4, 12].map((n) => armPatch(n)));
});

const at = (seconds: number) => START + BigInt(seconds) * SECOND;
const textOf = async (chunks) => (await collect(chunks)).join("");

test("a table can be read again and again, in every form", async () => {
  const gaps = index.select().tables.gaps();
  const { columns, rows } = await gaps.toJson();
  expect(columns).toContainEqual({ name: "length", type: "duration" });
  expect(rows).toMatchObject([{ station: "ARM0", length: "10000000000" }]);
  expect([...(await gaps.toArrow()).getChild("start").toArray()]).toEqual([at(20)]);
  expect(JSON.parse(await textOf(gaps.bytes("json")))).toEqual(rows);
  const file = join(scratchFolder(), "gaps.csv");
  await gaps.save(file, "csv");
  expect(readFileSync(file, "utf8")).toMatch(/^stream,.*\n0,.*ARM0.*,10s,,false,0,\n$/);
});

test("a table that fails, or an unknown format, leaves no file", async () => {
  const folder = scratchFolder();
  const file = join(folder, "answer");
  await expect(index.tables.sql("FROM nowhere").save(file, "csv")).rejects.toThrow("nowhere");
  await expect(index.tables.log().save(file, "xls")).rejects.toThrow('no format "xls"');
  expect(readdirSync(folder)).toEqual([]);
});

test("a reader may leave an endless SQL table early", async () => {
  for await (const batch of index.tables.sql("FROM range(1000000000000)").arrowBatches()) {
    expect(batch.numRows).toBeGreaterThan(0);
    break;
  }
  expect.assertions(1);
});

test("a gathered table is cut into slices, and stops at its limit", async () => {
  const rows = Array.from({ length: 5000 }, (_, n) => ({ n }));
  const table = tableFromRows({ n: "int" }, rows);
  const gathered = await table.gather({ maxRows: 5000 });
  expect((await gathered.slice(2040, 2050).toJson()).rows).toEqual(rows.slice(2040, 2050));
  await expect(table.gather({ maxRows: 4999 })).rejects.toMatchObject({ code: "invalid-input" });
});

test("pages follow one another, and refuse what they cannot do", async () => {
  const all = index.select();
  const first = await all.page({ size: 3, columns: ["source_path"] });
  const last = await all.page({ size: 3, columns: ["source_path"], after: first.next });
  expect(last.next).toBeNull();
  expect([...first.rows, ...last.rows].map((row) => row.source_path)).toEqual(
    (await all.toArray()).map((patch) => patch.source_path),
  );
  await expect(all.page({ size: 0 })).rejects.toThrow("whole number");
  await expect(all.page({ size: 1, after: ["x"] })).rejects.toThrow("page before");
  await expect(all.limit(1).page({ size: 1 })).rejects.toThrow("no limit");
});

test("a timeline, availability and a drawing show the same gap", async () => {
  const arm = index.select({ station: "ARM0" });
  const timeline = await arm.timeline();
  expect(timeline.view().lanes).toMatchObject([{ fraction: 0.75, gaps: [{ count: 1 }] }]);
  expect(timeline.calendar().days).toMatchObject([{ gaps: 1 }]);
  expect(() => timeline.view({ bins: 0 })).toThrow("whole number");
  expect(await arm.availability()).toMatchObject([
    { stations: ["ARM0"], spans: [{ earliest: at(0) }, { earliest: at(30) }] },
  ]);
  expect(await arm.drawCoverage({ format: "text", bins: 4 })).toContain("██·█");
});

test("snapshot and totals agree with info", async () => {
  const info = await index.info();
  expect(info).toMatchObject(await index.totals());
  expect(await index.snapshot()).toMatchObject({
    version: info.version,
    committed: info.committed,
    stored_rows: 4,
  });
});
