import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { parseSelector } from "../../src/read/selectors/parse.js";
import { spellSelector } from "../../src/read/selectors/spell.js";
import { plainDuckdb } from "../sql/session.js";
import { indexOf, patch, patches, SECOND, START, startsOf } from "./indexes.js";

const reason = "From the log";
const ALL = "source_path=*";

test("a correction is one commit, a dry run none, and a repeat none", async () => {
  const index = await indexOf(patches(4));
  const window = index.select("time=2024-03-01T00:00:15..2024-03-01T00:00:29");
  const options = { shift: { time: "-18s" }, reason };
  const planned = await window.correct({ ...options, dryRun: true });
  expect(planned).toMatchObject({ version: 1, patches: 2, cutPatches: 1 });
  expect(planned.examples[0].after.coords.time.min).toBe(START - 8n * SECOND);
  expect(await window.correct(options)).toMatchObject({ id: 1, version: 2, patches: 2 });
  expect(await window.correct(options)).toMatchObject({ id: 1, version: 2, skipped: true });
  expect(await startsOf(index.select())).toEqual([-8, 0, 2, 30]);
  expect(await startsOf(index.select().asOf(1))).toEqual([0, 10, 20, 30]);
  expect(await startsOf(index.select("correction_ids=1"))).toEqual([-8, 2]);
  expect(await index.select().uncorrected().sessions()).toHaveLength(1);
  expect(await index.corrections()).toMatchObject([
    { id: 1, status: "active", reason, changes: ["shift time=-18s"], patches: 2, version: 2 },
  ]);
  await index.revertCorrection(1);
  expect(await index.select().toArray()).toEqual(patches(4));
  expect(await index.revertCorrection(1)).toMatchObject({ version: 3, skipped: true });
});

test("a new value takes the form in which the index holds its attr", async () => {
  const float = (value) => ({ kind: "float", value });
  const quantity = (value, units) => ({ kind: "quantity", value, units });
  const held = {
    gauge_length: float(10),
    gauge_length_units: "m",
    depth: quantity(3, "m"),
    gain: float(1.5),
  };
  const index = await indexOf([patch(0, held)]);
  const attrs = {
    ...{ gauge_length: "8 metres", depth: "4", gain: 2, station: 7, pulse: "50ns", cable: "12" },
    ...{ shot: { text: "12" }, code: { text: "007" }, laid: { text: "2024-03-01" } },
    data_units: "1 meter / second",
  };
  await index.select(ALL).correct({ attrs, reason });
  expect((await index.select().toArray())[0].attrs).toEqual({
    ...{ gauge_length: float(8), gauge_length_units: "m", depth: quantity(4, "m"), gain: float(2) },
    ...{ station: "7", pulse: quantity(50, "ns"), cable: "12", shot: { kind: "int", value: 12n } },
    ...{
      code: "007",
      laid: { kind: "time", value: START },
      data_units: { kind: "unit", value: "m/s" },
    },
  });
  expect(await index.sql("SELECT gauge_length FROM patches")).toEqual([{ gauge_length: 8 }]);
});

test("coords are scaled, then shifted in their own units", async () => {
  const { time } = patch(0).coords;
  const distance = {
    kind: "numeric",
    min: 0,
    max: 10,
    step: 1,
    units: "ft",
    dtype: "int64",
    hash: "x",
  };
  const index = await indexOf([patch(0, {}, { coords: { time, distance } })]);
  const changes = { scale: { distance: -0.5, time: "1.000000001" }, shift: { distance: "30.48m" } };
  await index.select(ALL).correct({ ...changes, reason });
  expect((await index.select().toArray())[0].coords).toEqual({
    time: { ...time, max: time.max + 9n, step: SECOND + 1n },
    distance: { kind: "numeric", min: 95, max: 100, step: -0.5, units: "ft", dtype: "float64" },
  });
});

test("what cannot be a rule is refused, and changes nothing", async () => {
  const index = await indexOf(patches(2));
  const refusals = [
    [["session.length=1s.."], { withdraw: true }, /from its record alone/],
    [["statoin=A"], { withdraw: true }, /nearest names are "station"/],
    [[], { withdraw: true }, /at least one selector/],
    [[ALL], {}, /Say what to change/],
    [[ALL], { withdraw: true, reason: " " }, /Give a reason/],
    [[ALL], { withdraw: true, drop: ["station"] }, /not both/],
    [[ALL], { attrs: { station: "B" }, drop: ["station"] }, /changed twice/],
    [[ALL], { attrs: { time_min: "2024-01-01" } }, /"time" is a coord/],
    [[ALL], { attrs: { set: "raw" } }, /sets add/],
    [[ALL], { shift: { time: -18 } }, /not a length of time/],
    [[ALL], { shift: { time: "100000d" } }, /outside the years/],
    [[ALL], { shift: { distance: "3s" } }, /does not convert to "m"/],
    [[ALL], { shift: { station: "3" } }, /not a coord/],
    [[ALL], { scale: { distance: 0 } }, /other than 0/],
  ];
  for (const [selectors, changes, message] of refusals) {
    await expect(index.select(...selectors).correct({ reason, ...changes })).rejects.toThrow(
      message,
    );
  }
  await expect(index.revertCorrection(1)).rejects.toThrow(/no correction 1/);
  expect((await index.snapshot()).version).toBe(1);
});

