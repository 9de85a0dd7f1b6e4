import fc from "fast-check";
import { expect, test } from "vitest";
import { KeptPlans } from "../../src/plans/spool/kept.js";

/** Each piece has one member and is numbered. `planned` counts those that have been made. */
function numbered(length: number, groupSize: number) {
  const plan = async function* () {
    for (let from = 0; from < length; from += groupSize) {
      const size = Math.min(groupSize, length - from);
      plan.planned += size;
      yield Array.from({ length: size }, (_, i) => ({ members: [from + i] }) as never);
    }
  };
  plan.planned = 0;
  return plan;
}

async function numbersAt(kept: KeptPlans, plan, positions) {
  const numbers: unknown[] = [];
  for await (const group of kept.at("token", plan, positions))
    numbers.push(...group.map(({ members }) => members[0]));
  return numbers;
}

const anyPositions = fc.oneof(
  fc.uniqueArray(fc.nat(120), { maxLength: 3 }).map((list) => list.sort((a, b) => a - b)),
  fc.record({
    start: fc.nat(120),
    stop: fc.option(fc.nat(120), { nil: undefined }),
    step: fc.integer({ min: 1, max: 3 }),
  }),
);

test("pieces are the same whatever was counted or asked for before", async () => {
  const asks = fc.array(fc.option(anyPositions), { maxLength: 8 });
  const sizes = fc.integer({ min: 1, max: 9 });
  const property = fc.asyncProperty(fc.nat(100), sizes, asks, async (length, groupSize, asks) => {
    const [kept, plan] = [new KeptPlans(30), numbered(length, groupSize)];
    for (const positions of asks) {
      if (positions === null) {
        expect(await kept.count("token", plan)).toBe(length);
        continue;
      }
      const expected = Array.from({ length }, (_, n) => n).filter((n) => {
        if (Array.isArray(positions)) return positions.includes(n);
        const { start, stop = Infinity, step } = positions;
        return n >= start && n < stop && (n - start) % step === 0;
      });
      expect(await numbersAt(kept, plan, positions)).toEqual(expected);
    }
  });
  await fc.assert(property, { numRuns: 300 });
});

test("a short plan is made once, and a long one not for each of its pieces", async () => {
  for (const [length, most] of [
    [900, 900],
    [5000, 50_000],
  ] as const) {
    const [kept, plan] = [new KeptPlans(1000), numbered(length, 50)];
    await kept.count("token", plan);
    for (let n = 0; n < length; n += 7) expect(await numbersAt(kept, plan, [n])).toEqual([n]);
    expect(plan.planned).toBeLessThanOrEqual(most);
  }
});
