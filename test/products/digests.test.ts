import fc from "fast-check";
import { expect, test } from "vitest";
import type { PatchRecord } from "../../src/model/record.js";
import { batchOf, patchesIn } from "../../src/plans/patch.js";
import { inputsDigest } from "../../src/products/digests.js";
import { rawFile } from "./toy-product.js";

const note = fc.constantFrom(undefined, "a", "null", { kind: "float", value: Number.NaN } as const);
const notes = fc.array(note, { minLength: 4, maxLength: 4 });

function digestOf(given: readonly (PatchRecord["attrs"][string] | undefined)[], split: number) {
  const records = given.map((note, slot) => ({
    ...rawFile("A", slot),
    attrs: note === undefined ? {} : { note },
  }));
  const batches = [records.slice(0, split), records.slice(split)].filter(({ length }) => length);
  const patches = batches.flatMap((batch) => patchesIn(batchOf(batch), () => ""));
  return inputsDigest([{ members: patches.map((patch) => ({ patch, ranges: {}, at: {} })) }]);
}

test("a digest depends on every patch's attrs, and not on how the patches fall into batches", () => {
  const property = fc.property(notes, note, fc.nat(3), fc.nat(4), (given, other, place, split) => {
    const isSame = digestOf(given, 0) === digestOf(given.with(place, other), split);
    expect(isSame).toBe(given[place] === other);
  });
  fc.assert(property, { numRuns: 200 });
});
