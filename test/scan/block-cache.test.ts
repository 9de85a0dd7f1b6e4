import fc from "fast-check";
import { expect, it } from "vitest";
import { blockCached } from "../../src/scan/block-cache.js";

it("gives a copy of exactly the bytes asked for, or refuses", () => {
  const reads = fc.array(fc.tuple(fc.integer({ min: -2, max: 70 }), fc.nat(40)));
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 64, size: "max" }), reads, (bytes, reads) => {
      const { read, readSpans } = blockCached(
        (spans) => spans.map(({ offset, length }) => bytes.slice(offset, offset + length)),
        bytes.length,
        8,
      );
      for (const [offset, length] of reads) {
        if (offset < 0 || offset + length > bytes.length) {
          expect(() => read(offset, length)).toThrow(/truncated/);
          continue;
        }
        const got = read(offset, length);
        expect(got).toEqual(bytes.slice(offset, offset + length));
        got.fill(0);
        expect(readSpans([{ offset, length }])).toEqual([bytes.slice(offset, offset + length)]);
      }
    }),
  );
});
