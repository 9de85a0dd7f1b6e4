import fc from "fast-check";
import { expect, test } from "vitest";
import { Index } from "../../src/api/index.js";
import { verifyIndex } from "../../src/api/verify.js";
import { Catalog } from "../../src/catalog/catalog.js";
import { scratchFolder } from "../support/scratch.js";
import { deriveToy, expectedProduct, productOf, rawFile } from "./toy-product.js";

const station = fc.constantFrom("A", "B");
const slot = fc.nat(8);
const file = { station, slot };

const event = fc.oneof(
  { weight: 3, arbitrary: fc.record({ kind: fc.constant("write"), ...file, content: fc.nat(1) }) },
  fc.record({ kind: fc.constantFrom("remove", "rename", "withdraw", "shift", "note"), ...file }),
  fc.record({ kind: fc.constantFrom("remove", "rename", "withdraw", "shift", "note"), ...file }),
  fc.record({ kind: fc.constantFrom("revert", "compact", "vacuum"), ...file }),
);

type Event = typeof event extends fc.Arbitrary<infer T> ? T : never;

const quiet = { onWarning: () => {} };

async function happen(index: Index, { kind, station, slot, ...rest }: Event): Promise<unknown> {
  const selection = index.select(`source_path=*/${station}/${slot}.h5`);
  const [indexed] = await selection.uncorrected().toArray();
  const rules = (await index.corrections()).filter(({ status }) => status === "active");
  const isCorrected = rules.some(({ reason }) => reason === `${station}${slot}`);
  const reason = `${station}${slot}`;
  if (kind === "compact") return index.compact({ full: true });
  if (kind === "vacuum") return index.vacuum({ keep: "0s" });
  if (kind === "revert") return rules[0] && index.revertCorrection(rules[0].id);
  if (kind === "write") {
    const record = rawFile(station, slot, (rest as { content: number }).content);
    return index.append(
      [{ ...record, source_path: indexed?.source_path ?? record.source_path }],
      quiet,
    );
  }
  if (!indexed || isCorrected) return undefined;
  if (kind === "withdraw") return selection.correct({ withdraw: true, reason });
  if (kind === "shift") return selection.correct({ shift: { time: "703s" }, reason });
  if (kind === "note") return selection.correct({ attrs: { note: "!" }, reason });
  await selection.remove();
  return (
    kind === "rename" && index.append([{ ...indexed, source_path: `moved/${station}/${slot}.h5` }])
  );
}

const labelsOf = (lines: string[]) => lines.map((line) => line.split(":")[0]!).sort();

test("after any history, products equal those made afresh, and no window is made in vain", {
  timeout: 0,
}, async () => {
  const rounds = fc.array(fc.array(event, { minLength: 1, maxLength: 3 }), {
    minLength: 3,
    maxLength: 3,
  });
  let redone = 0;
  const property = fc.asyncProperty(rounds, async (history) => {
    const catalog = await Catalog.open(`${scratchFolder()}/.spoolhouse`, { create: true });
    await using index = new Index(catalog);
    await index.append(
      [0, 1, 2, 4, 5, 6].flatMap((at) => [rawFile("A", at), rawFile("B", at + 1)]),
    );
    const stacking = { name: "stack", selectors: ["set=toy"], every: "30s", pad: "0s" };
    let before: string[] = [];
    for (const events of [[], ...history]) {
      for (const one of events) await happen(index, one);
      const expected = await expectedProduct(catalog);
      const due = labelsOf(expected.filter((line) => !before.includes(line)));
      const lost = labelsOf(before).filter((label) => !labelsOf(expected).includes(label));

      const report = await deriveToy(catalog);
      expect(report.called).toEqual(due);
      expect(report).toMatchObject({ removed: lost.length, current: expected.length - due.length });
      expect(await productOf(catalog)).toEqual(expected);

      const stacks = await expectedProduct(catalog, {
        selectors: ["set=toy"],
        every: 30n,
        pad: 0n,
      });
      const stackOf = (label: string) =>
        label.replace(/\d+$/, (start) => String(+start - (+start % 30)));
      const touched = new Set([...due, ...lost].map(stackOf));
      expect((await deriveToy(catalog, stacking)).called).toEqual(
        labelsOf(stacks).filter((label) => touched.has(label)),
      );
      expect(await productOf(catalog, "stack")).toEqual(stacks);
      if (events.length > 0) redone += due.length;
      before = expected;
    }
    expect((await verifyIndex(index.location)).damage).toEqual([]);
  });
  await fc.assert(property, { numRuns: 5, endOnFailure: true });
  expect(redone).toBeGreaterThan(5);
});
