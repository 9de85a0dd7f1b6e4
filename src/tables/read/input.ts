import type { RecordBlock } from "../../encode/records/record-block.js";
import { invalidInput, type SpoolhouseError } from "../../errors.js";
import type { RecordInput } from "../../model/record.js";
import { formatBytes } from "../../wording.js";
import type { TimeUnit } from "./cells.js";
import type { DateOrder } from "./dates.js";
import type { DecimalMark } from "./numbers.js";

/** Records on their way into a batch, not yet checked. */
export interface Input {
  groups: AsyncIterable<RecordBlock | RecordInput[]>;
  /** Names the record at a position, from 0. */
  locate(position: number): string;
  /** They come from a table with one column a value, and not from whole records. */
  isFlat?: boolean;
}

/** What a table may leave open. */
export interface TableOptions {
  /** The decimal mark, for numbers such as `1.234`. The other mark groups thousands. */
  decimal?: DecimalMark | undefined;
  /** For dates such as `01/02/2024`. */
  dateOrder?: DateOrder | undefined;
  /** Of bare numbers given as durations, or as times since 1970. */
  timeUnit?: TimeUnit | undefined;
  onWarning?: ((message: string) => void) | undefined;
}

/** A table's records are handed on in groups of about this many cells. */
export const GROUP_CELLS = 16_384;

/** For one JSON record, or one row of a CSV file. */
export const MAX_RECORD_BYTES = 8 * 2 ** 20;

export const lineOf = (name: string, line: number): string => `${name}, line ${line}`;

export function tooLong(place: string): SpoolhouseError {
  const limit = formatBytes(MAX_RECORD_BYTES);
  return invalidInput(`${place}: the record is longer than the limit of ${limit}.`);
}