test("a later patch that a rule cannot move is indexed as it is, with a warning", async () => {
  const index = await indexOf(patches(1));
  await index.select(ALL).correct({ shift: { distance: "5m" }, reason });
  const onWarning = vi.fn();
  const coords = { distance: { kind: "numeric", min: 0, max: 1, step: 1, units: "s" } };
  await index.append([patch(1, {}, { coords })], { onWarning });
  expect(onWarning.mock.calls).toEqual([
    [expect.stringMatching(/Correction 1 takes "south\/1.h5"/)],
  ]);
  expect((await index.select("source_path=south/*").toArray())[0].coords).toEqual(coords);
});

test("selectors are kept as text that means the same, with `now` as it was then", async () => {
  const index = await indexOf(patches(3));
  const selectors = {
    time: [START + 10n * SECOND, "now"],
    station: ["A", "B,C"],
    source_path: /H5$/i,
  };
  expect(await index.select(selectors).correct({ withdraw: true, reason })).toMatchObject({
    patches: 2,
  });
  expect((await index.corrections())[0].selectors).toEqual([
    expect.stringMatching(/^time=2024-03-01T00:00:10.000000000Z\.\.2\d{3}-/),
    "station=A,B\\,C",
    "source_path~(?i)H5$",
  ]);
  const text = fc.string({ unit: fc.constantFrom(..."a.,*[\\ =!~<"), minLength: 1 });
  const term = fc.oneof(
    text.map((text) => ({ type: "value", value: { text } })),
    fc
      .tuple(text, text)
      .map((ends) => ends.map((end) => `x${end}x`))
      .map(([min, max]) => ({ type: "range", min: { text: min }, max: { text: max } })),
  );
  const selector = fc.record({
    name: text,
    negated: fc.boolean(),
    terms: fc.array(term, { minLength: 1 }),
  });
  fc.assert(
    fc.property(selector, (given) => {
      expect(parseSelector(spellSelector(given, [], 0n))).toEqual(given);
    }),
  );
});

test("sets made from corrected patches are stale until the correction is reverted", async () => {
  const index = await indexOf(patches(4));
  await index.createSet({ name: "raw" });
  expect(await index.select(ALL).addToSet("raw")).toMatchObject({ sources: 4, patches: 4 });
  await index.createSet({ name: "stack", inputs: ["raw"] });
  await index.createSet({ name: "picks", sources: [{ sourcePath: "north/0.h5" }] });
  await index.createSet({ name: "south", sources: [{ sourcePath: "south/1.h5" }] });
  await index.createSet({ name: "map", inputs: ["picks"] });
  const stale = async () => {
    const names = (await index.sets())
      .filter(({ status }) => status === "stale")
      .map(({ name }) => name);
    const duckdb = await plainDuckdb();
    await duckdb.connection.run(await index.initScript());
    expect(
      await duckdb.column("SELECT name FROM sets WHERE status = 'stale' ORDER BY created"),
    ).toEqual(names);
    expect(await duckdb.rows("SELECT id, status, reason, selectors FROM corrections")).toEqual(
      (await index.corrections()).map(({ id, status, selectors }) => ({
        id: BigInt(id),
        status,
        reason,
        selectors,
      })),
    );
    return names;
  };

  await index.select("source_path=north/*").correct({ shift: { time: "1s" }, reason });
  await index.createSet({ name: "later", inputs: ["raw"] });
  expect(await stale()).toEqual(["stack", "picks", "map"]);
  expect(await index.tables.describeSet("map").toJson()).toMatchObject({
    rows: [{ corrections: [{ reason }] }],
  });
  await index.revertCorrection(1);
  expect(await stale()).toEqual(["later"]);
});

test("sets add takes whole sources, wakes rules on the set, and moves nothing between sets", async () => {
  const second = patch(0, { station: "B" }, { source_patch_id: "1" });
  const index = await indexOf([...patches(2), second]);
  for (const name of ["raw", "other"]) await index.createSet({ name });
  await index.select("set=raw").correct({ attrs: { network: "NO" }, reason });
  expect(await index.select("station=B").addToSet("raw", { dryRun: true })).toEqual({
    version: 4,
    sources: 1,
    patches: 2,
  });
  await index.select("station=B").addToSet("raw");
  expect(await index.select("set=raw", "network=NO").count()).toBe(2);
  expect(await index.select("station=B").addToSet("raw")).toMatchObject({ version: 5, sources: 0 });
  await expect(index.select(ALL).addToSet("other")).rejects.toThrow(
    /in another set, such as "raw"/,
  );
  await expect(index.select(ALL).addToSet("rwa")).rejects.toThrow(/no set/);
});
