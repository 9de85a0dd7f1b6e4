/** Random selectors on random indexes, against a plain filter in memory. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { formatTime } from "../../src/model/time.js";
import { indexOf, inSortOrder } from "../support/records.js";

const small = fc.integer({ min: -4, max: 4 });
const span = fc.tuple(small, small).map((ends) => [...ends].sort((a, b) => a - b));
const word = fc.constantFrom("a", "ab", "b", "B", "é", "éa");
const BIG = 2n ** 60n;

const patch = fc.record({
  source: fc.nat(15),
  attrs: fc.record(
    {
      tag: word,
      ok: fc.boolean(),
      big: small.map((n) => ({ kind: "int", value: BIG + BigInt(n) })),
      x: fc.oneof(
        small.map((n) => ({ kind: "int", value: BigInt(n) })),
        fc.oneof(small, fc.constant(Number.NaN)).map((n) => ({ kind: "float", value: n / 2 })),
        word,
      ),
    },
    { requiredKeys: [] },
  ),
  coords: fc.record(
    {
      time: fc.tuple(fc.constantFrom("time", "time", "duration"), span).map(([kind, [a, b]]) => {
        return { kind, min: BigInt(a), max: BigInt(b), step: null };
      }),
      x: span.map(([min, max]) => ({ kind: "numeric", min, max, step: null })),
      distance: fc.tuple(fc.constantFrom("m", "km"), span).map(([units, [min, max]]) => {
        return { kind: "numeric", min, max, units, step: null };
      }),
    },
    { requiredKeys: [] },
  ),
});

const overlaps = (coord, kind, low, high) =>
  coord?.kind === kind && coord.max >= low && coord.min <= high;

const metres = ({ min, max, units }) => {
  const scale = units === "km" ? 1000 : 1;
  return { kind: "numeric", min: min * scale, max: max * scale };
};

/** Each is the selector's text, whether a patch has its name, and whether the patch matches. */
const hasTag = ({ attrs }) => "tag" in attrs;
const hasTime = ({ coords }) => "time" in coords;
const selector = fc.oneof(
  fc
    .array(word, { minLength: 1, maxLength: 6 })
    .map((words) => [`tag=${words}`, hasTag, ({ attrs }) => words.includes(attrs.tag)]),
  word.map((start) => [`tag=${start}*`, hasTag, ({ attrs }) => attrs.tag.startsWith(start)]),
  fc.constant(["tag=?", hasTag, ({ attrs }) => attrs.tag.length === 1]),
  word.map((end) => [`tag~${end}$`, hasTag, ({ attrs }) => attrs.tag.endsWith(end)]),
  fc.boolean().map((ok) => [`ok=${ok}`, (p) => "ok" in p.attrs, (p) => p.attrs.ok === ok]),
  span.map(([a, b]) => [
    `big=${BIG + BigInt(a)}..${BIG + BigInt(b)}`,
    ({ attrs }) => "big" in attrs,
    ({ attrs }) => attrs.big.value - BIG >= a && attrs.big.value - BIG <= b,
  ]),
  span.map(([a, b]) => [
    `x=${a / 2}..${b / 2}`,
    ({ attrs, coords }) => "x" in attrs || "x" in coords,
    ({ attrs: { x }, coords }) =>
      x ? x.value >= a / 2 && x.value <= b / 2 : overlaps(coords.x, "numeric", a / 2, b / 2),
  ]),
  span.map(([a, b]) => [
    `time=${formatTime(BigInt(a))}..${formatTime(BigInt(b))}`,
    hasTime,
    ({ coords }) => overlaps(coords.time, "time", a, b),
  ]),
  small.map((a) => [`time=${a}ns..`, hasTime, (p) => overlaps(p.coords.time, "duration", a, 9)]),
  fc
    .tuple(span, fc.constantFrom(1, 500))
    .map(([[a, b], scale]) => [
      `distance=${a * scale}..${b * scale}`,
      ({ coords }) => "distance" in coords,
      ({ coords }) => overlaps(metres(coords.distance), "numeric", a * scale, b * scale),
    ]),
);

const question = fc.tuple(selector, fc.boolean()).map(([[text, has, matches], negated]) => ({
  text: negated ? text.replace(/[=~]/, "!$&") : text,
  holds: (patch) => has(patch) && matches(patch) !== negated,
}));

/** So that no selector names something that no patch has, relative times included. */
const EVERY_NAME = {
  source: 99,
  attrs: { ok: true, big: { kind: "int", value: BIG }, x: { kind: "int", value: 0n } },
  coords: { time: { kind: "duration", min: 0n, max: 0n, step: null } },
};

const batch = fc.record({ patches: fc.array(patch, { maxLength: 8 }), time: fc.nat(1) });

test("selectors give what a filter in memory gives", async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.array(batch, { minLength: 1, maxLength: 4 }),
      fc.array(fc.array(question, { maxLength: 2 }), { minLength: 10, maxLength: 10 }),
      async (batches, queries) => {
        const index = await indexOf();
        let live = [];
        for (const { patches, time } of [{ patches: [EVERY_NAME], time: 1 }, ...batches]) {
          const records = patches.map(({ source, ...rest }, i) => {
            return { source_path: `s${source}`, source_patch_id: `${i}`, ...rest };
          });
          await index.append(records, { encodings: { time, duration: time } });
          const written = new Set(records.map((record) => record.source_path));
          live = [...live.filter((record) => !written.has(record.source_path)), ...records];
        }
        for (const questions of queries) {
          const texts = questions.map(({ text }) => text);
          const expected = inSortOrder(
            live.filter((p) => questions.every(({ holds }) => holds(p))),
          );
          expect(await index.select(...texts).toArray(), String(texts)).toEqual(expected);
          expect(await index.select(...texts).count()).toBe(expected.length);
        }
        await index.close();
      },
    ),
    { numRuns: 25 },
  );
});
