/** Reads a window of one run, from just the records that hold it. */
import { messageOf } from "../../errors.js";
import type { ArrayAddress } from "../../model/array-address.js";
import { viewOf } from "../../model/bytes.js";
import { limitsOf } from "../../model/samples/address-reads.js";
import {
  type IndexRange,
  newSamples,
  type Samples,
  type SampleType,
} from "../../model/samples/samples.js";
import { typeOfCode } from "../../model/samples/stored-values.js";
import type { SourceFile } from "../../model/scanner.js";
import { decodePayload, type SeedSamples } from "./encodings.js";
import { payloadAt, recordAt } from "./records.js";
import { rowByTime } from "./runs.js";

/** A run's records, in order of time. */
export interface RecordList {
  count: number;
  /** The length of the longest. */
  recordBytes: number;
  offsetOf(record: number): number;
  /** How many of the run's samples come before it. */
  rowOf(record: number): number;
}

/** The last record that starts at or before the row. */
function recordWith(records: RecordList, row: number): number {
  let [low, high] = [0, records.count - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (records.rowOf(middle) <= row) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** `rows` is the length of the run. */
export function decodeRun(
  file: SourceFile,
  records: RecordList,
  { dtype, rows }: { dtype: SampleType; rows: number },
  { from, to }: IndexRange,
): Samples {
  const samples = newSamples(dtype, [1, to - from]);
  const { recordBytes, offsetOf } = records;
  const { longestRead, widestGap } = limitsOf(file);
  const last = to === rows ? records.count - 1 : recordWith(records, to - 1);
  let record = from === 0 ? 0 : recordWith(records, from);
  let row = record === 0 ? 0 : records.rowOf(record);
  let lastRow = row;
  while (record <= last) {
    const start = offsetOf(record);
    let end = record + 1;
    for (; end <= last; end++) {
      const step = offsetOf(end) - offsetOf(end - 1);
      if (step <= 0 || step - recordBytes > widestGap || offsetOf(end) - start > longestRead) break;
    }
    const view = viewOf(
      file.read(start, Math.min(offsetOf(end - 1) + recordBytes, file.size) - start),
    );
    try {
      for (; record < end; record++) {
        const payload = payloadAt(view, offsetOf(record) - start, recordBytes);
        const [first, stop] = [Math.max(from - row, 0), Math.min(to - row, payload.count)];
        if (first < stop)
          decodePayload(payload, first, stop, samples.data as SeedSamples, row + first - from);
        lastRow = row;
        row += payload.count;
      }
    } catch (error) {
      throw new Error(
        `the miniSEED record at byte ${offsetOf(record)} is corrupt: ${messageOf(error)}`,
      );
    }
  }
  if (last > 0 && records.rowOf(last) !== lastRow) throw new Error(OTHER_TIMES);
  if (to === rows ? row !== rows : row < to) {
    throw new Error("its miniSEED records do not hold the samples that the index has");
  }
  return samples;
}

const OTHER_TIMES =
  "the times of its miniSEED records have changed since it was indexed. Scan it again, with `spoolhouse update`";

/** A patch's id holds its start as the file had it, whatever corrections have moved it since. */
const START_IN_ID = /^v[23]:.*:(-?\d+):[^:]+:[^:]+$/;

/**
 * By an address with the member `miniseed`. A fingerprint covers few of a large file's records, so the
 * times of the run's first record and of the window's last are checked here.
 */
export function readMiniseed(
  file: SourceFile,
  address: ArrayAddress,
  { id, rows }: { id: string | undefined; rows: number },
  range: IndexRange,
): Samples {
  const { offset, length, stride, count } = address.miniseed!;
  const offsetOf = (record: number) => offset + record * stride;
  const headerOf = (record: number) => {
    const header = recordAt(file, offsetOf(record));
    if (header) return header;
    throw new Error(`there is no miniSEED record at byte ${offsetOf(record)}`);
  };
  const first = headerOf(0);
  const indexedStart = START_IN_ID.exec(id ?? "")?.[1];
  if (indexedStart && BigInt(indexedStart) !== first.start) throw new Error(OTHER_TIMES);
  const rowOf = (record: number) => rowByTime(first, headerOf(record).start);
  const records = { count, recordBytes: length, offsetOf, rowOf };
  return decodeRun(file, records, { dtype: typeOfCode(address.dtype), rows }, range);
}
