/** Random rules, reverts, appends and compactions, against a model that works record by record. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { formatTime, verifyIndex } from "../../src/index.js";
import { indexOf, patch, SECOND, START } from "./indexes.js";

const at = (seconds: number) => START + BigInt(seconds) * SECOND;

const SELECTORS = [
  { text: "station=A", test: (r) => r.attrs.station === "A" },
  { text: "station!=A", test: (r) => r.attrs.station !== undefined && r.attrs.station !== "A" },
  { text: "source_path=n*/?.h5", test: (r) => /^north\/.\.h5$/.test(r.source_path) },
  { text: "station~^[AB]$", test: (r) => ["A", "B"].includes(r.attrs.station) },
  { text: "distance=150..", test: (r) => r.coords.distance.max >= 150 },
  {
    text: `time=${formatTime(at(25))}..${formatTime(at(70))}`,
    test: ({ coords: { time } }) => time.max >= at(25) && time.min <= at(70),
  },
];

const shiftTime = (seconds: number) => ({
  options: { shift: { time: `${seconds}s` } },
  apply({ coords: { time } }) {
    time.min += BigInt(seconds) * SECOND;
    time.max += BigInt(seconds) * SECOND;
  },
});
const setAttr = (name: string, value) => ({
  options: { attrs: { [name]: value } },
  apply: (r) => Object.assign(r.attrs, { [name]: value }),
});
const CHANGES = [
  shiftTime(-18),
  shiftTime(35),
  setAttr("station", "B"),
  setAttr("station", "A"),
  setAttr("gain", { kind: "quantity", value: 2, units: "dB" }),
  setAttr("gain", { kind: "int", value: 7n }),
  { options: { drop: ["station"] }, apply: (r) => delete r.attrs.station },
  { options: { withdraw: true }, apply: (r) => Object.assign(r, { isWithdrawn: true }) },
  {
    options: { scale: { distance: 1.1 }, shift: { distance: "50m" } },
    apply({ coords: { distance: d } }) {
      Object.assign(d, { min: d.min * 1.1 + 50, max: d.max * 1.1 + 50, step: d.step * 1.1 });
    },
  },
];

const textOf = (value) => JSON.stringify(value, (_, v) => (typeof v === "bigint" ? `${v}` : v));

function corrected(own, rules) {
  const record = structuredClone(own);
  for (const { id, selector, change } of rules) {
    if (record.isWithdrawn || !selector.test(record)) continue;
    const before = textOf(record);
    change.apply(record);
    if (textOf(record) !== before) record.correction_ids = [...(record.correction_ids ?? []), id];
  }
  return record.isWithdrawn ? [] : [record];
}

const inOrder = (records) =>
  records.toSorted(
    (a, b) =>
      Number(a.coords.time.min - b.coords.time.min) || (a.source_path < b.source_path ? -1 : 1),
  );

/** So many attrs that the rarer ones, and the own values, go into the overflow. */
const MANY = Object.fromEntries(Array.from({ length: 310 }, (_, i) => [`a${i}`, "x"]));

const step = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.record({
      selector: fc.constantFrom(...SELECTORS),
      change: fc.constantFrom(...CHANGES),
    }),
  },
  { weight: 2, arbitrary: fc.record({ revert: fc.nat() }) },
  {
    weight: 2,
    arbitrary: fc.record({
      append: fc.uniqueArray(fc.nat(12), { minLength: 1, maxLength: 4 }),
      station: fc.constantFrom("A", "C"),
    }),
  },
  fc.constant({ compact: true }),
  fc.constant({ roundTrip: true }),
);

async function check(steps, extraAttrs) {
  const first = [0, 1, 2, 3, 4, 5, 6, 7].map((n) => patch(n, extraAttrs));
  const own = new Map(first.map((record) => [record.source_path, record]));
  const index = await indexOf(first);
  let rules = [];
  for (const [number, step] of steps.entries()) {
    if (step.selector) {
      const { id } = await index
        .select(step.selector.text)
        .correct({ ...step.change.options, reason: `${number}`, force: true });
      rules.push({ id, ...step });
    } else if (step.append) {
      const records = step.append.map((n) => patch(n, { ...extraAttrs, station: step.station }));
      for (const record of records) own.set(record.source_path, record);
      await index.append(records);
    } else if (step.compact) await index.compact();
    else if (step.roundTrip)
      await index.append(await index.select().toArray(), { onWarning: expect.unreachable });
    else if (rules.length > 0) {
      const { id } = rules[step.revert % rules.length];
      await index.revertCorrection(id, { force: true });
      rules = rules.filter((rule) => rule.id !== id);
    }
  }

  const views = [
    [index.select(), {}, [...own.values()].flatMap((record) => corrected(record, rules))],
    [index.select().uncorrected(), { uncorrected: true }, [...own.values()]],
  ];
  for (const [selection, options, records] of views) {
    const expected = inOrder(records);
    expect(await selection.toArray()).toEqual(expected);
    for (const { text, test } of SELECTORS) {
      expect(await selection.select(text).count(), text).toBe(expected.filter(test).length);
    }
    const sql =
      "SELECT station, time_min, distance_max FROM patches ORDER BY time_min, source_path";
    expect(await index.sql(sql, options)).toEqual(
      expected.map(({ attrs, coords }) => ({
        station: attrs.station ?? null,
        time_min: coords.time.min,
        distance_max: coords.distance.max,
      })),
    );
  }
  expect((await verifyIndex(index.location)).damage).toEqual([]);
}

test("every reader sees what the rules in force make of the files' own values", async () => {
  const steps = fc.array(step, { minLength: 4, maxLength: 9 });
  await fc.assert(
    fc.asyncProperty(steps, (each) => check(each, {})),
    { numRuns: 10 },
  );
});

test("values in the overflow are corrected and restored like the rest", async () => {
  const [A, , north, , , inWindow] = SELECTORS;
  await check(
    [
      { selector: north, change: CHANGES[2] },
      { selector: inWindow, change: CHANGES[0] },
      { selector: A, change: CHANGES[4] },
      { selector: north, change: CHANGES[8] },
      { roundTrip: true },
      { revert: 1 },
    ],
    MANY,
  );
});
