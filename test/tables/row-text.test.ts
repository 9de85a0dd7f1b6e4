import fc from "fast-check";
import { expect, test } from "vitest";
import { DraftBuilder, densify } from "../../src/encode/draft.js";
import { RecordWriter } from "../../src/encode/records/record-writer.js";
import { patchRecords } from "../../src/encode/records/records-from-rows.js";
import { recordToJson } from "../../src/model/json.js";
import { formatTime } from "../../src/model/time.js";
import { recordTexts } from "../../src/tables/write/record-json.js";
import { awkwardRecords, time } from "../support/records.js";

function batchOf(records) {
  const draft = new DraftBuilder(1000);
  const writer = new RecordWriter(draft, { batch: 1n, indexedNs: 0n, stored: true });
  for (const record of records) writer.add(record);
  const { rows, columns } = draft.take();
  return { rows, columns: new Map([...columns].map(([key, one]) => [key, densify(one, rows)])) };
}

test("JSON written by the column is that of each record", () => {
  const variant = (record, i) => ({
    ...record,
    source_path: `"\\ud800source_path${i}"`,
    size_bytes: i,
    path_attrs: i % 2 ? { gain: `${i}` } : {},
  });
  fc.assert(
    fc.property(awkwardRecords, (records) => {
      const batch = batchOf([
        ...records,
        ...records.map(variant),
        ...records.map(variant).reverse(),
      ]);
      expect(recordTexts(batch)).toEqual(patchRecords(batch).map(recordToJson));
    }),
  );
});

test("a time's text does not depend on the time before it", () => {
  const steps = fc.array(
    fc.constantFrom(0n, -1n, 1n, 59_999_999_999n, 60_000_000_000n, -(10n ** 10n)),
  );
  fc.assert(
    fc.property(time, steps, (start, steps) => {
      for (const at of steps.map((step) => start + step)) {
        const rest = ((at % 1_000_000n) + 1_000_000n) % 1_000_000n;
        const iso = new Date(Number((at - rest) / 1_000_000n)).toISOString();
        expect(formatTime(at)).toBe(iso.replace("Z", `${String(rest).padStart(6, "0")}Z`));
      }
    }),
  );
});
